package importcmd

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"

	"lbs/index/resource"
	"lbs/index/store"
	"lbs/refresh/exchange/input"
	"lbs/refresh/exchange/watermark"
)

// servedFilesKey is the watermark that holds, as JSON, the digest of each file that a server has started with, by its path.
const servedFilesKey = "served files"

// ImportFiles is the import with which a server starts. It leaves out the files
// that an earlier start has imported, or each restart would undo the writes made since.
func (f *ReaderFlags) ImportFiles(ctx context.Context, s store.Store, files []string) error {
	stored, err := watermark.Load(ctx, s, servedFilesKey)
	if err != nil {
		return err
	}
	digests := map[string]string{}
	if err := json.Unmarshal([]byte(cmp.Or(stored, "{}")), &digests); err != nil {
		return fmt.Errorf("the list of served files: %w", err)
	}
	imported := slices.Collect(maps.Values(digests))
	var changed []string
	for _, file := range files {
		path, digest, err := f.digest(file)
		if err != nil {
			return err
		}
		if slices.Contains(imported, digest) {
			slog.Info("the file has been imported before, and is unchanged", "file", file)
		} else {
			changed = append(changed, file)
		}
		if digest != "" {
			digests[path] = digest
		}
	}
	if len(changed) == 0 {
		return nil
	}
	err = withStoreDestination(s, inProcess(), func(to destination) error {
		return importResources(ctx, rows[resource.Resource]{input.Resources, changed, f.Options()}, to, f.importOptions())
	})
	if err != nil {
		return fmt.Errorf("%w\nlbs import resources has all the flags of an import; lbs serve without files serves what is stored", err)
	}
	encoded, err := json.Marshal(digests)
	if err != nil {
		return err
	}
	return watermark.Save(ctx, s, servedFilesKey, string(encoded))
}

// digest returns a file's absolute path, and a hash of its content and of how it
// is read. Both are empty for a pipe, which can be read only once.
func (f *ReaderFlags) digest(file string) (path, digest string, err error) {
	if input.Size([]string{file}) < 0 {
		return "", "", nil
	}
	opened, err := os.Open(file)
	if err != nil {
		return "", "", err
	}
	defer opened.Close() //nolint:errcheck // nothing was written
	hash := sha256.New()
	// Only the flags that are given count, so a later release can add others.
	for flag, value := range reflect.ValueOf(*f).Fields() {
		if !value.IsZero() && flag.Name != "SkipBad" {
			fmt.Fprintln(hash, flag.Name, value)
		}
	}
	if _, err := io.Copy(hash, opened); err != nil {
		return "", "", err
	}
	path, err = filepath.Abs(file)
	return path, hex.EncodeToString(hash.Sum(nil)), err
}

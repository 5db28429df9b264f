package main

import (
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"lbs/api/convert"
	"lbs/api/lbsv1"
	"lbs/grid/datum"
	"lbs/internal/testkit/modeltest"
	"lbs/internal/testkit/seed"
)

func TestABackupUnderWritesAndRefreshesIsWhole(t *testing.T) {
	server := start(t, "serve", "--store", t.TempDir())
	conn, err := grpc.NewClient(server.grpc, grpc.WithTransportCredentials(insecure.NewCredentials()))
	must(t, err)
	catalogue := lbsv1.NewCatalogueClient(conn)
	world := modeltest.NewWorld(modeltest.Clustered, seed.Fresh(t))
	var acknowledged atomic.Int64 // the ids are 0, 1, 2…
	write := func(ctx context.Context) error {
		r := world.Resource(fmt.Sprint(acknowledged.Load()))
		_, err := catalogue.UpsertResources(ctx, &lbsv1.UpsertResourcesRequest{Resources: []*lbsv1.Resource{convert.ResourceMessage(&r, datum.WGS84)}})
		if err == nil {
			acknowledged.Add(1)
		}
		return err
	}
	must(t, write(t.Context()))

	ctx, stop := context.WithCancel(t.Context())
	var load sync.WaitGroup
	defer load.Wait()
	defer stop()
	load.Go(func() { refreshUntilError(ctx, catalogue) })
	load.Go(func() {
		for err := error(nil); err == nil; {
			err = write(ctx)
		}
		if ctx.Err() == nil {
			t.Error("a write failed during a backup")
		}
	})
	backups := map[string]int64{}
	for range 3 {
		dir := filepath.Join(t.TempDir(), "backup")
		backups[dir] = acknowledged.Load()
		lbs(t, "backup", dir, "--server", server.grpc)
	}
	lbs(t, "check", "--server", server.grpc)
	stop()

	for dir, before := range backups {
		lbs(t, "check", "--store", dir)
		lbs(t, "refresh", "--store", dir)
		exported := lbs(t, "export", "resources", "--store", dir)
		for id := range before {
			if !strings.Contains(exported, fmt.Sprintf(`{"id":"%d",`, id)) {
				t.Fatalf("a backup lacks write %d of the %d before it", id, before)
			}
		}
	}
}

func readFolder(t *testing.T, dir string) map[string]string {
	entries, err := os.ReadDir(dir)
	must(t, err)
	files := map[string]string{}
	for _, entry := range entries {
		content, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		must(t, err)
		files[entry.Name()] = string(content)
	}
	delete(files, "LOCK")
	return files
}

// The driver's own tests try many more places in each file.
func TestADamagedStoreGivesEverythingOrNothing(t *testing.T) {
	released := filepath.Join(oldStores, "format1")
	current := filepath.Join(t.TempDir(), "store")
	must(t, os.CopyFS(current, os.DirFS(released)))
	want := lbs(t, "export", "resources", "--store", current)
	lbs(t, "refresh", "--store", current)
	wantUpgraded := lbs(t, "export", "resources", "--store", current)

	for whole, want := range map[string]string{released: want, current: wantUpgraded} {
		for name, content := range readFolder(t, whole) {
			injuries := map[string]func(path string) error{"removed": os.Remove}
			if middle := len(content) / 2; middle > 0 {
				flipped := []byte(content)
				flipped[middle] ^= 1
				injuries["flipped"] = func(path string) error { return os.WriteFile(path, flipped, 0o600) }
				injuries["cut"] = func(path string) error { return os.Truncate(path, int64(middle)) }
			}
			if whole == released && strings.HasSuffix(name, ".log") {
				delete(injuries, "cut") // With no inventory, that is just what a crash leaves.
			}
			for injury, inflict := range injuries {
				t.Run(fmt.Sprint(filepath.Base(whole), "/", name, "/", injury), func(t *testing.T) {
					t.Parallel()
					dir := filepath.Join(t.TempDir(), "store")
					must(t, os.CopyFS(dir, os.DirFS(whole)))
					must(t, inflict(filepath.Join(dir, name)))
					expectAllOrRefusal(t, dir, want)
				})
			}
		}
	}
}

func expectAllOrRefusal(t *testing.T, dir, want string) {
	before := readFolder(t, dir)
	var stderr strings.Builder
	export := exec.Command("lbs", "export", "resources", "--store", dir)
	export.Stderr = &stderr
	got, err := export.Output()
	switch {
	case err == nil && string(got) != want:
		t.Errorf("it exported %d resources with no error", strings.Count(string(got), "\n"))
	case err != nil && (!strings.Contains(stderr.String(), "restore a backup") || export.ProcessState.ExitCode() != 1):
		t.Errorf("%v: %s", err, &stderr)
	case err != nil && exec.Command("lbs", "check", "--store", dir).Run() == nil:
		t.Errorf("the check passes, and the export says %s", &stderr)
	}
	if !maps.Equal(readFolder(t, dir), before) {
		t.Error("the files were changed")
	}
}

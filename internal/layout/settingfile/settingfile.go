// Package settingfile keeps the settings that are too large for the head row,
// which every server reads ten times a second. Each is a row named by the
// digest of its content, and the head holds only that digest. So a row never
// changes, and a file takes effect in one step.
package settingfile

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"sync/atomic"

	"lbs/index/store"
	"lbs/internal/layout/head"
)

const (
	keyPrefix = "settings/"
	column    = "v"
)

// Replace makes content the file of that name. Empty content removes the setting.
func Replace(ctx context.Context, s store.Store, name string, content []byte) error {
	digest := ""
	if len(content) > 0 {
		sum := sha256.Sum256(content)
		digest = hex.EncodeToString(sum[:])
		row := store.Row{Key: keyPrefix + digest, Columns: []store.Column{{Name: column, Value: content}}}
		if err := s.Put(ctx, store.Meta, row); err != nil {
			return err
		}
	}
	_, err := head.Update(ctx, s, func(h *head.Head) bool {
		changed := h.Settings.Files[name] != digest
		if h.Settings.Files == nil {
			h.Settings.Files = map[string]string{}
		}
		h.Settings.Files[name] = digest
		return changed
	})
	return err
}

// Parsed remembers what Parse made of the current file of one name. It is safe for concurrent use.
type Parsed[T any] struct {
	Name string
	// Parse is given no content if there is no such file.
	Parse func(content []byte) (T, error)
	last  atomic.Pointer[version[T]]
}

type version[T any] struct {
	digest string
	value  T
}

// Get reads the store only if the settings name another file than the last time.
func (p *Parsed[T]) Get(ctx context.Context, s store.Store, settings head.Settings) (value T, err error) {
	digest := settings.Files[p.Name]
	if last := p.last.Load(); last != nil && last.digest == digest {
		return last.value, nil
	}
	var content []byte
	if digest != "" {
		row, err := s.Get(ctx, store.Meta, keyPrefix+digest, store.Only(column))
		if err != nil {
			return value, err
		}
		if content = row.Value(column); content == nil {
			return value, fmt.Errorf("%w: the row of the %s is missing", store.ErrDamaged, p.Name)
		}
	}
	if value, err = p.Parse(content); err == nil {
		p.last.Store(&version[T]{digest, value})
	}
	return value, err
}

// Package watermark keeps, in the store, how far each SQL source has been imported.
package watermark

import (
	"context"

	"lbs/index/store"
)

// watermarksRow has a column for each source.
const watermarksRow = "streams.watermarks"

// Load returns "" if a store has none under that key.
func Load(ctx context.Context, s store.Store, key string) (string, error) {
	row, err := s.Get(ctx, store.Meta, watermarksRow, store.Only(key))
	return string(row.Value(key)), err
}

// Save records how far a source has been imported.
func Save(ctx context.Context, s store.Store, key, watermark string) error {
	return s.Put(ctx, store.Meta, store.Row{Key: watermarksRow, Columns: []store.Column{{Name: key, Value: []byte(watermark)}}})
}

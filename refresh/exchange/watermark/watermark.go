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

// LoadAll returns the watermarks whose keys begin with a prefix, by the rest of their keys.
func LoadAll(ctx context.Context, s store.Store, prefix string) (map[string]string, error) {
	row, err := s.Get(ctx, store.Meta, watermarksRow, store.Prefix(prefix))
	found := map[string]string{}
	for _, column := range row.Columns {
		found[column.Name[len(prefix):]] = string(column.Value)
	}
	return found, err
}

// SaveAll records several at once, each under the prefix and its own key.
func SaveAll(ctx context.Context, s store.Store, prefix string, watermarks map[string]string) error {
	row := store.Row{Key: watermarksRow}
	for key, value := range watermarks {
		row.Columns = append(row.Columns, store.Column{Name: prefix + key, Value: []byte(value)})
	}
	return s.Put(ctx, store.Meta, row)
}

// Delete removes one.
func Delete(ctx context.Context, s store.Store, key string) error {
	return s.DeleteColumns(ctx, store.Meta, watermarksRow, key)
}

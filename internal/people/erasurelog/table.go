package erasurelog

import (
	"context"
	"encoding/binary"
	"io/fs"

	"lbs/index/store"
	"lbs/internal/base/wire"
	"lbs/internal/people/journal"
)

// table is a log in the table Erasures. Its first row says that it exists.
//
//	lineage | '/'              "v" → nothing
//	lineage | '/' | id's key   "v" → Unix microseconds(8)
type table struct {
	store   store.Store
	lineage string
}

const column = "v"

func (t table) firstKey() string { return t.lineage + "/" }

// Read implements Log.
func (t table) Read(ctx context.Context) (journal.Tombstones, error) {
	erased := journal.Tombstones{}
	exists := false
	err := t.store.Scan(ctx, store.Erasures, store.Prefix(t.firstKey()), func(row store.Row) error {
		exists = true
		id, until := []byte(row.Key[len(t.firstKey()):]), row.Value(column)
		if len(id) == 0 {
			return nil
		}
		if len(id) != len(journal.Key{}) || len(until) != 8 {
			return wire.ErrCorrupt
		}
		erased[journal.Key(id)] = int64(binary.LittleEndian.Uint64(until))
		return nil
	})
	if err == nil && !exists {
		return nil, fs.ErrNotExist
	}
	return erased, err
}

func (t table) add(ctx context.Context, erased journal.Tombstones) error {
	rows := []store.Row{{Key: t.firstKey(), Columns: []store.Column{{Name: column, Value: []byte{}}}}}
	for id, until := range erased {
		value := binary.LittleEndian.AppendUint64(nil, uint64(until))
		rows = append(rows, store.Row{Key: t.firstKey() + string(id[:]), Columns: []store.Column{{Name: column, Value: value}}})
	}
	return t.store.Put(ctx, store.Erasures, rows...)
}

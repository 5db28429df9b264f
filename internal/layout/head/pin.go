package head

import (
	"context"

	"lbs/index/store"
)

// Pin returns a view of a store, for reading, in which a saved generation is the
// current one whether or not it has been published.
func Pin(s store.Store, generation uint32) store.Store { return pinned{s, generation} }

type pinned struct {
	store.Store
	generation uint32
}

func (p pinned) Get(ctx context.Context, table store.Table, rowKey string, columns store.Range) (store.Row, error) {
	if table == store.Meta && rowKey == key {
		return Row(Head{Format: Format, Revision: 1, Current: Generation{ID: p.generation}})
	}
	return p.Store.Get(ctx, table, rowKey, columns)
}

package derived

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"lbs/index/store"
	"lbs/internal/layout/blob"
)

// Reader reads the rows that a summary describes. It caches nothing, and is safe for concurrent use.
type Reader struct {
	Summary
	// Stack has the layers, newest first.
	Stack []*Layer
	store store.Store
}

// Layer is the rows of one run.
type Layer struct {
	LayerID
	// Newest is the summary's.
	Newest           time.Time
	store            store.Store
	outdated, lowest bool
}

// Person is someone as one layer holds them. All of a person is in one layer.
type Person struct {
	ID    PersonID
	Layer *Layer
}

// NewReader returns a reader. With the zero summary it finds nobody.
func NewReader(s store.Store, summary Summary) *Reader {
	r := &Reader{Summary: summary, store: s}
	for i, id := range summary.Layers() {
		r.Stack = append(r.Stack, &Layer{LayerID: id, Newest: summary.Newest, store: s, outdated: summary.Outdated(), lowest: i == len(summary.Earlier)})
	}
	return r
}

func (p Person) columns(ctx context.Context, kind byte) ([]store.Column, error) {
	row, err := p.Layer.store.Get(ctx, store.People, personKey(p.Layer.Run, kind, p.ID), store.Prefix(personColumn(p.ID)))
	return row.Columns, err
}

// decoder makes something of a person's value of one kind.
type decoder[T any] func(PersonID, []byte) (*T, error)

// readValue returns nil if the person has no value of that kind.
func readValue[T any](ctx context.Context, p Person, kind byte, decode decoder[T]) (decoded *T, _ error) {
	columns, err := p.columns(ctx, kind)
	if err != nil {
		return nil, err
	}
	err = joinParts(columns, func(_ PersonID, _ string, value []byte) (err error) {
		decoded, err = decode(p.ID, value)
		return err
	})
	return decoded, err
}

func (r *Reader) blob(ctx context.Context, run uint32, kind byte, number uint32) ([]byte, error) {
	return blob.Get(ctx, r.store, store.People, pageKey(run, kind, number))
}

// eachValue visits everyone's value of a kind, in order of person id.
func eachValue[T any](ctx context.Context, r *Reader, kind byte, decode decoder[T], visit func(*T) error) error {
	if r.Run == 0 {
		return nil
	}
	for salt := range 256 {
		values, err := r.valuesUnder(ctx, byte(salt), kind)
		if err != nil {
			return err
		}
		for _, v := range values {
			decoded, err := decode(v.person, v.value)
			if err != nil {
				return err
			}
			if err := visit(decoded); err != nil {
				return err
			}
		}
	}
	// Collection starts at the newest layer's salt 0, so this tells a whole pass from one that it cut short.
	if _, err := r.SharedIDs(ctx); err != nil {
		return fmt.Errorf("a newer refresh replaced the people being read: %w", err)
	}
	return nil
}

type personValue struct {
	person PersonID
	value  []byte
}

// valuesUnder returns, in order, the values of a kind and a salt that no layer supersedes.
func (r *Reader) valuesUnder(ctx context.Context, salt, kind byte) (values []personValue, err error) {
	retired := map[string]bool{}
	for _, layer := range r.Stack {
		err := r.store.Scan(ctx, store.People, kindRange(salt, layer.Run, kind), func(row store.Row) error {
			return joinParts(row.Columns, func(person PersonID, _ string, value []byte) error {
				if !retired[retiredColumn(person, layer.Run)] {
					values = append(values, personValue{person, value})
				}
				return nil
			})
		})
		if err != nil {
			return nil, err
		}
		if layer.lowest {
			break
		}
		err = r.store.Scan(ctx, store.People, kindRange(salt, layer.Run, kindRetired), func(row store.Row) error {
			for _, column := range row.Columns {
				retired[column.Name] = true
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	slices.SortFunc(values, func(a, b personValue) int { return cmp.Compare(a.person, b.person) })
	return values, nil
}

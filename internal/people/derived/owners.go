package derived

import (
	"context"
	"encoding/binary"
	"fmt"
	"math/bits"
	"slices"
	"sort"

	"lbs/index/store"
	"lbs/internal/base/wire"
	"lbs/internal/layout/blob"
	"lbs/internal/people/journal"
)

// Owner says whose an id is.
type Owner struct {
	ID     journal.Key
	Person PersonID
}

// Owners is a page of them, in order of key:
//
//	0 | [ key(12) person(8) ]…
type Owners []byte

const (
	keyBytes      = len(journal.Key{})
	ownerBytes    = keyBytes + 8
	ownersPerPage = 256
)

// OwnerBits returns how many bits of a key should choose its page among so many ids.
func OwnerBits(ids int) int { return bits.Len(uint(ids / ownersPerPage)) }

// OwnerPage returns the number of an id's page.
func (l LayerID) OwnerPage(id journal.Key) int { return int(id.Hash() >> (64 - l.OwnerBits)) }

// OwnerPage returns the number of an id's page in the newest layer.
func (s *Summary) OwnerPage(id journal.Key) int { return LayerID{s.Run, s.OwnerBits}.OwnerPage(id) }

// ReservedKey stands in the pages for the id that founded a person and is no longer
// theirs. Should that id return, it must not found a second person of the same name.
func ReservedKey(person PersonID) journal.Key {
	key := journal.Key{11: 0xff}
	binary.BigEndian.PutUint64(key[:], uint64(person))
	return key
}

// Len returns the number of ids.
func (o Owners) Len() int { return len(o) / ownerBytes }

// At returns one of them.
func (o Owners) At(i int) Owner {
	at := o[1+i*ownerBytes:]
	return Owner{journal.Key(at[:keyBytes]), PersonID(binary.BigEndian.Uint64(at[keyBytes:]))}
}

// Find returns the person of an id, if the page has it.
func (o Owners) Find(id journal.Key) (PersonID, bool) {
	i := sort.Search(o.Len(), func(i int) bool { return o.At(i).ID.Compare(id) >= 0 })
	if i == o.Len() || o.At(i).ID != id {
		return 0, false
	}
	return o.At(i).Person, true
}

func encodeOwners(owners []Owner) Owners {
	slices.SortFunc(owners, func(a, b Owner) int { return a.ID.Compare(b.ID) })
	page := make([]byte, 1, 1+len(owners)*ownerBytes)
	for _, owner := range owners {
		page = binary.BigEndian.AppendUint64(append(page, owner.ID[:]...), uint64(owner.Person))
	}
	return page
}

func checkOwners(row store.Row) (Owners, error) {
	page := row.Value("v")
	if page == nil {
		return nil, fmt.Errorf("%w: %x in table %s", blob.ErrMissing, row.Key, store.People)
	}
	if len(page)%ownerBytes != 1 {
		return nil, fmt.Errorf("row %x: %w", row.Key, wire.ErrCorrupt)
	}
	return page, nil
}

// Owners writes a page, even an empty one. It sorts owners.
func (w *Writer) Owners(ctx context.Context, page, bits int, owners []Owner) error {
	return w.add(ctx, ownersKey(w.run, page, bits), "v", encodeOwners(owners))
}

// Owners reads a page.
func (l *Layer) Owners(ctx context.Context, page int) (Owners, error) {
	row, err := l.store.Get(ctx, store.People, ownersKey(l.Run, page, l.OwnerBits), store.Only("v"))
	if err != nil {
		return nil, err
	}
	return checkOwners(row)
}

// OwnerPages gives a page of the layer with an index, perhaps from a cache.
type OwnerPages func(ctx context.Context, layer, page int) (Owners, error)

// Owner returns the person of an id, who may be Shared, and whether the id is known.
func (r *Reader) Owner(ctx context.Context, id journal.Key) (Person, bool, error) {
	return r.OwnerIn(ctx, id, func(ctx context.Context, layer, page int) (Owners, error) { return r.Stack[layer].Owners(ctx, page) })
}

// OwnerIn is Owner with the caller's way to the pages.
func (r *Reader) OwnerIn(ctx context.Context, id journal.Key, pages OwnerPages) (Person, bool, error) {
	for i, layer := range r.Stack {
		page, err := pages(ctx, i, layer.OwnerPage(id))
		if err != nil {
			return Person{}, false, err
		}
		if person, known := page.Find(id); person == Gone {
			break
		} else if known {
			return Person{person, layer}, true, nil
		}
	}
	return Person{}, false, nil
}

// CheckOwners reads every page.
func (r *Reader) CheckOwners(ctx context.Context) error {
	for _, layer := range r.Stack {
		for page := range 1 << layer.OwnerBits {
			if _, err := layer.Owners(ctx, page); err != nil {
				return err
			}
		}
	}
	return nil
}

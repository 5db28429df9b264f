package stages

import (
	"context"
	"encoding/binary"
	"math/bits"
	"slices"

	"lbs/internal/base/wire"
	"lbs/internal/people/derived"
	"lbs/internal/people/journal"
)

// ownersShuffle has  key(12) person(8),  by the key.
const ownersShuffle = "owners"

// ownerFinder says whose ids were in the base. It is cheapest when they come in order of bucket.
type ownerFinder struct {
	base  *derived.Reader
	pages map[[2]int]derived.Owners
}

func newOwnerFinder(base *derived.Reader) *ownerFinder {
	return &ownerFinder{base, map[[2]int]derived.Owners{}}
}

// find returns derived.Shared for an id that was nobody's. One that founded a person leads to them even so.
func (f *ownerFinder) find(ctx context.Context, id journal.Key) (derived.Person, error) {
	person, _, err := f.base.OwnerIn(ctx, id, f.page)
	if err == nil && person.ID == derived.Shared {
		person, _, err = f.base.OwnerIn(ctx, derived.ReservedKey(derived.PersonID(id.Hash())), f.page)
	}
	return person, err
}

func (f *ownerFinder) page(ctx context.Context, layer, number int) (derived.Owners, error) {
	const pagesRemembered = 4096
	if page := f.pages[[2]int{layer, number}]; page != nil {
		return page, nil
	}
	if len(f.pages) == pagesRemembered {
		clear(f.pages)
	}
	page, err := f.base.Stack[layer].Owners(ctx, number)
	f.pages[[2]int{layer, number}] = page
	return page, err
}

func (t *task) sendOwner(ctx context.Context, owner derived.Owner) error {
	var item [keyBytes + 8]byte
	copy(item[:], owner.ID[:])
	binary.LittleEndian.PutUint64(item[keyBytes:], uint64(owner.Person))
	return t.sender(ownersShuffle).Add(ctx, partitionOf(owner.ID.Hash(), t.IDTasks), item[:])
}

func (d *driver) writeOwners(ctx context.Context) error {
	ids := max(d.shuffle(ownersShuffle).Total(), d.shuffle(retiredIDsShuffle).Total())
	// Each page is one task's.
	d.Next.OwnerBits = max(derived.OwnerBits(ids), bits.TrailingZeros(uint(d.IDTasks)))
	_, err := d.runStage(ctx, "owners", d.IDTasks)
	return err
}

func (t *task) owners(ctx context.Context) error {
	var owners []derived.Owner
	err := t.receive(ctx, ownersShuffle, func(item []byte) error {
		if len(item) != keyBytes+8 {
			return wire.ErrCorrupt
		}
		owners = append(owners, derived.Owner{ID: journal.Key(item), Person: derived.PersonID(binary.LittleEndian.Uint64(item[keyBytes:]))})
		return nil
	})
	if err != nil {
		return err
	}
	for id := range t.Exceptions.Shared {
		if partitionOf(id.Hash(), t.Tasks) == t.number && !t.WasShared[id] {
			owners = append(owners, derived.Owner{ID: id, Person: derived.Shared})
		}
	}
	gone, err := t.receiveKeys(ctx, retiredIDsShuffle)
	if err != nil {
		return err
	}
	byID := func(a, b derived.Owner) int { return a.ID.Compare(b.ID) }
	slices.SortFunc(owners, byID)
	owned := len(owners)
	for _, id := range gone {
		if _, stays := slices.BinarySearchFunc(owners[:owned], derived.Owner{ID: id}, byID); !stays {
			owners = append(owners, derived.Owner{ID: id, Person: derived.Gone})
		}
	}
	slices.SortFunc(owners, byID)
	for page, end := t.share(1 << t.Next.OwnerBits); page < end; page++ {
		n := 0
		for n < len(owners) && t.Next.OwnerPage(owners[n].ID) == page {
			n++
		}
		if err := t.rows.Owners(ctx, page, t.Next.OwnerBits, owners[:n]); err != nil {
			return err
		}
		owners = owners[n:]
	}
	return nil
}

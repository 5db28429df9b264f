package stages

import (
	"cmp"
	"context"
	"encoding/binary"
	"maps"
	"slices"

	"lbs/grid"
	"lbs/internal/base/wire"
	"lbs/internal/layout/changelog"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/idpage"
	"lbs/internal/layout/record"
	"lbs/internal/layout/tile"
	"lbs/refresh/internal/scratch"
)

const (
	// loggedShuffle has the changes since the generation that put or remove a resource, by the id's hash.
	loggedShuffle = "logged"
	// locatedShuffle has  spot(8) | id | the record, if it is only in the log,  by district.
	locatedShuffle = "located"

	// A district is so many consecutive tiles of the catalogue.
	tilesPerDistrict = 256
)

func (t *task) readCatalogue(ctx context.Context) (*generation.Reader, error) {
	return t.catalogue.Get(func() (*generation.Reader, error) {
		manifest, err := generation.Load(ctx, t.store, t.Generation)
		if err != nil {
			return nil, err
		}
		return generation.NewReader(t.store, manifest, 0, 0), nil
	})
}

func districtOf(catalogue *generation.Reader, cell grid.Cell) int {
	tiling := catalogue.Tiling(generation.All)
	if tiling == nil {
		return 0
	}
	return tiling.Find(cell) / tilesPerDistrict
}

// sendLog lets locate see the catalogue as the run will publish it.
func (d *driver) sendLog(ctx context.Context) error {
	w := scratch.NewWriter(d.store, d.run, loggedShuffle, 0)
	for _, entry := range d.job.Entries {
		for _, change := range entry.Changes {
			if change.Record == nil && !change.Removes() {
				continue
			}
			if err := w.Add(ctx, partitionOf(uint64(idpage.HashOf(change.ID)), d.IDTasks), change.Append(nil)); err != nil {
				return err
			}
		}
	}
	written, err := w.Close(ctx)
	d.Shuffles[loggedShuffle] = &written
	return err
}

// wantedResource is a resource that an entry names.
type wantedResource struct {
	id      string
	hash    idpage.Hash
	choices int
	// exists and spot are as stored.
	exists bool
	spot   grid.Spot
	// logged is its latest change, if it has one.
	logged *changelog.Change
}

func (t *task) receiveWanted(ctx context.Context) ([]*wantedResource, error) {
	byID := map[string]*wantedResource{}
	err := t.receive(ctx, wantedShuffle, func(item []byte) error {
		r := wire.NewReader(item)
		choices, id := r.Uint32(), r.Rest()
		s := byID[string(id)]
		if s == nil {
			s = &wantedResource{id: string(id), hash: idpage.HashOf(string(id))}
			byID[s.id] = s
		}
		s.choices += int(choices)
		return r.Err()
	})
	if err != nil {
		return nil, err
	}
	err = t.receive(ctx, loggedShuffle, func(item []byte) error {
		r := wire.NewReader(item)
		change := changelog.ReadChange(&r)
		if s := byID[change.ID]; s != nil {
			s.logged = &change
		}
		return r.Err()
	})
	return slices.SortedFunc(maps.Values(byID), func(a, b *wantedResource) int { return cmp.Or(cmp.Compare(a.hash, b.hash), cmp.Compare(a.id, b.id)) }), err
}

func (t *task) locate(ctx context.Context) error {
	all, err := t.receiveWanted(ctx)
	if err != nil {
		return err
	}
	catalogue, err := t.readCatalogue(ctx)
	if err != nil {
		return err
	}
	err = readEach(ctx, catalogue, all, func(s *wantedResource) generation.Slot { return catalogue.IDPageSlot(s.hash.Page(catalogue.IDBits())) },
		func(s *wantedResource, page []byte) error {
			locator := idpage.Page(page).Find(s.id, s.hash)
			s.exists, s.spot = locator.Exists, locator.Spot
			return nil
		})
	if err != nil {
		return err
	}
	if err := followJoins(ctx, catalogue, all); err != nil {
		return err
	}
	t.out.Cells = map[grid.Cell]cellLoad{}
	for _, s := range all {
		var latest record.Record
		if s.logged != nil {
			latest = s.logged.Record
			s.exists = latest != nil
		}
		if !s.exists {
			continue
		}
		if latest != nil {
			s.spot = latest.Position().Spot()
		}
		cell := s.spot.Cell()
		t.out.Cells[cell] = t.out.Cells[cell].plus(cellLoad{Places: 1, Choices: s.choices})
		item := append(wire.AppendBytes(binary.LittleEndian.AppendUint64(nil, uint64(s.spot)), s.id), latest...)
		if err := t.sender(locatedShuffle).Add(ctx, districtOf(catalogue, cell), item); err != nil {
			return err
		}
	}
	return nil
}

// followJoins puts the most trusted record of its place in the stead of each joined one, as it is
// stored. If a logged change breaks up the place, the refresh will see that and learn again.
func followJoins(ctx context.Context, catalogue *generation.Reader, all []*wantedResource) error {
	stored := slices.DeleteFunc(slices.Clone(all), func(s *wantedResource) bool { return !s.exists })
	return eachJoined(ctx, catalogue, stored, func(s *wantedResource) (grid.Spot, string) { return s.spot, s.id },
		func(s *wantedResource, r record.Record) error {
			s.logged = nil
			if first, exists := r.Ahead(); exists {
				s.id, s.spot = string(first.ID), first.Spot
			}
			return nil
		})
}

// eachJoined visits those of some items that name a joined record of the catalogue. It changes their order.
func eachJoined[T any](ctx context.Context, catalogue *generation.Reader, items []T, names func(T) (grid.Spot, string), visit func(T, record.Record) error) error {
	tiling := catalogue.Tiling(generation.All)
	if tiling == nil || !catalogue.HasJoins() {
		return nil
	}
	cellOf := func(item T) grid.Cell {
		spot, _ := names(item)
		return spot.Cell()
	}
	slices.SortStableFunc(items, func(a, b T) int { return cmp.Compare(cellOf(a), cellOf(b)) })
	slotOf := func(item T) generation.Slot { return tiling.MembersSlot(tiling.Find(cellOf(item))) }
	return readEach(ctx, catalogue, items, slotOf, func(item T, row []byte) error {
		members := tile.Members(row)
		if i, held := members.Find(names(item)); held && members.Record(i).Place() != nil {
			return visit(item, members.Record(i))
		}
		return nil
	})
}

// readEach visits items, which are in order of their slots, each with its slot's value.
func readEach[T any](ctx context.Context, catalogue *generation.Reader, items []T, slotOf func(T) generation.Slot, visit func(T, []byte) error) error {
	const slotsPerRead = 256
	for len(items) > 0 {
		var (
			slots []generation.Slot
			which []int
		)
		for _, item := range items {
			if slot := slotOf(item); len(slots) == 0 || slots[len(slots)-1] != slot {
				if len(slots) == slotsPerRead {
					break
				}
				slots = append(slots, slot)
			}
			which = append(which, len(slots)-1)
		}
		values, err := catalogue.Read(ctx, slots...)
		if err != nil {
			return err
		}
		for i, value := range which {
			if err := visit(items[i], values[value]); err != nil {
				return err
			}
		}
		items = items[len(which):]
	}
	return nil
}

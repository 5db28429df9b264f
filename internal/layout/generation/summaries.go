package generation

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"sync"
	"sync/atomic"

	"lbs/internal/base/wire"
	"lbs/internal/layout/calendar"
	"lbs/internal/layout/record"
	"lbs/internal/layout/summary"
	"lbs/internal/layout/tile"
)

// Making a summary reads a whole district, so it waits until searches have shown
// that it is worth it, by reading a share of the district's records one by one. A
// query that comes once thus reads only the tiles that it needs, and a cache that
// is too small costs a few times the reading at worst.
const (
	// Each missing column waits for one in this many of the members to be read.
	readOneIn = 4
	// Summaries may take one part in this many of the cache's budget.
	summariesOneIn = 3
	// usualBytesPerMember is what a summary with one or two columns takes.
	usualBytesPerMember = 32
)

// summaries is the part of a cache that holds them, by district. When it is
// over its budget, a hand goes round and drops those unused since it last came by.
type summaries struct {
	budget    int
	districts []summarised

	mu         sync.Mutex
	size, hand int
}

type summarised struct {
	summary atomic.Pointer[summary.Summary]
	used    atomic.Bool
	// read counts the members that searches have read for want of columns.
	read atomic.Int32
}

// Summary returns a district's if it has a column for each source, and otherwise nil.
func (r *Reader) Summary(d *District, sources []*summary.Source) *summary.Summary {
	state := &r.summaries.districts[d.number]
	s := state.summary.Load()
	if s == nil || s.Lacks(sources) > 0 {
		return nil
	}
	if !state.used.Load() {
		state.used.Store(true)
	}
	return s
}

// NoteRead counts members of a district that a summary might have spared a search.
func (r *Reader) NoteRead(d *District, members int) {
	if read := &r.summaries.districts[d.number].read; read.Load() < summary.MaxMembers*summary.MaxColumns {
		read.Add(int32(members))
	}
}

// ClaimSummary reports whether a district's summary is due to be made, and if so leaves that to the caller.
func (r *Reader) ClaimSummary(d *District, sources []*summary.Source) bool {
	state := &r.summaries.districts[d.number]
	read, columns := state.read.Load(), max(1, state.summary.Load().Lacks(sources))
	return int(read)*readOneIn >= columns*d.Len() && usualBytesPerMember*d.Len() <= r.summaries.budget && state.read.CompareAndSwap(read, 0)
}

// TileSlots appends those of the members of a district's tiles.
func (d *District) TileSlots(slots []Slot) []Slot {
	for number := d.firstTile; number < d.endTile; number++ {
		slots = append(slots, d.Tiling.MembersSlot(int(number)))
	}
	return slots
}

// Summarise caches and returns a district's summary with a column for each of
// some distinct sources, given the rows of its TileSlots. It adds its work to steps.
func (r *Reader) Summarise(ctx context.Context, d *District, sources []*summary.Source, rows [][]byte, steps *int) (_ *summary.Summary, err error) {
	tiles := make([]tile.Members, len(rows))
	for i, listed := range d.tiles() {
		if tiles[i] = rows[i]; tiles[i].Len() != int(listed.Count) {
			return nil, fmt.Errorf("tile %v has %d members, not %d: %w", listed.Prefix, tiles[i].Len(), listed.Count, wire.ErrCorrupt)
		}
	}
	s := r.summaries.districts[d.number].summary.Load()
	if s == nil {
		s = summary.New(tiles)
	}
	s = s.With(sources, tiles, func(stored record.Record) (nights calendar.Calendar) {
		if err == nil {
			nights, err = r.Calendar(ctx, calendar.Home(stored.Position().Cell()), stored.ID())
		}
		return nights
	}, steps)
	if err != nil {
		return nil, err
	}
	r.keepSummary(d, s)
	return s, nil
}

func (r *Reader) keepSummary(d *District, s *summary.Summary) {
	all := &r.summaries
	if s.Bytes() > all.budget {
		return
	}
	all.mu.Lock()
	defer all.mu.Unlock()
	all.size += s.Bytes() - all.districts[d.number].summary.Swap(s).Bytes()
	for all.size > all.budget {
		all.hand = (all.hand + 1) % len(all.districts)
		if state := &all.districts[all.hand]; !state.used.Swap(false) {
			all.size -= state.summary.Swap(nil).Bytes()
		}
	}
	r.cache.setAside(all.size)
}

// successors yields each district of a later generation that overlaps one with a summary here, after that one.
func (r *Reader) successors(later *Manifest) iter.Seq2[*District, *District] {
	return func(yield func(earlier, later *District) bool) {
		for _, tiling := range r.Tilings {
			next := later.Tiling(tiling.Name)
			for i := 0; next != nil && i < len(tiling.districts); i++ {
				d := &tiling.districts[i]
				if r.summaries.districts[d.number].summary.Load() == nil {
					continue
				}
				over := next.districtsOver(next.Find(d.Prefix.First()), next.Find(d.Prefix.Last())+1)
				for j := range over {
					if !yield(d, &over[j]) {
						return
					}
				}
			}
		}
	}
}

// inheritSummaries takes those of an earlier generation whose rows have not changed.
func (r *Reader) inheritSummaries(earlier *Reader) {
	sameRows := func(a, b Tile) bool { return a.Prefix == b.Prefix && a.Members == b.Members }
	for old, d := range earlier.successors(r.Manifest) {
		s := earlier.summaries.districts[old.number].summary.Load()
		if s == nil || !slices.EqualFunc(old.tiles(), d.tiles(), sameRows) {
			continue
		}
		if !slices.Equal(earlier.calendarPagesOf(old), r.calendarPagesOf(d)) {
			s = s.WithoutCalendars()
		}
		r.keepSummary(d, s)
	}
}

func (m *Manifest) calendarPagesOf(d *District) Shelf {
	first := m.Shelves[Calendars].FindKey(calendar.Home(d.Prefix.First()).FirstKey())
	last := m.Shelves[Calendars].FindKey(calendar.Home(d.Prefix.Last()+1).FirstKey() - 1)
	return m.Shelves[Calendars][max(0, first) : last+1]
}

// Outdated yields the districts whose summaries were in use in an earlier generation and could not be inherited, with their sources.
func (r *Reader) Outdated(earlier *Reader) iter.Seq2[*District, []*summary.Source] {
	return func(yield func(*District, []*summary.Source) bool) {
		for old, d := range earlier.successors(r.Manifest) {
			state := &earlier.summaries.districts[old.number]
			s := state.summary.Load()
			if s == nil || !state.used.Load() {
				continue
			}
			if kept := r.summaries.districts[d.number].summary.Load(); kept != nil && kept.Lacks(s.Sources()) == 0 {
				continue
			}
			if !yield(d, s.Sources()) {
				return
			}
		}
	}
}

package querylog

import (
	"context"
	"encoding/binary"
	"maps"
	"math"
	"slices"

	"lbs/index/store"
	"lbs/internal/base/wire"
)

// Group is the requests of one line of a report.
type Group struct {
	Day               string // as in 2024-01-31
	Sort              uint8  // as served
	Category, Variant string
}

// What is summed for each cohort of a group. All before sumRevenue are whole numbers.
const (
	countRequests = iota
	countEmpty
	countClicked
	countConverted
	// countRanked counts the clicks whose rank is known, and sumRanks adds those up.
	countRanked
	sumRanks
	// countPromoted counts the requests that showed a promoted result. What follows is of such results alone.
	countPromoted
	countPromotedClicked
	countPromotedConverted
	sumRevenue
	sumPromotedRevenue
	counters
)

type counts [Cohorts][counters]float64

// figures are one group's.
type figures struct {
	counts
	// people has 32 bits of each asker in the tally's sample.
	people map[uint32]struct{}
}

// tally is the figures of some requests, by group.
//
// It counts people exactly until there are too many to hold. Then it keeps only
// those whose hash starts with so many zero bits. That is a fair sample, and the same in every group.
type tally struct {
	groups map[Group]*figures
	// zeroBits is the number of those bits, and held the size of all the samples.
	zeroBits, held int
	maxHeld        int
	// maxGroups is how many groups there may be before further categories are added together.
	maxGroups int
}

const (
	// Callers choose the categories, so groups must be bounded. One takes about 6 KB.
	groupsInPeriod, groupsInReport = 1000, 20_000
	otherCategories                = "(other)"
	// These bound a stored tally at about 1 MB of people, and a report at some tens.
	peopleInPeriod, peopleInReport = 1 << 18, 1 << 21
	hashBits                       = 32
)

func newTally(maxGroups, maxHeld int) *tally {
	return &tally{groups: map[Group]*figures{}, maxGroups: maxGroups, maxHeld: maxHeld}
}

func (t *tally) of(g Group) *figures {
	if len(t.groups) >= t.maxGroups && t.groups[g] == nil && g.Category != "" {
		g.Category = otherCategories
	}
	if t.groups[g] == nil {
		t.groups[g] = &figures{people: map[uint32]struct{}{}}
	}
	return t.groups[g]
}

func (t *tally) add(r Request) {
	f := t.of(Group{Sort: r.Served, Category: r.Category, Variant: r.Variant})
	cohort := &f.counts[r.Cohort]
	happenings := [...]bool{
		countRequests: true, countEmpty: len(r.Results) == 0, countClicked: r.Clicked, countConverted: r.Converted,
		countPromoted: len(r.Promoted) > 0, countPromotedClicked: r.OfPromoted.Clicked, countPromotedConverted: r.OfPromoted.Converted,
	}
	for counter, happened := range happenings {
		if happened {
			cohort[counter]++
		}
	}
	cohort[sumRevenue] += r.Revenue
	cohort[sumPromotedRevenue] += r.OfPromoted.Revenue
	// A later page does not say how many results came before it.
	if !r.LaterPage {
		for _, rank := range r.ClickRanks {
			cohort[countRanked]++
			cohort[sumRanks] += float64(rank)
		}
	}
	if r.Asker != 0 {
		t.addPerson(f, uint32(r.Asker))
	}
}

func (t *tally) samples(person uint32) bool { return uint64(person)>>(hashBits-t.zeroBits) == 0 }

func (t *tally) addPerson(f *figures, person uint32) {
	if _, known := f.people[person]; known || !t.samples(person) {
		return
	}
	f.people[person] = struct{}{}
	t.held++
	if t.held > t.maxHeld {
		t.thin(t.zeroBits + 1)
	}
}

func (t *tally) thin(zeroBits int) {
	t.zeroBits = min(zeroBits, hashBits)
	t.held = 0
	for _, f := range t.groups {
		maps.DeleteFunc(f.people, func(person uint32, _ struct{}) bool { return !t.samples(person) })
		t.held += len(f.people)
	}
}

// people estimates how many distinct askers a group has.
func (t *tally) people(f *figures) int64 { return int64(len(f.people)) << t.zeroBits }

// include adds another tally, each group to the one that regroup gives for it.
func (t *tally) include(other *tally, regroup func(Group) Group) {
	if other.zeroBits > t.zeroBits {
		t.thin(other.zeroBits)
	}
	// In order, so that the same categories find room each time.
	for _, g := range slices.SortedFunc(maps.Keys(other.groups), compareGroups) {
		f := other.groups[g]
		sum := t.of(regroup(g))
		for cohort := range f.counts {
			for counter, n := range f.counts[cohort] {
				sum.counts[cohort][counter] += n
			}
		}
		for person := range f.people {
			t.addPerson(sum, person)
		}
	}
}

// encode gives  mark | zero bits(1) | groups…  where a group is
//
//	sort(1) | category | variant | each cohort's counts and revenues(8 each) | count | people(4 each)
func (t *tally) encode(mark string) []byte {
	data := append(wire.AppendBytes(nil, mark), byte(t.zeroBits))
	for g, f := range t.groups {
		data = wire.AppendBytes(wire.AppendBytes(append(data, g.Sort), g.Category), g.Variant)
		for _, cohort := range f.counts {
			for _, n := range cohort[:sumRevenue] {
				data = binary.AppendUvarint(data, uint64(n))
			}
			data = wire.AppendFloat64(data, cohort[sumRevenue])
			data = wire.AppendFloat64(data, cohort[sumPromotedRevenue])
		}
		data = binary.AppendUvarint(data, uint64(len(f.people)))
		for person := range f.people {
			data = binary.LittleEndian.AppendUint32(data, person)
		}
	}
	return data
}

func decodeTally(data []byte) (t *tally, mark string, err error) {
	r := wire.NewReader(data)
	t = newTally(math.MaxInt, math.MaxInt)
	mark = r.Text()
	t.zeroBits = min(int(r.Byte()), hashBits)
	for r.More() {
		f := t.of(Group{Sort: r.Byte(), Category: r.Text(), Variant: r.Text()})
		for cohort := range f.counts {
			for counter := range sumRevenue {
				f.counts[cohort][counter] = float64(r.Uvarint())
			}
			f.counts[cohort][sumRevenue] = r.Float64()
			f.counts[cohort][sumPromotedRevenue] = r.Float64()
		}
		for range r.Count(4) {
			t.addPerson(f, r.Uint32())
		}
	}
	return t, mark, r.Err()
}

// tally counts a period, unless nothing has been written to it since it was last counted.
func (l *Log) tally(ctx context.Context, p period, mark string) (*tally, error) {
	row, err := l.store.Get(ctx, store.Queries, p.key(rowTally), store.Only(tallyColumn))
	if err != nil {
		return nil, err
	}
	if t, countedAt, err := decodeTally(row.Value(tallyColumn)); err == nil && countedAt == mark {
		return t, nil
	}
	t := newTally(groupsInPeriod, peopleInPeriod)
	if err := l.eachIn(ctx, p, func(r Request) error { t.add(r); return nil }); err != nil {
		return nil, err
	}
	// The stored counts only save time, so a store that takes no writes, as on a full disk, still gives a report.
	_ = l.store.Put(ctx, store.Queries, store.Row{
		Key: p.key(rowTally), Expires: l.expiry(p), Columns: []store.Column{{Name: tallyColumn, Value: t.encode(mark)}},
	})
	return t, nil
}

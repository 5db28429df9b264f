package reconcile

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"

	"lbs/index/resource"
	"lbs/internal/layout/record"
	"lbs/refresh"
)

// IDs settles the ids that lbs made up, by three rules:
//
//  1. A row without an id gets the hash of its name and position.
//  2. Where rows that differ would share that, each gets a suffix from its own
//     content, so the order of the rows does not matter.
//  3. Where the catalogue already holds a row under an id that was made up for
//     it, by this release or the first, it keeps that id and so its events.
//
// Every such id comes from a position, so only the rows at one position have to
// be seen together. They are held back until the source ends.
type IDs struct {
	Lookup Lookup
	// Suffixed and Kept count the rows of rules 2 and 3 whose ids changed.
	Suffixed, Kept int
}

// Settle returns the rows of a source with their final ids.
func (s *IDs) Settle(ctx context.Context, source Source) refresh.Source {
	return func(add func(refresh.Row) error) error {
		var held spill
		defer held.close()
		err := source(func(row Row) error {
			// Once one row is held, all are: of two with one id, the later must come last.
			if held.rows == 0 && !isUnsettled(&row) {
				return add(importRow(&row))
			}
			if row.Unplaced {
				return held.add(row.Value.ID, &row)
			}
			return held.add(row.Value.Position.String(), &row)
		})
		if err != nil {
			return err
		}
		return held.eachBatch(func(batch []numbered) error {
			if err := s.settle(ctx, batch); err != nil {
				return err
			}
			for i := range batch {
				if err := add(importRow(&batch[i].Row)); err != nil {
					return err
				}
			}
			return nil
		})
	}
}

func isUnsettled(row *Row) bool { return row.MadeUpID || row.Former != nil }

// place is the rows that are one resource: those with one id of their own, or with no id and the same content.
type place struct {
	rows []*Row
	// ids are those that it alone can have, the best first.
	ids []string
	// shared are those that it may have had, and another place may have too.
	shared []string
	// fresh is its id if the catalogue holds none of those.
	fresh string

	settled string
}

func (s *IDs) settle(ctx context.Context, batch []numbered) error {
	places := placesOf(batch)
	var wanted []string
	for _, p := range places {
		wanted = append(append(wanted, p.ids...), p.shared...)
	}
	stored, err := lookUpAll(ctx, s.Lookup, wanted)
	if err != nil {
		return err
	}
	for _, p := range places {
		if at := slices.IndexFunc(p.ids, func(id string) bool { return stored[id].ID != "" }); at >= 0 {
			p.settled = p.ids[at]
		}
	}
	taken := awardShared(places, stored)
	for _, p := range places {
		if p.settled == "" && taken[p.fresh] {
			p.settled = p.ids[0]
		}
		s.rename(p, cmp.Or(p.settled, p.fresh))
	}
	return nil
}

func (s *IDs) rename(p *place, id string) {
	for _, row := range p.rows {
		switch {
		case id == row.Value.ID:
			continue
		case slices.Contains(p.shared, id):
			s.Kept++
		default:
			s.Suffixed++
		}
		if !row.MadeUpID {
			// Its own id stays an attribute, as in the first release. The next import knows it by that.
			if row.Value.Attributes == nil {
				row.Value.Attributes = map[string]string{}
			}
			row.Value.Attributes[row.Former.IDColumn] = row.Value.ID
		}
		row.Value.ID = id
	}
}

func placesOf(batch []numbered) (places []*place) {
	known := map[string]*place{}
	sharers := map[string]int{} // how many places would have each made-up id
	for i := range batch {
		row := &batch[i].Row
		if !isUnsettled(row) {
			continue
		}
		key := row.Value.ID
		if row.MadeUpID {
			key = withSuffix(&row.Value)
		}
		if known[key] == nil {
			known[key] = newPlace(row, key)
			places = append(places, known[key])
			if row.MadeUpID {
				sharers[row.Value.ID]++
				sharers[withSteadySuffix(&row.Value)]++
			}
		}
		known[key].rows = append(known[key].rows, row)
	}
	for _, p := range places {
		if row := p.rows[0]; row.MadeUpID {
			p.tellApart(sharers)
		}
	}
	return places
}

func newPlace(row *Row, id string) *place {
	p := &place{ids: []string{id}, fresh: row.Value.ID}
	if row.MadeUpID {
		p.shared = []string{row.Value.ID}
	} else if row.Former.NameColumn != "" { // the name may have been mapped by hand
		p.shared = []string{resource.DeriveID(row.Value.Name, row.Value.Position)}
	}
	if row.Former != nil {
		p.shared = append(p.shared, resource.DeriveID(row.Former.Name, row.Former.Position))
	}
	return p
}

// tellApart prefers a suffix that outlasts a new price, if that is enough to set the place apart.
func (p *place) tellApart(sharers map[string]int) {
	r := &p.rows[0].Value
	if steady := withSteadySuffix(r); sharers[steady] == 1 {
		p.ids = slices.Insert(p.ids, 0, steady)
	} else {
		p.shared = append(p.shared, steady)
	}
	if sharers[r.ID] > 1 {
		p.fresh = p.ids[0]
	}
}

// suffixBytes make a clash unlikely even among a million rows at one position.
const suffixBytes = 6

// withSuffix returns r's id with a hash of all its content.
func withSuffix(r *resource.Resource) string {
	sum := sha256.Sum256(record.Append(nil, r))
	return r.ID + "-" + hex.EncodeToString(sum[:suffixBytes])
}

// withSteadySuffix hashes only what says which place it is. The rating, which no resource can have, keeps the two kinds of suffix apart.
func withSteadySuffix(r *resource.Resource) string {
	return withSuffix(&resource.Resource{ID: r.ID, Category: r.Category, Attributes: r.Attributes, Rating: new(-1.0)})
}

// awardShared gives each stored resource that several places could be to the one most like it.
func awardShared(places []*place, stored map[string]resource.Resource) (taken map[string]bool) {
	type claim struct {
		place    *place
		id       string
		likeness int
	}
	var claims []claim
	for _, p := range places {
		for _, id := range p.shared {
			if held, ok := stored[id]; ok && p.settled == "" && mayBe(p.rows[0], &held) {
				claims = append(claims, claim{p, id, likeness(p.rows[0], &held)})
			}
		}
	}
	slices.SortStableFunc(claims, func(a, b claim) int {
		return cmp.Or(b.likeness-a.likeness, cmp.Compare(a.place.ids[0], b.place.ids[0]))
	})
	taken = map[string]bool{}
	for _, c := range claims {
		if c.place.settled == "" && !taken[c.id] {
			c.place.settled = c.id
			taken[c.id] = true
		}
	}
	return taken
}

// mayBe is false if a stored resource has another id or name than the row, where the first release kept those.
func mayBe(row *Row, held *resource.Resource) bool {
	if row.Former == nil {
		return true
	}
	if id, ok := held.Attributes[row.Former.IDColumn]; ok && !row.MadeUpID {
		return id == row.Value.ID
	}
	name := cmp.Or(held.Attributes[row.Former.NameColumn], held.Name)
	return name == "" || name == row.Value.Name || name == row.Former.Name
}

// likeness counts what a row and a stored resource have in common.
func likeness(row *Row, held *resource.Resource) (count int) {
	r := &row.Value
	same := func(a, b *float64) bool { return a == b || a != nil && b != nil && *a == *b }
	name := held.Name
	if row.Former != nil {
		name = cmp.Or(held.Attributes[row.Former.NameColumn], name)
	}
	for _, alike := range []bool{
		r.Name == name, r.Category == held.Category, same(r.Price, held.Price), same(r.Rating, held.Rating),
		r.RatingCount == held.RatingCount, slices.Equal(r.Tags, held.Tags), r.ExpiresAt.Equal(held.ExpiresAt), r.Unavailable == held.Unavailable,
	} {
		if alike {
			count++
		}
	}
	// An attribute, such as a floor, says more of which place it is than a price does.
	const attributeWeight = 10
	for attribute, value := range r.Attributes {
		if held.Attributes[attribute] == value {
			count += attributeWeight
		}
	}
	if row.Former != nil && !row.MadeUpID && held.Attributes[row.Former.IDColumn] == r.ID {
		count += attributeWeight * (len(held.Attributes) + 1)
	}
	return count
}

func lookUpAll(ctx context.Context, lookup Lookup, ids []string) (map[string]resource.Resource, error) {
	slices.Sort(ids)
	stored := map[string]resource.Resource{}
	for some := range slices.Chunk(slices.Compact(ids), idsPerLookup) {
		found, err := lookup(ctx, some...)
		if err != nil {
			return nil, err
		}
		maps.Copy(stored, found)
	}
	return stored, nil
}

package reconcile

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"slices"

	"lbs/index/resource"
	"lbs/internal/layout/record"
	"lbs/refresh"
)

// IDs chooses the id of each imported row whose id is in doubt, so that
// importing a file again updates its places and does not duplicate them.
//
// There are two such kinds of row:
//
//   - One with no id (Row.MadeUpID). The reader has given it a hash of its name
//     and position, its plain id. But two shops on different floors can share
//     that, so rows that differ need a suffix to tell them apart.
//   - One that an earlier lbs, which knew fewer headings, read otherwise
//     (Row.Former). The catalogue may hold it under the id that was made up
//     then. Events refer to that id, so it must be kept.
//
// Each place takes the first of these that applies:
//
//  1. A stored id that no other place of the import could have.
//  2. A stored id that several could have, if it is the most like that resource.
//  3. A new id: its own or its plain one, with a suffix if that is not its alone.
//
// None of this depends on the order of the rows.
type IDs struct {
	Lookup Lookup
	// Suffixed counts the rows that got a suffix, and Kept those that got an id from an earlier import.
	Suffixed, Kept int
}

// Settle returns the rows of a source with their final ids.
//
// Only rows at one position can compete for an id, since every made-up id is a
// hash of the position. So rows wait in a temporary file until the source ends,
// and come back in batches that keep those of each position together. An id of the
// file's own may be at several positions, and its rows must keep their order. So
// if there are such ids, the rows are then regrouped by their final ones.
func (s *IDs) Settle(ctx context.Context, source Source) refresh.Source {
	return func(add func(refresh.Row) error) error {
		var byPosition, byID spill
		defer byPosition.close()
		defer byID.close()
		waiting, hasOwnIDs := uint64(0), false
		err := source(func(row Row) error {
			// Once one row waits, all do: of two with one id, the later must still come last.
			if waiting == 0 && !idInDoubt(&row) {
				return add(importRow(&row))
			}
			waiting++
			hasOwnIDs = hasOwnIDs || !row.MadeUpID
			if row.Unplaced {
				return byID.add(row.Value.ID, &numbered{waiting, row})
			}
			return byPosition.add(row.Value.Position.String(), &numbered{waiting, row})
		})
		if err != nil {
			return err
		}
		addAll := func(batch []numbered) error {
			for i := range batch {
				if err := add(importRow(&batch[i].Row)); err != nil {
					return err
				}
			}
			return nil
		}
		err = byPosition.eachBatch(func(batch []numbered) error {
			if err := s.chooseIDs(ctx, groupByPlace(batch)); err != nil {
				return err
			}
			if !hasOwnIDs {
				return addAll(batch)
			}
			for i := range batch {
				if err := byID.add(batch[i].Value.ID, &batch[i]); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
		return byID.eachBatch(addAll)
	}
}

func idInDoubt(row *Row) bool { return row.MadeUpID || row.Former != nil }

// place is the rows that describe one resource, and the ids that it may be stored under.
type place struct {
	rows []*Row
	// exclusiveIDs can belong to no other place. The preferred one is first.
	exclusiveIDs []string
	// contestedIDs may belong to another place at the same position.
	contestedIDs []string
	// newID is for a place that is not stored yet.
	newID string
	// storedID is the id under which the catalogue has it, once that is found.
	storedID string
}

// groupByPlace returns the places of the rows whose ids are in doubt. Rows are
// one place if they have the same id of their own, or no id and the same content.
func groupByPlace(batch []numbered) []*place {
	var places []*place
	byKey := map[string]*place{}
	placesWithID := map[string]int{} // for each plain id, and each with a stable suffix
	for i := range batch {
		row := &batch[i].Row
		if !idInDoubt(row) {
			continue
		}
		key := row.Value.ID
		if row.MadeUpID {
			key = withContentSuffix(&row.Value)
		}
		if byKey[key] == nil {
			byKey[key] = &place{exclusiveIDs: []string{key}, contestedIDs: earlierIDs(row), newID: row.Value.ID}
			places = append(places, byKey[key])
			if row.MadeUpID {
				placesWithID[row.Value.ID]++
				placesWithID[withStableSuffix(&row.Value)]++
			}
		}
		byKey[key].rows = append(byKey[key].rows, row)
	}
	for _, p := range places {
		if p.rows[0].MadeUpID {
			p.chooseSuffix(placesWithID)
		}
	}
	return places
}

// earlierIDs returns the ids without a suffix that an earlier import may have made up for a row.
func earlierIDs(row *Row) []string {
	var ids []string
	if row.MadeUpID {
		ids = append(ids, row.Value.ID)
	} else if row.Former.NameColumn != "" {
		// The earlier lbs did not know the name's heading, but the user may have mapped it by hand.
		ids = append(ids, resource.DeriveID(row.Value.Name, row.Value.Position))
	}
	if row.Former != nil {
		ids = append(ids, resource.DeriveID(row.Former.Name, row.Former.Position))
	}
	return ids
}

// chooseSuffix prefers the stable suffix to the content suffix, unless another
// place has the same one. A new place needs either only if it shares its plain id.
func (p *place) chooseSuffix(placesWithID map[string]int) {
	r := &p.rows[0].Value
	if stable := withStableSuffix(r); placesWithID[stable] == 1 {
		p.exclusiveIDs = slices.Insert(p.exclusiveIDs, 0, stable)
	} else {
		p.contestedIDs = append(p.contestedIDs, stable)
	}
	if placesWithID[r.ID] > 1 {
		p.newID = p.exclusiveIDs[0]
	}
}

// suffixBytes make a clash unlikely even among a million rows at one position.
const suffixBytes = 6

// withContentSuffix returns r's id with a hash of all its fields, so a new price gives another id.
func withContentSuffix(r *resource.Resource) string {
	sum := sha256.Sum256(record.Append(nil, r))
	return r.ID + "-" + hex.EncodeToString(sum[:suffixBytes])
}

// withStableSuffix returns r's id with a hash of its category and attributes, which outlasts a new price.
func withStableSuffix(r *resource.Resource) string {
	// No real rating is negative, so this never equals a content suffix.
	return withContentSuffix(&resource.Resource{ID: r.ID, Category: r.Category, Attributes: r.Attributes, Rating: new(-1.0)})
}

// chooseIDs gives the rows of each place their id, by the three steps that IDs lists.
func (s *IDs) chooseIDs(ctx context.Context, places []*place) error {
	var candidates []string
	for _, p := range places {
		candidates = append(candidates, p.exclusiveIDs...)
		candidates = append(candidates, p.contestedIDs...)
	}
	stored, err := lookUpAll(ctx, s.Lookup, candidates)
	if err != nil {
		return err
	}
	isStored := func(id string) bool { return stored[id].ID != "" }
	for _, p := range places {
		if at := slices.IndexFunc(p.exclusiveIDs, isStored); at >= 0 {
			p.storedID = p.exclusiveIDs[at]
		}
	}
	taken := assignContestedIDs(places, stored)
	for _, p := range places {
		switch {
		case p.storedID != "":
			s.setID(p, p.storedID)
		case taken[p.newID]:
			s.setID(p, p.exclusiveIDs[0])
		default:
			s.setID(p, p.newID)
		}
	}
	return nil
}

// assignContestedIDs pairs the places that have no stored id yet with stored
// resources, one to one, the most similar pair first. It returns the ids that it gave out.
func assignContestedIDs(places []*place, stored map[string]resource.Resource) (taken map[string]bool) {
	type pair struct {
		place      *place
		id         string
		similarity int
	}
	var pairs []pair
	for _, p := range places {
		for _, id := range p.contestedIDs {
			r, exists := stored[id]
			if exists && p.storedID == "" && couldBeSamePlace(p.rows[0], &r) {
				pairs = append(pairs, pair{p, id, similarity(p.rows[0], &r)})
			}
		}
	}
	// A tie goes by id, not by the order of the rows.
	slices.SortStableFunc(pairs, func(a, b pair) int {
		return cmp.Or(b.similarity-a.similarity, cmp.Compare(a.place.exclusiveIDs[0], b.place.exclusiveIDs[0]))
	})
	taken = map[string]bool{}
	for _, best := range pairs {
		if best.place.storedID == "" && !taken[best.id] {
			best.place.storedID = best.id
			taken[best.id] = true
		}
	}
	return taken
}

// setID gives an id to the rows of a place, and counts those that had another.
func (s *IDs) setID(p *place, id string) {
	for _, row := range p.rows {
		if id == row.Value.ID {
			continue
		}
		if slices.Contains(p.contestedIDs, id) {
			s.Kept++
		} else {
			s.Suffixed++
		}
		if !row.MadeUpID {
			// The file's own id becomes an attribute, by which the next import recognises the place.
			if row.Value.Attributes == nil {
				row.Value.Attributes = map[string]string{}
			}
			row.Value.Attributes[row.Former.IDColumn] = row.Value.ID
		}
		row.Value.ID = id
	}
}

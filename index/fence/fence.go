// Package fence tells when moving resources enter, leave or stay in areas.
//
// This is how a position becomes a crossing:
//
//  1. Whichever server takes the position appends it to its own log of positions.
//  2. The movers fall into shares, and a lease deals those among the servers
//     (monitor.go). Each reads all the logs, in the order of arrival (merge.go).
//  3. It looks up the areas at each position of its own movers, and compares
//     them with those that the mover was in (judge.go).
//  4. It appends the crossings, with its cursor among the positions, to the one
//     log of crossings, by compare-and-set (owner.go). So it has seen every
//     earlier entry. If one was about its own movers, another server has owned
//     them meanwhile, and it starts again from the store, as after any failure.
//     With or without crossings, it then stores how far it has judged.
//  5. Callers read that log from a cursor (reader.go), and so does each delivery (delivery.go).
//
// No crossing is thus lost or stored twice, whatever the leases and the clocks say.
package fence

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"lbs/index/resource"
	"lbs/index/store"
	"lbs/internal/layout/crossing"
	"lbs/internal/layout/idpage"
)

// Fence watches the movers of one category in the areas of another. Upsert sets its Since and After.
type Fence = crossing.Fence

// MaxFences is how many fences a store holds. Each costs its movers' positions a lookup.
const MaxFences = 100

// List returns every fence, by id.
func List(ctx context.Context, s store.Store) ([]Fence, error) {
	state, err := crossing.Load(ctx, s)
	if err != nil {
		return nil, err
	}
	return state.Fences, nil
}

// Upsert adds or replaces fences, all or none. One whose categories stay the same remembers who is inside.
func Upsert(ctx context.Context, s store.Store, given ...Fence) error {
	if len(given) == 0 || len(given) > MaxFences {
		return resource.Invalid("fences", "has %d items; give from 1 to %d", len(given), MaxFences)
	}
	for i, f := range given {
		if err := validate(f, given[:i]); err != nil {
			return resource.Within(fmt.Sprintf("fences[%d]", i), err)
		}
	}
	return update(ctx, s, func(state *crossing.State) ([]Fence, error) {
		end, err := state.End(ctx, s)
		if err != nil {
			return nil, err
		}
		fences := state.Fences
		for _, f := range given {
			f.Since = unusedSince(fences)
			f.After = end
			fences = with(fences, f)
		}
		if len(fences) > MaxFences {
			return nil, resource.Invalid("fences", "would make %d in all; the limit is %d", len(fences), MaxFences)
		}
		return fences, state.HoldPositions(ctx, s)
	})
}

// Delete removes fences, and returns the ids that name none. Their crossings stay.
func Delete(ctx context.Context, s store.Store, ids ...string) (missing []string, err error) {
	if len(ids) == 0 || len(ids) > MaxFences {
		return nil, resource.Invalid("ids", "has %d items; give from 1 to %d", len(ids), MaxFences)
	}
	missing = slices.Clone(ids)
	err = update(ctx, s, func(state *crossing.State) ([]Fence, error) {
		missing = slices.DeleteFunc(missing, func(id string) bool { return indexOf(state.Fences, id) >= 0 })
		return slices.DeleteFunc(state.Fences, func(f Fence) bool { return slices.Contains(ids, f.ID) }), nil
	})
	return missing, err
}

func update(ctx context.Context, s store.Store, change func(*crossing.State) ([]Fence, error)) error {
	for {
		state, err := crossing.Load(ctx, s)
		if err != nil {
			return err
		}
		fences, err := change(state)
		if err != nil {
			return err
		}
		if done, err := state.SetFences(ctx, s, fences); done || err != nil {
			return err
		}
	}
}

func validate(f Fence, earlier []Fence) error {
	switch {
	case f.Dwell < 0:
		return resource.Invalid("dwell_s", "is negative")
	case indexOf(earlier, f.ID) >= 0:
		return resource.Invalid("id", "%q is given twice", f.ID)
	}
	return cmp.Or(checkName("id", f.ID), checkName("area_category", f.AreaCategory), checkName("mover_category", f.MoverCategory))
}

func checkName(field, name string) error {
	switch {
	case strings.TrimSpace(name) == "":
		return resource.Invalid(field, "is required")
	case len(name) > resource.MaxIDBytes:
		return resource.Invalid(field, "is %d bytes long; the limit is %d", len(name), resource.MaxIDBytes)
	case strings.ContainsFunc(name, unicode.IsControl):
		return resource.Invalid(field, "%q holds a control character", name)
	}
	return nil
}

func indexOf(fences []Fence, id string) int {
	return slices.IndexFunc(fences, func(f Fence) bool { return f.ID == id })
}

func unusedSince(fences []Fence) int64 {
	since := time.Now().UnixNano()
	for slices.ContainsFunc(fences, func(f Fence) bool { return f.Since == since }) {
		since++
	}
	return since
}

// with returns the fences, by id, with one added or replaced.
func with(fences []Fence, f Fence) []Fence {
	i, found := slices.BinarySearchFunc(fences, f.ID, func(f Fence, id string) int { return cmp.Compare(f.ID, id) })
	if !found {
		return slices.Insert(fences, i, f)
	}
	same := func(a, b string) bool { return idpage.TilingOf(a) == idpage.TilingOf(b) }
	if old := fences[i]; same(old.AreaCategory, f.AreaCategory) && same(old.MoverCategory, f.MoverCategory) {
		f.Since = old.Since
		f.After = old.After
	}
	fences[i] = f
	return fences
}

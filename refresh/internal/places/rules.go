package places

import (
	"context"
	"fmt"
	"slices"

	"github.com/cespare/xxhash/v2"

	"lbs/grid"
	"lbs/index/resource"
	"lbs/index/store"
	"lbs/internal/layout/category"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/head"
	"lbs/internal/layout/record"
	"lbs/internal/layout/verdict"
	"lbs/internal/text/lexicon"
	"lbs/refresh/internal/likeness"
)

// Rules are all that places depend on, but the records.
type Rules struct {
	// Sources are in order of trust. With none, no records are joined.
	Sources []string
	Private resource.Private
	// Hidden are the private categories, whose records are never joined.
	Hidden   category.Set
	Verdicts []Verdict
}

// Verdict is a stored one, with where its records are.
type Verdict struct {
	verdict.Verdict
	// IsNew is true if the base generation did not know it.
	IsNew bool
	// Spots are set by Locate. Nothing is found at that of a record which does not exist.
	Spots [2]grid.Spot
}

// LoadRules returns those of a store, and what a generation records that is joined by them after a base.
func LoadRules(ctx context.Context, s store.Store, settings head.Settings, base generation.Joins) (*Rules, generation.Joins, error) {
	next := generation.Joins{Sources: settings.JoinSources, Regrouped: base.Regrouped}
	if len(settings.JoinSources) == 0 {
		return new(Rules), next, nil
	}
	rules := &Rules{Sources: settings.JoinSources, Private: settings.PrivateAttributes, Hidden: settings.PrivateCategories}
	next.Rules = xxhash.Sum64(fmt.Appendf(nil, "%q %q %q %d %d", rules.Sources, rules.Private, rules.Hidden, likeness.Version, lexicon.Checksum()))
	verdicts, err := verdict.All(ctx, s)
	for _, v := range verdicts {
		_, known := slices.BinarySearch(base.Verdicts, v.Hash())
		rules.Verdicts = append(rules.Verdicts, Verdict{Verdict: v, IsNew: !known})
		next.Verdicts = append(next.Verdicts, v.Hash())
	}
	slices.Sort(next.Verdicts)
	return rules, next, err
}

// verdictsPerLookup bounds the id pages that are held at once.
const verdictsPerLookup = 256

// Locate finds the records of the verdicts that a graph may have to follow, in the id pages of a generation.
func (r *Rules) Locate(ctx context.Context, next *generation.Reader) error {
	var followed []*Verdict
	for i := range r.Verdicts {
		if v := &r.Verdicts[i]; v.Same || v.IsNew {
			followed = append(followed, v)
		}
	}
	for some := range slices.Chunk(followed, verdictsPerLookup) {
		var ids []string
		for _, v := range some {
			ids = append(ids, v.IDs[:]...)
		}
		locators, err := next.Locate(ctx, ids)
		if err != nil {
			return err
		}
		for i, v := range some {
			v.Spots = [2]grid.Spot{locators[2*i].Spot, locators[2*i+1].Spot}
		}
	}
	return nil
}

func (r *Rules) hides(stored record.Record) bool {
	return len(r.Hidden) > 0 && r.Hidden.Finds(stored.Category())
}

// trust returns the place of a record's source among the listed ones. If it has none or is hidden, it returns their number.
func (r *Rules) trust(stored record.Record) int {
	if r.hides(stored) {
		return len(r.Sources)
	}
	id := stored.ID()
	for i, source := range r.Sources {
		if len(id) > len(source) && id[len(source)] == ':' && string(id[:len(source)]) == source {
			return i
		}
	}
	return len(r.Sources)
}

package index_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"lbs/grid"
	"lbs/index"
	"lbs/index/resource"
	"lbs/internal/testkit/modeltest"
	"lbs/internal/testkit/seed"
	"lbs/refresh"
)

// There are enough resources for common terms to have pages of their own, which renames then split and empty.
func TestTypedQueriesMatchAScan(t *testing.T) {
	for i, shape := range modeltest.Shapes {
		t.Run(string(shape), func(t *testing.T) {
			t.Parallel()
			s := emptyStore(t)
			world := modeltest.NewWorld(shape, seed.Fresh(t))
			model := modeltest.Model{}
			resources := world.Resources(4000)
			model.Put(resources...)
			modeltest.Import(t, s, resources...)
			ix := modeltest.Open(t, s, index.Options{CacheBytes: int64(i%2) * 8000})
			for _, renames := range []int{0, 3, 3000, 40} {
				for renamed := range slices.Chunk(rename(world, model, renames), 500) {
					must(t, ix.Upsert(t.Context(), renamed...))
				}
				checkTyped(t, ix, world, model)
				_, err := refresh.Run(t.Context(), s, refresh.Options{Grace: -1})
				must(t, err)
				must(t, ix.Sync(t.Context()))
				checkTyped(t, ix, world, model)
			}
		})
	}
}

// rename gives some resources new names, and moves a few of them.
func rename(world *modeltest.World, model modeltest.Model, count int) []resource.Resource {
	renamed := make([]resource.Resource, count)
	ids := model.IDs()
	for i, at := range world.Perm(len(ids))[:count] {
		renamed[i] = world.Resource(ids[at])
		if world.IntN(4) > 0 {
			renamed[i].Position = model[ids[at]].Position
		}
	}
	model.Put(renamed...)
	return renamed
}

func checkTyped(t *testing.T, ix *index.Index, world *modeltest.World, model modeltest.Model) {
	t.Helper()
	for range 10 * *seeds {
		q := world.Query(model)
		q.Text = world.Text(model)
		q.Literal = true
		_, err := model.Check(t.Context(), ix, q, 2)
		must(t, err)
	}
}

func searchFor(t *testing.T, ix *index.Index, q index.Query) []string {
	t.Helper()
	answer, err := ix.Nearby(t.Context(), q)
	must(t, err)
	return idsOf(answer)
}

func TestChosenAttributesAreSearchedFromTheNextRefresh(t *testing.T) {
	s := emptyStore(t)
	modeltest.Import(t, s, resource.Resource{ID: "a", Name: "Lantern", Attributes: map[string]string{"cuisine": "Sichuan", "brand": "Jade"}})
	ix := modeltest.Open(t, s, index.Options{})
	for _, chosen := range [][]string{{"cuisine"}, {}} {
		_, err := ix.UpdateSettings(t.Context(), index.Settings{SearchAttributes: chosen, PrivateAttributes: []string{"brand"}})
		must(t, err)
		_, err = refresh.Run(t.Context(), s, refresh.Options{})
		must(t, err)
		must(t, ix.Sync(t.Context()))
		if got := searchFor(t, ix, index.Query{Text: "sichuan lant"}); len(got) != len(chosen) {
			t.Errorf("with %v chosen, found %v", chosen, got)
		}
	}
	if got := searchFor(t, ix, index.Query{Text: "jade"}); len(got) != 1 {
		t.Errorf("by its brand, found %v", got)
	}
	if got := searchFor(t, ix, index.Query{Text: "jade", HidePrivate: true}); len(got) != 0 {
		t.Errorf("by a private brand, found %v", got)
	}
}

func TestOddTypedQueries(t *testing.T) {
	s := emptyStore(t)
	modeltest.Import(t, s, resource.Resource{ID: "a", Name: "Lantern"}, resource.Resource{ID: "b", Name: "Lanterns"})
	ix := modeltest.Open(t, s, index.Options{})
	if got := searchFor(t, ix, index.Query{Text: " ?! "}); len(got) != 2 {
		t.Errorf("punctuation alone found %v", got)
	}
	first, err := ix.Nearby(t.Context(), index.Query{Text: "lant", K: 1})
	must(t, err)
	for field, q := range map[string]index.Query{
		"q":          {Text: strings.Repeat("a", index.MaxTextLength+1)},
		"page_token": {Text: "lante", PageToken: first.NextPageToken},
	} {
		_, err := ix.Nearby(t.Context(), q)
		if refusal, ok := errors.AsType[*resource.FieldError](err); !ok || refusal.Field != field {
			t.Errorf("want a refusal of %s, got %v", field, err)
		}
	}
}

// A scan would answer all of these too, so only the work shows that the postings are used.
func TestTypedQueriesExamineFewResources(t *testing.T) {
	s := emptyStore(t)
	var resources []resource.Resource
	for i := range 6000 {
		name := []string{"Riverside Hotel", "中国银行", "Garden Cafe"}[i%3]
		resources = append(resources, resource.Resource{ID: fmt.Sprint(i), Name: name, Position: grid.MustPoint(31+float64(i/80)/500, 121+float64(i%80)/500)})
	}
	resources[5000].Name = "Starbucks 星巴克"
	modeltest.Import(t, s, resources[:5500]...)
	must(t, modeltest.Open(t, s, index.Options{}).Upsert(t.Context(), resources[5500:]...))
	for typed, want := range map[string]int{
		"h": 10, "银": 10, "zgyh": 10, "hotel river": 10, "starbuks": 1, "tsirbucks": 1, "xbk": 1, "星ba": 1,
		"nowhere": 0, "riverside cafe": 0, "银行 hotel": 0, strings.Repeat("garden hotel ", 10): 0,
	} {
		cold := modeltest.Open(t, s, index.Options{})
		answer, err := cold.Nearby(t.Context(), index.Query{Position: grid.MustPoint(31.05, 121.05), Text: typed, Literal: true})
		must(t, err)
		if len(answer.Results) != want || answer.Stats.Examined > 100 || answer.Stats.Rounds > 4 {
			t.Errorf("%q: %d results, want %d; %+v", typed, len(answer.Results), want, answer.Stats)
		}
	}
}

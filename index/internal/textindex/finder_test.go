package textindex_test

import (
	"fmt"
	"testing"

	"lbs/grid"
	"lbs/index/internal/live"
	"lbs/index/internal/textindex"
	"lbs/index/resource"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/postings"
	"lbs/internal/layout/record"
	"lbs/internal/testkit/modeltest"
	"lbs/internal/testkit/seed"
	"lbs/internal/text/words"
)

func readerOf(t *testing.T, resources []resource.Resource) *generation.Reader {
	s := modeltest.Memory(t)
	modeltest.Import(t, s, resources...)
	opened, err := live.Open(t.Context(), s, live.Options{CacheBytes: 16 << 20, MaxBacklog: 1})
	modeltest.Must(t, err)
	t.Cleanup(opened.Close)
	return opened.Current().Reader
}

// candidatesOf opens every region of a query, and returns the least looseness at each candidate place.
func candidatesOf(t *testing.T, reader *generation.Reader, query *words.Query) map[postings.Place]float32 {
	var finder textindex.Finder
	finder.Reset(reader)
	readMissing := func() {
		pages, err := reader.Read(t.Context(), finder.Missing...)
		modeltest.Must(t, err)
		finder.Hold(pages)
	}
	regions, planned := finder.Plan(query, reader.Tilings[:1])
	for !planned {
		readMissing()
		regions, planned = finder.Plan(query, reader.Tilings[:1])
	}
	found := map[postings.Place]float32{}
	for i := 0; i < len(regions); i++ {
		halves, candidates, ok := finder.Open(regions[i])
		if !ok {
			readMissing()
			regions = append(regions, regions[i])
		}
		regions = append(regions, halves...)
		for _, c := range candidates {
			if c.Looseness < regions[i].Looseness || !regions[i].Prefix.Contains(c.Place.Cell()) {
				t.Fatalf("%+v is not in its region %+v", c, regions[i])
			}
			if known, ok := found[c.Place]; !ok || c.Looseness < known {
				found[c.Place] = c.Looseness
			}
		}
	}
	return found
}

func TestEveryMatchOfAScanIsACandidate(t *testing.T) {
	world, model := modeltest.NewWorld(modeltest.Clustered, seed.Fresh(t)), modeltest.Model{}
	resources := world.Resources(1500)
	model.Put(resources...)
	reader, matches := readerOf(t, resources), 0
	for range 60 {
		typed := world.Text(model)
		query, err := words.Parse(typed)
		modeltest.Must(t, err)
		if query == nil {
			continue
		}
		found := candidatesOf(t, reader, query)
		for _, r := range resources {
			penalty, ok := query.Match(record.Append(nil, &r), &words.Attributes{})
			if !ok {
				continue
			}
			matches++
			if looseness, ok := found[postings.PlaceOf(r.Position.Spot())]; !ok || float64(looseness) > penalty {
				t.Fatalf("%q matches %q by %v; its place is a candidate: %t, by %v", typed, r.Name, penalty, ok, looseness)
			}
		}
	}
	if matches < 100 {
		t.Errorf("only %d matches", matches)
	}
}

func TestWordsThatAreCommonApartLeaveFewCandidates(t *testing.T) {
	// Each word fills several pages of its own.
	resources := make([]resource.Resource, 8*postings.PageCapacity)
	random, centre := seed.Rand(t), grid.MustPoint(31, 121)
	for i := range resources {
		resources[i] = resource.Resource{ID: fmt.Sprint(i), Name: []string{"red", "inn"}[i%2], Position: centre.Move(360*random.Float64(), 1e6*random.Float64())}
	}
	resources[0].Name = "red inn"
	query, err := words.Parse("inn red")
	modeltest.Must(t, err)
	found := candidatesOf(t, readerOf(t, resources), query)
	if _, ok := found[postings.PlaceOf(resources[0].Position.Spot())]; !ok || len(found) > len(resources)/100 {
		t.Errorf("%d candidates of %d, with the match among them: %t", len(found), len(resources), ok)
	}
}

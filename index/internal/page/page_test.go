package page_test

import (
	"fmt"
	"slices"
	"testing"

	"lbs/index/internal/collect"
	"lbs/index/internal/match"
	"lbs/index/internal/page"
	"lbs/index/internal/pagetoken"
	"lbs/index/internal/search"
	"lbs/index/resource"
	"lbs/internal/layout/record"
	"lbs/internal/testkit/seed"
)

func idOf(hit *search.Hit) string { return string(hit.Record.ID()) }

// sourceOf reads hits that are in order.
func sourceOf(hits []search.Hit) page.Source {
	return func(dst []search.Hit, k int, after *pagetoken.Position) ([]search.Hit, error) {
		for _, hit := range hits {
			follows := after == nil || hit.Cost > after.Cost || hit.Cost == after.Cost && idOf(&hit) > after.ID
			if follows && len(dst) < k {
				dst = append(dst, hit)
			}
		}
		return dst, nil
	}
}

// firstOfEach is a rule that admits one resource of each category.
type firstOfEach map[string]bool

func (seen firstOfEach) Admit(r record.Record) bool {
	known := seen[string(r.Category())]
	seen[string(r.Category())] = true
	return !known
}

func skipped(r record.Record) bool { return string(r.Category()) == "0" }

func TestPagesAddUpToTheList(t *testing.T) {
	random := seed.Rand(t)
	for range 200 {
		ruled := random.IntN(2) == 0
		// Costs tie often, and start again in each part.
		parts := make([][]search.Hit, 1+random.IntN(3))
		var want, got []string
		rule := firstOfEach{}
		for part := range parts {
			cost := 0.0
			for i := range random.IntN(40) {
				cost += float64(random.IntN(2))
				r := record.Append(nil, &resource.Resource{ID: fmt.Sprintf("%02d-%d", i, part), Category: fmt.Sprint(random.IntN(20))})
				parts[part] = append(parts[part], search.Hit{Candidate: match.Candidate{Record: r}, Cost: cost})
				if !skipped(r) && (!ruled || rule.Admit(r)) {
					want = append(want, string(r.ID()))
				}
			}
		}
		var token pagetoken.Token
		for more := true; more && len(got) <= len(want); {
			size := 1 + random.IntN(8)
			p := page.New(size, token)
			if ruled {
				p.AddRule(firstOfEach{})
			}
			for _, hits := range parts {
				if err := p.Fill(collect.Order{}, sourceOf(hits), skipped); err != nil {
					t.Fatal(err)
				}
				p.NextPart()
			}
			left := len(want) - len(got)
			more = p.HasNext()
			if len(p.Items()) != min(size, left) || more != (left > size) {
				t.Fatalf("with %d left, a page of %d has %d, and more is %v", left, size, len(p.Items()), more)
			}
			for _, item := range p.Items() {
				got = append(got, idOf(&item.Hit))
			}
			var err error
			if token, err = pagetoken.Decode(1, p.NextToken(1)); err != nil {
				t.Fatal(err)
			}
			p.Release()
		}
		if !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}

// Package modeltest checks an index against a scan of every resource. Only tests import it.
package modeltest

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"lbs/bench/oracle"
	"lbs/index"
	"lbs/index/resource"
	"lbs/internal/layout/quality"
	"lbs/internal/layout/record"
	"lbs/internal/text/meaning"
)

// Model is a catalogue by id.
type Model map[string]resource.Resource

// Put adds or replaces resources.
func (m Model) Put(resources ...resource.Resource) {
	for _, r := range resources {
		m[r.ID] = r
	}
}

// SetAvailability sells out or restocks a resource that exists.
func (m Model) SetAvailability(id string, available bool) {
	r := m[id]
	r.Unavailable = !available
	m[id] = r
}

// IDs returns the ids in order.
func (m Model) IDs() []string { return slices.Sorted(maps.Keys(m)) }

// filters pairs each expression that queries use with its meaning in Go.
var filters = map[string]func(*resource.Resource) bool{
	"":            func(*resource.Resource) bool { return true },
	"price < 300": func(r *resource.Resource) bool { return r.Price != nil && *r.Price < 300 },
	"price < 20 AND tags:wifi": func(r *resource.Resource) bool {
		return r.Price != nil && *r.Price < 20 && slices.Contains(r.Tags, "wifi")
	},
	"rating >= 4.5 OR attributes.stars = 5": func(r *resource.Resource) bool {
		return r.Rating != nil && *r.Rating >= 4.5 || r.Attributes["stars"] == "5"
	},
	"price > 550 AND rating >= 4": func(r *resource.Resource) bool {
		return r.Price != nil && *r.Price > 550 && r.Rating != nil && *r.Rating >= 4
	},
	"rating < 1.5 AND tags:wifi": func(r *resource.Resource) bool {
		return r.Rating != nil && *r.Rating < 1.5 && slices.Contains(r.Tags, "wifi")
	},
	`attributes.stars IN (1, 5.0) AND price > 9`: func(r *resource.Resource) bool {
		return r.Price != nil && *r.Price > 9 && slices.Contains([]string{"1", "5"}, r.Attributes["stars"])
	},
	"attributes.stars >= 4 AND attributes.stars != 5": func(r *resource.Resource) bool { return r.Attributes["stars"] == "4" },
	`attributes.stars < 1.5 OR attributes.stars > "4"`: func(r *resource.Resource) bool {
		return r.Attributes["stars"] == "1" || r.Attributes["stars"] == "5"
	},
	"attributes.stars = 2": func(r *resource.Resource) bool { return r.Attributes["stars"] == "2" },
	"id IN (1, 2, 3, 5, 8, 13, 21) OR id = 34": func(r *resource.Resource) bool {
		return slices.Contains(strings.Fields("1 2 3 5 8 13 21 34"), r.ID)
	},
	"NOT tags:wifi": func(r *resource.Resource) bool { return !slices.Contains(r.Tags, "wifi") },
	"tags:nothing":  func(*resource.Resource) bool { return false },
}

// Match is a resource that a query should find.
type Match struct {
	Resource resource.Resource
	oracle.Match
}

// oracleFor gives the oracle a query's conditions, except for its areas and dates.
func oracleFor(q index.Query, reading *meaning.Reading) *oracle.Oracle {
	asked := oracle.Query{
		Position: q.Position, Time: cmp.Or(q.Time, time.Now()), Categories: q.Categories,
		MinDistanceM: q.MinDistanceM, RadiusM: q.RadiusM, Reading: reading,
	}
	if q.Filter != "" {
		asked.Passes = func(r record.Record) bool { return filters[q.Filter](new(r.Resource())) }
	}
	if q.OpenNow || reading.OpenNow {
		asked.IsOpen = isOpenAt(asked.Time)
	}
	if q.Sort == index.Best {
		asked.Quality = new(quality.Defaults())
	}
	judge, _ := oracle.New(asked) // Only a text is ever refused, and this has a reading instead.
	return judge
}

func isOpenAt(now time.Time) func(record.Record) bool {
	return func(r record.Record) bool { return isOpen(new(r.Resource()), now) }
}

// Read returns what a query's text should be taken to mean.
func (m Model) Read(q index.Query) *meaning.Reading {
	if q.Text == "" || q.Literal {
		return meaning.Literal(q.Text)
	}
	var records []record.Record
	for _, r := range m {
		records = append(records, record.Append(nil, &r).With(!r.Unavailable, r.Popularity))
	}
	now := cmp.Or(q.Time, time.Now())
	return oracle.Understand(oracle.Query{Text: q.Text, Position: q.Position, Time: now, IsOpen: isOpenAt(now)}, nil, records)
}

// Scan returns every match of a query in order, whatever its K and page token.
func (m Model) Scan(q index.Query) []Match { return m.ScanAs(q, m.Read(q)) }

// ScanAs is Scan under some reading of the query's text.
func (m Model) ScanAs(q index.Query, reading *meaning.Reading) []Match {
	judge := oracleFor(q, reading)
	var matches []Match
	var encoded record.Record
	for _, r := range m {
		encoded = record.Append(encoded[:0], &r).With(!r.Unavailable, r.Popularity)
		if match, ok := judge.Match(encoded); ok {
			matches = append(matches, Match{r, match})
		}
	}
	slices.SortFunc(matches, func(a, b Match) int {
		return cmp.Or(cmp.Compare(a.Cost, b.Cost), cmp.Compare(a.Resource.ID, b.Resource.ID))
	})
	return matches
}

// Compare returns an error unless an answer is the first page of some matches.
func Compare(q index.Query, answer index.Answer, matches []Match) error {
	k := cmp.Or(q.K, index.DefaultK)
	if len(answer.Results) != min(k, len(matches)) || (answer.NextPageToken != "") != (len(matches) > k) {
		return fmt.Errorf("%+v: %d results and token %q, for %d matches", q, len(answer.Results), answer.NextPageToken, len(matches))
	}
	for i, result := range answer.Results {
		if got, want := result.Resource(), matches[i]; !reflect.DeepEqual(got, want.Resource) || result.DistanceM != want.Distance {
			return fmt.Errorf("%+v: result %d is %+v at %v m, want %+v", q, i, got, result.DistanceM, want)
		}
		if want := &matches[i].Resource; q.OpenNow && !result.OpenUntil.Equal(openUntil(want, q.Time)) {
			return fmt.Errorf("%+v: result %d, %+v, is open until %v", q, i, want, result.OpenUntil)
		}
	}
	return nil
}

// Check asks an index for up to that many pages of a query, and returns the
// ids that it got, or an error if they are not the model's.
func (m Model) Check(ctx context.Context, ix *index.Index, q index.Query, pages int) (ids []string, err error) {
	matches := m.Scan(q)
	for range pages {
		answer, err := ix.Nearby(ctx, q)
		if err == nil {
			err = Compare(q, answer, matches)
		}
		if err != nil {
			return nil, err
		}
		for _, match := range matches[:len(answer.Results)] {
			ids = append(ids, match.Resource.ID)
		}
		matches = matches[len(answer.Results):]
		q.PageToken = answer.NextPageToken
		if q.PageToken == "" {
			break
		}
	}
	return ids, nil
}

// Contents returns all that an index holds.
func Contents(ctx context.Context, ix *index.Index) (Model, error) {
	contents := Model{}
	snapshot, _ := ix.Snapshot(ctx)
	return contents, snapshot.Each(ctx, func(r resource.Resource) error {
		if _, twice := contents[r.ID]; twice {
			return fmt.Errorf("%q is held twice", r.ID)
		}
		contents.Put(r)
		return nil
	})
}

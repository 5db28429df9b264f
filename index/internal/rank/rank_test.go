package rank_test

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"lbs/grid"
	"lbs/index/event"
	"lbs/index/internal/live"
	"lbs/index/internal/match"
	"lbs/index/internal/page"
	"lbs/index/internal/pagetoken"
	"lbs/index/internal/rank"
	"lbs/index/internal/search"
	"lbs/index/resource"
	"lbs/internal/layout/generation"
	"lbs/internal/people"
	"lbs/internal/testkit/modeltest"
)

// A town has more places than a pool holds, so every list has a tail. Place i is the i-th nearest, and every third is a bar.
const places = 450

var (
	centre  = grid.MustPoint(31.23, 121.47)
	noon    = time.Date(2024, 6, 8, 12, 0, 0, 0, time.UTC)
	ann     = event.ID{Kind: event.User, Value: "ann"}
	visited = []string{"p040", "p041", "p042"}
)

type town struct {
	t        *testing.T
	ranker   *rank.Ranker
	snapshot *live.Snapshot
	ids      []string
}

func newTown(t *testing.T) *town {
	s := modeltest.Memory(t)
	w := &town{t: t, ranker: &rank.Ranker{People: people.New(s, 1<<20)}}
	var resources []resource.Resource
	for i := range places {
		id, category := fmt.Sprintf("p%03d", i), []string{"bar", "cafe", "cafe"}[i%3]
		resources = append(resources, resource.Resource{ID: id, Category: category, Position: centre.Move(float64(37*i), float64(10*(i+1)))})
		w.ids = append(w.ids, id)
	}
	modeltest.Import(t, s, resources...)
	var events []event.Event
	for day := range 9 {
		events = append(events, event.Event{Time: noon.AddDate(0, 0, -day-1), UserID: ann.Value, ResourceID: visited[day%len(visited)]})
	}
	_, err := w.ranker.People.Record(t.Context(), events)
	modeltest.Must(t, err)
	catalogue, err := live.Open(t.Context(), s, live.Options{CacheBytes: 16 << 20, MaxBacklog: 1})
	modeltest.Must(t, err)
	t.Cleanup(catalogue.Close)
	w.snapshot = catalogue.Current()
	return w
}

// pages returns the ids on each page of a list, and checks that its scores fall. A day passes between pages.
func (w *town) pages(q rank.Query, size int) (pages [][]string) {
	request := search.Request{Match: match.Match{Now: noon, Tilings: []string{generation.All}, Radius: math.Inf(1)}}
	request.PlaceAt(centre)
	request.Meter = search.NewMeter(math.MaxInt32, nil)
	defer request.Meter.Close()
	var token pagetoken.Token
	for score, more := 1.0, true; more; request.Now = request.Now.AddDate(0, 0, 1) {
		p := page.New(size, token)
		_, err := w.ranker.Fill(w.t.Context(), p, w.snapshot, q, request)
		modeltest.Must(w.t, err)
		var ids []string
		for _, item := range p.Items() {
			ids = append(ids, string(item.Record.ID()))
			if item.Score > score || item.Score <= 0 || item.Reason == "" {
				w.t.Fatalf("%s scores %v after %v, for the reason %q", item.Record.ID(), item.Score, score, item.Reason)
			}
			score = item.Score
		}
		pages = append(pages, ids)
		more = p.HasNext()
		token, err = pagetoken.Decode(0, p.NextToken(0))
		modeltest.Must(w.t, err)
		p.Release()
	}
	return pages
}

// list returns a whole list, which must be the same in small pages as in one.
func (w *town) list(q rank.Query) []string {
	whole := w.pages(q, places)[0]
	if paged := slices.Concat(w.pages(q, 17)...); !slices.Equal(paged, whole) {
		w.t.Errorf("%+v: in pages %v, but whole %v", q, paged, whole)
	}
	return whole
}

func isVisited(id string) bool { return slices.Contains(visited, id) }

func sorted(ids []string) []string { return slices.Sorted(slices.Values(ids)) }

func TestAStrangerGetsTheOrderOfBest(t *testing.T) {
	w := newTown(t)
	if got := w.list(rank.Query{User: event.ID{Kind: event.User, Value: "stranger"}}); !slices.Equal(got, w.ids) {
		t.Errorf("got %v", got)
	}
}

func TestAPersonGetsTheirPlacesFirstAndEveryOtherOnce(t *testing.T) {
	w := newTown(t)
	if got := w.list(rank.Query{User: ann}); !slices.Equal(sorted(got[:len(visited)]), visited) || !slices.Equal(sorted(got), w.ids) {
		t.Errorf("got %v", got)
	}
}

func TestVisitedPlacesAreLeftOutOrRationed(t *testing.T) {
	w := newTown(t)
	unvisited := slices.DeleteFunc(slices.Clone(w.ids), isVisited)
	for _, q := range []rank.Query{{User: ann, ExcludeVisited: true}, {User: ann, MaxVisited: new(0)}} {
		if got := w.list(q); !slices.Equal(sorted(got), unvisited) {
			t.Errorf("%+v: got %v", q, got)
		}
	}
	first := w.pages(rank.Query{User: ann, MaxVisited: new(1)}, 100)[0]
	if len(first) != 100 || !isVisited(first[0]) || slices.ContainsFunc(first[1:], isVisited) {
		t.Errorf("with room for one: %v", first)
	}
}

func TestSimilarPlacesAreTheRestOfTheCategory(t *testing.T) {
	w := newTown(t)
	var otherBars []string
	for i := 3; i < places; i += 3 {
		otherBars = append(otherBars, w.ids[i])
	}
	if got := w.list(rank.Query{SimilarTo: "p000"}); !slices.Equal(sorted(got), otherBars) {
		t.Errorf("got %v", got)
	}
}

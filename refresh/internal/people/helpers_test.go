// These tests follow events from the journal, through a refresh, to the answers of an index.
package people_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"lbs/grid"
	"lbs/index"
	"lbs/index/event"
	"lbs/index/resource"
	"lbs/index/store"
	"lbs/internal/people"
	"lbs/internal/people/derived"
	"lbs/internal/people/journal"
	"lbs/internal/testkit/modeltest"
	"lbs/refresh"
)

var (
	must       = modeltest.Must
	emptyStore = modeltest.Memory

	home   = grid.MustPoint(31.23, 121.47)
	abroad = grid.MustPoint(55.68, 12.57)
	monday = time.Date(2024, 6, 3, 4, 0, 0, 0, time.UTC)
)

// site is a store with two towns, and one server on it.
type site struct {
	t     *testing.T
	store store.Store
	*index.Index
}

// Each town has cafe0…cafe9, museum0… and bar0…, ever farther from its centre. Those abroad start with "far-".
func newSite(t *testing.T, s store.Store) *site {
	var resources []resource.Resource
	for prefix, centre := range map[string]grid.Point{"": home, "far-": abroad} {
		for c, category := range []string{"Cafe", "Museum", "Bar"} {
			for i := range 10 {
				resources = append(resources, resource.Resource{
					ID: fmt.Sprint(prefix, []string{"cafe", "museum", "bar"}[c], i), Category: category,
					Position: centre.Move(float64(120*c), float64(100+20*c+150*i)), Price: new(float64(30 * (1 + c))),
				})
			}
		}
	}
	modeltest.Import(t, s, resources...)
	return &site{t, s, modeltest.Open(t, s, index.Options{})}
}

func user(id string) event.ID   { return event.ID{Kind: event.User, Value: id} }
func device(id string) event.ID { return event.ID{Kind: event.Device, Value: id} }

// visits are on consecutive days.
func visits(who event.Event, places ...string) (events []event.Event) {
	for i, place := range places {
		who.Time, who.ResourceID = monday.AddDate(0, 0, i), place
		events = append(events, who)
	}
	return events
}

func (s *site) record(events ...event.Event) {
	s.t.Helper()
	_, err := s.RecordEvents(s.t.Context(), events)
	must(s.t, err)
}

func (s *site) load(events []event.Event, tags ...event.Tag) {
	s.t.Helper()
	staged, err := journal.New(s.store).NewImport()
	must(s.t, err)
	for i := range events {
		must(s.t, staged.AddEvent(&events[i]))
	}
	for i := range tags {
		must(s.t, staged.AddTag(&tags[i]))
	}
	must(s.t, staged.Commit(s.t.Context()))
	must(s.t, staged.Close())
}

func (s *site) refresh() refresh.Report { s.t.Helper(); return s.refreshWith(refresh.Options{}) }

func (s *site) refreshWith(options refresh.Options) refresh.Report {
	s.t.Helper()
	report, err := refresh.Run(s.t.Context(), s.store, options)
	must(s.t, err)
	must(s.t, s.Sync(s.t.Context()))
	return report
}

func (s *site) registry() *people.Registry { return s.Registry() }

func (s *site) configure(edit func(*journal.Settings)) {
	s.t.Helper()
	_, err := s.registry().Configure(s.t.Context(), edit)
	must(s.t, err)
}

func (s *site) view() *people.Census {
	s.t.Helper()
	view, err := s.Census(s.t.Context())
	must(s.t, err)
	return view
}

func (s *site) identity(id event.ID) *derived.Identity {
	s.t.Helper()
	identity, err := s.view().Identity(s.t.Context(), id)
	must(s.t, err)
	return identity
}

func (s *site) ask(q index.Query) []index.Result {
	s.t.Helper()
	answer, err := s.Nearby(s.t.Context(), q)
	must(s.t, err)
	return answer.Results
}

func personal(id event.ID) index.Query {
	return index.Query{Position: home, Sort: index.Personal, User: id, Time: monday.AddDate(0, 0, 10)}
}

func idsOf(results []index.Result) (ids []string) {
	for _, result := range results {
		ids = append(ids, result.Resource().ID)
	}
	return ids
}

// scores is an answer in a form that can be compared.
func scores(results []index.Result) (lines []string) {
	for _, result := range results {
		lines = append(lines, fmt.Sprint(result.Resource().ID, " ", result.Score, " ", result.Reason))
	}
	return lines
}

func (s *site) wantTop(id event.ID, want string) {
	s.t.Helper()
	if got := idsOf(s.ask(personal(id))); got[0] != want {
		s.t.Fatalf("%v gets %v, want %s first", id, got, want)
	}
}

func (s *site) isStranger(id event.ID) bool {
	s.t.Helper()
	return slices.Equal(idsOf(s.ask(personal(id))), idsOf(s.ask(index.Query{Position: home, Sort: index.Best})))
}

// dump returns every byte of some tables.
func (s *site) dump(tables ...store.Table) (data []byte, cells int) {
	for _, table := range tables {
		must(s.t, s.store.Scan(s.t.Context(), table, store.Range{}, func(row store.Row) error {
			for _, column := range row.Columns {
				data, cells = append(append(append(data, row.Key...), column.Name...), column.Value...), cells+1
			}
			return nil
		}))
	}
	return data, cells
}

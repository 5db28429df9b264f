package modeltest

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"testing"
	"time"

	"lbs/index"
	"lbs/index/resource"
	"lbs/index/store"
	"lbs/refresh"
)

// Calendars is nights by id and date, those that wait for their resource included.
type Calendars map[string]map[resource.Date]resource.Night

// Set writes nights.
func (c Calendars) Set(nights ...resource.Night) {
	for _, n := range nights {
		if c[n.ID] == nil {
			c[n.ID] = map[resource.Date]resource.Night{}
		}
		old := c[n.ID][n.Date]
		n.Price = cmp.Or(n.Price, old.Price)
		n.Units = cmp.Or(n.Units, old.Units, new(int32(1)))
		c[n.ID][n.Date] = n
	}
}

// During returns a catalogue as a query with dates sees it: what is on sale, at
// its mean price. It also returns the price of each stay.
func (c Calendars) During(m Model, checkIn, checkOut resource.Date, units int32) (Model, map[string]*float64) {
	onSale, totals := Model{}, map[string]*float64{}
	for id, r := range m {
		total, priced, free := 0.0, true, true
		for date := checkIn; date < checkOut; date++ {
			night, found := c[id][date]
			free = free && found && *night.Units >= units
			if price := cmp.Or(night.Price, r.Price); price != nil {
				total += *price
			} else {
				priced = false
			}
		}
		r.Price = nil
		if priced {
			r.Price = new(total / float64(checkOut-checkIn))
			totals[id] = &total
		}
		if free {
			onSale.Put(r)
		}
	}
	return onSale, totals
}

// Check returns an error unless an index exports just the calendars of a catalogue's resources.
func (c Calendars) Check(ctx context.Context, ix *index.Index, m Model) error {
	exported := map[string][]resource.Night{}
	snapshot, _ := ix.Snapshot(ctx)
	err := snapshot.EachCalendar(ctx, func(nights []resource.Night) error {
		exported[nights[0].ID] = append(exported[nights[0].ID], nights...)
		return nil
	})
	if err != nil {
		return err
	}
	for id := range m {
		want := slices.SortedFunc(maps.Values(c[id]), func(a, b resource.Night) int { return cmp.Compare(a.Date, b.Date) })
		if !reflect.DeepEqual(exported[id], want) {
			return fmt.Errorf("%q has the nights %v, want %v", id, exported[id], want)
		}
		delete(exported, id)
	}
	if len(exported) > 0 {
		return fmt.Errorf("resources that do not exist have nights: %v", exported)
	}
	return nil
}

// FirstNight is far enough ahead that no night passes during a test.
var FirstNight = resource.DateOf(time.Now()) + 5

// BusyNights is how many nights from FirstNight most of a world's calendars cover.
const BusyNights = 6

// Nights returns changes to the calendars of some ids.
func (w *World) Nights(ids ...string) (nights []resource.Night) {
	// A distant night makes a calendar large, so that they take many pages.
	const distant = 400
	for _, id := range ids {
		for range pick(w, 1, 2, 4*BusyNights) {
			// Eighths add up exactly.
			price, units := new(float64(w.IntN(4800))/8), new(pick[int32](w, 0, 1, 2, 2, 3, 3, 300))
			n := pick(w, resource.Night{Price: price, Units: units}, resource.Night{Price: price}, resource.Night{Units: units})
			n.ID = id
			n.Date = FirstNight + resource.Date(w.IntN(BusyNights))
			if w.IntN(20) == 0 {
				n.Date += distant
			}
			nights = append(nights, n)
		}
	}
	return nights
}

// NightsOf returns the source of some nights.
func NightsOf(nights ...resource.Night) refresh.NightSource {
	return func(add func(refresh.NightRow) error) error {
		for i, night := range nights {
			if err := add(refresh.NightRow{Night: night, Line: i + 1}); err != nil {
				return err
			}
		}
		return nil
	}
}

// ImportNights imports nights.
func ImportNights(t testing.TB, s store.Store, nights ...resource.Night) {
	t.Helper()
	_, err := refresh.ImportCalendar(t.Context(), s, NightsOf(nights...), refresh.ImportOptions{})
	Must(t, err)
}

// changeNights imports or writes some nights, among them those of resources that are gone or still to come.
func (s *session) changeNights() {
	ctx, w := s.t.Context(), s.world
	ids := s.model.IDs()
	w.Shuffle(len(ids), func(i, j int) { ids[i], ids[j] = ids[j], ids[i] })
	var nights []resource.Night
	switch way := w.IntN(4); {
	case len(w.Calendars) == 0 || way == 0:
		nights = w.Nights(ids[:len(ids)*3/4]...)
		ImportNights(s.t, s.store, nights...)
		Must(s.t, s.index.Sync(ctx))
	case way == 1:
		nights = w.Nights(w.ID(), w.ID(), fmt.Sprint(w.made+1), fmt.Sprint(w.made+2), fmt.Sprint(w.made+30))
		allNews := index.Bookmark{Name: "stream", Advance: func(string) (string, int) { return "read", 0 }}
		Must(s.t, s.index.FeedCalendar(ctx, allNews, nights...))
	default:
		nights = w.Nights(ids[:min(len(ids), pick(w, 1, 10, 200))]...)
		Must(s.t, s.index.SetCalendar(ctx, nights...))
	}
	w.Calendars.Set(nights...)
	Must(s.t, w.Calendars.Check(ctx, s.index, s.model))
}

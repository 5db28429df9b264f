package modeltest

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"testing"
	"time"

	"lbs/bench/oracle"
	"lbs/index"
	"lbs/index/resource"
	"lbs/index/store"
	"lbs/refresh"
)

// Calendars is nights by id, room type and date, those that wait for their resource included.
type Calendars map[string]map[string]map[resource.Date]resource.Night

// Set writes nights.
func (c Calendars) Set(nights ...resource.Night) {
	for _, n := range nights {
		if c[n.ID] == nil {
			c[n.ID] = map[string]map[resource.Date]resource.Night{}
		}
		if c[n.ID][n.Room] == nil {
			c[n.ID][n.Room] = map[resource.Date]resource.Night{}
		}
		old := c[n.ID][n.Room][n.Date]
		n.Price = cmp.Or(n.Price, old.Price)
		n.Units = cmp.Or(n.Units, old.Units)
		if n.Units == nil && n.Price != nil {
			n.Units = new(int32(1))
		}
		n.MaxGuests = cmp.Or(n.MaxGuests, old.MaxGuests)
		n.MinNights = cmp.Or(n.MinNights, old.MinNights)
		c[n.ID][n.Room][n.Date] = n
	}
}

// During returns a catalogue as a query with dates sees it: what is on sale, at
// its mean price. It also returns the cheapest offer of each.
func (c Calendars) During(m Model, stay oracle.Stay) (Model, map[string]oracle.Offer) {
	onSale, offers := Model{}, map[string]oracle.Offer{}
	for id, r := range m {
		offer, free := stay.Cheapest(c.rooms(&r))
		if !free {
			continue
		}
		r.Price = nil
		if !math.IsNaN(offer.Price) {
			r.Price = new(offer.Price / float64(stay.CheckOut-stay.CheckIn))
		}
		onSale.Put(r)
		offers[id] = offer
	}
	return onSale, offers
}

func (c Calendars) rooms(r *resource.Resource) oracle.Rooms {
	return func(yield func(string, func(resource.Date) oracle.Night) bool) {
		for room, nights := range c[r.ID] {
			on := func(date resource.Date) oracle.Night {
				n, none := nights[date], new(int32)
				return oracle.Night{
					Price: *cmp.Or(n.Price, r.Price, new(math.NaN())),
					Units: *cmp.Or(n.Units, none), MaxGuests: *cmp.Or(n.MaxGuests, none), MinNights: *cmp.Or(n.MinNights, none),
				}
			}
			if !yield(room, on) {
				return
			}
		}
	}
}

// DescribeNights shows nights with their values, where fmt would show addresses.
func DescribeNights(nights []resource.Night) string {
	text, _ := json.Marshal(nights) // A valid night has no NaN.
	return string(text)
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
		var want []resource.Night
		for _, nights := range c[id] {
			want = slices.AppendSeq(want, maps.Values(nights))
		}
		slices.SortFunc(want, func(a, b resource.Night) int { return cmp.Or(cmp.Compare(a.Room, b.Room), cmp.Compare(a.Date, b.Date)) })
		if !reflect.DeepEqual(exported[id], want) {
			return fmt.Errorf("%q has the nights %v, want %v", id, DescribeNights(exported[id]), DescribeNights(want))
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
		rooms := pick(w, []string{""}, []string{"twin"}, []string{"", "suite", "twin", "大床房"})
		for range pick(w, 1, 2, 4*BusyNights) * len(rooms) {
			// Eighths add up exactly.
			price, units := new(float64(w.IntN(4800))/8), new(pick[int32](w, 0, 1, 2, 2, 3, 3, 300))
			n := pick(w, resource.Night{Price: price, Units: units}, resource.Night{Price: price}, resource.Night{Units: units})
			if w.IntN(8) == 0 {
				n = pick(w, n, resource.Night{})
				*pick(w, &n.MaxGuests, &n.MinNights) = new(pick[int32](w, 1, 2, 3, 300))
			}
			n.ID = id
			n.Room = pick(w, rooms...)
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
	for _, id := range ids[:min(len(ids), 20)] {
		s.reserve(s.model[id])
	}
	Must(s.t, w.Calendars.Check(ctx, s.index, s.model))
}

// reserve books the cheapest type of a resource for some stay, if it has one.
func (s *session) reserve(r resource.Resource) {
	w := s.world
	stay := oracle.Stay{CheckIn: FirstNight + resource.Date(w.IntN(BusyNights)), Units: pick[int32](w, 1, 2)}
	stay.CheckOut = stay.CheckIn + pick[resource.Date](w, 1, 2)
	offer, free := stay.Cheapest(w.Calendars.rooms(&r))
	if !free || r.Unavailable || !r.ExpiresAt.IsZero() {
		return
	}
	price, err := s.index.Reserve(s.t.Context(), index.Reservation{
		BookingID: fmt.Sprint(w.Uint64()), ID: r.ID, Room: offer.Room, CheckIn: stay.CheckIn.String(), CheckOut: stay.CheckOut.String(), Units: stay.Units,
	})
	Must(s.t, err)
	if got := *cmp.Or(price, new(math.NaN())); cmp.Compare(got, offer.Price) != 0 {
		s.t.Fatalf("%+v at %q cost %v, want %+v", stay, r.ID, got, offer)
	}
	for date := stay.CheckIn; date < stay.CheckOut; date++ {
		left := *w.Calendars[r.ID][offer.Room][date].Units - stay.Units
		w.Calendars.Set(resource.Night{ID: r.ID, Room: offer.Room, Date: date, Units: &left})
	}
}

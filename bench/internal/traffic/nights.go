package traffic

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"lbs/api/lbsv1"
	"lbs/bench/internal/catalogue"
	"lbs/index/resource"
)

const (
	// NightsPerCall is how many nights one call changes, each of a hotel drawn at random.
	NightsPerCall = 100
	// nightsReadBack is how many of the changes are checked.
	nightsReadBack = 200
)

// NightWriter changes how many units are left on nights that are on sale. They stay
// on sale at the same price, so stays can be checked meanwhile. It is safe for concurrent use.
type NightWriter struct {
	client   lbsv1.CatalogueClient
	calendar *catalogue.Calendar
	hotels   []string // each has a night on sale from the first day on
	first    resource.Date
	// units is what every changed night is given, so the order of calls does not
	// matter. It is drawn for each run, so that a lost change is not hidden by an earlier run's.
	units int32

	mu           sync.Mutex
	acknowledged []*lbsv1.Night // one from each call
}

// NewNightWriter returns a writer to the catalogue's calendar, from tomorrow on.
func NewNightWriter(client lbsv1.CatalogueClient, c *catalogue.Catalogue) (*NightWriter, error) {
	w := &NightWriter{client: client, calendar: &c.Calendar, first: resource.DateOf(time.Now().UTC()) + 1, units: 100 + rand.Int32N(900)}
	for _, g := range c.Groups {
		for r := range g.All() {
			if slices.ContainsFunc(c.Calendar.Rooms(r.ID()), w.canChange) {
				w.hotels = append(w.hotels, string(r.ID()))
			}
		}
	}
	if len(w.hotels) == 0 {
		return nil, errors.New("--nights needs --calendar, with nights of the server's resources that are on sale after today")
	}
	return w, nil
}

func (w *NightWriter) canChange(room *catalogue.Room) bool {
	for night := range room.OnSale() {
		if night >= w.first {
			return true
		}
	}
	return false
}

// Write makes one call. It is a drive.Call.
func (w *NightWriter) Write(ctx context.Context, _ int) (string, error) {
	nights := make([]*lbsv1.Night, 0, NightsPerCall)
	for len(nights) < NightsPerCall {
		id := w.hotels[rand.IntN(len(w.hotels))]
		night := w.first + rand.N(w.calendar.Last-w.first+1)
		if offer, onSale := w.calendar.Cheapest([]byte(id), night, 1); onSale {
			nights = append(nights, &lbsv1.Night{Id: id, Room: offer.Room, Date: night.String(), Units: &w.units})
		}
	}
	if _, err := w.client.SetCalendar(ctx, &lbsv1.SetCalendarRequest{Nights: nights}); err != nil {
		return "nights", err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.acknowledged = append(w.acknowledged, nights[rand.IntN(len(nights))])
	return "nights", nil
}

// Check reads back some of the changes since the last check, from first to last. No write may be in progress.
func (w *NightWriter) Check(ctx context.Context) error {
	acknowledged := w.acknowledged
	w.acknowledged = nil
	for i := 0; i < len(acknowledged); i += 1 + len(acknowledged)/nightsReadBack {
		want := acknowledged[i]
		calendar, err := w.client.GetCalendar(ctx, &lbsv1.GetCalendarRequest{Id: want.Id})
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(calendar.Nights, func(n *lbsv1.Night) bool {
			return n.Room == want.Room && n.Date == want.Date && n.GetUnits() == w.units
		}) {
			return fmt.Errorf("a change was lost: %q does not have %d units on %s", want.Id, w.units, want.Date)
		}
	}
	return nil
}

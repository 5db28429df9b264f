package servecmd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"lbs/api"
	"lbs/bench/synthetic"
	"lbs/index"
	"lbs/index/fence"
	"lbs/index/resource"
	"lbs/index/store"
	"lbs/index/store/pebblestore"
	"lbs/internal/people/journal"
	"lbs/refresh"
)

// Demo is lbs demo.
type Demo struct {
	serverFlags
	Resources int    `default:"100000" help:"How many synthetic resources to make."`
	People    int    `default:"1000" help:"How many synthetic people to make."`
	Nights    int    `default:"60" help:"How many nights, from today, the hotels have on sale."`
	Couriers  int    `default:"60" help:"How many couriers ride through the zones of central Shanghai, up to 1,000."`
	Seed      uint64 `default:"1" help:"The same seed makes the same data."`
}

// Run runs the command.
func (c *Demo) Run(ctx context.Context) error {
	if c.Couriers < 0 || c.Couriers > index.MaxBatch {
		return fmt.Errorf("--couriers must be from 0 to %d", index.MaxBatch)
	}
	s, err := pebblestore.OpenInMemory()
	if err != nil {
		return err
	}
	load := func() error {
		fmt.Fprintf(os.Stderr, "Making %d synthetic resources around %d Chinese cities.\n", c.Resources, len(synthetic.Cities))
		country := synthetic.NewCountry(c.Seed)
		_, err := refresh.Import(ctx, s, refresh.Resources(c.withDeliveries(country.Resources(c.Resources))), refresh.ImportOptions{})
		if err == nil {
			err = fence.Upsert(ctx, s, demoFence)
		}
		if err == nil {
			err = c.addSuppliers(ctx, s, country)
		}
		if err == nil && c.Nights > 0 {
			err = c.openCalendars(ctx, s, country)
		}
		if err != nil || c.People < 1 {
			return err
		}
		fmt.Fprintf(os.Stderr, "Learning from %d synthetic people.\n", c.People)
		return c.learn(ctx, s, country)
	}
	for person := range min(c.People, len(synthetic.Tastes)) {
		c.mapUsers = append(c.mapUsers, synthetic.UserID(person))
	}
	if c.BaseMap == "" && c.BaseMapCredit == "" {
		c.BaseMapCredit = "Synthetic places and people"
	}
	c.connected.KeepCrossings = time.Hour // The store is in memory.
	ready := func(url string, server *api.Server) {
		go c.ride(ctx, server.Conn())
		fmt.Printf("Open the map:\n\n  %s/\n\n", url)
		fmt.Printf("Try the best hotels near People's Square, Shanghai:\n\n"+
			"  curl '%s/v1/nearby?lat=31.2304&lon=121.4737&category=hotel&sort=BEST&k=3'\n\n", url)
		if c.Nights >= 3 {
			today := resource.DateOf(time.Now())
			fmt.Printf("Or the cheapest that are free for two nights from tomorrow:\n\n"+
				"  curl '%s/v1/nearby?lat=31.2304&lon=121.4737&radius_m=3000&check_in=%v&check_out=%v&order_by=price&k=3'\n\n", url, today+1, today+3)
		}
		fmt.Printf("See who delivers there, and which couriers have entered or left a zone:\n\n"+
			"  curl '%[1]s/v1/nearby?lat=31.2304&lon=121.4737&covering=true&k=3'\n  curl '%[1]s/v1/crossings?limit=3'\n\n", url)
		if c.People >= len(synthetic.Tastes) {
			fmt.Printf("Then see what suits a foodie there, or a scholar, nightowl, wellness or backpacker:\n\n"+
				"  curl '%s/v1/nearby?lat=31.2304&lon=121.4737&sort=PERSONAL&user_id=foodie&k=3'\n\n", url)
		}
	}
	return errors.Join(c.serve(ctx, s, load, ready), s.Close())
}

func (c *Demo) openCalendars(ctx context.Context, s store.Store, country *synthetic.Country) error {
	season := synthetic.Season{Resources: c.Resources, Hotels: c.Resources, First: time.Now(), Nights: c.Nights}
	_, err := refresh.ImportCalendar(ctx, s, func(add func(refresh.NightRow) error) error {
		for night := range country.Nights(season) {
			if err := add(refresh.NightRow{Night: night.Stored()}); err != nil {
				return err
			}
		}
		return nil
	}, refresh.ImportOptions{})
	return err
}

func (c *Demo) learn(ctx context.Context, s store.Store, country *synthetic.Country) (err error) {
	const eventsEach = 20
	staged, err := journal.New(s).NewImport()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, staged.Close()) }()
	for e := range country.Events(synthetic.Population{Resources: c.Resources, People: c.People, Events: eventsEach * c.People, End: time.Now()}) {
		if err := staged.AddEvent(&e); err != nil {
			return err
		}
	}
	if err := staged.Commit(ctx); err != nil {
		return err
	}
	_, err = refresh.Run(ctx, s, refresh.Options{})
	return err
}

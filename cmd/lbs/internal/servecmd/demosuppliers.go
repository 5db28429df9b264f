package servecmd

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"lbs/bench/synthetic"
	"lbs/index"
	"lbs/index/resource"
	"lbs/index/store"
	"lbs/refresh"
)

// A few more hotels, near People's Square, come from two suppliers and have room types.
const (
	resourcesPerSupplied = 5000
	suppliedSpreadM      = 1500
	suppliersDifferM     = 10
)

var demoRooms = []struct {
	name   string
	guests int32
	markup float64
}{{"twin", 2, 1}, {"family", 4, 1.5}}

// suppliedHotels returns each supplier's record of those hotels.
func (c *Demo) suppliedHotels(country *synthetic.Country) (records []resource.Resource) {
	random := rand.New(rand.NewPCG(c.Seed, 0))
	for number := c.Resources; len(records) < len(synthetic.Suppliers)*(c.Resources/resourcesPerSupplied); number++ {
		first, second := country.Listing(0, number), country.Listing(1, number)
		if first.Category != "hotel" || !synthetic.IsShared(number) {
			continue
		}
		first.Position = demoCentre.Move(360*random.Float64(), suppliedSpreadM*random.Float64())
		second.Position = first.Position.Move(360*random.Float64(), suppliersDifferM)
		records = append(records, first, second)
	}
	return records
}

// addSuppliers imports those hotels, joined into places, and puts their rooms on sale.
func (c *Demo) addSuppliers(ctx context.Context, s store.Store, country *synthetic.Country) error {
	records := c.suppliedHotels(country)
	if len(records) == 0 {
		return nil
	}
	ix, err := index.Open(ctx, s, index.Options{})
	if err != nil {
		return err
	}
	defer ix.Close()
	if _, err := ix.UpdateSettings(ctx, index.Settings{JoinSources: synthetic.Suppliers}); err != nil {
		return err
	}
	if _, err := refresh.Import(ctx, s, refresh.Resources(slices.Values(records)), refresh.ImportOptions{}); err != nil {
		return err
	}
	if err := ix.Sync(ctx); err != nil {
		return err
	}
	for i := 0; i < len(records) && c.Nights > 0 && err == nil; i++ {
		err = ix.SetCalendar(ctx, c.roomsOf(&records[i])...)
	}
	return err
}

func (c *Demo) roomsOf(hotel *resource.Resource) (nights []resource.Night) {
	today := resource.DateOf(time.Now())
	for _, room := range demoRooms {
		for day := range resource.Date(c.Nights) {
			nights = append(nights, resource.Night{ID: hotel.ID, Room: room.name, Date: today + day, Price: new(*hotel.Price * room.markup), MaxGuests: &room.guests})
		}
	}
	return nights
}

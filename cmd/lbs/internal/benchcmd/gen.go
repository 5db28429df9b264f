package benchcmd

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"lbs/bench"
	"lbs/cmd/lbs/internal/units"
)

const eventsEach = 20

type benchGenCommand struct {
	Dir       string `arg:"" help:"The folder to write into."`
	Resources int    `default:"1000000" help:"How many resources (default ${default})."`
	// LBS_QUERIES names the file that bench load reads.
	Queries    int          `env:"-" sectiononly:"" default:"200000" help:"How many places to ask from (default ${default})."`
	Searches   int          `default:"10000" help:"How many searches by name, each a row of typed.csv for every keystroke, and how many by meaning in meant.csv (default ${default})."`
	Hotels     int          `default:"100000" help:"How many hotels have a calendar, at most (default ${default})."`
	Nights     int          `default:"30" help:"How many nights each calendar has (default ${default})."`
	Rooms      int          `default:"1" help:"How many room types each hotel has (default ${default})."`
	Zones      int          `placeholder:"N" help:"How many restaurants with delivery areas, in zones.csv. Default: none."`
	ZoneRadius units.Metres `placeholder:"DISTANCE" help:"The median radius of those areas. Default: 2.5km."`
	People     int          `placeholder:"N" help:"How many people, whose behaviour goes into events.csv. Default: none."`
	Events     int          `placeholder:"N" help:"How many events in all. Default: 20 for each person."`
	End        time.Time    `format:"2006-01-02" placeholder:"YYYY-MM-DD" help:"The events fall in the 90 days before this, and the calendars begin on it. Default: today."`
	Suppliers  bool         `help:"Also write two suppliers' listings of that many resources each, and their true pairs."`
	Seed       uint64       `default:"1" help:"The same seed makes the same data."`
}

func (c *benchGenCommand) Run(ctx context.Context) error {
	paths, err := bench.Generate(ctx, c.Dir, bench.GenerateOptions{
		Seed: c.Seed, Resources: c.Resources, Queries: c.Queries, Searches: c.Searches, Hotels: c.Hotels, Nights: c.Nights, Rooms: c.Rooms,
		Zones: c.Zones, ZoneRadiusM: float64(c.ZoneRadius), Suppliers: c.Suppliers,
		People: c.People, Events: cmp.Or(c.Events, eventsEach*c.People), End: cmp.Or(c.End, time.Now().UTC().Truncate(24*time.Hour)),
	})
	for _, path := range paths {
		fmt.Println(path)
	}
	return err
}

// Package bench measures a running lbs from outside, alone or beside its
// peers, and makes synthetic data to measure on. docs/benchmarking.md gives the method.
package bench

import (
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"iter"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"lbs/bench/synthetic"
	"lbs/grid"
	"lbs/index/resource"
	"lbs/refresh/exchange/output"
)

// GenerateOptions say how much to make. The same options make the same files.
type GenerateOptions struct {
	Seed               uint64
	Resources, Queries int
	// People, if there are any, share the Events, which fall in the 90 days before End.
	People, Events int
	End            time.Time
	// Searches is how many places are looked for by name, keystroke by keystroke, and again by meaning.
	Searches int
	// The first Hotels hotels have a calendar of so many Nights from End on, for each of so many Rooms.
	Hotels, Nights, Rooms int
	// Zones is how many more resources deliver to an area, whose median radius is ZoneRadiusM.
	Zones       int
	ZoneRadiusM float64
	// Suppliers adds two suppliers' listings of Resources each, and the pairs of them that are one place.
	Suppliers bool
}

// maxZoneRadiusM keeps every zone clear of the poles.
const maxZoneRadiusM = 100_000

// Generate writes a synthetic country into a folder, and returns the files' paths.
func Generate(ctx context.Context, dir string, o GenerateOptions) ([]string, error) {
	if o.Resources < 1 || o.Queries < 1 {
		return nil, errors.New("--resources and --queries must be at least 1")
	}
	if o.People < 0 || o.Events < o.People || o.People == 0 && o.Events > 0 {
		return nil, errors.New("--events needs --people, and must give each of them at least one")
	}
	if min(o.Searches, o.Hotels, o.Nights, o.Rooms, o.Zones) < 0 {
		return nil, errors.New("--searches, --hotels, --nights, --rooms and --zones must not be below 0")
	}
	if o.ZoneRadiusM > maxZoneRadiusM {
		return nil, fmt.Errorf("--zone-radius must not be over %d km", maxZoneRadiusM/1000)
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	g := generator{o, synthetic.NewCountry(o.Seed)}
	type part struct {
		name  string
		write func(context.Context, io.Writer) error
	}
	files := []part{{"resources.csv", g.writeResources}, {"queries.csv", g.writeQueries}}
	if o.People > 0 {
		files = append(files, part{"events.csv", g.writeEvents})
	}
	if o.Searches > 0 {
		files = append(files, part{"typed.csv", g.writeTyped}, part{"meant.csv", g.writeMeant})
	}
	if o.Hotels > 0 && o.Nights > 0 {
		files = append(files, part{"calendar.csv", g.writeCalendar})
	}
	if o.Suppliers {
		files = append(files, part{"suppliers.csv", g.writeListings}, part{"same.csv", g.writeSame})
	}
	if o.Zones > 0 {
		files = append(files, part{"zones.csv", g.writeZones})
	}
	var paths []string
	for _, f := range files {
		path := filepath.Join(dir, f.name)
		file, err := os.Create(path)
		if err != nil {
			return nil, err
		}
		if err := errors.Join(f.write(ctx, file), file.Close()); err != nil {
			// Half a file would pass for a smaller country.
			return nil, errors.Join(err, os.Remove(path))
		}
		paths = append(paths, path)
	}
	return paths, nil
}

type generator struct {
	GenerateOptions
	country *synthetic.Country
}

func (g generator) writeResources(ctx context.Context, w io.Writer) error {
	return writeAll(ctx, w, g.country.Resources(g.Resources))
}

func (g generator) writeZones(ctx context.Context, w io.Writer) error {
	return writeAll(ctx, w, g.country.Zones(g.Zones, cmp.Or(g.ZoneRadiusM, synthetic.DeliveryRadiusM)))
}

func writeAll(ctx context.Context, w io.Writer, lists ...iter.Seq[resource.Resource]) error {
	out, err := output.NewWriter(w, "csv")
	if err != nil {
		return err
	}
	for _, list := range lists {
		for r := range list {
			if err := errors.Join(ctx.Err(), out.Write(&r)); err != nil {
				return errors.Join(err, out.Close())
			}
		}
	}
	return out.Close()
}

func (g generator) writeQueries(ctx context.Context, w io.Writer) error {
	out := csv.NewWriter(w)
	random := rand.New(rand.NewPCG(g.Seed, 3))
	local := g.locals()
	err := out.Write([]string{"lat", "lon", "category", "user_id"})
	for i := 0; i < g.Queries && err == nil; i++ {
		p := g.country.Position(random)
		err = errors.Join(ctx.Err(), out.Write([]string{decimal(p.Lat()), decimal(p.Lon()), g.country.Category(random).Name, local(p)}))
	}
	out.Flush()
	return errors.Join(err, out.Error())
}

// locals returns a function that names someone who lives near a position. So
// personal queries meet a real history, from the same places as all others.
func (g generator) locals() func(grid.Point) string {
	type resident struct {
		home   grid.Cell
		number int
	}
	residents := make([]resident, g.People)
	for number := range residents {
		residents[number] = resident{g.country.Home(number).Cell(), number}
	}
	slices.SortStableFunc(residents, func(a, b resident) int { return cmp.Compare(a.home, b.home) })
	return func(p grid.Point) string {
		if len(residents) == 0 {
			return ""
		}
		i, _ := slices.BinarySearchFunc(residents, p.Cell(), func(r resident, cell grid.Cell) int { return cmp.Compare(r.home, cell) })
		return synthetic.UserID(residents[min(i, len(residents)-1)].number)
	}
}

func (g generator) writeEvents(ctx context.Context, w io.Writer) error {
	out := csv.NewWriter(w)
	err := out.Write([]string{"time", "user_id", "device_id", "session_id", "resource_id", "page", "type", "amount"})
	for e := range g.country.Events(synthetic.Population{Resources: g.Resources, People: g.People, Events: g.Events, End: g.End}) {
		amount := ""
		if e.Amount != nil {
			amount = decimal(*e.Amount)
		}
		row := []string{e.Time.UTC().Format(time.RFC3339), e.UserID, e.DeviceID, e.SessionID, e.ResourceID, e.Page, string(e.Type), amount}
		if err = errors.Join(err, ctx.Err(), out.Write(row)); err != nil {
			break
		}
	}
	out.Flush()
	return errors.Join(err, out.Error())
}

// writeTyped writes a row for each keystroke. Only the last of a search names the place that it is for.
func (g generator) writeTyped(ctx context.Context, w io.Writer) error {
	out := csv.NewWriter(w)
	random := rand.New(rand.NewPCG(g.Seed, 7))
	err := out.Write(typedColumns)
	for i := 0; i < g.Searches && err == nil; i++ {
		search := g.country.Search(random, g.Resources)
		for text := range search.Keystrokes() {
			id := ""
			if text == search.Text {
				id = search.ID
			}
			err = errors.Join(err, ctx.Err(), out.Write([]string{search.Kind, text, decimal(search.From.Lat()), decimal(search.From.Lon()), id}))
		}
	}
	out.Flush()
	return errors.Join(err, out.Error())
}

// writeMeant writes searches that must be understood, in the form of writeTyped's finished ones.
func (g generator) writeMeant(ctx context.Context, w io.Writer) error {
	out := csv.NewWriter(w)
	random := rand.New(rand.NewPCG(g.Seed, 11))
	err := out.Write(typedColumns)
	for i := 0; i < g.Searches && err == nil; i++ {
		s := g.country.Wish(random, g.Resources)
		err = errors.Join(ctx.Err(), out.Write([]string{s.Kind, s.Text, decimal(s.From.Lat()), decimal(s.From.Lon()), s.ID}))
	}
	out.Flush()
	return errors.Join(err, out.Error())
}

func (g generator) writeCalendar(ctx context.Context, w io.Writer) error {
	out := csv.NewWriter(w)
	columns := calendarColumns
	if g.Rooms > 1 {
		columns = roomColumns
	}
	err := out.Write(columns)
	for night := range g.country.Nights(synthetic.Season{Resources: g.Resources, Hotels: g.Hotels, First: g.End, Nights: g.Nights, Rooms: g.Rooms}) {
		row := []string{night.ID, night.Date.Format(time.DateOnly), decimal(night.Price), strconv.Itoa(night.Units), night.Room}
		err = errors.Join(err, ctx.Err(), out.Write(row[:len(columns)]))
		if err != nil {
			break
		}
	}
	out.Flush()
	return errors.Join(err, out.Error())
}

func decimal(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

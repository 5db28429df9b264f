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
		write fileWriter
	}
	files := []part{
		{"resources.csv", resourceFile(g.country.Resources(o.Resources))},
		{"queries.csv", csvFile(queryColumns, g.queries)},
	}
	if o.People > 0 {
		files = append(files, part{"events.csv", csvFile(eventColumns, g.events)})
	}
	if o.Searches > 0 {
		files = append(files, part{"typed.csv", csvFile(typedColumns, g.typed)}, part{"meant.csv", csvFile(typedColumns, g.meant)})
	}
	if o.Hotels > 0 && o.Nights > 0 {
		files = append(files, part{"calendar.csv", csvFile(g.nightColumns(), g.nights)})
	}
	if o.Suppliers {
		listings := resourceFile(g.country.Listings(0, o.Resources), g.country.Listings(1, o.Resources))
		files = append(files, part{"suppliers.csv", listings}, part{"same.csv", csvFile(synthetic.Suppliers, g.samePlaces)})
	}
	if o.Zones > 0 {
		zones := g.country.Zones(o.Zones, cmp.Or(o.ZoneRadiusM, synthetic.DeliveryRadiusM))
		files = append(files, part{"zones.csv", resourceFile(zones)})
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

type fileWriter func(context.Context, io.Writer) error

func resourceFile(lists ...iter.Seq[resource.Resource]) fileWriter {
	return func(ctx context.Context, w io.Writer) error {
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
}

func csvFile(columns []string, rows iter.Seq[[]string]) fileWriter {
	return func(ctx context.Context, w io.Writer) error {
		out := csv.NewWriter(w)
		if err := out.Write(columns); err != nil {
			return err
		}
		for row := range rows {
			if err := errors.Join(ctx.Err(), out.Write(row)); err != nil {
				return err
			}
		}
		out.Flush()
		return out.Error()
	}
}

// generator yields the rows of the files that hold no resources.
type generator struct {
	GenerateOptions
	country *synthetic.Country
}

func (g generator) queries(yield func([]string) bool) {
	random := rand.New(rand.NewPCG(g.Seed, 3))
	local := g.locals()
	for range g.Queries {
		p := g.country.Position(random)
		if !yield([]string{decimal(p.Lat()), decimal(p.Lon()), g.country.Category(random).Name, local(p)}) {
			return
		}
	}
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

func (g generator) events(yield func([]string) bool) {
	for e := range g.country.Events(synthetic.Population{Resources: g.Resources, People: g.People, Events: g.Events, End: g.End}) {
		amount := ""
		if e.Amount != nil {
			amount = decimal(*e.Amount)
		}
		if !yield([]string{e.Time.UTC().Format(time.RFC3339), e.UserID, e.DeviceID, e.SessionID, e.ResourceID, e.Page, string(e.Type), amount}) {
			return
		}
	}
}

// typed yields a row for each keystroke. Only the last of a search names the place that it is for.
func (g generator) typed(yield func([]string) bool) {
	random := rand.New(rand.NewPCG(g.Seed, 7))
	for range g.Searches {
		search := g.country.Search(random, g.Resources)
		for text := range search.Keystrokes() {
			id := ""
			if text == search.Text {
				id = search.ID
			}
			if !yield([]string{search.Kind, text, decimal(search.From.Lat()), decimal(search.From.Lon()), id}) {
				return
			}
		}
	}
}

// meant yields searches that must be understood, in the form of typed's finished ones.
func (g generator) meant(yield func([]string) bool) {
	random := rand.New(rand.NewPCG(g.Seed, 11))
	for range g.Searches {
		s := g.country.Wish(random, g.Resources)
		if !yield([]string{s.Kind, s.Text, decimal(s.From.Lat()), decimal(s.From.Lon()), s.ID}) {
			return
		}
	}
}

func (g generator) nightColumns() []string {
	if g.Rooms > 1 {
		return roomColumns
	}
	return calendarColumns
}

func (g generator) nights(yield func([]string) bool) {
	for night := range g.country.Nights(synthetic.Season{Resources: g.Resources, Hotels: g.Hotels, First: g.End, Nights: g.Nights, Rooms: g.Rooms}) {
		row := []string{night.ID, night.Date.Format(time.DateOnly), decimal(night.Price), strconv.Itoa(night.Units), night.Room}
		if !yield(row[:len(g.nightColumns())]) {
			return
		}
	}
}

// samePlaces yields the ids that the two suppliers give each place that both list.
func (g generator) samePlaces(yield func([]string) bool) {
	for number := range g.Resources {
		id := fmt.Sprint("r", number)
		if synthetic.IsShared(number) && !yield([]string{id, id}) {
			return
		}
	}
}

func decimal(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

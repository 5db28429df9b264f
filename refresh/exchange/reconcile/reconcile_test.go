package reconcile_test

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"lbs/grid"
	"lbs/index"
	"lbs/index/resource"
	"lbs/internal/testkit/modeltest"
	"lbs/internal/testkit/seed"
	"lbs/refresh"
	"lbs/refresh/exchange/input"
	"lbs/refresh/exchange/reconcile"
)

// catalogue stands in for a store where only ids are at stake.
type catalogue map[string]resource.Resource

func (c catalogue) lookUp(_ context.Context, ids ...string) (map[string]resource.Resource, error) {
	found := map[string]resource.Resource{}
	for _, id := range ids {
		if r, ok := c[id]; ok {
			found[id] = r
		}
	}
	return found, nil
}

func fileOf(text string, options input.Options) reconcile.Source {
	return func(add func(reconcile.Row) error) error {
		options.Stdin = strings.NewReader(text)
		for row, err := range input.Resources([]string{"-"}, options).All() {
			if err == nil {
				err = add(row)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
}

// load imports a file, and returns the id of each of its rows.
func (c catalogue) load(t *testing.T, lines ...string) []string {
	t.Helper()
	ids := make([]string, len(lines)-1)
	settler := reconcile.IDs{Lookup: maps.Clone(c).lookUp}
	modeltest.Must(t, settler.Settle(t.Context(), fileOf(strings.Join(lines, "\n"), input.Options{}))(func(row refresh.Row) error {
		ids[row.Line-2] = row.Resource.ID
		c[row.Resource.ID] = row.Resource
		return nil
	}))
	return ids
}

func wantIDs(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("the ids are %q; want %q", got, want)
	}
}

var here = grid.MustPoint(1, 2)

func TestOnlyRowsThatCollideGetASuffix(t *testing.T) {
	const header = "name,floor,price,lat,lon"
	bare := resource.DeriveID("a", here)
	first := catalogue{}.load(t, header, "a,1,5,1,2", "a,2,5,1,2", "a,2,6,1,2", "a,1,5,1,2", "b,1,5,1,2")
	if len(slices.Compact(slices.Sorted(slices.Values(first)))) != 4 || first[0] != first[3] || !strings.HasPrefix(first[0], bare+"-") {
		t.Errorf("the ids are %q", first)
	}
	wantIDs(t, first[4:], resource.DeriveID("b", here))
	wantIDs(t, catalogue{}.load(t, header, "a,2,6,1,2", "a,1,9,1,2", "a,2,5,1,2"), first[2], first[0], first[1])
}

func TestAnIDOutlastsItsNeighbours(t *testing.T) {
	const header = "name,floor,lat,lon"
	c := catalogue{}
	alone := c.load(t, header, "a,1,1,2")
	joined := c.load(t, header, "a,2,1,2", "a,1,1,2")
	wantIDs(t, joined[1:], alone...)
	wantIDs(t, c.load(t, header, "a,2,1,2"), joined[0])
	if len(c) != 2 {
		t.Errorf("the catalogue has %d resources", len(c))
	}
}

// Format 1 knew neither heading, so it kept the last row at each position, nameless.
func TestIDsOfTheFirstReleaseAreKept(t *testing.T) {
	former := resource.DeriveID("", here)
	released := func() catalogue {
		return catalogue{former: {ID: former, Position: here, Attributes: map[string]string{"Shop ID": "102", "Shop Name": "Tacos"}}}
	}
	c := released()
	for range 2 {
		wantIDs(t, c.load(t, "Shop ID,Shop Name,lat,lon", "101,Noodles,1,2", "102,Tacos,1,2", "103,Tea,3,4"), "101", former, "103")
	}
	wantIDs(t, c.load(t, "Shop ID,Shop Name,lat,lon", "102,Renamed,1,2"), former)
	wantIDs(t, released().load(t, "Shop ID,Shop Name,lat,lon", "101,Noodles,1,2"), "101")

	c = released()
	for range 2 {
		wantIDs(t, c.load(t, "Shop Name,lat,lon", "Noodles,1,2", "Tacos,1,2"), resource.DeriveID("Noodles", here), former)
	}
}

func TestRowsOfOneIDKeepTheirOrderAtAnyPositions(t *testing.T) {
	const shops, repeats = 3000, 100
	lines := []string{"Shop ID,price,lat,lon"}
	for i := range shops + repeats {
		lines = append(lines, fmt.Sprintf("%d,%d,%v,2", i%shops, i/shops, float64(i)/100))
	}
	c := catalogue{}
	c.load(t, lines...)
	for id := range repeats {
		if *c[fmt.Sprint(id)].Price != 1 {
			t.Fatalf("the first row of shop %d came last", id)
		}
	}
}

func TestRowsOutgrowMemory(t *testing.T) {
	lines := []string{"name,note,lat,lon"}
	for i := range 400 {
		lines = append(lines, fmt.Sprintf("a,%d%s,%d,2", i, strings.Repeat("x", 50_000), i%80))
	}
	c := catalogue{}
	for i, id := range c.load(t, lines...) {
		if !strings.HasPrefix(c[id].Attributes["note"], fmt.Sprint(i, "x")) {
			t.Fatalf("row %d has the id of another", i)
		}
	}
}

// Random imports, with live writes between them, must do what was foreseen and what a map would.
func TestImportsDoWhatIsForeseen(t *testing.T) {
	ctx, random := t.Context(), seed.Rand(t)
	s := modeltest.Memory(t)
	ix := modeltest.Open(t, s, index.Options{})
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }

	model := catalogue{}
	for range 25 {
		live := resource.Resource{ID: pick("a:", "b:") + pick("1", "2", "3"), Name: "live", Position: here, Unavailable: true}
		modeltest.Must(t, ix.Upsert(ctx, live))
		model[live.ID] = live

		reading := input.Options{Source: pick("a", "b"), Merge: random.IntN(2) == 0}
		options := refresh.ImportOptions{
			SkipConflicts: true, KeepAvailability: true, Merge: reading.Merge, Replace: random.IntN(2) == 0, ReplacePrefix: reading.Source + ":", Force: true,
		}
		var file strings.Builder
		listed := map[string]bool{}
		for _, number := range random.Perm(8)[:5] {
			id := fmt.Sprint(reading.Source, ":", number)
			before, exists := model[id]
			next := resource.Resource{ID: id, Unavailable: before.Unavailable}
			if reading.Merge && exists {
				next = before
			}
			fmt.Fprintf(&file, `{"id":%d`, number)
			placed := !reading.Merge || random.IntN(2) == 0
			if placed {
				next.Position = grid.MustPoint(float64(1+random.IntN(2)), 2)
				fmt.Fprintf(&file, `,"lat":%v,"lon":2`, next.Position.Lat())
			}
			switch pick("price", "available", "") {
			case "price":
				next.Price = new(float64(random.IntN(3)))
				fmt.Fprintf(&file, `,"price":%v`, *next.Price)
			case "available":
				next.Unavailable = random.IntN(2) == 0
				fmt.Fprintf(&file, `,"available":%v`, !next.Unavailable)
			}
			file.WriteString("}\n")
			listed[id] = true
			if placed || exists {
				model[id] = next
			}
		}
		maps.DeleteFunc(model, func(id string, _ resource.Resource) bool {
			return options.Replace && strings.HasPrefix(id, options.ReplacePrefix) && !listed[id]
		})

		source := (&reconcile.IDs{Lookup: ix.GetAll}).Settle(ctx, fileOf(file.String(), reading))
		dry := options
		dry.DryRun = true
		forecast, err := refresh.Import(ctx, s, source, dry)
		modeltest.Must(t, err)
		report, err := refresh.Import(ctx, s, source, options)
		modeltest.Must(t, err)
		modeltest.Must(t, ix.Sync(ctx))
		if [...]int{forecast.Added, forecast.Updated, forecast.Removed, forecast.Unknown} != [...]int{report.Added, report.Updated, report.Removed, report.Unknown} {
			t.Fatalf("foresaw %+v, and the import did %+v", forecast, report)
		}
		stored, err := modeltest.Contents(ctx, ix)
		modeltest.Must(t, err)
		if !reflect.DeepEqual(catalogue(stored), model) {
			t.Fatalf("after %+v of\n%s\n got %+v\nwant %+v", options, &file, stored, model)
		}
	}
}

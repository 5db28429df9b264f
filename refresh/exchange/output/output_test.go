package output_test

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"math/rand/v2"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"lbs/bench/synthetic"
	"lbs/grid"
	"lbs/index/event"
	"lbs/index/resource"
	"lbs/refresh/exchange/input"
	"lbs/refresh/exchange/output"
)

// awkward is text that a reader or a spreadsheet might take for something else.
var awkward = []string{
	"", " ", "a", "007", "=1+1", "+86", "-", "-5", "@", "'", `"`, `="x"`, "N/A", "[]", "null", `\N`, ",", ";", "|", "\n", "\r", "\t", "\x00",
	"\ufeff", "\u3000", "＝", "{", "[", "lat", "Price", "经度", "attributes", "type", "Feature", "amenity", "geometry", "features", "NaN",
}

var (
	text = rapid.OneOf(rapid.String(), rapid.SampledFrom(awkward),
		rapid.Map(rapid.SliceOfN(rapid.SampledFrom(awkward), 2, 4), func(pieces []string) string { return strings.Join(pieces, "") }))
	amount = rapid.Ptr(rapid.OneOf(rapid.Float64Range(0, 1e30), rapid.SampledFrom([]float64{0, 1.234, 1000})), true)

	anyResource = rapid.Custom(func(t *rapid.T) resource.Resource {
		id := text.Filter(func(id string) bool { return (&resource.Resource{ID: id}).Validate() == nil })
		category := text.Filter(func(name string) bool { return (&resource.Resource{ID: "x", Category: name}).Validate() == nil })
		r := resource.Resource{
			ID:       id.Draw(t, "id"),
			Name:     text.Draw(t, "name"),
			Category: category.Draw(t, "category"),
			Position: grid.MustPoint(rapid.Float64Range(-90, 90).Draw(t, "lat"), rapid.Float64Range(-180, 180).Draw(t, "lon")),
			Rating:   amount.Draw(t, "rating"), RatingCount: rapid.Int32Min(0).Draw(t, "count"),
			Price: amount.Draw(t, "price"), Unavailable: rapid.Bool().Draw(t, "unavailable"),
		}
		if rapid.Bool().Draw(t, "has more") {
			r.Tags = rapid.SliceOfN(text, 1, 3).Draw(t, "tags")
			r.Attributes = rapid.MapOfN(text, text, 1, 3).Draw(t, "attributes")
			r.ExpiresAt = time.Unix(rapid.Int64Range(-6e10, 2e11).Draw(t, "expiry"), rapid.Int64Range(0, 1e9-1).Draw(t, "nanos")).UTC()
		}
		if rapid.Bool().Draw(t, "covers") {
			centre := grid.MustPoint(rapid.Float64Range(-70, 70).Draw(t, "area's lat"), r.Position.Lon())
			r.Area = synthetic.DrawArea(rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "area"), 0)), centre, 100_000)
			r.ReachM = rapid.Ptr(rapid.Float64Range(0, resource.MaxReachM), true).Draw(t, "reach")
		}
		return r
	})
)

func checkRoundTrip(t *rapid.T) {
	want := rapid.SliceOfN(anyResource, 0, 4).Draw(t, "resources")
	for _, format := range []string{"jsonl", "csv", "geojson"} {
		var file bytes.Buffer
		w, err := output.NewWriter(&file, format)
		for i := 0; i < len(want) && err == nil; i++ {
			err = w.Write(&want[i])
		}
		if err != nil || w.Close() != nil {
			t.Fatalf("writing %s: %v", format, err)
		}
		if format == "csv" {
			checkNoFormula(t, file.String())
		}
		got := []resource.Resource{}
		for row, err := range input.Resources([]string{"-"}, input.Options{Stdin: strings.NewReader(file.String())}).All() {
			if err != nil {
				t.Fatalf("%v in\n%s", err, &file)
			}
			got = append(got, row.Value)
		}
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("\n got %#v\nwant %#v\nfrom %s", got, want, &file)
		}
	}
}

func checkNoFormula(t *rapid.T, file string) {
	rows, err := csv.NewReader(strings.NewReader(file)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range rows {
		for _, cell := range row {
			if _, err := strconv.ParseFloat(cell, 64); err != nil && strings.IndexAny(cell, "=+-@\t\r") == 0 {
				t.Fatalf("a spreadsheet would run %q", cell)
			}
		}
	}
}

func TestExportImportsBackUnchanged(t *testing.T) { rapid.Check(t, checkRoundTrip) }

func FuzzExportImportsBackUnchanged(f *testing.F) { f.Fuzz(rapid.MakeFuzz(checkRoundTrip)) }

func TestTheTextOfEachFormat(t *testing.T) {
	place := resource.Resource{ID: "a", Name: "<b>", Position: grid.MustPoint(1.5, 2), Price: new(1.234), Popularity: 3}
	const properties = `"rating":null,"rating_count":0,"price":1.234,"tags":[],"available":true,"expires_at":null,"attributes":{}}`
	for format, want := range map[string]string{
		"csv":   "\ufeffid,name,category,lat,lon,rating,rating_count,price,tags,available,expires_at,attributes,reach_m,area\na,<b>,,1.5,2,,0,1.2340,,true,,,,\n",
		"jsonl": `{"id":"a","name":"<b>","category":"","lat":1.5,"lon":2,` + properties + "\n",
		"geojson": `{"type":"FeatureCollection","features":[` + "\n" + `{"type":"Feature","id":"a","geometry":{"type":"Point","coordinates":[2,1.5]},` +
			`"properties":{"id":"a","name":"<b>","category":"",` + properties + "}\n]}\n",
	} {
		wantText(t, output.NewWriter, format, &place, want)
	}
	night := resource.Night{ID: "a", Date: resource.DateOf(time.Unix(86400, 0).UTC()), Units: new(int32(2))}
	wantText(t, output.NewNightWriter, "jsonl", &night, `{"id":"a","date":"1970-01-02","units":2}`+"\n")
	wantText(t, output.NewEventWriter, "csv", &event.Event{Time: time.Unix(1, 0), UserID: "=u", Type: event.View},
		"\ufefftime,user_id,session_id,device_id,cookie_id,open_id,customer_id,resource_id,page,type,event_id,request_id,lat,lon,amount\n"+
			"1970-01-01T00:00:01Z,'=u,,,,,,,,view,,,,,\n")
}

func wantText[T any](t *testing.T, open func(io.Writer, string) (output.Writer[T], error), format string, row *T, want string) {
	t.Helper()
	var file strings.Builder
	w, err := open(&file, format)
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(w.Write(row), w.Close()); err != nil || file.String() != want {
		t.Errorf("%s (%v):\n got %s\nwant %s", format, err, &file, want)
	}
}

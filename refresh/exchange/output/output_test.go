package output_test

import (
	"bytes"
	"encoding/csv"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"lbs/grid"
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

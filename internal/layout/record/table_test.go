package record

import (
	"encoding/hex"
	"reflect"
	"testing"
	"time"

	"lbs/grid"
	"lbs/grid/datum"
	"lbs/grid/shape"
	"lbs/index/resource"
)

var triangle, _ = shape.ParseArea("POLYGON((0 0,1 0,1 1,0 0))", datum.WGS84)

var full = resource.Resource{
	ID: "i", Name: "n", Category: "c", Position: grid.MustPoint(1, 2), Rating: new(4.5), RatingCount: 7, Price: new(0.0), Tags: []string{"t", "u"},
	Unavailable: true, ExpiresAt: time.Unix(5, 6).UTC(), Attributes: map[string]string{"a": "b", "k": ""}, Popularity: 9,
	ReachM: new(8.0), Area: triangle,
}

func TestTheTableHasEveryFieldOfAResource(t *testing.T) {
	var copied resource.Resource
	for _, f := range Table {
		if f.Name != "lon" && (f.Same(&copied, &full) || f.IsSet(&copied)) {
			t.Errorf("%s is not set in this test, or points to another field", f.Name)
		}
		f.Copy(&copied, &full)
		if !f.Same(&copied, &full) || !f.IsSet(&copied) {
			t.Errorf("%s was not copied", f.Name)
		}
	}
	for field, value := range reflect.ValueOf(copied).Fields() {
		if value.IsZero() && field.Name != "SameAs" { // That is never stored.
			t.Errorf("%s has no row", field.Name)
		}
	}
}

func TestStoredBytesStayAsTheyAre(t *testing.T) {
	const zero, one = "0000000000000000", "000000000000f03f"
	const want = "09000000000000f03f" + "110000000000000040" + "1800" + "220408051006" + "290000000000000000" + "310000000000001240" + "3807" +
		"4a0169" + "520174520175" + "5a0163" + "62016e" + "6a060a0161120162" + "6a030a016b" + "710000000000002040" +
		"7a59" + "7054000000" + "50000000" + zero + one + zero + zero + one + zero + one + one + zero + zero
	stored := Append(nil, &full)
	if got := hex.EncodeToString(stored); got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
	if got := stored.With(false, full.Popularity).Resource(); !reflect.DeepEqual(got, full) {
		t.Errorf("decoded %+v", got)
	}
}

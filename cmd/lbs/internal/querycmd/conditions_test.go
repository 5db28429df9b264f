package querycmd

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/alecthomas/kong"
	"google.golang.org/protobuf/proto"

	"lbs/api/convert"
	"lbs/api/lbsv1"
	"lbs/grid"
	"lbs/grid/datum"
	"lbs/index"
)

func parse(arguments ...string) (flags ConditionFlags, err error) {
	_, err = kong.Must(&flags).Parse(arguments)
	return flags, err
}

func TestTheFlagsReachTheIndexThroughEveryRequest(t *testing.T) {
	file := filepath.Join(t.TempDir(), "district.wkt")
	if err := os.WriteFile(file, []byte("POLYGON"), 0o600); err != nil {
		t.Fatal(err)
	}
	flags, err := parse(append(strings.Fields(`--lat 31 --lon 121 --datum gcj02 -q tea --category cafe --radius 2km --min-distance 5
		--bbox 1,2,3,4 --route @polyline --route-buffer 50m --filter tags:wifi --open-now
		--check-in 2027-02-01 --check-out 2027-02-03 --units 2 --time 2027-01-01T00:00:00Z`), "--polygon", "@"+file)...)
	if err != nil {
		t.Fatal(err)
	}
	want := index.Query{
		Position: datum.GCJ02.ToWGS84(grid.MustPoint(31, 121)), Datum: datum.GCJ02, Text: "tea", Categories: []string{"cafe"},
		RadiusM: new(2000.0), MinDistanceM: 5, BBox: "1,2,3,4", Polygon: "POLYGON", Route: "@polyline", RouteBufferM: new(50.0),
		Filter: "tags:wifi", OpenNow: true, CheckIn: "2027-02-01", CheckOut: "2027-02-03", Units: 2, Time: time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC),
	}
	for _, request := range []proto.Message{new(lbsv1.NearbyRequest), new(lbsv1.CountRequest), new(lbsv1.ClustersRequest), new(lbsv1.ExportResourcesRequest)} {
		flags.Fill(request)
		if got, err := convert.Conditions(request); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%T: got %+v (%v), want %+v", request, got, err, want)
		}
	}
}

func TestAMissingShapeFileIsNamed(t *testing.T) {
	if _, err := parse("--polygon", "@absent.geojson"); err == nil || !strings.Contains(err.Error(), "absent.geojson") {
		t.Errorf("got %v", err)
	}
}

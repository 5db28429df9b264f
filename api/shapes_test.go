package api_test

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/encoding/mvt"
	"github.com/paulmach/orb/maptile"
	"google.golang.org/protobuf/encoding/protojson"

	"lbs/api/internal/apitest"
	"lbs/api/lbsv1"
	"lbs/grid"
	"lbs/grid/datum"
	"lbs/index/resource"
	"lbs/internal/testkit/modeltest"
	"lbs/internal/testkit/seed"
)

func serveAt(t *testing.T, positions map[string]grid.Point) *apitest.Server {
	var resources []resource.Resource
	for id, position := range positions {
		resources = append(resources, resource.Resource{ID: id, Position: position})
	}
	s := modeltest.Memory(t)
	modeltest.Import(t, s, resources...)
	return apitest.Start(t, s, apitest.Guarded(t))
}

var fivePoints = map[string]grid.Point{
	"in": grid.MustPoint(10.5, 10.5), "in2": grid.MustPoint(12.5, 12.5), "out": grid.MustPoint(20, 20),
	"low": grid.MustPoint(6.45, 3.39), "edge": grid.MustPoint(51.5, 0.0005),
}

func TestShapesAsToolsSaveThem(t *testing.T) {
	server := serveAt(t, fivePoints)
	file := func(name string) string {
		text, err := os.ReadFile("testdata/shapes/" + name)
		modeltest.Must(t, err)
		return url.QueryEscape(string(text))
	}
	lagos := "route=" + file("precision6.txt")
	for query, want := range map[string]string{
		"polygon=" + file("one-feature.geojson"):       "in",
		"polygon=" + file("sliver.geojson"):            "in",
		"polygon=" + file("with-z.wkt"):                "in",
		"route=" + file("track.geojson"):               "in",
		"route=10.4,10.5;10.6,10.5":                    "in",
		"route=10.4,10.5;10.6,10.5&lat=20&lon=20":      "in",
		lagos + "&route_precision=6":                   "low",
		lagos + "&route_precision=6&lat=6.45&lon=3.39": "low",
		"bbox=370,10,371,11":                           "in",
	} {
		if got, _ := listOf(t, ask(t, server, apitest.AppKey, "GET /v1/nearby?"+query, "")); got != want {
			t.Errorf("%s: got %q, want %q", query, got, want)
		}
	}
	for query, want := range map[string]string{
		lagos + "&lat=6.45&lon=3.39":                   "route_precision",
		lagos + "&lat=6.45&lon=3.39&route_precision=7": "route_precision",
		"route=48.1,11.5;48.2,11.6&lat=48.1&lon=11.5":  "longitude first",
		lagos + "&route_precision=8":                   "route_precision: 8 is outside",
		"lat=1&lon=1&route_precision=6":                "route_precision: needs a route",
	} {
		status, reply := server.Do(t, "GET /v1/nearby?"+query, "", apitest.Caller{Key: apitest.AppKey}.Headers()...)
		if status != http.StatusBadRequest || !strings.Contains(reply, want) {
			t.Errorf("%s: %d %s", query, status, reply)
		}
	}
	total := 0
	for _, count := range clusterCounts(t, server, "zoom=0&bbox=-400,-80,400,80") {
		total += count
	}
	if total != len(fivePoints) {
		t.Errorf("a zoomed-out map has %d resources", total)
	}
}

func clusterCounts(t *testing.T, server *apitest.Server, query string) (counts []int) {
	var response lbsv1.ClustersResponse
	modeltest.Must(t, protojson.Unmarshal([]byte(ask(t, server, apitest.AppKey, "GET /v1/clusters?"+query, "")), &response))
	for _, cluster := range response.Clusters {
		counts = append(counts, int(cluster.Count))
	}
	return slices.Sorted(slices.Values(counts))
}

// readTile returns the counts of the clusters in a tile itself, and the ids of the lone resources in its buffer.
func readTile(t *testing.T, server *apitest.Server, tile maptile.Tile, query string) (counts []int, inBuffer []any) {
	reply := ask(t, server, apitest.AppKey, fmt.Sprintf("GET /v1/tiles/%d/%d/%d.mvt?%s", tile.Z, tile.X, tile.Y, query), "")
	layers, err := mvt.Unmarshal([]byte(reply))
	modeltest.Must(t, err)
	itself := orb.Bound{Max: orb.Point{mvt.DefaultExtent - 1, mvt.DefaultExtent - 1}}
	for _, feature := range layers[0].Features {
		if itself.Contains(feature.Point()) {
			counts = append(counts, feature.Properties.MustInt("count"))
		} else {
			inBuffer = append(inBuffer, feature.Properties["id"])
		}
	}
	return counts, inBuffer
}

func TestATileHasABuffer(t *testing.T) {
	server := serveAt(t, map[string]grid.Point{"edge": fivePoints["edge"], "beyond": grid.MustPoint(51.5, 0.02), "fiji": grid.MustPoint(-16.8, 179.999)})
	for tile, want := range map[maptile.Tile]string{maptile.New(2047, 1362, 12): "edge", maptile.At(orb.Point{-179.999, -16.8}, 12): "fiji"} {
		if counts, inBuffer := readTile(t, server, tile, ""); len(counts) > 0 || !slices.Equal(inBuffer, []any{want}) {
			t.Errorf("%v has the counts %v, and %v in its buffer", tile, counts, inBuffer)
		}
	}
}

func TestTilesTogetherHaveTheClustersOfTheMap(t *testing.T) {
	random, centre := seed.Rand(t), grid.MustPoint(31.2, 121.4)
	positions := map[string]grid.Point{}
	for i := range 500 {
		positions[fmt.Sprint(i)] = centre.Move(360*random.Float64(), 6000*random.Float64())
	}
	server := serveAt(t, positions)
	const box = "bbox=121.37,31.17,121.45,31.23"
	for _, query := range []string{"", "datum=bd09", box + "&radius_m=2000", box + "&polygon=" + url.QueryEscape("POLYGON((121.3 31.1, 121.5 31.1, 121.5 31.3, 121.3 31.1))")} {
		var counts []int
		middle := maptile.At(orb.Point{centre.Lon(), centre.Lat()}, 12)
		for i := range uint32(9) {
			own, _ := readTile(t, server, maptile.New(middle.X+i%3-1, middle.Y+i/3-1, 12), query)
			counts = append(counts, own...)
		}
		slices.Sort(counts)
		if want := clusterCounts(t, server, "zoom=12&"+query); len(want) < 5 || !slices.Equal(counts, want) {
			t.Errorf("%s: the tiles have %v, want %v", query, counts, want)
		}
	}
}

func TestAQueryInTaiwanIsShiftedAsBaiduShiftsIt(t *testing.T) {
	taipei101 := grid.MustPoint(25.034, 121.5646)
	server := serveAt(t, map[string]grid.Point{"101": taipei101})
	for _, query := range []string{"lat=25.037&lon=121.575&radius_m=50", "bbox=121.574,25.036,121.576,25.038"} {
		got, response := listOf(t, ask(t, server, apitest.AppKey, "GET /v1/nearby?datum=bd09&"+query, ""))
		if got != "101" || response.Results[0].Resource.GetLon() != datum.BD09.FromWGS84(taipei101).Lon() {
			t.Errorf("%s: %v", query, response)
		}
	}
}

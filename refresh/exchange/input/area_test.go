package input_test

import (
	"testing"

	"lbs/grid/datum"
	"lbs/refresh/exchange/input"
)

func TestPolygonsBecomeAreas(t *testing.T) {
	const (
		square = `"POLYGON((0 0,4 0,4 4,0 4,0 0))"`
		rings  = `[[[0,0],[4,0],[4,4],[0,4],[0,0]]]`
		wkb    = "0103000000010000000400000000000000000000000000000000000000000000000000084000000000000000000000000000000840000000000000084000000000000000000000000000000000"
		// Its centroid is in its hole.
		ring = `"POLYGON((0 0,4 0,4 4,0 4,0 0),(1 1,3 1,3 3,1 3,1 1))"`
		area = ` area=[[[[0 0] [4 0] [4 4] [0 4] [0 0]]]]`
	)
	feature := func(properties string) string {
		return `{"type":"Feature","geometry":{"type":"Polygon","coordinates":` + rings + `},"properties":{"id":"a"` + properties + `}}`
	}
	checkAll(t, resourcesIn, []example{
		{name: "geometry", text: "id,wkt\na," + square, want: "#a 2,2" + area, report: "area"},
		{name: "area alone", text: "id,area\na," + square, want: "#a 2,2" + area},
		{name: "area alone in JSON", text: `{"id":"a","area":{"type":"Polygon","coordinates":` + rings + `}}`, want: "#a 2,2" + area},
		{name: "beside a position", text: "id,lat,lon,geom\na,9,8," + square + "\nb,,," + square, want: "#a 9,8" + area + "; #b 2,2" + area},
		{name: "WKB", text: "id,geom\na," + wkb, want: "#a 1,2 area=[[[[0 0] [3 0] [3 3] [0 0]]]]"},
		{name: "centroid outside", text: "id,wkt\na," + ring, want: "#a 2,0.5 area=[[[[0 0] [4 0] [4 4] [0 4] [0 0]] [[1 1] [3 1] [3 3] [1 3] [1 1]]]]"},
		{name: "named column", text: "id,zone\na," + square, options: input.Options{Map: map[string]string{"area": "zone"}}, want: "#a 2,2" + area},
		{name: "left out", text: feature(""), options: input.Options{Map: map[string]string{"area": ""}}, want: "#a 2,2"},
		{name: "square metres", text: "id,area,wkt\na,120," + square, want: "#a 2,2 map[area:120]" + area},
		{name: "a district's name", text: "id,lat,lon,area\na,1,2,Pudong", want: "#a 1,2 map[area:Pudong]"},
		{name: "feature", text: feature(`,"area":16`), want: "#a 2,2 map[area:16]" + area},
		{name: "feature with a position", text: feature(`,"lat":9,"lon":8`), want: "#a 9,8" + area},
		{
			name: "Esri's hole and island",
			text: `{"attributes":{"id":"a"},"geometry":{"rings":[[[0,0],[0,4],[4,4],[4,0],[0,0]],[[8,0],[8,1],[9,1],[8,0]],[[1,1],[3,1],[3,3],[1,3],[1,1]]]}}`,
			want: "#a 2,0.5 area=[[[[0 0] [0 4] [4 4] [4 0] [0 0]] [[1 1] [3 1] [3 3] [1 3] [1 1]]] [[[8 0] [8 1] [9 1] [8 0]]]]",
		},
		{name: "reach", text: "id,lat,lon,reach_m\na,1,2,3000", want: "#a 1,2 reach=3000"},
		{name: "reach in km", text: "id,lat,lon,reach_m\na,1,2,3km", refusal: "reach_m…not in metres"},
		{name: "open ring", text: "id,wkt\na,\"POLYGON((0 0,4 0,4 4,0 4))\"", refusal: `area: in column "wkt"…is open…Map area=`},
		{name: "no polygon", text: "id,area\na,Pudong", refusal: "there is no position…lat=COLUMN"},
	})
}

func TestAnImportedAreaIsShiftedFromItsDatum(t *testing.T) {
	const zone = `{"type":"Polygon","coordinates":[[[121.4,31.2],[121.5,31.2],[121.5,31.3],[121.4,31.2]]]}`
	rows, err := collect(resourcesIn(`{"id":"a","area":`+zone+`}`, input.Options{Datum: datum.GCJ02}))
	if err != nil || rows[0].Area.GeoJSON(datum.GCJ02) != zone || !rows[0].Area.Contains(rows[0].Position) {
		t.Errorf("read %+v: %v", rows, err)
	}
}

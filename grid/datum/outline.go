package datum

import (
	_ "embed"
	"encoding/json"
	"sync"
)

// outlineJSON is one ring around the mainland, Hong Kong and Macao: Natural
// Earth's borders (public domain) simplified to 0.01°, and widened seaward to
// take in the coastal islands.
//
//go:embed outline.geojson
var outlineJSON []byte

// outline holds the ring's edges under each whole degree of latitude they touch.
type outline [90][]edge

type edge struct{ lon1, lat1, lon2, lat2 float64 }

var china = sync.OnceValue(func() *outline {
	var polygon struct{ Coordinates [1][][2]float64 }
	if err := json.Unmarshal(outlineJSON, &polygon); err != nil {
		panic(err)
	}
	o, ring := new(outline), polygon.Coordinates[0]
	for i := 1; i < len(ring); i++ {
		e := edge{ring[i-1][0], ring[i-1][1], ring[i][0], ring[i][1]}
		for band := int(min(e.lat1, e.lat2)); band <= int(max(e.lat1, e.lat2)); band++ {
			o[band] = append(o[band], e)
		}
	}
	return o
})

// isNearChina is true of every point that a shift can carry out of the outline.
func isNearChina(lat, lon float64) bool { return lat > 17 && lat < 54 && lon > 73 && lon < 136 }

func (o *outline) contains(lat, lon float64) bool {
	if !isNearChina(lat, lon) {
		return false
	}
	inside := false
	for _, e := range o[int(lat)] {
		if (e.lat1 > lat) != (e.lat2 > lat) && lon < e.lon1+(lat-e.lat1)/(e.lat2-e.lat1)*(e.lon2-e.lon1) {
			inside = !inside
		}
	}
	return inside
}

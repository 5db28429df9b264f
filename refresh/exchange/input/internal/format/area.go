package format

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/planar"

	"lbs/grid/geometry"
)

// addGeometry must come first in a record. Polygons are the feature's area. The
// centroid is its position, unless it has an area and properties that state one.
func (r *Record) addGeometry(geoJSON string, properties *Record) error {
	if geoJSON == "" {
		return nil
	}
	states := func(names ...string) bool {
		return slices.ContainsFunc(properties.Names, func(name string) bool {
			return slices.Contains(names, strings.ToLower(name)) && properties.Get(name).Text != ""
		})
	}
	if strings.Contains(geoJSON, `Polygon"`) {
		r.add("area", Value{Text: geoJSON, Kind: JSON, OfGeometry: true})
		if states("lat", "latitude") && states("lon", "lng", "longitude") {
			return nil
		}
	}
	centre, err := geometry.CentreOfText(geoJSON)
	r.addPosition(centre)
	return err
}

// nestEsriRings returns the coordinates of a MultiPolygon. Esri lists islands and
// holes alike, and tells them apart by their direction: a hole runs against the clock.
func nestEsriRings(text string) string {
	var rings []orb.Ring
	if json.Unmarshal([]byte(text), &rings) != nil || len(rings) < 2 {
		return "[" + text + "]"
	}
	var (
		polygons orb.MultiPolygon
		holes    []orb.Ring
	)
	for _, ring := range rings {
		if len(ring) > 0 && ring.Orientation() == orb.CCW {
			holes = append(holes, ring)
		} else if len(ring) > 0 {
			polygons = append(polygons, orb.Polygon{ring})
		}
	}
	for _, hole := range holes {
		island := slices.IndexFunc(polygons, func(p orb.Polygon) bool {
			return p[0].Bound().Union(hole.Bound()) == p[0].Bound() && planar.PolygonContains(p, hole[0])
		})
		if island < 0 {
			polygons = append(polygons, orb.Polygon{hole})
		} else {
			polygons[island] = append(polygons[island], hole)
		}
	}
	nested, _ := json.Marshal(polygons) // They came from JSON.
	return string(nested)
}

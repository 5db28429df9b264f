package format

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/encoding/wkt"

	"lbs/grid/geometry"
)

// addPosition must come first in a record, so as to outrank properties of the same names.
func (r *Record) addPosition(p orb.Point) {
	r.add("lat", Value{Text: strconv.FormatFloat(p.Lat(), 'f', -1, 64), Kind: Number, OfGeometry: true})
	r.add("lon", Value{Text: strconv.FormatFloat(p.Lon(), 'f', -1, 64), Kind: Number, OfGeometry: true})
}

// addUnder copies the members of one nested object, and returns how many there were.
func (r *Record) addUnder(prefix string, from *Record) (added int) {
	for i, name := range from.Names {
		if name, ok := strings.CutPrefix(name, prefix); ok {
			r.add(name, from.Values[i])
			added++
		}
	}
	return added
}

func (r *Record) looksLikeFeature() bool {
	return slices.Contains(r.Names, "geometry") &&
		slices.ContainsFunc(r.Names, func(name string) bool { return strings.HasPrefix(name, "properties.") })
}

// rebuildFeature makes a plain record of a GeoJSON feature.
func rebuildFeature(record, feature *Record) error {
	record.reset(0)
	if err := geometry.CheckCRS(feature.Get("crs.properties.name").Text); err != nil {
		return err
	}
	var properties Record
	properties.addUnder("properties.", feature)
	if err := record.addGeometry(feature.Get("geometry").Text, &properties); err != nil {
		return err
	}
	record.addUnder("", &properties)
	// Beside an id property, the feature's own id is often just a row number.
	hasID := slices.ContainsFunc(record.Names, func(name string) bool { return strings.EqualFold(name, "id") })
	if id := feature.Get("id"); id.Text != "" && !hasID {
		record.add("id", id)
	}
	return nil
}

// esriGeometry returns as GeoJSON the geometry of a feature in ArcGIS's own JSON, or "".
func (r *Record) esriGeometry() string {
	geoJSON := func(kind, coordinates string) string {
		return `{"type":"` + kind + `","coordinates":` + coordinates + "}"
	}
	if x, y := r.Get("geometry.x"), r.Get("geometry.y"); x.Kind == Number && y.Kind == Number {
		return geoJSON("Point", "["+x.Text+","+y.Text+"]")
	}
	if points := r.Get("geometry.points").Text; points != "" {
		return geoJSON("MultiPoint", points)
	}
	if paths := r.Get("geometry.paths").Text; paths != "" {
		return geoJSON("MultiLineString", paths)
	}
	if rings := r.Get("geometry.rings").Text; rings != "" {
		return geoJSON("MultiPolygon", nestEsriRings(rings))
	}
	return ""
}

// looksLikeEsriFeature is true of an object with nothing but attributes and a geometry.
func (r *Record) looksLikeEsriFeature() bool {
	return !slices.ContainsFunc(r.Names, func(name string) bool {
		return name != "attributes" && name != "geometry" && !strings.HasPrefix(name, "geometry.") && !strings.HasPrefix(name, "centroid.")
	}) && strings.HasPrefix(r.Get("attributes").Text, "{") && r.Get("geometry").Text == ""
}

// rebuildEsriFeature makes a plain record of a feature from ArcGIS.
func rebuildEsriFeature(record, feature *Record) error {
	record.reset(0)
	if wkid := feature.Get("geometry.spatialReference.wkid").Text; wkid != "" {
		if err := geometry.CheckCRS("EPSG:" + wkid); err != nil {
			return err
		}
	}
	attributes, err := new(Flattener).Flatten([]byte(feature.Get("attributes").Text))
	attributes = cmp.Or(attributes, new(Record))
	if err := record.addGeometry(feature.esriGeometry(), attributes); err != nil {
		return err
	}
	record.addUnder("", attributes)
	return err
}

// rebuildElement makes a plain record of an OpenStreetMap element from Overpass.
func rebuildElement(record, element *Record) (*Record, error) {
	record.reset(0)
	// Nodes, ways and relations are numbered apart.
	record.add("id", Value{Text: element.Get("type").Text + "/" + element.Get("id").Text})
	err := addElementPosition(record, element)
	if record.addUnder("tags.", element) == 0 {
		return nil, nil
	}
	return record, err
}

func addElementPosition(record, element *Record) error {
	for _, prefix := range []string{"", "center."} {
		if lat := element.Get(prefix + "lat"); lat.Text != "" {
			record.add("lat", lat)
			record.add("lon", element.Get(prefix+"lon"))
			return nil
		}
	}
	var outline orb.Ring
	if text := element.Get("geometry").Text; text != "" {
		var nodes []*struct{ Lat, Lon float64 } // null where the query's box clips the way
		if err := json.Unmarshal([]byte(text), &nodes); err != nil {
			return fmt.Errorf("the geometry is damaged: %w", err)
		}
		for _, node := range nodes {
			if node != nil {
				outline = append(outline, orb.Point{node.Lon, node.Lat})
			}
		}
	} else {
		for _, corner := range []string{"bounds.min", "bounds.max"} {
			lat, latErr := strconv.ParseFloat(element.Get(corner+"lat").Text, 64)
			lon, lonErr := strconv.ParseFloat(element.Get(corner+"lon").Text, 64)
			if latErr != nil || lonErr != nil {
				return errors.New(`the element has no position: end the Overpass query with "out center;"`)
			}
			outline = append(outline, orb.Point{lon, lat})
		}
	}
	var way orb.Geometry = orb.LineString(outline)
	if outline.Closed() {
		way = outline
		record.add("area", Value{Text: wkt.MarshalString(outline), OfGeometry: true})
	}
	centre, err := geometry.Centre(way)
	record.addPosition(centre)
	return err
}

package geometry

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/paulmach/orb"
)

// IsGeoJSONType is true of the type of a GeoJSON geometry.
func IsGeoJSONType(kind string) bool {
	return slices.Contains([]string{"Point", "LineString", "Polygon", "GeometryCollection"}, strings.TrimPrefix(kind, "Multi"))
}

// geoJSON is a geometry, a feature, or a collection of either.
type geoJSON struct {
	Type                 string
	Coordinates, CRS     json.RawMessage
	Geometry             *geoJSON
	Geometries, Features []*geoJSON
}

func parseGeoJSON(text string) (orb.Geometry, error) {
	var object geoJSON
	if err := json.Unmarshal([]byte(text), &object); err != nil {
		return nil, damaged(err)
	}
	return object.decode()
}

func (g *geoJSON) decode() (orb.Geometry, error) {
	if err := CheckCRS(CRSName(g.CRS)); err != nil {
		return nil, err
	}
	if g.Type != "Feature" && g.Type != "FeatureCollection" && g.Type != "GeometryCollection" {
		geometry, err := decodeCoordinates(g.Type, g.Coordinates)
		if err != nil {
			return nil, damaged(err)
		}
		return geometry, nil
	}
	var members orb.Collection
	for _, member := range slices.Concat(g.Geometries, g.Features, []*geoJSON{g.Geometry}) {
		if member == nil {
			continue
		}
		geometry, err := member.decode()
		if err != nil {
			return nil, err
		}
		members = append(members, geometry)
	}
	return members, nil
}

// vertex refuses a missing or null coordinate, which orb's own decoder reads as 0.
type vertex orb.Point

func (v *vertex) UnmarshalJSON(text []byte) (err error) {
	// The text is known to be JSON, and a decoder for each position would take most of the time.
	numbers := strings.SplitN(strings.TrimSuffix(string(text[1:]), "]"), ",", len(v)+1)
	if text[0] != '[' || len(numbers) < len(v) {
		return errors.New("a position needs two numbers, [longitude, latitude]; check the nesting")
	}
	for i := range v {
		number := strings.TrimSpace(numbers[i])
		if unquoted, err := strconv.Unquote(number); err == nil {
			number = unquoted
		}
		if v[i], err = strconv.ParseFloat(number, 64); err != nil {
			return errors.New("a position has a coordinate that is not a number; check the nesting")
		}
	}
	return nil
}

func decodeCoordinates(kind string, text []byte) (orb.Geometry, error) {
	switch kind {
	case "Point":
		return decode(text, func(v vertex) orb.Point { return orb.Point(v) })
	case "MultiPoint":
		return decode(text, points[orb.MultiPoint])
	case "LineString":
		return decode(text, points[orb.LineString])
	case "MultiLineString":
		return decode(text, each[orb.MultiLineString](points[orb.LineString]))
	case "Polygon":
		return decode(text, each[orb.Polygon](points[orb.Ring]))
	case "MultiPolygon":
		return decode(text, each[orb.MultiPolygon](each[orb.Polygon](points[orb.Ring])))
	}
	return nil, fmt.Errorf("%.40q is not a type of GeoJSON geometry", kind)
}

func decode[From any, To orb.Geometry](text []byte, convert func(From) To) (orb.Geometry, error) {
	var from From
	err := json.Unmarshal(text, &from)
	return convert(from), err
}

func points[Line ~[]orb.Point](vertices []vertex) Line {
	line := make(Line, len(vertices))
	for i, v := range vertices {
		line[i] = orb.Point(v)
	}
	return line
}

// each converts the parts of a geometry that are not empty.
func each[Whole ~[]To, From, To any](convert func([]From) To) func([][]From) Whole {
	return func(parts [][]From) (whole Whole) {
		for _, part := range parts {
			if len(part) > 0 {
				whole = append(whole, convert(part))
			}
		}
		return whole
	}
}

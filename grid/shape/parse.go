package shape

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/paulmach/orb"
	"github.com/paulmach/orb/encoding/wkt"
	"github.com/twpayne/go-polyline"

	"lbs/grid"
	"lbs/grid/datum"
)

// MaxBytes limits the text of a polygon or a route.
const MaxBytes = 4 << 20

// ParsePolygon reads a Polygon or a MultiPolygon, as GeoJSON or WKT.
func ParsePolygon(text string) (*Polygon, error) {
	geometry, err := parseGeometry(text)
	if err != nil {
		return nil, err
	}
	var polygons orb.MultiPolygon
	switch geometry := geometry.(type) {
	case orb.Polygon:
		polygons = orb.MultiPolygon{geometry}
	case orb.MultiPolygon:
		polygons = geometry
	default:
		return nil, fmt.Errorf("is a %s; give a Polygon or a MultiPolygon", geometry.GeoJSONType())
	}
	parts := make([][][]vertex, len(polygons))
	for i, rings := range polygons {
		for _, ring := range rings {
			parts[i] = append(parts[i], verticesOf(ring))
		}
	}
	return newPolygon(parts)
}

// ParseRoute reads an encoded polyline, or a LineString as GeoJSON or WKT, whose positions are in a datum.
func ParseRoute(text string, d datum.Datum) (*Route, error) {
	vertices, err := parseLine(text)
	if err != nil {
		return nil, err
	}
	if err := checkCount(len(vertices)); err != nil {
		return nil, err
	}
	points := make([]grid.Point, len(vertices))
	for i, v := range vertices {
		if err := v.check(); err != nil {
			return nil, fmt.Errorf("position %d: %w", i+1, err)
		}
		if math.Abs(v.lon) > 180 {
			v.lon = math.Remainder(v.lon, 360)
		}
		points[i] = d.ToWGS84(grid.MustPoint(v.lat, v.lon))
	}
	return newRoute(points)
}

func parseLine(text string) ([]vertex, error) {
	// A polyline has neither character, and the other forms have one.
	if !strings.ContainsAny(text, `"(`) {
		return parsePolyline(strings.TrimSpace(text))
	}
	geometry, err := parseGeometry(text)
	if err != nil {
		return nil, err
	}
	line, ok := geometry.(orb.LineString)
	if !ok {
		return nil, fmt.Errorf("is a %s; give one LineString", geometry.GeoJSONType())
	}
	return verticesOf(line), nil
}

func parsePolyline(text string) ([]vertex, error) {
	// A position takes at most twelve characters.
	if len(text) > 12*MaxVertices {
		return nil, fmt.Errorf("has more than the limit of %d vertices, so simplify it", MaxVertices)
	}
	codec := polyline.Codec{Dim: 2, Scale: 1e5}
	coordinates, _, err := codec.DecodeFlatCoords(nil, []byte(text))
	if err != nil {
		return nil, fmt.Errorf("is a damaged polyline (%w); send all of it, percent-encoded in a URL and with its backslashes doubled in JSON", err)
	}
	vertices := make([]vertex, len(coordinates)/2)
	for i := range vertices {
		vertices[i] = vertex{lat: coordinates[2*i], lon: coordinates[2*i+1]}
		if v := vertices[i]; math.Abs(v.lat) > 90 || math.Abs(v.lon) > maxLon {
			return nil, fmt.Errorf("position %d is at latitude %.10g, longitude %.10g; encode the latitude first, with 5 decimals", i+1, v.lat, v.lon)
		}
	}
	return vertices, nil
}

func verticesOf(points []orb.Point) []vertex {
	vertices := make([]vertex, len(points))
	for i, p := range points {
		vertices[i] = vertex{p.Lon(), p.Lat()}
	}
	return vertices
}

func parseGeometry(text string) (orb.Geometry, error) {
	if len(text) > MaxBytes {
		return nil, fmt.Errorf("is %d bytes long; the limit is %d, so simplify it", len(text), MaxBytes)
	}
	text = strings.TrimSpace(text)
	if strings.HasPrefix(text, "{") {
		return parseGeoJSON(text)
	}
	geometry, err := wkt.Unmarshal(strings.TrimPrefix(text, "SRID=4326;"))
	if err != nil {
		return nil, errors.New("is neither GeoJSON nor two-dimensional WKT, such as POLYGON((121.4 31.2, 121.5 31.2, 121.5 31.3, 121.4 31.2))")
	}
	return geometry, nil
}

// geoJSON is a geometry, or a feature that has one.
type geoJSON struct {
	Type        string         `json:"type"`
	Coordinates jsontext.Value `json:"coordinates"`
	Geometry    *geoJSON       `json:"geometry"`
}

func parseGeoJSON(text string) (orb.Geometry, error) {
	var object geoJSON
	if err := json.Unmarshal([]byte(text), &object); err != nil {
		return nil, fmt.Errorf("is not GeoJSON: %w", err)
	}
	if object.Geometry != nil {
		object = *object.Geometry
	}
	switch object.Type {
	case "LineString":
		return decodeCoordinates[orb.LineString](object.Coordinates)
	case "Polygon":
		return decodeCoordinates[orb.Polygon](object.Coordinates)
	case "MultiPolygon":
		return decodeCoordinates[orb.MultiPolygon](object.Coordinates)
	}
	return nil, fmt.Errorf("has the type %.30q; give one geometry: a Polygon or a MultiPolygon for an area, a LineString for a route", object.Type)
}

// positions reads a position with or without its height, and refuses one that lacks a coordinate.
var positions = json.WithUnmarshalers(json.UnmarshalFromFunc(func(decoder *jsontext.Decoder, point *orb.Point) error {
	var numbers []*float64
	if err := json.UnmarshalDecode(decoder, &numbers); err != nil {
		return err
	}
	if len(numbers) < 2 || numbers[0] == nil || numbers[1] == nil {
		return errors.New("a position needs a longitude and a latitude")
	}
	*point = orb.Point{*numbers[0], *numbers[1]}
	return nil
}))

func decodeCoordinates[Geometry orb.Geometry](coordinates jsontext.Value) (orb.Geometry, error) {
	var geometry Geometry
	if json.Unmarshal(coordinates, &geometry, positions) != nil {
		return nil, fmt.Errorf("does not have the coordinates of a %s; check their nesting, and write each position as [longitude, latitude]", geometry.GeoJSONType())
	}
	return geometry, nil
}

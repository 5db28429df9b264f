// Package centroid finds the point at which a geometry stands.
package centroid

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strings"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/encoding/wkt"
	"github.com/paulmach/orb/planar"
	"github.com/paulmach/orb/project"
)

const wgs84SRID = 4326

var errEmpty = errors.New("the geometry has no coordinates")

var (
	wktStart = regexp.MustCompile(`(?i)^(?:(SRID=\d+);\s*)?((?:MULTI)?(?:POINT|LINESTRING|POLYGON))\s*(?:ZM|Z|M)?\s*(\(|EMPTY)`)
	// wktVertex captures x and y, and drops a height and a measure.
	wktVertex = regexp.MustCompile(`\s*([^\s,()]+)\s+([^\s,()]+)[^,()]*`)
	wkbStart  = regexp.MustCompile(`^0[01][0-9A-Fa-f]{40}`)
)

// FromText reads WKT, hexadecimal WKB or a GeoJSON geometry. It reports false
// if text is none of those.
func FromText(text string) (centre orb.Point, ok bool, err error) {
	switch {
	case strings.HasPrefix(text, "{"):
		centre, err = FromGeoJSON([]byte(text))
	case len(text) > 40 && wkbStart.MatchString(text):
		centre, err = fromWKB(text)
	case IsWKT(text):
		centre, err = fromWKT(text)
	default:
		return centre, false, nil
	}
	return centre, true, err
}

// IsWKT is true of text that starts as well-known text does.
func IsWKT(text string) bool { return text != "" && text[0] >= 'A' && wktStart.MatchString(text) }

func fromWKB(hexadecimal string) (orb.Point, error) {
	raw, err := hex.DecodeString(hexadecimal)
	if err != nil {
		return orb.Point{}, damaged(err)
	}
	reader := wkbReader{data: raw}
	geometry := reader.geometry(0)
	if reader.err != nil {
		return orb.Point{}, damaged(reader.err)
	}
	if reader.srid != 0 && reader.srid != wgs84SRID {
		if err := CheckCRS(fmt.Sprint("SRID=", reader.srid)); err != nil {
			return orb.Point{}, err
		}
	}
	return Centre(geometry)
}

func fromWKT(text string) (orb.Point, error) {
	start := wktStart.FindStringSubmatch(text)
	srid, kind, opening := start[1], start[2], start[3]
	if err := CheckCRS(srid); err != nil {
		return orb.Point{}, err
	}
	body := text[len(start[0])-len(opening):]
	geometry, err := wkt.Unmarshal(kind + wktVertex.ReplaceAllString(body, "$1 $2"))
	if err != nil {
		return orb.Point{}, damaged(err)
	}
	return Centre(geometry)
}

func damaged(err error) error { return fmt.Errorf("the geometry is damaged: %w", err) }

// IsGeoJSONType is true of the type of a GeoJSON geometry.
func IsGeoJSONType(kind string) bool {
	switch strings.TrimPrefix(kind, "Multi") {
	case "Point", "LineString", "Polygon", "GeometryCollection":
		return true
	}
	return false
}

// FromGeoJSON returns the centre of a GeoJSON geometry.
func FromGeoJSON(text []byte) (orb.Point, error) {
	var g struct {
		Type        string
		Coordinates json.RawMessage
		Geometries  []json.RawMessage
		CRS         json.RawMessage
	}
	if err := json.Unmarshal(text, &g); err != nil {
		return orb.Point{}, damaged(err)
	}
	if err := CheckCRS(CRSName(g.CRS)); err != nil {
		return orb.Point{}, err
	}
	if g.Type == "GeometryCollection" {
		var centres orb.MultiPoint
		for _, member := range g.Geometries {
			centre, err := FromGeoJSON(member)
			if err != nil {
				return centre, err
			}
			centres = append(centres, centre)
		}
		return Centre(centres)
	}
	geometry, err := decodeCoordinates(g.Type, g.Coordinates)
	if err != nil {
		return orb.Point{}, damaged(err)
	}
	return Centre(geometry)
}

// Centre returns the centroid of a geometry, which it may overwrite.
func Centre(geometry orb.Geometry) (orb.Point, error) {
	if point, ok := geometry.(orb.Point); ok {
		return point, nil
	}
	if geometry == nil || geometry.Bound().IsEmpty() {
		return orb.Point{}, errEmpty
	}
	bound := geometry.Bound()
	// Fiji: the short way from 179 to -179 crosses the antimeridian.
	crosses := bound.Right()-bound.Left() > 180 && bound.Left() >= -180 && bound.Right() <= 180
	if crosses {
		geometry = project.Geometry(geometry, func(p orb.Point) orb.Point {
			return orb.Point{math.Mod(p.Lon()+360, 360), p.Lat()}
		})
		bound = geometry.Bound()
	}
	centre, _ := planar.CentroidArea(geometry)
	if math.IsNaN(centre.Lon()+centre.Lat()) || !bound.Contains(centre) { // a ring that crosses itself
		centre = bound.Center()
	}
	if crosses {
		centre[0] = math.Remainder(centre[0], 360)
	}
	return centre, nil
}

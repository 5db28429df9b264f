package shape

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/paulmach/orb"
	"github.com/twpayne/go-polyline"

	"lbs/grid/datum"
	"lbs/grid/geometry"
)

// MaxBytes limits the text of a polygon or a route.
const MaxBytes = 4 << 20

// ParsePolygon reads the polygons of a geometry, or of a collection of features, as one area.
func ParsePolygon(text string) (*Polygon, error) {
	parts, err := parseParts(text, MaxVertices, geometry.Parse)
	if err != nil {
		return nil, err
	}
	return newPolygon(parts.Polygons)
}

// ParseRoute reads the lines of a geometry or of a collection of features, Amap's
// lon,lat;lon,lat, or an encoded polyline with that many decimals. Its positions are in a datum.
func ParseRoute(text string, decimals int, d datum.Datum) (*Route, error) {
	parts, err := parseParts(text, MaxVertices, func(text string) (orb.Geometry, error) {
		switch {
		case pairStart.MatchString(text):
			return parsePairs(text)
		// A polyline has none of these, and every geometry has one.
		case strings.ContainsAny(text, `"(0`):
			return geometry.Parse(text)
		}
		return parsePolyline(text, decimals)
	})
	if err != nil {
		return nil, err
	}
	return newRoute(parts.Lines, d)
}

// parseParts reads a geometry, and checks its size.
func parseParts(text string, maxVertices int, parse func(string) (orb.Geometry, error)) (parts geometry.Parts, err error) {
	if len(text) > MaxBytes {
		return parts, fmt.Errorf("is %d bytes long; the limit is %d, so simplify it", len(text), MaxBytes)
	}
	whole, err := parse(strings.TrimSpace(strings.TrimPrefix(text, "\ufeff")))
	if err != nil {
		return parts, err
	}
	parts.Add(whole)
	count := 0
	for _, line := range parts.Lines {
		count += len(line)
	}
	for _, rings := range parts.Polygons {
		for _, ring := range rings {
			count += max(0, len(ring)-1)
		}
	}
	if count > maxVertices {
		return parts, fmt.Errorf("has %d vertices; the limit is %d, so simplify it", count, maxVertices)
	}
	return parts, nil
}

var pairStart = regexp.MustCompile(`^-?[\d.]+\s*,`)

// parsePairs reads positions as Amap writes them: 121.4,31.2;121.5,31.3, or with | between.
func parsePairs(text string) (line orb.LineString, _ error) {
	for pair := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ';' || r == '|' || r == '\n' }) {
		lonText, latText, _ := strings.Cut(pair, ",")
		lon, lonErr := strconv.ParseFloat(strings.TrimSpace(lonText), 64)
		lat, latErr := strconv.ParseFloat(strings.TrimSpace(latText), 64)
		if errors.Join(lonErr, latErr) != nil {
			return nil, fmt.Errorf("position %d, %.40q, is not two numbers; write lon,lat;lon,lat", len(line)+1, pair)
		}
		line = append(line, orb.Point{lon, lat})
	}
	return line, nil
}

func parsePolyline(text string, decimals int) (orb.LineString, error) {
	codec := polyline.Codec{Dim: 2, Scale: math.Pow10(decimals)}
	coordinates, _, err := codec.DecodeFlatCoords(make([]float64, 0, min(len(text)/2, 2*MaxVertices)), []byte(text))
	if err != nil {
		return nil, fmt.Errorf("is a damaged polyline (%w); send all of it, percent-encoded in a URL and with its backslashes doubled in JSON", err)
	}
	line := make(orb.LineString, len(coordinates)/2)
	for i := range line {
		lat, lon := coordinates[2*i], coordinates[2*i+1]
		if math.Abs(lat) > 90 || math.Abs(lon) > maxLon {
			return nil, fmt.Errorf("position %d is at latitude %.10g, longitude %.10g; encode the latitude first, and give route_precision unless it has %d decimals", i+1, lat, lon, decimals)
		}
		line[i] = orb.Point{lon, lat}
	}
	return line, nil
}

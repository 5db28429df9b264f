// Package geometry reads points, lines and polygons as GIS tools save them:
// GeoJSON, WKT and hexadecimal WKB. It drops heights and measures.
package geometry

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/encoding/wkt"
)

// ErrUnknownForm is the error for text that does not even start as a geometry does.
var ErrUnknownForm = errors.New("is neither GeoJSON nor WKT, such as POLYGON((121.4 31.2, 121.5 31.2, 121.5 31.3, 121.4 31.2))")

// maxDepth limits collections within collections.
const maxDepth = 8

var (
	wktStart = regexp.MustCompile(`(?i)^(?:(SRID=\d+);\s*)?((?:MULTI)?(?:POINT|LINESTRING|POLYGON)|GEOMETRYCOLLECTION)\s*(?:ZM|Z|M)?\s*(?:\(|EMPTY)`)
	wkbStart = regexp.MustCompile(`^0[01][0-9A-Fa-f]{40}`)
)

// Parse reads a geometry in any of the forms. A feature, or a collection of any kind, gives an orb.Collection.
func Parse(text string) (orb.Geometry, error) {
	switch {
	case strings.HasPrefix(text, "{"):
		return parseGeoJSON(text)
	case len(text) > 40 && wkbStart.MatchString(text):
		return parseWKB(text)
	case IsWKT(text):
		return parseWKT(text)
	}
	return nil, ErrUnknownForm
}

var polygonStart = regexp.MustCompile(`(?is)^(?:SRID=\d+;\s*)?(?:(?:MULTI)?POLYGON\s*Z?M?\s*\(|GEOMETRYCOLLECTION.*POLYGON)|^\{.*Polygon"`)

// MayHavePolygons is a quick test, which is false of points, of lines and of ordinary text.
func MayHavePolygons(text string) bool {
	if len(text) > 40 && wkbStart.MatchString(text) {
		whole, err := parseWKB(text)
		return err != nil || whole.Dimensions() == 2
	}
	return polygonStart.MatchString(text)
}

func damaged(err error) error { return fmt.Errorf("the geometry is damaged: %w", err) }

// IsWKT is true of text that starts as well-known text does.
func IsWKT(text string) bool { return text != "" && text[0] >= 'A' && wktStart.MatchString(text) }

func parseWKT(text string) (orb.Geometry, error) {
	srid := wktStart.FindStringSubmatch(text)[1]
	if err := CheckCRS(srid); err != nil {
		return nil, err
	}
	text = strings.ToUpper(strings.TrimPrefix(text[len(srid):], ";"))
	// orb reads the whole text again for each level.
	if strings.Count(text, "COLLECTION") > maxDepth {
		return nil, fmt.Errorf("has more than the limit of %d collections", maxDepth)
	}
	flat, err := twoDimensional(text)
	if err != nil {
		return nil, damaged(err)
	}
	geometry, err := wkt.Unmarshal(flat)
	if err != nil {
		return nil, damaged(err)
	}
	return geometry, nil
}

// twoDimensional rewrites WKT as orb needs it: POINT Z (1  2 3) becomes POINT(1 2).
func twoDimensional(text string) (string, error) {
	const mostCoordinates = 4
	var flat strings.Builder
	flat.Grow(len(text))
	words := make([]string, 0, mostCoordinates)
	// dimensions is those of the geometry at hand, once it has a vertex.
	dimensions := 0
	for {
		end := strings.IndexAny(text, "(),")
		if end < 0 {
			return flat.String() + strings.TrimSpace(text), nil
		}
		words = slices.AppendSeq(words[:0], strings.FieldsSeq(text[:end]))
		switch {
		case text[end] == '(' && len(words) > 0:
			words = append(words[:0], strings.TrimRight(strings.Join(words, ""), "ZM"))
			dimensions = 0
		case len(words) < 2 || len(words) > mostCoordinates || words[len(words)-1] == "EMPTY":
		case dimensions > 0 && len(words) != dimensions:
			return "", fmt.Errorf("one vertex has %d numbers and another %d: a comma may be missing", dimensions, len(words))
		default:
			dimensions = len(words)
			words = words[:2]
		}
		for i, word := range words {
			if i > 0 {
				flat.WriteByte(' ')
			}
			flat.WriteString(word)
		}
		flat.WriteByte(text[end])
		text = text[end+1:]
	}
}

// Parts is all that some geometries are made of.
type Parts struct {
	Points   orb.MultiPoint
	Lines    orb.MultiLineString
	Polygons orb.MultiPolygon
}

// Add adds the parts of a geometry.
func (p *Parts) Add(geometry orb.Geometry) {
	switch geometry := geometry.(type) {
	case orb.Point:
		p.Points = append(p.Points, geometry)
	case orb.MultiPoint:
		p.Points = append(p.Points, geometry...)
	case orb.LineString:
		p.Lines = append(p.Lines, geometry)
	case orb.MultiLineString:
		p.Lines = append(p.Lines, geometry...)
	case orb.Polygon:
		p.Polygons = append(p.Polygons, geometry)
	case orb.MultiPolygon:
		p.Polygons = append(p.Polygons, geometry...)
	case orb.Collection:
		for _, member := range geometry {
			p.Add(member)
		}
	}
}

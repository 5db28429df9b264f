package input

import (
	"errors"
	"math"
	"regexp"
	"strings"

	"lbs/grid"
	"lbs/grid/geometry"
	"lbs/grid/shape"
	"lbs/index/resource"
	"lbs/refresh/exchange/input/internal/spelling"
)

// hasOnlyArea is true if no row has a position unless its column of areas holds a polygon.
func (l *layout) hasOnlyArea() bool { return l.has(fieldArea) && !l.hasPosition() }

// area returns the polygons in the column of areas, or else in that of geometries, or nil.
func (r *row) area() (shape.Area, error) {
	l := r.layout
	r.areaColumn = -1
	columns := []int{l.columns[fieldArea], l.geometry}
	if l.barred[fieldArea] {
		columns = columns[:1]
	}
	for _, column := range columns {
		if column < 0 {
			continue
		}
		text := strings.TrimSpace(r.values[column].Text)
		isNamed := l.barred[fieldArea] && !spelling.IsNothing(text)
		if !isNamed && !geometry.MayHavePolygons(text) {
			continue
		}
		area, err := shape.ParseArea(text, r.options.Datum)
		switch {
		case err == nil:
			r.areaColumn = column
			r.report.noteMapped(fieldArea.String(), l.names[column])
			return area, nil
		case isNamed || !errors.Is(err, shape.ErrNoArea):
			return nil, resource.Invalid("area", "in column %.40q, %v; to import without areas, give Options.Map area=", l.names[column], err)
		}
		r.warn("a polygon that encloses nothing is no area", text)
	}
	return nil, nil
}

// isOfArea is true of a column that is no attribute, since it gave the row its area or the position beside that.
func (r *row) isOfArea(column int) bool {
	l := r.layout
	isBeside := r.areaColumn >= 0 && r.areaColumn == l.geometry && (column == l.beside[0] || column == l.beside[1])
	return column == r.areaColumn || isBeside || r.values[column].OfGeometry && l.names[column] == fieldArea.String()
}

// ownPosition is position, but for one that would only be the centroid of the row's area.
func (r *row) ownPosition() (p grid.Point, ok bool, err error) {
	l := r.layout
	switch {
	case r.areaColumn < 0:
	case r.value(fieldLat).OfGeometry:
		return p, false, nil
	case r.areaColumn == l.columns[fieldPosition]:
		beside := *l
		beside.columns[fieldLat], beside.columns[fieldLon], beside.columns[fieldPosition] = l.beside[0], l.beside[1], -1
		if !beside.hasPosition() {
			return p, false, nil
		}
		r.layout = &beside
		defer func() { r.layout = l }()
	}
	return r.position()
}

// centroid returns that of the row's area. A made-up id comes from it, even where it lies outside.
func (r *row) centroid() grid.Point {
	centre, _ := geometry.CentreOfText(strings.TrimSpace(r.values[r.areaColumn].Text)) // It has been read as an area.
	// Only a stray point in a collection can put it off the map, and then a point inside stands in.
	p, _ := grid.NewPoint(centre.Lat(), math.Remainder(centre.Lon(), 360))
	return r.options.Datum.ToWGS84(p)
}

var otherUnit = regexp.MustCompile(`(?i)km|kilom|mi|ft|公里|千米`)

func (r *row) readReach(res *resource.Resource) (err error) {
	if text := r.text(fieldReach); otherUnit.MatchString(text) {
		return r.invalid(fieldReach, "%.60q is not in metres: write it as 3000", text)
	}
	res.ReachM, err = r.number(fieldReach)
	if errors.Is(err, errNotNumber) {
		return r.invalid(fieldReach, "%.60q is not a number of metres", r.text(fieldReach))
	}
	return err
}

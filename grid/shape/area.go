package shape

import (
	"encoding/binary"
	"errors"
	"iter"
	"math"

	"lbs/grid"
)

// Area is the ground that a resource covers, in WGS-84: a union of circles and of polygons, which
// mean what they do in a Polygon. It is tested as it is stored, and never modified. Nil covers nothing.
//
//	area     [ kind(1) length(4) part ]…, circles first. Two areas end to end are their union.
//	circle   lon(8) lat(8) metres(8)
//	polygon  [ length(4) ring ]…, the shell first
//	ring     stretches, each of stretchEdges edges but the last
//	stretch  south(8) north(8) [ lon(8) lat(8) ]…, with both ends of each edge
type Area []byte

const (
	circlePart  = 'c'
	polygonPart = 'p'

	lengthBytes = 4
	floatBytes  = 8
	vertexBytes = 2 * floatBytes
	circleBytes = vertexBytes + floatBytes
	// A test skips a stretch by its latitudes, and so reads little of a long ring.
	stretchEdges = 16
	stretchBytes = 2*floatBytes + (stretchEdges+1)*vertexBytes

	metresPerDegree = grid.HalfCircumference / 180
)

// Circle returns the area within some metres of a point.
func Circle(centre grid.Point, metres float64) Area {
	return appendSized([]byte{circlePart}, appendFloats(nil, centre.Lon(), centre.Lat(), metres))
}

func appendSized(dst, body []byte) []byte {
	return append(binary.LittleEndian.AppendUint32(dst, uint32(len(body))), body...)
}

func appendFloats(dst []byte, numbers ...float64) []byte {
	for _, number := range numbers {
		dst = binary.LittleEndian.AppendUint64(dst, math.Float64bits(number))
	}
	return dst
}

func appendRing(dst []byte, vertices []vertex) []byte {
	var body []byte
	for first := 0; first+1 < len(vertices); first += stretchEdges {
		stretch := vertices[first:min(first+stretchEdges+1, len(vertices))]
		south, north := math.Inf(1), math.Inf(-1)
		for _, v := range stretch {
			south, north = min(south, v.lat), max(north, v.lat)
		}
		body = appendFloats(body, south, north)
		for _, v := range stretch {
			body = appendFloats(body, v.lon, v.lat)
		}
	}
	return appendSized(dst, body)
}

// cutSized undoes appendSized. Damaged bytes give nothing.
func cutSized(data []byte) (body, rest []byte) {
	if len(data) < lengthBytes {
		return nil, nil
	}
	end := lengthBytes + int(binary.LittleEndian.Uint32(data))
	if end > len(data) {
		return nil, nil
	}
	return data[lengthBytes:end], data[end:]
}

func floatAt(data []byte) float64 { return math.Float64frombits(binary.LittleEndian.Uint64(data)) }

func vertexAt(data []byte) vertex { return vertex{floatAt(data), floatAt(data[floatBytes:])} }

// parts yields the kind and the bytes of each part.
func (a Area) parts() iter.Seq2[byte, []byte] {
	return func(yield func(byte, []byte) bool) {
		for rest := a; len(rest) > 0; {
			kind := rest[0]
			var part []byte
			part, rest = cutSized(rest[1:])
			if !yield(kind, part) {
				return
			}
		}
	}
}

// ring is the encoding of one.
type ring []byte

// ringsOf yields the rings of a polygon, and whether each is a hole.
func ringsOf(polygon []byte) iter.Seq2[ring, bool] {
	return func(yield func(ring, bool) bool) {
		for rest, isHole := polygon, false; len(rest) > 0; isHole = true {
			var r ring
			r, rest = cutSized(rest)
			if !yield(r, isHole) {
				return
			}
		}
	}
}

// edges yields the ends of a ring's edges, at least of those that have a point between two latitudes.
func (r ring) edges(south, north float64) iter.Seq2[vertex, vertex] {
	return func(yield func(from, to vertex) bool) {
		for start := 0; start < len(r); start += stretchBytes {
			stretch := r[start:min(start+stretchBytes, len(r))]
			if len(stretch) < 2*floatBytes || floatAt(stretch) > north || floatAt(stretch[floatBytes:]) < south {
				continue
			}
			for rest := stretch[2*floatBytes:]; len(rest) >= 2*vertexBytes; rest = rest[vertexBytes:] {
				if !yield(vertexAt(rest), vertexAt(rest[vertexBytes:])) {
					return
				}
			}
		}
	}
}

func circleOf(part []byte) (centre grid.Point, metres float64) {
	v := vertexAt(part)
	return grid.MustPoint(v.lat, v.lon), floatAt(part[vertexBytes:])
}

// Check returns an error unless a's methods are safe to call.
func (a Area) Check() error {
	for kind, part := range a.parts() {
		isCircle := kind == circlePart && len(part) == circleBytes && math.Abs(vertexAt(part).lat) <= 90 && math.Abs(vertexAt(part).lon) <= 180
		isPolygon := kind == polygonPart && len(part) > 0
		if !isCircle && !isPolygon {
			return errors.New("is not an encoded area")
		}
	}
	return nil
}

// Polygons returns a without its circles.
func (a Area) Polygons() Area {
	for len(a) > 0 && a[0] == circlePart {
		_, a = cutSized(a[1:])
	}
	if len(a) == 0 {
		return nil
	}
	return a
}

// Contains reports whether a point is in the area or on its edge.
func (a Area) Contains(p grid.Point) bool { return a.Locate(p, 0) == Inside }

// Locate says where a point is that may be off by some metres. It is Partly inside if the edge is nearer than that.
func (a Area) Locate(p grid.Point, marginM float64) Relation {
	relation := Outside
	for kind, part := range a.parts() {
		if kind == circlePart {
			centre, metres := circleOf(part)
			relation = max(relation, locateInCircle(grid.Distance(p, centre)-metres, marginM))
		} else {
			relation = max(relation, locateInPolygon(part, p, marginM))
		}
		if relation == Inside {
			break
		}
	}
	return relation
}

func locateInCircle(beyondEdgeM, marginM float64) Relation {
	switch {
	case math.Abs(beyondEdgeM) < marginM:
		return Partly
	case beyondEdgeM <= 0:
		return Inside
	}
	return Outside
}

func locateInPolygon(polygon []byte, p grid.Point, marginM float64) Relation {
	// A polygon may go on past the antimeridian, so the point is tried a turn away too.
	here, turned := vertex{p.Lon(), p.Lat()}, vertex{p.Lon() - math.Copysign(360, p.Lon()), p.Lat()}
	var inShell, inHole [2]bool
	for r, isHole := range ringsOf(polygon) {
		if marginM > 0 && (r.isNear(here, marginM) || r.isNear(turned, marginM)) {
			return Partly
		}
		windings, onEdge := r.windAround(p.Lat(), [2]float64{here.lon, turned.lon})
		if onEdge {
			return Inside
		}
		for i, winding := range windings {
			inShell[i] = inShell[i] || winding != 0 && !isHole
			inHole[i] = inHole[i] || winding != 0 && isHole
		}
	}
	if inShell != inHole {
		return Inside
	}
	return Outside
}

// windAround counts how often a ring winds around two points of one latitude, by a ray east from each.
func (r ring) windAround(lat float64, lons [2]float64) (windings [2]int, onEdge bool) {
	var tests int
	for from, to := range r.edges(lat, lat) {
		fromAbove, toAbove := from.lat > lat, to.lat > lat
		if fromAbove && toAbove || from.lat < lat && to.lat < lat {
			continue
		}
		for i, lon := range lons {
			switch turn := side(from, to, vertex{lon, lat}, &tests); {
			case turn == 0 && min(from.lon, to.lon) <= lon && lon <= max(from.lon, to.lon):
				return windings, true
			case toAbove && turn > 0:
				windings[i]++
			case fromAbove && turn < 0:
				windings[i]--
			}
		}
	}
	return windings, false
}

// isNear reports whether a ring passes within some metres of a point, on a flat map around that.
func (r ring) isNear(v vertex, metres float64) bool {
	degrees := metres / metresPerDegree
	eastScale := math.Cos(v.lat * math.Pi / 180)
	for from, to := range r.edges(v.lat-degrees, v.lat+degrees) {
		start := vector{x: (from.lon - v.lon) * eastScale, y: from.lat - v.lat}
		step := vector{x: (to.lon - from.lon) * eastScale, y: to.lat - from.lat}
		share := max(0, min(1, -start.dot(step)/step.squared()))
		if start.minus(step.times(-share)).squared() < degrees*degrees {
			return true
		}
	}
	return false
}

// Relater returns a function that says how much of a box is in the area. It may say Partly when unsure.
func (a Area) Relater() func(grid.Box) Relation {
	polygon, _ := newPolygon(a.MultiPolygon()) // It is nil if there are only circles.
	var tests int
	return func(box grid.Box) Relation {
		relation := Outside
		if polygon != nil {
			relation = Relate(polygon, box, &tests)
		}
		for kind, part := range a.parts() {
			if kind != circlePart {
				break
			}
			centre, metres := circleOf(part)
			relation = max(relation, locateInCircle(grid.Distance(middle(box), centre)-metres, halfDiagonal(box)))
		}
		return relation
	}
}

// halfDiagonal returns a distance from a box's middle that none of it is beyond.
func halfDiagonal(box grid.Box) float64 {
	nearestToEquator := max(0, box.South, -box.North)
	width := (box.East - box.West) * math.Cos(nearestToEquator*math.Pi/180)
	return math.Hypot(width, box.North-box.South)/2*metresPerDegree + roundingM
}

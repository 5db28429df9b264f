package geometry

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/paulmach/orb"
)

// The kinds of WKB geometry, and the flags that PostGIS adds to them. ISO
// instead adds 1000 for a height, 2000 for a measure and 3000 for both.
const (
	wkbPoint = 1 + iota
	wkbLine
	wkbPolygon
	wkbMultiPoint
	wkbMultiLine
	wkbMultiPolygon
	wkbCollection

	wkbHasHeight  = 1 << 31
	wkbHasMeasure = 1 << 30
	wkbHasSRID    = 1 << 29
	isoStep       = 1000

	wkbHeaderBytes = 5
	wgs84SRID      = 4326
)

var errShortWKB = errors.New("the WKB is cut short")

func parseWKB(hexadecimal string) (orb.Geometry, error) {
	raw, err := hex.DecodeString(hexadecimal)
	if err != nil {
		return nil, damaged(err)
	}
	reader := wkbReader{data: raw}
	geometry := reader.geometry(0)
	if reader.err != nil {
		return nil, damaged(reader.err)
	}
	if reader.srid == 0 || reader.srid == wgs84SRID {
		return geometry, nil
	}
	return geometry, CheckCRS(fmt.Sprint("SRID=", reader.srid))
}

// WithSRID puts a coordinate system's code into WKB, where PostGIS has it, unless one is there.
func WithSRID(wkb []byte, srid uint32) []byte {
	if len(wkb) < wkbHeaderBytes {
		return wkb
	}
	reader := wkbReader{data: wkb}
	flagged := reader.flaggedKind()
	if flagged&wkbHasSRID != 0 {
		return wkb
	}
	numbers := make([]byte, 8)
	reader.order.PutUint32(numbers, flagged|wkbHasSRID)
	reader.order.PutUint32(numbers[4:], srid)
	return slices.Concat(wkb[:1], numbers, reader.data)
}

// wkbReader reads well-known binary. orb's reader cannot serve: it knows no
// heights or measures, which many exports have.
type wkbReader struct {
	data  []byte
	order binary.ByteOrder
	extra int // coordinates after each x and y
	srid  uint32
	err   error
}

func (r *wkbReader) take(n int) []byte {
	if len(r.data) < n {
		r.data, r.err = nil, errShortWKB
		return make([]byte, n)
	}
	taken := r.data[:n]
	r.data = r.data[n:]
	return taken
}

func (r *wkbReader) number() uint32 { return r.order.Uint32(r.take(4)) }

func (r *wkbReader) point() (p orb.Point) {
	for axis := range p {
		p[axis] = math.Float64frombits(r.order.Uint64(r.take(8)))
	}
	r.take(8 * r.extra)
	return p
}

// counted reads a count, and then that many parts.
func counted[Part any](r *wkbReader, read func() Part) (parts []Part) {
	for count := r.number(); count > 0 && r.err == nil; count-- {
		parts = append(parts, read())
	}
	return parts
}

// flaggedKind reads a geometry's byte order, and returns the number that follows.
func (r *wkbReader) flaggedKind() uint32 {
	r.order = binary.LittleEndian
	if r.take(1)[0] == 0 {
		r.order = binary.BigEndian
	}
	return r.number()
}

// header reads up to a geometry's coordinates, and returns its kind.
func (r *wkbReader) header() uint32 {
	flagged := r.flaggedKind()
	kind := flagged &^ (wkbHasHeight | wkbHasMeasure | wkbHasSRID)
	r.extra = int(min(kind/isoStep+1, 4) / 2)
	if flagged&wkbHasHeight != 0 {
		r.extra++
	}
	if flagged&wkbHasMeasure != 0 {
		r.extra++
	}
	if flagged&wkbHasSRID != 0 {
		r.srid = r.number()
	}
	return kind % isoStep
}

func (r *wkbReader) geometry(depth int) orb.Geometry {
	switch kind := r.header(); {
	case r.err != nil:
	case kind == wkbPoint:
		return r.point()
	case kind == wkbLine:
		return orb.LineString(counted(r, r.point))
	case kind == wkbPolygon:
		return orb.Polygon(counted(r, func() orb.Ring { return counted(r, r.point) }))
	case kind < wkbMultiPoint || kind > wkbCollection || depth == maxDepth:
		r.err = fmt.Errorf("WKB of kind %d is not made of points, lines and polygons", kind)
	default:
		return gather(counted(r, func() orb.Geometry { return r.geometry(depth + 1) }))
	}
	return nil
}

// gather makes one geometry of the members that have the most dimensions,
// since the others do not move a centroid.
func gather(members []orb.Geometry) orb.Geometry {
	var parts Parts
	parts.Add(orb.Collection(members))
	switch {
	case len(parts.Polygons) > 0:
		return parts.Polygons
	case len(parts.Lines) > 0:
		return parts.Lines
	}
	return parts.Points
}

package shape

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"lbs/grid"
)

// Box is a region between two meridians and two parallels.
type Box struct {
	bounds grid.Box
	centre grid.Point
}

// maxBoxDegrees is further than any map is panned, and less than most coordinates in metres.
const maxBoxDegrees = 100 * 360

// ParseBox reads west,south,east,north. A west beyond the east crosses the antimeridian.
// A map that is zoomed out or panned shows more than the globe, so longitudes wrap and latitudes are clamped.
func ParseBox(text string) (*Box, error) {
	const form = "write west,south,east,north in degrees, as in 121.4,31.2,121.5,31.3"
	var sides [4]float64
	parts := strings.SplitN(strings.Trim(text, "[] "), ",", len(sides)+1)
	if len(parts) != len(sides) {
		return nil, fmt.Errorf("does not have four numbers; %s", form)
	}
	for i, part := range parts {
		var err error
		if sides[i], err = strconv.ParseFloat(strings.TrimSpace(part), 64); err != nil {
			return nil, fmt.Errorf("%.30q is not a number; %s", part, form)
		}
	}
	box := grid.Box{West: sides[0], South: sides[1], East: sides[2], North: sides[3]}
	// The middle of any view is on the globe. That of a swapped box, or of one in metres, seldom is.
	isView := math.Abs(box.South+box.North)/2 <= 90 && max(math.Abs(box.West), math.Abs(box.East), math.Abs(box.North)) <= maxBoxDegrees
	if !isView {
		return nil, cmp.Or(vertex{box.West, box.South}.check(), vertex{box.East, box.North}.check())
	}
	if box.South > box.North {
		return nil, fmt.Errorf("its south, %.10g, is above its north, %.10g; %s", box.South, box.North, form)
	}
	box.South, box.North = max(-90, box.South), min(90, box.North)
	if box.East-box.West >= 360 {
		centre := middle(box)
		box.West, box.East = -180, 180
		return &Box{box, centre}, nil
	}
	// A side moves by one turn at most after this, as a position does, so the two round alike and an edge keeps what lies on it.
	box.West, box.East = math.Remainder(box.West, 360), math.Remainder(box.East, 360)
	if box.West > box.East {
		box.West -= 360
	}
	return &Box{box, middle(box)}, nil
}

// Clip returns the part of the box that lies in a view. If that is two pieces, it
// keeps the box's whole width. If it is nothing, it keeps an edge outside the view.
func (b *Box) Clip(view grid.Box) grid.Box {
	own := b.bounds
	clamp := func(lat float64) float64 { return max(own.South, min(own.North, lat)) }
	clipped := grid.Box{South: clamp(view.South), North: clamp(view.North), West: own.West, East: own.West}
	pieces := 0
	for _, turn := range turns {
		if west, east := max(own.West, view.West+turn), min(own.East, view.East+turn); west <= east {
			clipped.West, clipped.East = west, east
			pieces++
		}
	}
	if pieces > 1 {
		clipped.West, clipped.East = own.West, own.East
	}
	return clipped
}

// Bounds implements Region.
func (b *Box) Bounds() grid.Box { return b.bounds }

// Centre implements Region.
func (b *Box) Centre() grid.Point { return b.centre }

// Vertices implements Region.
func (*Box) Vertices() int { return 4 }

func (*Box) contains(float64, float64, *int) bool { return true }

func (b *Box) relate(box grid.Box, _ *int) Relation {
	if union(b.bounds, box) == b.bounds {
		return Inside
	}
	return Partly
}

package shape

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"lbs/grid"
)

// Box is a region between two meridians and two parallels.
type Box struct{ bounds grid.Box }

// ParseBox reads west,south,east,north. A west beyond the east crosses the antimeridian.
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
	southWest, northEast := vertex{sides[0], sides[1]}, vertex{sides[2], sides[3]}
	if err := cmp.Or(southWest.check(), northEast.check()); err != nil {
		return nil, err
	}
	if southWest.lat > northEast.lat {
		return nil, fmt.Errorf("its south, %.10g, is above its north, %.10g; %s", southWest.lat, northEast.lat, form)
	}
	// The west moves, so that the box stays within a turn of every place.
	for southWest.lon > northEast.lon {
		southWest.lon -= 360
	}
	return &Box{grid.Box{South: southWest.lat, North: northEast.lat, West: southWest.lon, East: northEast.lon}}, nil
}

// Bounds implements Region.
func (b *Box) Bounds() grid.Box { return b.bounds }

// Centre implements Region.
func (b *Box) Centre() grid.Point { return middle(b.bounds) }

// Vertices implements Region.
func (*Box) Vertices() int { return 4 }

func (*Box) contains(float64, float64, *int) bool { return true }

func (b *Box) relate(box grid.Box, _ *int) Relation {
	if union(b.bounds, box) == b.bounds {
		return Inside
	}
	return Partly
}

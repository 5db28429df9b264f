package shape

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/paulmach/orb"

	"lbs/grid"
	"lbs/grid/datum"
)

// Route is a line whose legs are arcs of great circles.
type Route struct {
	start grid.Point
	// Leg i runs from stop i to stop i+1.
	stops []stop
	tree  tree[cuboid]
}

type stop struct {
	at     vector
	alongM float64
	// heading is the direction in which the leg leaves, and normal is square to its plane.
	heading, normal vector
}

const (
	// longestLegM is a quarter of the way round the Earth.
	longestLegM = grid.HalfCircumference / 2
	// shortestLegM is the least length that gives a leg a direction.
	shortestLegM = 0.01
	// tieM is how much nearer a later leg must be to count, so that a road taken twice is met the first time.
	tieM = 1e-6
)

// newRoute joins lines, whose positions are in a datum, in their order. The gap between two is no part of the route.
func newRoute(lines orb.MultiLineString, d datum.Datum) (*Route, error) {
	r := new(Route)
	positions := 0
	for _, line := range lines {
		vertices, err := verticesOf(line)
		if err != nil {
			return nil, err
		}
		r.stops = slices.Grow(r.stops, len(vertices))
		for i, v := range vertices {
			point := d.ToWGS84(grid.MustPoint(v.lat, math.Remainder(v.lon, 360)))
			positions++
			switch {
			case positions == 1:
				r.start = point
				r.stops = append(r.stops, stop{at: vectorOf(point)})
			case i == 0:
				// A leg with no direction is only its two ends.
				r.stops = append(r.stops, stop{at: vectorOf(point), alongM: r.stops[len(r.stops)-1].alongM})
			default:
				if length := r.addLeg(vectorOf(point)); length > longestLegM {
					return nil, fmt.Errorf("positions %d and %d are over 10,000 km apart; add one between them", positions-1, positions)
				}
			}
		}
	}
	if positions < 2 {
		return nil, errors.New("needs at least two positions; give a LineString or a MultiLineString")
	}
	if len(r.stops) == 1 {
		// A trip that has arrived is a leg with no direction too.
		r.stops = append(r.stops, r.stops[0])
	}
	r.tree = newTree(len(r.stops)-1, noCuboid, r.boundsOf, joinCuboids)
	return r, nil
}

// addLeg goes on to a point.
func (r *Route) addLeg(to vector) (lengthM float64) {
	from := &r.stops[len(r.stops)-1]
	chord := to.minus(from.at)
	lengthM = metresOf(chord.squared())
	if lengthM >= shortestLegM {
		normal := from.at.cross(chord)
		from.normal = normal.times(1 / math.Sqrt(normal.squared()))
		from.heading = from.normal.cross(from.at)
		r.stops = append(r.stops, stop{at: to, alongM: from.alongM + lengthM})
	}
	return lengthM
}

// boundsOf returns those of the legs from first up to end.
func (r *Route) boundsOf(first, end int) cuboid {
	low, high := r.stops[end].at, r.stops[end].at
	for leg := first; leg < end; leg++ {
		low = low.lower(r.stops[leg].at)
		high = high.higher(r.stops[leg].at)
	}
	// No leg's chord is longer than the diagonal, and an arc bulges out of its chord by less than this.
	bulge := high.minus(low).squared() / 4
	return cuboid{low, high}.widened(bulge)
}

// Start returns the route's first position.
func (r *Route) Start() grid.Point { return r.start }

// Vertices returns how many vertices the route has.
func (r *Route) Vertices() int { return len(r.stops) }

// squaredGap returns the square of the chord from p to the nearest point of a leg.
func (r *Route) squaredGap(leg int, p vector) float64 {
	from, to := &r.stops[leg], r.stops[leg+1].at
	sinceStart, sinceEnd := p.minus(from.at), p.minus(to)
	if sinceStart.dot(from.heading) <= 0 || sinceEnd.dot(from.normal.cross(to)) >= 0 {
		return min(sinceStart.squared(), sinceEnd.squared())
	}
	sine := sinceStart.dot(from.normal)
	return 2 * sine * sine / (1 + math.Sqrt(max(0, 1-sine*sine)))
}

// foot returns how far along the route p is square to a leg's great circle, on the leg or not.
func (r *Route) foot(leg int, p vector) float64 {
	from := &r.stops[leg]
	return from.alongM + grid.EarthRadius*math.Atan2(p.minus(from.at).dot(from.heading), p.dot(from.at))
}

func (r *Route) onLeg(leg int, alongM float64) float64 {
	return max(r.stops[leg].alongM, min(r.stops[leg+1].alongM, alongM))
}

// Locate returns how far along the route its nearest point to p is, and how far
// p is from there. It reports false if that is more than withinM.
func (r *Route) Locate(point grid.Point, withinM float64, tests *int) (alongM, offM float64, ok bool) {
	p := vectorOf(point)
	nearest, least := -1, squaredChordOver(withinM)
	// Legs are met in order, and each that is nearer narrows the search.
	toBeat := least
	r.tree.search(tests, func(c *cuboid) bool { return c.squaredGap(p) <= toBeat }, func(leg int) bool {
		if gap := r.squaredGap(leg, p); gap < toBeat {
			nearest, least = leg, gap
			chord := max(0, math.Sqrt(gap)-tieM/grid.EarthRadius)
			toBeat = chord * chord
		}
		return true
	})
	if nearest < 0 {
		return 0, 0, false
	}
	offM = metresOf(least)
	return r.onLeg(nearest, r.foot(nearest, p)), offM, offM <= withinM
}

// Passing is what can be said of all the points of a circle that are within a buffer of a route.
type Passing struct {
	Relation
	// None of them is less far along the route, or less far off it.
	LeastAlongM, LeastOffM float64
}

// Near the route, a step moves its foot by at most footStretch times as far.
const (
	footStretch = 1.02
	footReachM  = 1_000_000
)

// Pass relates a circle to the points within a buffer of the route.
func (r *Route) Pass(centre grid.Point, radiusM, bufferM float64, tests *int) Passing {
	p, reach := vectorOf(centre), bufferM+radiusM
	if radiusM > footReachM {
		return Passing{Relation: Partly}
	}
	// Only a leg within reach of the centre can be the nearest to a point that counts.
	first, least := -1, squaredChordOver(reach)
	// A circle that is wider than the buffer and that the route enters needs no closer look.
	entered := -1.0
	if radiusM > bufferM {
		entered = squaredChordOver(radiusM)
	}
	r.tree.search(tests, func(c *cuboid) bool { return c.squaredGap(p) <= least }, func(leg int) bool {
		if gap := r.squaredGap(leg, p); gap <= least {
			least = gap
			if first < 0 {
				first = leg
			}
		}
		return least > entered
	})
	if first < 0 {
		return Passing{Relation: Outside}
	}
	off := metresOf(least)
	passing := Passing{Relation: Partly, LeastAlongM: r.stops[first].alongM}
	if least > entered {
		passing.LeastOffM = max(0, off-radiusM-roundingM)
	}
	if reach+radiusM < footReachM {
		passing.LeastAlongM = r.onLeg(first, r.foot(first, p)-footStretch*radiusM-roundingM)
	}
	if off+radiusM+roundingM <= bufferM {
		passing.Relation = Inside
	}
	return passing
}

package match

import (
	"math"

	"lbs/grid"
)

// spatial is a condition that can judge most resources by their spots, without their records.
type spatial interface {
	coversSpot(spot grid.Spot) Coverage
}

// HasRing reports whether the match limits the distance from the caller.
func (m *Match) HasRing() bool { return m.MinDistance > 0 || m.Radius <= math.MaxFloat64 }

// CoversSpot is Covers for one spot.
func (m *Match) CoversSpot(spot grid.Spot) Coverage {
	coverage := All
	if m.HasRing() {
		coverage = m.ringCoversSpot(spot)
	}
	for i := 0; i < len(m.Conditions) && coverage != None; i++ {
		if condition, ok := m.Conditions[i].(spatial); ok {
			coverage = min(coverage, condition.coversSpot(spot))
		} else {
			coverage = Some
		}
	}
	return coverage
}

func (m *Match) ringCoversSpot(spot grid.Spot) Coverage {
	nearest := m.Origin.ToSpot(spot)
	switch {
	case nearest > m.Radius:
		return None
	case max(0, nearest) >= m.MinDistance && m.pastSpot(spot, nearest)+roundingM <= m.Radius:
		return All
	}
	return Some
}

// pastSpot returns a distance that a spot is no farther than, but for roundingM. nearest is Origin.ToSpot's.
func (m *Match) pastSpot(spot grid.Spot, nearest float64) float64 {
	// Nearby, and away from the poles, nearest falls short by far less than this share.
	const nearbyM, mostLat, shortfall = 20_000, 70, 0.001
	if nearest < nearbyM && math.Abs(m.Position.Lat()) < mostLat {
		return nearest * (1 + shortfall)
	}
	return m.Origin.Distance(spot.Point())
}

func (*Hiding) coversSpot(grid.Spot) Coverage { return All }

func (a *Area) coversSpot(spot grid.Spot) Coverage {
	// A spot is at most this many degrees wide.
	const spotDegrees = 1e-7
	corner := spot.Point()
	return a.coversBox(grid.Box{South: corner.Lat(), North: corner.Lat() + spotDegrees, West: corner.Lon(), East: corner.Lon() + spotDegrees})
}

func (r *Corridor) coversSpot(spot grid.Spot) Coverage {
	const spotM = 0.02
	return coverageOf(r.passCircle(spot.Point(), spotM).Relation)
}

package match

import (
	"math"

	"lbs/grid"
	"lbs/internal/layout/summary"
)

// spatial is a condition that can judge most resources by their spots, without their records.
type spatial interface {
	coversSpot(spot grid.Spot) Coverage
	coversAround(prefix grid.Prefix, metres float64) bool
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

// disc returns the ring, if a flat one with no hole can stand for it.
func (m *Match) disc() (grid.Disc, bool) {
	disc, isFlat := m.Origin.Disc(m.Radius)
	return disc, isFlat && m.MinDistance == 0
}

func (m *Match) ringCoversSpot(spot grid.Spot) Coverage {
	var surely, maybe bool
	if disc, ok := m.disc(); ok {
		surely, maybe = disc.Has(spot)
	} else {
		distance := m.Origin.Distance(spot.Point())
		surely = distance <= m.Radius-roundingM && (m.MinDistance == 0 || distance >= m.MinDistance+roundingM)
		maybe = distance <= m.Radius+roundingM
	}
	switch {
	case surely:
		return All
	case maybe:
		return Some
	}
	return None
}

// SortOutBySpots adds each of a summary's chosen members, from first up to end, to sure
// if CoversSpot is All, and to unsure if it is Some.
func (m *Match) SortOutBySpots(members []summary.Member, chosen *summary.Set, first, end int, sure, unsure *summary.Set) {
	if disc, ok := m.disc(); ok && len(m.Conditions) == 0 {
		// This is a count's inner loop. Members fall on either side of the edge at random, so it has no branch for that.
		for i := range chosen.Between(first, end) {
			surely, maybe := disc.Has(members[i].Spot)
			sure.AddIf(i, surely)
			if surely != maybe {
				unsure.Add(i)
			}
		}
		return
	}
	for i := range chosen.Between(first, end) {
		coverage := m.CoversSpot(members[i].Spot)
		sure.AddIf(i, coverage == All)
		unsure.AddIf(i, coverage == Some)
	}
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

// CoversAround reports whether the match admits all that is on sale within some metres of a prefix.
func (m *Match) CoversAround(prefix grid.Prefix, metres float64) bool {
	if m.HasRing() && (Farthest(&m.Origin, prefix)+metres > m.Radius || max(0, m.Origin.ToPrefix(prefix)-metres) < m.MinDistance) {
		return false
	}
	for _, condition := range m.Conditions {
		if s, ok := condition.(spatial); !ok || !s.coversAround(prefix, metres) {
			return false
		}
	}
	return true
}

func (*Hiding) coversAround(grid.Prefix, float64) bool { return true }

func (a *Area) coversAround(prefix grid.Prefix, metres float64) bool {
	box := prefix.Box()
	northward := metres * 180 / grid.HalfCircumference
	box.South, box.North = box.South-northward, box.North+northward
	eastward := northward / math.Cos(min(90, max(-box.South, box.North))*math.Pi/180)
	box.West, box.East = box.West-eastward, box.East+eastward
	// Past the antimeridian, or a pole, any longitude may be near.
	if box.West < -180 || box.East > 180 {
		box.West, box.East = -180, 180
	}
	return a.coversBox(box) == All
}

func (r *Corridor) coversAround(prefix grid.Prefix, metres float64) bool {
	centre := prefix.Centre()
	return coverageOf(r.passCircle(centre, halfDiagonal(prefix, centre)+metres).Relation) == All
}

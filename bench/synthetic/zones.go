package synthetic

import (
	"iter"
	"math"
	"math/rand/v2"
	"strconv"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/encoding/wkt"

	"lbs/grid"
	"lbs/grid/datum"
	"lbs/grid/shape"
	"lbs/index/resource"
)

const (
	// ZoneCategory is that of every zone.
	ZoneCategory = "delivery"
	// DeliveryRadiusM is about how far the median restaurant delivers.
	DeliveryRadiusM = 2500

	radiusSpread              = 0.35
	leastCorners, mostCorners = 16, 128
	// Some zones leave out a campus, and some serve an estate across the river too.
	holeShare, exclaveShare = 0.1, 0.05
)

// Zones yields restaurants that deliver, with ids from "z0" on. Their areas have about that median radius.
func (c *Country) Zones(count int, radiusM float64) iter.Seq[resource.Resource] {
	return func(yield func(resource.Resource) bool) {
		for number := range count {
			// They lie, and are priced and rated, as resources with numbers that no catalogue reaches.
			r := c.Resource(math.MaxInt32 - number)
			r.ID = "z" + strconv.Itoa(number)
			r.Category = ZoneCategory
			r.Area = DrawArea(rand.New(rand.NewPCG(c.seed, uint64(number)*goldenRatio)), r.Position, radiusM)
			if !yield(r) {
				return
			}
		}
	}
}

// DrawArea returns a ragged area around a point, with lobes along the main roads, as a map of travel times has.
func DrawArea(random *rand.Rand, centre grid.Point, medianRadiusM float64) shape.Area {
	radius := medianRadiusM * math.Exp(radiusSpread*random.NormFloat64())
	polygons := orb.MultiPolygon{{drawRing(random, centre, radius, leastCorners+random.IntN(mostCorners-leastCorners))}}
	if random.Float64() < holeShare {
		hole := drawRing(random, centre.Move(360*random.Float64(), radius/4), radius/10, leastCorners)
		hole.Reverse()
		polygons[0] = append(polygons[0], hole)
	}
	if random.Float64() < exclaveShare {
		polygons = append(polygons, orb.Polygon{drawRing(random, centre.Move(360*random.Float64(), 2*radius), radius/5, leastCorners)})
	}
	area, err := shape.ParseArea(wkt.MarshalString(polygons), datum.WGS84)
	if err != nil {
		panic(err) // Only a ring around a pole is refused.
	}
	return area
}

// drawRing keeps between half and one and a half times the radius.
func drawRing(random *rand.Rand, centre grid.Point, radiusM float64, corners int) orb.Ring {
	// These are shares of the radius.
	const stretch, lobes, raggedness = 0.2, 0.18, 0.08
	roads := float64(3 + random.IntN(4))
	heading := 360 * random.Float64()
	ring := make(orb.Ring, corners, corners+1)
	for i := range ring {
		turn := float64(i) / float64(corners)
		reach := 1 + stretch*math.Sin(2*2*math.Pi*turn) + lobes*math.Cos(roads*2*math.Pi*turn) + raggedness*(2*random.Float64()-1)
		p := rounded(centre.Move(heading-360*turn, radiusM*reach))
		ring[i] = orb.Point{p.Lon(), p.Lat()}
	}
	return append(ring, ring[0])
}

package ranking

import (
	"math"

	"lbs/grid"
)

const (
	// usualAreaPlaces is how many of a person's known places in town make up their usual area.
	usualAreaPlaces = 48
	// A known place counts half for a candidate at about these distances, in metres.
	blockSpan, districtSpan = 200, 1000
	// metresPerStep is the height of one step of a spot. A step east is twice that at the equator.
	metresPerStep = 20_015_000.0 / (1 << 32)
)

// usualArea is where a person spends their time, on a flat map around the query.
// Someone's next new place tends to lie near their old ones.
type usualArea struct {
	centre    grid.Spot
	eastScale float32
	points    []usualAreaPoint
}

// usualAreaPoint is a known place, with its share of the usual area at any hour and at this one.
type usualAreaPoint struct{ east, north, share, shareNow float32 }

func (t *usualArea) set(person *Person, clock *clock, at grid.Point) {
	t.centre = at.Spot()
	t.eastScale = float32(2 * metresPerStep * math.Cos(at.Lat()*math.Pi/180))
	t.points = t.points[:0]
	// Starting at one keeps a single visit from being a whole usual area.
	total, totalNow := float32(1), float32(1)
	for i := 0; i < len(person.places) && len(t.points) < usualAreaPlaces; i++ {
		east, north := t.project(person.places[i].Spot)
		if east*east+north*north <= MinReach*MinReach {
			point := usualAreaPoint{east, north, sqrt(person.places[i].season), sqrt(clock.habits[i].now)}
			total += point.share
			totalNow += point.shareNow
			t.points = append(t.points, point)
		}
	}
	for i := range t.points {
		t.points[i].share /= total
		t.points[i].shareNow /= totalNow
	}
}

// project returns metres from the centre. The difference east wraps at the antimeridian.
func (t *usualArea) project(s grid.Spot) (east, north float32) {
	east = float32(int32(uint32(s>>32)-uint32(t.centre>>32))) * t.eastScale
	north = float32(int64(uint32(s))-int64(uint32(t.centre))) * metresPerStep
	return east, north
}

// around returns the shares of the usual area within about a block and a district of a spot, and the second at this hour.
func (t *usualArea) around(s grid.Spot) (block, district, districtNow float32) {
	east, north := t.project(s)
	for _, point := range t.points {
		dx, dy := point.east-east, point.north-north
		square := dx*dx + dy*dy
		inBlock := blockSpan * blockSpan / (blockSpan*blockSpan + square)
		inDistrict := districtSpan * districtSpan / (districtSpan*districtSpan + square)
		block += point.share * inBlock
		district += point.share * inDistrict
		districtNow += point.shareNow * inDistrict
	}
	return block, district, districtNow
}

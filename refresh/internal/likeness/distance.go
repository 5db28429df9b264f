package likeness

import (
	"iter"
	"math"

	"lbs/grid"
)

// ReachM is the farthest apart, in metres, that records are compared.
const ReachM = 450

// The sizes of things in the steps of a grid.Spot, which wrap at the antimeridian.
const (
	metresPerStepNorth = grid.HalfCircumference / (1 << 32)
	columnSteps        = 1 << 16
	rowSteps           = 1 << 17
	// mostStepsEast shortens the reach near a pole, where cells grow thin.
	mostStepsEast = 16 * columnSteps
)

func east(s grid.Spot) uint32  { return uint32(s >> 32) }
func north(s grid.Spot) uint32 { return uint32(s) }

// metresPerStepEast takes the cosine of the latitude by Bhaskara's fraction,
// which is good to 2% and far cheaper.
func metresPerStepEast(stepsNorth float64) float64 {
	halfTurns := stepsNorth/(1<<32) - 0.5
	squared := halfTurns * halfTurns
	return 2 * metresPerStepNorth * (1 - 4*squared) / (1 + squared)
}

// Offset returns how many metres east and north of one spot another lies, if they are near.
func Offset(from, to grid.Spot) (eastM, northM float64) {
	middle := (float64(north(from)) + float64(north(to))) / 2
	eastM = float64(int32(east(to)-east(from))) * metresPerStepEast(middle)
	return eastM, (float64(north(to)) - float64(north(from))) * metresPerStepNorth
}

func isWithin(a, b grid.Spot, metres float64) bool {
	eastM, northM := Offset(a, b)
	stepsEast := min(east(a)-east(b), east(b)-east(a))
	return eastM*eastM+northM*northM <= metres*metres && stepsEast <= mostStepsEast
}

// CellsAround yields each cell that may hold a spot within some metres of one.
func CellsAround(s grid.Spot, metres float64) iter.Seq[grid.Cell] {
	return func(yield func(grid.Cell) bool) {
		stepsNorth := metres/metresPerStepNorth + 1
		south := max(0, float64(north(s))-stepsNorth)
		top := min(math.MaxUint32, float64(north(s))+stepsNorth)
		narrowest := min(metresPerStepEast(south), metresPerStepEast(top))
		stepsEast := int64(min(mostStepsEast, metres/narrowest+1))
		// A whole turn keeps the columns west of the antimeridian above zero.
		middle := int64(east(s)) + 1<<32
		for column := (middle - stepsEast) / columnSteps; column <= (middle+stepsEast)/columnSteps; column++ {
			for row := int64(south) / rowSteps; row <= int64(top)/rowSteps; row++ {
				corner := grid.Spot(uint32(column*columnSteps))<<32 | grid.Spot(row*rowSteps)
				if !yield(corner.Cell()) {
					return
				}
			}
		}
	}
}

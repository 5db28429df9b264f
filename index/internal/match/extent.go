package match

import (
	"math"

	"lbs/grid"
)

// roundingM covers rounding in a distance, which grows to decimetres near the antipode.
const roundingM = 1

// Farthest returns a distance that no point of a prefix is beyond.
func Farthest(origin *grid.Origin, prefix grid.Prefix) float64 {
	const nearbyM = 100_000
	if metres := origin.ToFarCorner(prefix); metres < nearbyM {
		return metres
	}
	centre := prefix.Centre()
	return origin.Distance(centre) + halfDiagonal(prefix, centre)
}

// halfDiagonal returns a distance from a prefix's centre that none of it is beyond.
func halfDiagonal(prefix grid.Prefix, centre grid.Point) float64 {
	// Bits halve the longitudes and the latitudes in turn.
	bits := prefix.Bits()
	halfWidth := math.Pi / float64(int(1)<<((bits+1)/2))
	halfHeight := math.Pi / 2 / float64(int(1)<<(bits/2))
	// The box is widest along the edge that is nearest to the equator.
	halfWidth *= math.Cos(max(0, math.Abs(centre.Lat())*math.Pi/180-halfHeight))
	return grid.EarthRadius*math.Sqrt(halfWidth*halfWidth+halfHeight*halfHeight) + roundingM
}

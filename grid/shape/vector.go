package shape

import (
	"math"

	"lbs/grid"
)

// vector is a point on the unit sphere, or a direction from its centre.
type vector struct{ x, y, z float64 }

func vectorOf(p grid.Point) vector {
	sinLat, cosLat := math.Sincos(p.Lat() * (math.Pi / 180))
	sinLon, cosLon := math.Sincos(p.Lon() * (math.Pi / 180))
	return vector{cosLat * cosLon, cosLat * sinLon, sinLat}
}

func (a vector) minus(b vector) vector { return vector{a.x - b.x, a.y - b.y, a.z - b.z} }

func (a vector) times(k float64) vector { return vector{a.x * k, a.y * k, a.z * k} }

func (a vector) dot(b vector) float64 { return a.x*b.x + a.y*b.y + a.z*b.z }

func (a vector) cross(b vector) vector {
	return vector{a.y*b.z - a.z*b.y, a.z*b.x - a.x*b.z, a.x*b.y - a.y*b.x}
}

func (a vector) lower(b vector) vector { return vector{min(a.x, b.x), min(a.y, b.y), min(a.z, b.z)} }

func (a vector) higher(b vector) vector { return vector{max(a.x, b.x), max(a.y, b.y), max(a.z, b.z)} }

func (a vector) squared() float64 { return a.dot(a) }

// metresOf returns the length of the arc whose chord has that square.
func metresOf(squaredChord float64) float64 { return grid.ArcOver(math.Sqrt(squaredChord)) }

// squaredChordOver returns the square of a chord that is no shorter than that of an arc.
func squaredChordOver(metres float64) float64 {
	radians := (metres + roundingM) / grid.EarthRadius
	return radians * radians
}

// roundingM covers rounding in a distance.
const roundingM = 0.001

// cuboid is a box in space.
type cuboid struct{ low, high vector }

var noCuboid = cuboid{vector{9, 9, 9}, vector{-9, -9, -9}}

func joinCuboids(a, b cuboid) cuboid {
	return cuboid{a.low.lower(b.low), a.high.higher(b.high)}
}

func (c cuboid) widened(by float64) cuboid {
	return cuboid{c.low.minus(vector{by, by, by}), c.high.minus(vector{-by, -by, -by})}
}

// squaredGap returns the square of the straight distance from p to the cuboid.
func (c *cuboid) squaredGap(p vector) float64 {
	return vector{gap(p.x, c.low.x, c.high.x), gap(p.y, c.low.y, c.high.y), gap(p.z, c.low.z, c.high.z)}.squared()
}

func gap(x, low, high float64) float64 {
	switch {
	case x < low:
		return low - x
	case x > high:
		return x - high
	}
	return 0
}

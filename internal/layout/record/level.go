package record

import "math"

// Level is the top bits of an amount as a float32. It never falls as the amount grows.
type Level uint16

// The ends of the levels.
const (
	HighestLevel Level = 0xff00
	absentLevel  Level = 0xffff
)

// LevelOf returns the level of an amount. Anything below zero has that of zero.
func LevelOf(amount float64) Level {
	switch {
	case math.IsNaN(amount):
		return absentLevel
	case amount <= 0:
		return 0
	}
	return Level(math.Float32bits(float32(min(amount, math.MaxFloat32))) >> 15)
}

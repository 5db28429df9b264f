package synthetic

import (
	"math"
	"math/rand/v2"
	"sort"
)

// goldenRatio spreads consecutive numbers over all 64 bits of a seed.
const goldenRatio = 0x9e3779b97f4a7c15

// pick returns any of the choices, each as often.
func pick[T any](random *rand.Rand, choices []T) T { return choices[random.IntN(len(choices))] }

// common returns one of the choices, the n-th about 1/n as often as the first.
func common[T any](random *rand.Rand, choices []T) T { return choices[zipf(random, len(choices))] }

// zipf returns a number below a count, n about 1/(n+1) as often as 0.
func zipf(random *rand.Rand, count int) int {
	return min(int(math.Pow(float64(count+1), random.Float64())), count) - 1
}

// weights holds running totals.
type weights []float64

func (w *weights) add(weight float64) {
	if len(*w) > 0 {
		weight += (*w)[len(*w)-1]
	}
	*w = append(*w, weight)
}

func (w weights) pick(random *rand.Rand) int {
	return sort.SearchFloat64s(w, random.Float64()*w[len(w)-1])
}

package stages

import (
	"iter"
	"maps"
	"slices"

	"lbs/internal/people/derived"
)

// sessionReach is how many choices of the same session a visitor's excerpt has on either side of one in the region.
const sessionReach = 2

// placedChoice is a choice with its place.
type placedChoice struct {
	derived.TrainingChoice
	place derived.PlaceSummary
}

// excerpts yields what a person's choices give to each region that they fall in.
func excerpts(regions derived.Regions, choices []placedChoice, vouched bool) iter.Seq2[int, *derived.Excerpt] {
	regionOf := func(p *placedChoice) int { return regions.OfPage(int(p.Place) >> derived.SlotBits) }
	// own has the indexes of the choices in each region.
	own := map[int][]int{}
	home := -1
	for i := range choices {
		region := regionOf(&choices[i])
		own[region] = append(own[region], i)
		if len(own[region]) >= len(own[home]) {
			home = region
		}
	}
	return func(yield func(int, *derived.Excerpt) bool) {
		for _, region := range slices.Sorted(maps.Keys(own)) {
			excerpt := &derived.Excerpt{Vouched: vouched, Resident: vouched && region == home}
			summarised := map[int32]bool{}
			previous := -1
			for _, i := range choicesToKeep(choices, own[region], excerpt) {
				training := choices[i].TrainingChoice
				training.Opens = training.Opens || i != previous+1
				previous = i
				excerpt.Choices = append(excerpt.Choices, training)
				if len(own) > 1 && regionOf(&choices[i]) != region && !summarised[training.Place] {
					summarised[training.Place] = true
					excerpt.Foreign = append(excerpt.Foreign, choices[i].place)
				}
			}
			if !yield(region, excerpt) {
				return
			}
		}
	}
}

// choicesToKeep returns the indexes of the choices that an excerpt takes, given those in its region.
func choicesToKeep(choices []placedChoice, own []int, excerpt *derived.Excerpt) (kept []int) {
	if !excerpt.Vouched || len(own) == len(choices) {
		return own
	}
	next := 0
	keep := func(from, to int) {
		for i := max(from, next); i <= min(to, len(choices)-1); i++ {
			kept = append(kept, i)
			next = i + 1
		}
	}
	if excerpt.Resident {
		keep(0, len(choices))
		return kept
	}
	for _, i := range own {
		// The next choice is a transition, in this session or not.
		from, to := i, i+1
		for from > max(0, i-sessionReach) && !choices[from].Opens {
			from--
		}
		for to < min(len(choices)-1, i+sessionReach) && !choices[to].Opens && !choices[to+1].Opens {
			to++
		}
		keep(from, to)
	}
	return kept
}

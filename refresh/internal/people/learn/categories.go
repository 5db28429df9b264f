package learn

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"lbs/internal/people/ranking"
)

// maxSteps bounds the table of steps between categories.
const maxSteps = 10_000

// AddResidents adds those of another corpus, for CategoryStatsOf.
func (c *Corpus) AddResidents(other *Corpus) {
	offset := int32(len(c.Places))
	c.Places = append(c.Places, other.Places...)
	for person, history := range other.Histories {
		if !other.Residents[person] {
			continue
		}
		history = slices.Clone(history)
		for i := range history {
			history[i].Place += offset
		}
		c.Histories = append(c.Histories, history)
	}
}

// CategoryStatsOf returns what a corpus says of categories.
func CategoryStatsOf(corpus *Corpus) ranking.CategoryStats {
	w := &World{All: corpus.Places, histories: corpus.Histories, minPeople: float32(corpus.MinPeople)}
	w.index()
	w.findFirstVisits()
	w.findSteps()
	w.findLeading(w.favourites())
	return w.stats
}

// commonest returns the keys that enough people share, the commonest first, and at most n.
func commonest[K comparable](people map[K]float64, least float32, n int, compare func(a, b K) int) []K {
	keys := slices.DeleteFunc(slices.Collect(maps.Keys(people)), func(key K) bool { return people[key] < float64(least) })
	slices.SortFunc(keys, func(a, b K) int { return cmp.Or(cmp.Compare(people[b], people[a]), compare(a, b)) })
	return keys[:min(n, len(keys))]
}

// findSteps counts the people who went from each category to each other one.
func (w *World) findSteps() {
	steps := map[ranking.Step]float64{}
	from, to := map[ranking.Category]float64{}, map[ranking.Category]float64{}
	total := 0.0
	mine := map[ranking.Step]bool{}
	for _, history := range w.histories {
		clear(mine)
		for at, choice := range history {
			if !choice.Counts() || !isStep(history, int32(at)) {
				continue
			}
			if step := (ranking.Step{From: w.All[choice.Place].Category, To: w.All[history[at+1].Place].Category}); !mine[step] {
				mine[step] = true
				steps[step]++
				from[step.From]++
				to[step.To]++
				total++
			}
		}
	}
	w.stats.Steps = map[ranking.Step]ranking.Level{}
	for _, step := range commonest(steps, w.minPeople, maxSteps, ranking.Step.Compare) {
		w.stats.Steps[step] = ranking.LevelOf(math.Sqrt(steps[step] / (1 + from[step.From]*to[step.To]/total)))
	}
}

// favourites returns the category that each person chooses most.
func (w *World) favourites() []ranking.Category {
	favourites := make([]ranking.Category, len(w.histories))
	counts := map[ranking.Category]int{}
	for person, history := range w.histories {
		clear(counts)
		most := 0
		for _, choice := range history {
			category := w.All[choice.Place].Category
			counts[category]++
			if counts[category] >= most {
				most = counts[category]
				favourites[person] = category
			}
		}
	}
	return favourites
}

// findLeading picks the favourites that get a segment each.
func (w *World) findLeading(favourites []ranking.Category) {
	fans := map[ranking.Category]float64{}
	for person, favourite := range favourites {
		if len(w.histories[person]) > 0 {
			fans[favourite]++
		}
	}
	w.stats.Leading = commonest(fans, w.minPeople, ranking.Segments-1, cmp.Compare)
}

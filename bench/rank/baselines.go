package rank

import (
	"cmp"

	"lbs/api/analytics/evaluate"
	"lbs/grid"
)

// baselines ranks by distance, by distinct visitors, and by the user's own
// visits and then visitors. Ties go by id.
func baselines(d *data) (trials []evaluate.Trial) {
	number := make(map[string]int, len(d.resources))
	for i, r := range d.resources {
		number[r.ID] = i
	}
	visitors, visitsOf := make([]float64, len(d.resources)), map[string]map[int]float64{}
	for _, e := range d.train {
		place, exists := number[e.ResourceID]
		if visitsOf[e.UserID] == nil {
			visitsOf[e.UserID] = map[int]float64{}
		}
		if !exists {
			continue
		}
		visitsOf[e.UserID][place]++
		if visitsOf[e.UserID][place] == 1 {
			visitors[place]++
		}
	}
	own, merit := make([]float64, len(d.resources)), make([]float64, len(d.resources))
	var origin grid.Origin
	for _, ranker := range []struct {
		name  string
		merit func(place int) float64
	}{
		{"nearest", func(place int) float64 { return -origin.Distance(d.resources[place].Position) }},
		{"popular", func(place int) float64 { return visitors[place] }},
		{"own visit counts", func(place int) float64 { return own[place] + visitors[place]/float64(1+len(visitsOf)) }},
	} {
		for _, t := range d.trajectories {
			clear(own)
			for place, visits := range visitsOf[t.target.UserID] {
				own[place] = visits
			}
			for _, e := range t.known {
				own[number[e.ResourceID]]++
			}
			origin = grid.NewOrigin(d.byID[t.previous().ResourceID].Position)
			for place := range merit {
				merit[place] = ranker.merit(place)
			}
			target, rank, amongNew := number[t.target.ResourceID], 1, 1
			for place := range merit {
				if cmp.Or(cmp.Compare(merit[place], merit[target]), cmp.Compare(t.target.ResourceID, d.resources[place].ID)) > 0 {
					rank++
					if own[place] == 0 {
						amongNew++
					}
				}
			}
			trials = append(trials, evaluate.Trial{Kind: strict, Ranker: ranker.name, Rank: rank})
			if t.first && ranker.name != "own visit counts" {
				trials = append(trials, evaluate.Trial{Kind: firstVisits, Ranker: ranker.name, Rank: amongNew})
			}
		}
	}
	return trials
}

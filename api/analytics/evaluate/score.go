package evaluate

import (
	"math"

	"lbs/index/event"
)

// Estimate is a mean, with its 95% confidence interval.
type Estimate struct{ Value, Low, High float64 }

// Score is how one ranker did on one kind of target.
type Score struct {
	Kind, Ranker string
	Targets      int
	// Acc1, Acc5 and Acc10 are the shares of targets that came within so many results. MRR is the mean of 1 / rank.
	Acc1, Acc5, Acc10, MRR Estimate
}

// Scores sums up trials by kind and ranker. The kinds come in the order given, and the rankers in that of their first trials.
func Scores(trials []Trial, kinds ...string) (scores []Score) {
	for _, kind := range kinds {
		var rankers []string
		byRanker := map[string][]Trial{}
		for _, t := range trials {
			if t.Kind != kind {
				continue
			}
			if byRanker[t.Ranker] == nil {
				rankers = append(rankers, t.Ranker)
			}
			byRanker[t.Ranker] = append(byRanker[t.Ranker], t)
		}
		for _, ranker := range rankers {
			some := byRanker[ranker]
			scores = append(scores, Score{
				Kind: kind, Ranker: ranker, Targets: len(some),
				Acc1: estimate(some, 1, hit), Acc5: estimate(some, 5, hit), Acc10: estimate(some, 10, hit), MRR: estimate(some, Depth, reciprocal),
			})
		}
	}
	return scores
}

func hit(int) float64 { return 1 }

func reciprocal(rank int) float64 { return 1 / float64(rank) }

// z is the normal distribution's 97.5th percentile.
const z = 1.959964

// estimate gives Wilson's interval, for as many independent targets as would vary as much as these do.
// One person's targets are alike, so it is people that it takes to be independent.
func estimate(trials []Trial, depth int, credit func(rank int) float64) Estimate {
	type sums struct{ credit, targets float64 }
	var (
		byAsker []sums
		total   float64
	)
	numbers := map[event.ID]int{}
	for _, t := range trials {
		if _, known := numbers[t.Asker]; !known {
			numbers[t.Asker] = len(byAsker)
			byAsker = append(byAsker, sums{})
		}
		s := &byAsker[numbers[t.Asker]]
		s.targets++
		if 0 < t.Rank && t.Rank <= depth {
			s.credit += credit(t.Rank)
			total += credit(t.Rank)
		}
	}
	targets, people := float64(len(trials)), float64(len(byAsker))
	mean := total / targets
	var squares float64
	for _, s := range byAsker {
		residual := s.credit - mean*s.targets
		squares += residual * residual
	}
	n := people
	if people > 1 && squares > 0 {
		variance := people / (people - 1) * squares / (targets * targets)
		n = mean * (1 - mean) / variance
	}
	centre := mean + z*z/(2*n)
	half := z * math.Sqrt(mean*(1-mean)/n+z*z/(4*n*n))
	scale := 1 + z*z/n
	return Estimate{Value: mean, Low: min(mean, max(0, (centre-half)/scale)), High: max(mean, min(1, (centre+half)/scale))}
}

package ranking

import (
	"cmp"
	"math"
	"slices"

	"lbs/index/resource"
)

const (
	// So many places of one category, and of one chain, keep their scores.
	freeInCategory, freeInChain = 3, 1
	// Each one after those loses this much more than the one before.
	categoryPenalty, chainPenalty = 0.5, 1
	// More than so many of one category or chain crowd a page of the usual size.
	usualPage, crowdingCategory, crowdingChain = 10, 7, 3
	// distanceLeaning is what a unit of fDistance costs for each unit of distance weight above 1.
	distanceLeaning   = 2
	maxDistanceWeight = 10
	// steepOdds is how far behind the leader a score may be before its odds stop falling exponentially.
	steepOdds = 30
)

// CheckDistanceWeight returns a *resource.FieldError if Order cannot take a weight.
func CheckDistanceWeight(weight float64) error {
	if !(0 <= weight && weight <= maxDistanceWeight) {
		return resource.Invalid("distance_weight", "%v is outside 0 to %d", weight, maxDistanceWeight)
	}
	return nil
}

// Ranked is a candidate with its odds of being chosen. The leader's are 1.
type Ranked struct {
	*Candidate
	Odds float64
	// score is the log of the odds, plus a constant.
	score float64
}

// Order sorts the candidates by the model's scores, tempered so that no
// category or chain fills a page. It depends on no page's size.
// A distanceWeight above 1 favours near places more than the model does, and one below it less.
// The result is valid until the next Gather.
func (p *Pool) Order(model *Model, distanceWeight float32) []Ranked {
	context := p.Context()
	scorer := model.For(&context)
	leaning := distanceLeaning * (distanceWeight - 1)
	var f Features
	p.order = p.order[:0]
	for i := range p.Candidates {
		c := &p.Candidates[i]
		p.Describe(c, &f)
		p.order = append(p.order, Ranked{Candidate: c, score: float64(scorer.Score(&f) - leaning*f[fDistance] - c.Handicap)})
	}
	return p.finishOrder(len(p.request.Categories) != 1)
}

// Monotonous reports whether one category or chain still crowds the top of the
// order, for want of other candidates. It is then worth searching wider.
func (p *Pool) Monotonous(mixCategories bool) bool {
	top := p.order[:min(usualPage, len(p.order))]
	for i := range top {
		inCategory, inChain := 0, 0
		for _, other := range top[i:] {
			if mixCategories && other.Place.Category == top[i].Place.Category {
				inCategory++
			}
			if other.Place.Chain != 0 && other.Place.Chain == top[i].Place.Chain {
				inChain++
			}
		}
		if inCategory > crowdingCategory || inChain > crowdingChain {
			return true
		}
	}
	return false
}

// finishOrder turns the scores into sorted odds.
func (p *Pool) finishOrder(mixCategories bool) []Ranked {
	byScore := func(a, b Ranked) int {
		if a.score != b.score {
			return cmp.Compare(b.score, a.score)
		}
		return cmp.Compare(a.Place.Key, b.Place.Key)
	}
	slices.SortFunc(p.order, byScore)
	if p.penaliseRepeats(mixCategories) {
		slices.SortFunc(p.order, byScore)
	}
	for i := range p.order {
		// This falls like the exponential and never reaches zero, so no two scores merge.
		behind := p.order[0].score - p.order[i].score
		p.order[i].Odds = math.Exp(-min(behind, steepOdds)) / (1 + max(0, behind-steepOdds))
	}
	return p.order
}

// penaliseRepeats lowers the scores of places that come after others of their kind, and reports whether it lowered any.
func (p *Pool) penaliseRepeats(mixCategories bool) (lowered bool) {
	p.kinds.reset(2 * len(p.order))
	p.kindCounts = p.kindCounts[:0]
	excess := func(kind uint64, free int) float64 {
		i, added := p.kinds.add(kind, len(p.kindCounts))
		if added {
			p.kindCounts = append(p.kindCounts, 0)
		}
		p.kindCounts[i]++
		return float64(max(0, p.kindCounts[i]-free))
	}
	for i := range p.order {
		place := p.order[i].Place
		var penalty float64
		if mixCategories {
			penalty += categoryPenalty * excess(uint64(place.Category), freeInCategory)
		}
		if place.Chain != 0 {
			penalty += chainPenalty * excess(uint64(place.Chain)<<32, freeInChain)
		}
		p.order[i].score -= penalty
		lowered = lowered || penalty > 0
	}
	return lowered
}

package learn

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"lbs/grid"
	"lbs/internal/layout/quality"
	"lbs/internal/people/ranking"
)

const (
	// A choice gives one example among all candidates and, if it is a first visit, another among the new ones.
	maxExamples, maxDiscoveries = 32_000, 13_000
	// maxPerPerson keeps the most active people from being all that a fold learns from.
	maxPerPerson = 100
	// holeShare is the share of examples that have a hole in their history.
	holeShare = 0.5
	// An app asks either straight after one choice, or just before the next.
	// These are the shares of the second, in each kind of example.
	laterShare, laterDiscoveryShare = 0.3, 0.8
	// Training picks the best places from so many times as many of the nearest.
	searchedPerBest = 4
)

// foldShares say where each fold starts, by the share of the choices that come before it.
var foldShares = []float64{0.8, 0.6, 0.4}

// Catalogue finds places as serving would, but never by popularity, which knows the future.
type Catalogue interface {
	// Nearest returns up to k places, nearest first, of a category or else of all.
	// It need not set Usage. The result is valid until the next call.
	Nearest(ctx context.Context, at grid.Point, category *ranking.Category, k int) ([]ranking.Place, error)
	Quality() quality.Constants
}

// Trainer gathers examples from the corpora of a sample of regions, one at a time.
type Trainer struct {
	corpora  int
	random   *rand.Rand
	examples []ranking.Example
}

// NewTrainer returns a trainer that will be given so many corpora.
func NewTrainer(corpora int) *Trainer {
	return &Trainer{corpora: corpora, random: rand.New(rand.NewPCG(3, 4))}
}

// Study replays a corpus's latest choices in folds. Each is ranked in a world learned
// only from before its fold, for a person who has made only their earlier choices.
func (tr *Trainer) Study(ctx context.Context, corpus *Corpus, catalogue Catalogue) error {
	t := trainer{corpus: corpus, catalogue: catalogue, random: tr.random, wanted: maxExamples / tr.corpora, wantedDiscoveries: maxDiscoveries / tr.corpora}
	until := uint32(Forever)
	for _, from := range t.foldStarts() {
		if steps := t.steps(from, until); len(steps) > 0 {
			if err := t.replay(ctx, NewWorld(corpus, from, nil), from, steps); err != nil {
				return err
			}
		}
		if t.done() {
			break
		}
		until = from
	}
	tr.examples = append(tr.examples, t.examples...)
	return nil
}

// Fit returns the model, and how many examples it had.
func (tr *Trainer) Fit(ctx context.Context) (*ranking.Model, int, error) {
	model, err := ranking.Fit(ctx, tr.examples)
	return model, len(tr.examples), err
}

// trainer studies one corpus.
type trainer struct {
	corpus    *Corpus
	catalogue Catalogue
	random    *rand.Rand
	pool      ranking.Pool
	found     []ranking.Place
	examples  []ranking.Example
	// discoveries counts the examples that offer only new places.
	discoveries               int
	wanted, wantedDiscoveries int
}

func (t *trainer) done() bool { return len(t.examples)-t.discoveries >= t.wanted }

func (t *trainer) foldStarts() (starts []uint32) {
	var times []uint32
	for _, history := range t.corpus.Histories {
		for _, choice := range history {
			times = append(times, choice.Time)
		}
	}
	if len(times) < ranking.MinExamples {
		return nil
	}
	slices.Sort(times)
	for _, share := range foldShares {
		starts = append(starts, times[int(share*float64(len(times)))])
	}
	return starts
}

// steps returns the residents' choices of a period that follow from one in the region, by person in random order.
func (t *trainer) steps(from, until uint32) []visit {
	var steps []visit
	for _, person := range t.random.Perm(len(t.corpus.Histories)) {
		history := before(t.corpus.Histories[person], until)
		start := len(steps)
		for at := max(1, len(before(history, from))); at < len(history); at++ {
			if t.corpus.Residents[person] && int(history[at-1].Place) < t.corpus.Own && isStep(history, int32(at-1)) {
				steps = append(steps, visit{int32(person), int32(at)})
			}
		}
		mine := steps[start:]
		t.random.Shuffle(len(mine), func(i, j int) { mine[i], mine[j] = mine[j], mine[i] })
		steps = steps[:start+min(len(mine), maxPerPerson)]
	}
	// Some steps teach nothing, since their place is no candidate.
	return steps[:min(len(steps), 3*t.wanted/2)]
}

func (t *trainer) replay(ctx context.Context, world *World, from uint32, steps []visit) error {
	lister := world.NewLister()
	var (
		list    []ranking.Entry
		choices []ranking.Choice
	)
	for i, step := range steps {
		if t.done() {
			break
		}
		if i == 0 || step.person != steps[i-1].person {
			list = lister.List(step.person)
		}
		history := t.corpus.Histories[step.person]
		past, chosen := history[:step.at], history[step.at]
		choices = t.remembered(choices[:0], world, past, from)
		person := ranking.NewPerson(world, choices, nil, list)
		if err := t.learnFrom(ctx, world, person, past[len(past)-1], chosen, false); err != nil {
			return err
		}
		isNew := !slices.ContainsFunc(past, func(c Choice) bool { return c.Place == chosen.Place && c.Strength.Been() })
		if isNew && t.discoveries < t.wantedDiscoveries {
			if err := t.learnFrom(ctx, world, person, past[len(past)-1], chosen, true); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

// remembered appends a past as the ranker gets it. Logs have holes, and people stay away. So some
// pasts lose the time between the fold's start and their last return, and the model meets that too.
func (t *trainer) remembered(choices []ranking.Choice, world *World, past []Choice, from uint32) []ranking.Choice {
	hole := t.random.Float64() < holeShare
	returned := len(past) - 1
	for returned > 0 && past[returned].Time-past[returned-1].Time <= ranking.Outing {
		returned--
	}
	for at, choice := range past {
		if !hole || choice.Time < from || at >= returned {
			choices = append(choices, ranking.Choice{Place: &world.All[choice.Place], Time: int64(choice.Time), Strength: choice.Strength})
		}
	}
	return choices
}

// learnFrom asks at the person's last place, and keeps the example if the chosen place is a candidate.
func (t *trainer) learnFrom(ctx context.Context, world *World, person *ranking.Person, last, chosen Choice, discovering bool) error {
	request := ranking.Request{
		Position: world.All[last.Place].Spot.Point(), Time: int64(last.Time), Farthest: ranking.MinReach,
		ExcludeVisited: discovering, Breadth: ranking.BreadthFor(discovering),
	}
	later := laterShare
	if discovering {
		later = laterDiscoveryShare
	}
	if t.random.Float64() < later {
		request.Time = int64(chosen.Time)
	}
	if err := t.search(ctx, world, person, &request); err != nil {
		return err
	}
	t.pool.Gather(world, person, request, t.found)
	if example, ok := t.pool.Example(world.All[chosen.Place].Key, t.random); ok {
		t.examples = append(t.examples, example)
		if discovering {
			t.discoveries++
		}
	}
	return nil
}

// search fills t.found as a server's searches would in that world.
func (t *trainer) search(ctx context.Context, world *World, person *ranking.Person, request *ranking.Request) error {
	t.found = t.found[:0]
	near, err := t.catalogue.Nearest(ctx, request.Position, nil, searchedPerBest*request.Breadth.Best)
	if err != nil {
		return err
	}
	t.found = append(t.found, near[:min(len(near), request.Breadth.Nearest)]...)
	t.keepBest(world, request.Position, near, request.Breadth.Best)
	for _, category := range person.Favourites() {
		near, err := t.catalogue.Nearest(ctx, request.Position, &category, 2*request.Breadth.Favourite)
		if err != nil {
			return err
		}
		t.keepBest(world, request.Position, near, request.Breadth.Favourite)
	}
	for i := range t.found {
		if number := t.found[i].Number; number != ranking.Unnumbered {
			t.found[i] = world.All[number]
		}
	}
	return nil
}

// keepBest adds the n of some places that the best sort would put first, by their popularity in that world.
func (t *trainer) keepBest(world *World, at grid.Point, places []ranking.Place, n int) {
	type costed struct {
		place *ranking.Place
		cost  float64
	}
	origin := grid.NewOrigin(at)
	constants := t.catalogue.Quality()
	order := make([]costed, len(places))
	for i := range places {
		place := &places[i]
		var people int32
		if place.Number != ranking.Unnumbered {
			people = world.Visitors[place.Number]
		}
		penalty := constants.PenaltyOf(float64(place.Quality)+constants.PriorRating, people)
		order[i] = costed{place, origin.ToSpot(place.Spot) + float64(penalty)}
	}
	slices.SortStableFunc(order, func(a, b costed) int { return cmp.Compare(a.cost, b.cost) })
	for _, c := range order[:min(n, len(order))] {
		t.found = append(t.found, *c.place)
	}
}

package rank

import (
	"context"
	"errors"
	"slices"

	"lbs/api/analytics/evaluate"
	"lbs/index"
	"lbs/index/event"
	"lbs/refresh"
)

// withLab gives use a lab that has learned from past, with a refresh after each of so many steps.
func (d *data) withLab(ctx context.Context, past []event.Event, steps int, use func(*evaluate.Lab) error) (err error) {
	lab, err := evaluate.NewLab(slices.Clone(d.held))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lab.Close()) }()
	if err := lab.Load(ctx, refresh.Resources(slices.Values(d.resources)), refresh.Options{}); err != nil {
		return err
	}
	for step := range steps {
		for _, e := range past[step*len(past)/steps : (step+1)*len(past)/steps] {
			if err := lab.AddPast(&e); err != nil {
				return err
			}
		}
		if _, err := lab.Learn(ctx); err != nil {
			return err
		}
	}
	return use(lab)
}

// run is one training of lbs, and the settings in which it guesses each trajectory's end.
type run struct {
	ranker   string
	disguise disguise
	steps    int
	settings []string
}

// guessAll trains a lab and tries every trajectory.
//
// Without a refresh an event reaches only its own user. So the trajectories go in
// rounds, each with at most one of a user, on a new copy of the store.
func (r *run) guessAll(ctx context.Context, d *data) (trials []evaluate.Trial, err error) {
	past := r.disguise.links(d.train)
	for _, e := range d.train {
		past = append(past, r.disguise.apply(e))
	}
	slices.SortStableFunc(past, func(a, b event.Event) int { return a.Time.Compare(b.Time) })
	err = d.withLab(ctx, past, r.steps, func(lab *evaluate.Lab) error {
		for _, round := range d.rounds() {
			err := lab.OnCopy(ctx, func(ix *index.Index) (err error) {
				for i := 0; i < len(round) && err == nil; i++ {
					trials, err = r.guess(ctx, trials, ix, d, &round[i])
				}
				return err
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
	return trials, err
}

func (d *data) rounds() (rounds [][]trajectory) {
	taken := map[string]int{}
	for _, t := range d.trajectories {
		round := taken[t.target.UserID]
		taken[t.target.UserID]++
		if round == len(rounds) {
			rounds = append(rounds, nil)
		}
		rounds[round] = append(rounds[round], t)
	}
	return rounds
}

// guess records what is known of a trajectory, and appends a trial for each setting.
func (r *run) guess(ctx context.Context, trials []evaluate.Trial, ix *index.Index, d *data, t *trajectory) ([]evaluate.Trial, error) {
	var known []event.Event
	for _, e := range t.known {
		known = append(known, r.disguise.apply(e))
	}
	if _, err := ix.RecordEvents(ctx, known); err != nil {
		return nil, err
	}
	last := known[len(known)-1]
	for _, setting := range r.settings {
		if setting == firstVisits && !t.first {
			continue
		}
		q := index.Query{
			Position: d.byID[last.ResourceID].Position, Time: last.Time, K: evaluate.Depth,
			Sort: index.Personal, User: event.ID{Value: last.UserID}, ExcludeVisited: setting == firstVisits,
		}
		if setting == live {
			q.Time = t.target.Time
		}
		answer, err := ix.Nearby(ctx, q)
		if err != nil {
			return nil, err
		}
		rank := 1 + slices.IndexFunc(answer.Results, func(r index.Result) bool { return r.Resource().ID == t.target.ResourceID })
		trials = append(trials, evaluate.Trial{Kind: setting, Ranker: r.ranker, Rank: rank})
	}
	return trials, nil
}

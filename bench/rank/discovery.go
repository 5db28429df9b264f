package rank

import (
	"context"
	"slices"
	"strings"

	"lbs/api/analytics/evaluate"
	"lbs/index"
	"lbs/index/event"
)

// discover learns from all that comes before the split, and replays the split in time order.
func discover(ctx context.Context, d *data) (trials []evaluate.Trial, mixes []Mix, err error) {
	past := slices.Concat(d.train, d.between)
	var replayed []evaluate.Trial
	err = d.withLab(ctx, past, 1, func(lab *evaluate.Lab) (err error) {
		if mixes, err = measureMixes(ctx, lab.Index, d, past); err == nil {
			replayed, err = lab.Replay(ctx)
		}
		return err
	})
	for _, ranker := range []string{evaluate.Nearest, evaluate.Best, evaluate.Personal} {
		for _, t := range replayed {
			if t.Kind == evaluate.FirstVisits && t.Ranker == ranker {
				trials = append(trials, evaluate.Trial{Kind: discovery, Ranker: strings.Replace(t.Ranker, evaluate.Personal, personal, 1), Rank: t.Rank})
			}
		}
	}
	return trials, mixes, err
}

// Mix describes everyone's top ten under one limit on visited places.
type Mix struct {
	Limit string `json:"limit"`
	// These are of each user's list at their last place. New is the share of results that they have not visited.
	New         float64 `json:"new"`
	MedianNewM  float64 `json:"median_new_m"`
	BeyondFiveK float64 `json:"beyond_5_km"`
	// Overlap is the mean share of results that two users' lists have in common, when all ask at the most visited place.
	Overlap float64 `json:"overlap"`
}

const (
	pageSize = 10
	farM     = 5000
)

func measureMixes(ctx context.Context, ix *index.Index, d *data, past []event.Event) (mixes []Mix, err error) {
	c := crowdOf(d, past)
	for _, limit := range []struct {
		name       string
		maxVisited *int
	}{{"none", nil}, {"max_visited=3", new(3)}, {"exclude_visited", new(0)}} {
		mix, err := c.measure(ctx, ix, limit.maxVisited)
		if err != nil {
			return nil, err
		}
		mix.Limit = limit.name
		mixes = append(mixes, mix)
	}
	return mixes, nil
}

// crowd is the users as of the end of training.
type crowd struct {
	*data
	// last has each user's last check-in, and newest the last of all.
	last    map[string]*event.Event
	newest  *event.Event
	visited map[[2]string]bool
	busiest string
}

func crowdOf(d *data, past []event.Event) *crowd {
	c := &crowd{data: d, last: map[string]*event.Event{}, visited: map[[2]string]bool{}}
	visitors := map[string]int{}
	for i := range past {
		e := &past[i]
		if d.byID[e.ResourceID] == nil {
			continue
		}
		if last := c.last[e.UserID]; last == nil || e.Time.After(last.Time) {
			c.last[e.UserID] = e
		}
		if c.newest == nil || e.Time.After(c.newest.Time) {
			c.newest = e
		}
		if pair := [2]string{e.UserID, e.ResourceID}; !c.visited[pair] {
			c.visited[pair] = true
			visitors[e.ResourceID]++
		}
		if visitors[e.ResourceID] > visitors[c.busiest] {
			c.busiest = e.ResourceID
		}
	}
	return c
}

func (c *crowd) measure(ctx context.Context, ix *index.Index, maxVisited *int) (Mix, error) {
	var (
		newDistances []float64
		results, far int
	)
	// shown counts the users who get each place at the one spot.
	shown := map[string]int{}
	for user, last := range c.last {
		q := index.Query{
			Position: c.byID[last.ResourceID].Position, Time: last.Time,
			Sort: index.Personal, User: event.ID{Value: user}, K: pageSize, MaxVisited: maxVisited,
		}
		answer, err := ix.Nearby(ctx, q)
		if err != nil {
			return Mix{}, err
		}
		for _, result := range answer.Results {
			results++
			if result.DistanceM > farM {
				far++
			}
			if !c.visited[[2]string{user, result.Resource().ID}] {
				newDistances = append(newDistances, result.DistanceM)
			}
		}
		q.Position, q.Time = c.byID[c.busiest].Position, c.newest.Time
		if answer, err = ix.Nearby(ctx, q); err != nil {
			return Mix{}, err
		}
		for _, result := range answer.Results {
			shown[result.Resource().ID]++
		}
	}
	common := 0
	for _, users := range shown {
		common += users * (users - 1)
	}
	pairs := len(c.last) * (len(c.last) - 1)
	mix := Mix{
		New: float64(len(newDistances)) / float64(max(1, results)), BeyondFiveK: float64(far) / float64(max(1, results)),
		Overlap: float64(common) / float64(max(1, pairs)) / pageSize,
	}
	if len(newDistances) > 0 {
		slices.Sort(newDistances)
		mix.MedianNewM = newDistances[len(newDistances)/2]
	}
	return mix, nil
}

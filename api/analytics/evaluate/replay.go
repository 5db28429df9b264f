package evaluate

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"lbs/index"
	"lbs/index/event"
	"lbs/internal/people"
	"lbs/internal/people/ranking"
)

// Depth is the rank beyond which a guess earns nothing.
const Depth = 100

// The kinds of target.
const (
	Returns     = "returns"
	FirstVisits = "first visits"
)

// The rankers.
const (
	Personal  = "personal"
	Nearest   = "nearest"
	Best      = "best"
	OwnVisits = "own visits"
)

var rankers = []string{Personal, Nearest, Best, OwnVisits}

// Trial is where one ranker put one target.
type Trial struct {
	Kind, Ranker string
	Asker        event.ID
	// Rank counts from 1, and is 0 if the target was not found. One beyond Depth earns nothing either.
	Rank int
}

// asker is what the replay knows of someone.
type asker struct {
	// visits counts their visits and orders, by resource.
	visits    map[string]int
	lastPlace string
	lastTime  time.Time
	// unsent are their replayed events that the index has not needed yet.
	unsent []event.Event
}

// chooses reports whether an event is a choice of a place. A view may only show what was put in front of someone.
func chooses(e *event.Event) bool {
	return !event.IsPlaceholder(e.ResourceID) && slices.Contains([]event.Type{event.Click, event.Save, event.Visit, event.Order}, e.Action())
}

func (a *asker) note(e *event.Event) {
	if !chooses(e) {
		return
	}
	if action := e.Action(); action == event.Visit || action == event.Order {
		a.visits[e.ResourceID]++
	}
	if !e.Time.Before(a.lastTime) {
		a.lastPlace = e.ResourceID
		a.lastTime = e.Time
	}
}

// Replay goes through the held-out events in time order. A target is a choice
// within a day of its person's last. Each ranker is asked at that last place and
// at the target's time, and knows the person's events up to then. For a first
// visit, it ranks only the places that the person has not visited.
func (l *Lab) Replay(ctx context.Context) (trials []Trial, err error) {
	slices.SortStableFunc(l.held, func(a, b event.Event) int { return a.Time.Compare(b.Time) })
	for i := range l.held {
		e := &l.held[i]
		a := l.askers[strongestID(e)]
		if chooses(e) && a.lastPlace != "" && e.Time.Sub(a.lastTime) <= ranking.Outing*time.Second {
			if trials, err = l.try(ctx, trials, a, e); err != nil {
				return nil, err
			}
		}
		a.note(e)
		a.unsent = append(a.unsent, *e)
	}
	return trials, nil
}

func (l *Lab) try(ctx context.Context, trials []Trial, a *asker, target *event.Event) ([]Trial, error) {
	last, err := l.Index.Get(ctx, a.lastPlace)
	if err == nil {
		_, err = l.Index.Get(ctx, target.ResourceID)
	}
	if errors.Is(err, index.ErrNotFound) {
		return trials, nil
	} else if err != nil {
		return nil, err
	}
	for some := range slices.Chunk(a.unsent, people.MaxBatch) {
		if _, err := l.Index.RecordEvents(ctx, some); err != nil {
			return nil, err
		}
	}
	a.unsent = nil
	kind := Returns
	if a.visits[target.ResourceID] == 0 {
		kind = FirstVisits
	}
	q := index.Query{Position: last.Position, Time: target.Time, User: strongestID(target), K: Depth}
	for _, ranker := range rankers {
		ids, err := l.ask(ctx, ranker, q, a, kind)
		if err != nil {
			return nil, err
		}
		rank := 1 + slices.Index(ids[:min(Depth, len(ids))], target.ResourceID)
		trials = append(trials, Trial{Kind: kind, Ranker: ranker, Asker: q.User, Rank: rank})
	}
	return trials, nil
}

func (l *Lab) ask(ctx context.Context, ranker string, q index.Query, a *asker, kind string) (ids []string, err error) {
	switch ranker {
	case OwnVisits:
		return slices.SortedFunc(maps.Keys(a.visits), func(x, y string) int { return cmp.Or(a.visits[y]-a.visits[x], cmp.Compare(x, y)) }), nil
	case Personal:
		q.Sort = index.Personal
		q.ExcludeVisited = kind == FirstVisits
	case Best:
		q.Sort = index.Best
	}
	dropVisited := kind == FirstVisits && ranker != Personal
	if dropVisited {
		q.K = min(index.MaxK, Depth+len(a.visits))
	}
	answer, err := l.Index.Nearby(ctx, q)
	for i := range answer.Results {
		if id := answer.Results[i].Resource().ID; !dropVisited || a.visits[id] == 0 {
			ids = append(ids, id)
		}
	}
	return ids, err
}

package evaluate

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"lbs/index"
	"lbs/index/event"
	"lbs/index/resource"
	"lbs/index/store"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/head"
	"lbs/internal/people/journal"
	"lbs/refresh"
)

const (
	// DefaultDays is how many days are held out.
	DefaultDays = 7
	// MaxDays is the most that may be.
	MaxDays = 3660
	// maxHeld bounds the replay. Past it, a sample of people stands for all.
	maxHeld = 20_000
)

// Result is an evaluation of a store.
type Result struct {
	// The events after From, up to the newest at Until, were held out.
	From, Until time.Time
	// Learned and Replayed count events.
	Learned, Replayed int
	// Fitted is false if the default weights ranked.
	Fitted bool
	Scores []Score
}

// Store evaluates on the last days of a store's own events, with its settings. It only reads the store.
func Store(ctx context.Context, s store.Store, catalogue *index.Snapshot, days int) (_ Result, err error) {
	if days < 1 || days > MaxDays {
		return Result{}, resource.Invalid("days", "%d is outside 1 to %d", days, MaxDays)
	}
	source := journal.New(s)
	oldest, newest, err := span(ctx, source)
	if err != nil {
		return Result{}, err
	}
	result := Result{Until: time.UnixMicro(newest).UTC()}
	result.From = result.Until.AddDate(0, 0, -days)
	cutoff := result.From.UnixMicro()
	switch {
	case oldest > newest:
		return Result{}, resource.Invalid("days", "cannot be held out: the store has no events")
	case oldest > cutoff:
		return Result{}, resource.Invalid("days", "%d leaves nothing to learn from: the events begin at %s", days, time.UnixMicro(oldest).UTC().Format(time.RFC3339))
	}
	held, err := heldOut(ctx, source, cutoff)
	if err != nil {
		return Result{}, err
	}
	lab, err := NewLab(held)
	if err != nil {
		return Result{}, err
	}
	defer func() { err = errors.Join(err, lab.Close()) }()
	result.Replayed = len(held)
	err = source.EachEntry(ctx, func(e *journal.Entry) error {
		switch {
		case e.Micros > cutoff:
			return nil
		case e.IsTag:
			return lab.past.AddTag(new(e.Tag()))
		}
		result.Learned++
		return lab.AddPast(new(e.Event()))
	})
	if err != nil {
		return Result{}, err
	}
	options, err := lab.copySettings(ctx, s, source)
	if err != nil {
		return Result{}, err
	}
	if err := lab.Load(ctx, asTheyWere(ctx, catalogue), options); err != nil {
		return Result{}, err
	}
	if result.Fitted, err = lab.Learn(ctx); err != nil {
		return Result{}, err
	}
	trials, err := lab.Replay(ctx)
	result.Scores = Scores(trials, Returns, FirstVisits)
	return result, err
}

// span returns the times of the first and the last event. With none, the first is the later.
func span(ctx context.Context, source *journal.Journal) (oldest, newest int64, err error) {
	oldest = math.MaxInt64
	err = source.EachEntry(ctx, func(e *journal.Entry) error {
		if !e.IsTag {
			oldest, newest = min(oldest, e.Micros), max(newest, e.Micros)
		}
		return nil
	})
	return oldest, newest, err
}

// heldOut returns the events after a time. While they are too many, it keeps half of the people.
func heldOut(ctx context.Context, source *journal.Journal, cutoff int64) (held []event.Event, err error) {
	// A person is in the sample if their hash has none of these bits.
	var mask uint64
	// No one person, who may be a bot, takes more than a small part of the replay.
	const maxPerPerson = maxHeld / 20
	counts := map[uint64]int{}
	err = source.EachEntry(ctx, func(e *journal.Entry) error {
		if e.IsTag || e.Micros <= cutoff {
			return nil
		}
		hash := e.FirstKey().Hash()
		if hash&mask != 0 {
			return nil
		}
		counts[hash]++
		if counts[hash] > maxPerPerson {
			return nil
		}
		held = append(held, e.Event())
		if len(held) > maxHeld {
			mask = mask<<1 | 1
			held = slices.DeleteFunc(held, func(e event.Event) bool { return personHash(&e)&mask != 0 })
		}
		return nil
	})
	return slices.DeleteFunc(held, func(e event.Event) bool { return counts[personHash(&e)] > maxPerPerson }), err
}

// personHash is that of the key under which the journal files an event.
func personHash(e *event.Event) uint64 {
	id := strongestID(e)
	return journal.KeyOf(id.Kind, id.Value).Hash()
}

// copySettings gives the lab a store's settings and cuts, and returns the options that make its best the same.
func (l *Lab) copySettings(ctx context.Context, s store.Store, source *journal.Journal) (refresh.Options, error) {
	settings, err := source.Settings(ctx)
	if err != nil {
		return refresh.Options{}, err
	}
	settings.Retention = 0
	if _, err := l.journal.Configure(ctx, func(own *journal.Settings) { *own = settings }); err != nil {
		return refresh.Options{}, err
	}
	cuts, err := source.Cuts(ctx)
	for i := 0; i < len(cuts) && err == nil; i++ {
		err = l.journal.SetCut(ctx, cuts[i], true)
	}
	if err != nil {
		return refresh.Options{}, err
	}
	h, err := head.Load(ctx, s)
	if err != nil {
		return refresh.Options{}, err
	}
	manifest, err := generation.Load(ctx, s, h.Current.ID)
	if err != nil {
		return refresh.Options{}, err
	}
	return refresh.Options{ScaleM: manifest.Quality.Scale, RatingMax: manifest.Quality.RatingMax}, nil
}

// asTheyWere gives every resource as available, since one that is sold out now was not when someone chose it.
func asTheyWere(ctx context.Context, catalogue *index.Snapshot) refresh.Source {
	return func(add func(refresh.Row) error) error {
		return catalogue.Each(ctx, func(r resource.Resource) error {
			r.Unavailable = false
			r.ExpiresAt = time.Time{}
			catalogue.Settings().PrivateAttributes.Strip(&r)
			return add(refresh.Row{Resource: r})
		})
	}
}

package stages

import (
	"cmp"
	"math/bits"
	"slices"
	"time"

	"lbs/index/event"
	"lbs/internal/people/derived"
	"lbs/internal/people/journal"
	"lbs/internal/people/ranking"
)

// personBuilder gathers all that is kept of one person, from their entries in time order.
type personBuilder struct {
	*peopleWriter
	contribution *derived.Contribution
	// vouched is false for someone who has only guests' ids.
	vouched   bool
	linkTimes journal.LinkTimes
	// cancelled has the indexes of the orders that were.
	cancelled map[int]bool

	ids     aliases
	trail   derived.TrailEncoder
	profile profiler
	history recentChoices
	// guests has what each guest's id did by itself.
	guests  map[journal.Key]*recentChoices
	learned []placedChoice

	// last is the time of the event before, if started.
	last    int64
	started bool
	// opened is set while a session has had no choice yet.
	opened bool
}

// newPersonBuilder looks ahead at what later entries say of earlier ones.
func (b *peopleWriter) newPersonBuilder(entries []personEntry, contribution *derived.Contribution) *personBuilder {
	l := &personBuilder{
		peopleWriter: b, contribution: contribution, linkTimes: journal.LinkTimes{}, cancelled: map[int]bool{}, guests: map[journal.Key]*recentChoices{},
		profile: profiler{zone: b.zone, categories: b.places.categories},
	}
	for i := range slices.Backward(entries) {
		if e := entries[i].decode(); !e.IsTag {
			l.profile.day = derived.DayOf(e.Micros)
			break
		}
	}
	for i := range entries {
		if !entries[i].hasGuestID {
			l.vouched = true
			continue
		}
		e := entries[i].decode()
		l.vouched = l.vouched || !e.Unvouched()
		l.linkTimes.Note(&e)
	}
	var cancels ranking.Cancels
	for i, r := range slices.Backward(entries) {
		if r.strength != ranking.Ordered && r.strength != ranking.Cancelled {
			continue
		}
		if e := r.decode(); l.owns(&e) && cancels.Undo(ranking.KeyOf(e.Resource), e.Strength) {
			l.cancelled[i] = true
		}
	}
	return l
}

// owns is false for what a guest's id sent after it was linked to the person.
func (l *personBuilder) owns(e *journal.Entry) bool {
	return !l.vouched || !e.Unvouched() || l.linkTimes.Precedes(e)
}

func (l *personBuilder) add(index int, r *personEntry) {
	e := r.decode()
	if l.owns(&e) {
		l.ids.add(&e, r.ownKinds)
	}
	if e.IsTag {
		l.contribution.Counts.Tags++
		l.profile.addTag(&e)
		return
	}
	l.contribution.Counts.Events++
	l.contribution.Newest = later(l.contribution.Newest, time.UnixMicro(e.Micros).UTC())
	var place *derived.PlaceSummary
	if summary, known := l.placeOf(&e); known {
		place = &summary
	} else if len(e.Resource) > 0 {
		l.contribution.Counts.Unplaced++
	}
	var choice derived.Choice
	if place != nil {
		kind := event.Kind(bits.TrailingZeros8(r.ownKinds))
		choice = derived.Choice{Key: uint32(e.Key), Time: e.Micros / 1e6, Place: place.Number, Strength: e.Strength, Author: journal.KeyOf(kind, e.IDs[kind])}
	}
	if place != nil && e.Unvouched() {
		if l.guests[choice.Author] == nil {
			l.guests[choice.Author] = new(recentChoices)
		}
		l.guests[choice.Author].add(choice)
	}
	if !l.owns(&e) {
		return
	}
	l.addStep(&e)
	if place != nil {
		l.history.add(choice)
	}
	if e.Strength.Retracts() || l.cancelled[index] {
		return
	}
	l.profile.addEvent(&e, place, !l.vouched || !e.Unvouched())
	if place != nil {
		training := derived.TrainingChoice{Time: uint32(choice.Time), Place: place.Number, Strength: e.Strength, Opens: l.opened}
		l.learned = appendLatest(l.learned, placedChoice{training, *place}, ranking.MaxHistory)
		l.opened = false
	}
}

// addStep puts an event on the trail of sessions.
func (l *personBuilder) addStep(e *journal.Entry) {
	opens := !l.started || e.Micros-l.last > l.Settings.SessionGap.Microseconds()
	l.started = true
	l.last = e.Micros
	if opens {
		l.opened = true
		l.contribution.Counts.Sessions++
	}
	if len(e.Page) > 0 {
		l.trail.Add(e.Micros, opens, e.Page)
	} else {
		l.trail.Add(e.Micros, opens, e.Resource)
	}
}

// recentChoices keeps the latest choices. Dislikes, and what ends them, are kept apart, so that other choices cannot crowd them out.
type recentChoices struct {
	plain, opinions []derived.Choice
	disliked        map[int32]bool
}

func (m *recentChoices) add(c derived.Choice) {
	if c.Strength == ranking.Disliked {
		if m.disliked == nil {
			m.disliked = map[int32]bool{}
		}
		m.disliked[c.Place] = true
	}
	if c.Strength == ranking.Disliked || c.Strength.Forgives() && m.disliked[c.Place] {
		m.opinions = appendLatest(m.opinions, c, ranking.MaxDislikes)
	} else {
		m.plain = appendLatest(m.plain, c, ranking.MaxHistory)
	}
}

func (m *recentChoices) choices() []derived.Choice {
	choices := slices.Concat(latest(m.plain, ranking.MaxHistory), latest(m.opinions, ranking.MaxDislikes))
	slices.SortStableFunc(choices, func(a, b derived.Choice) int { return cmp.Compare(a.Time, b.Time) })
	return choices
}

// appendLatest drops, now and then, what latest would.
func appendLatest[T any](values []T, value T, n int) []T {
	if len(values) == 2*n {
		values = append(values[:0], latest(values, n)...)
	}
	return append(values, value)
}

func latest[T any](values []T, n int) []T { return values[max(0, len(values)-n):] }

package index

import (
	"context"
	"math"
	"slices"
	"unicode/utf8"

	"lbs/index/internal/collect"
	"lbs/index/internal/match"
	"lbs/index/internal/search"
	"lbs/index/resource"
	"lbs/internal/text/meaning"
	"lbs/internal/text/traits"
	"lbs/internal/text/words"
)

// MaxTextLength is the most characters that a query's Text may have.
const MaxTextLength = words.MaxLength

func checkText(q *Query) error {
	if length := utf8.RuneCountInString(q.Text); length > MaxTextLength {
		return resource.Invalid("q", "has %d characters; the limit is %d", length, MaxTextLength)
	}
	return nil
}

// questions answers what package meaning asks of the catalogue while it reads one query.
type questions struct {
	ctx   context.Context
	ix    *Index
	query *Query
	// request is the query's, without its text.
	request *search.Request
	stats   Stats
	// err is the first failure, after which nothing is found.
	err error

	// list, if set, answers the query itself under a reading. That mostly shows whether
	// the reading finds something near, and then the query needs no other search.
	list   func(*meaning.Reading) (Answer, error)
	listed *meaning.Reading
	answer Answer
}

func (ix *Index) newQuestions(ctx context.Context, q *Query, request *search.Request) *questions {
	return &questions{ctx: ctx, ix: ix, query: q, request: request, stats: Stats{Proven: true}}
}

// read returns the reading of the query's text. It depends on the caller's
// position and clock, and on no other condition, so a list and its count agree.
func (a *questions) read() (*meaning.Reading, error) {
	if a.query.Text == "" {
		return noReading, nil
	}
	if a.query.Literal || !a.ix.hasTraits() {
		return meaning.Literal(a.query.Text), nil
	}
	synonyms, err := a.ix.synonyms.Get(a.ctx, a.ix.store, a.ix.catalogue.Current().Settings())
	if err != nil {
		return nil, err
	}
	reading := meaning.Understand(a.query.Text, synonyms, a)
	return reading, a.err
}

var noReading = new(meaning.Reading)

// hasTraits is false from the start of a release with other tables of words until its first refresh.
func (ix *Index) hasTraits() bool {
	reader := ix.catalogue.Current().Reader
	return reader.Postings.Len() == 0 || reader.TraitsVersion == traits.Version()
}

// First implements meaning.Catalogue.
func (a *questions) First(reading *meaning.Reading, count int) []meaning.Found {
	return a.search(reading, count, collect.Order{}, math.Inf(1))
}

// Presence implements meaning.Catalogue.
func (a *questions) Presence(reading *meaning.Reading, within float64) meaning.Presence {
	if presence, known := a.presenceByList(reading, within); known {
		return presence
	}
	radius := math.Inf(1)
	// At night the nearest that is open may be half the world away.
	if reading.OpenNow && (!a.query.Unplaced || reading.Anchor != nil) {
		radius = within
	}
	switch found := a.search(reading, 1, collect.Order{Strict: true}, radius); {
	case len(found) == 0:
		return meaning.Absent
	case found[0].Distance > within:
		return meaning.FarAway
	}
	return meaning.Nearby
}

func (a *questions) presenceByList(reading *meaning.Reading, within float64) (_ meaning.Presence, known bool) {
	if a.list == nil || a.err != nil || reading.OpenNow {
		return meaning.Absent, false
	}
	a.answer, a.err = a.list(reading)
	a.listed = reading
	a.stats = search.Sum(a.stats, a.answer.Stats)
	results := a.answer.Results
	switch {
	case slices.ContainsFunc(results, func(r Result) bool { return r.DistanceM <= within }):
		return meaning.Nearby, true
	case !a.listsEveryMatch():
		return meaning.Absent, false
	case len(results) == 0:
		return meaning.Absent, true
	}
	// Whatever is near would have cost less than the last result.
	isComplete := a.answer.NextPageToken == "" || results[len(results)-1].cost > within+reading.Rule().MaxLooseness()
	return meaning.FarAway, isComplete
}

// listsEveryMatch reports whether the query has no condition but its text, and goes by distance.
func (a *questions) listsEveryMatch() bool {
	r := a.request
	return len(r.Conditions) == len(hiding(r)) && r.AllCategories() && r.MinDistance == 0 && math.IsInf(r.Radius, 1) &&
		r.Order == collect.Order{} && a.query.GroupBy == ""
}

// hiding returns the condition that keeps private attributes from the caller, if there is one.
func hiding(r *search.Request) []match.Condition {
	if len(r.Conditions) > 0 {
		if _, hides := r.Conditions[0].(*match.Hiding); hides {
			return r.Conditions[:1]
		}
	}
	return nil
}

// search returns the first matches of a reading alone. To a caller with no position, everything is near.
func (a *questions) search(reading *meaning.Reading, count int, order collect.Order, radius float64) (found []meaning.Found) {
	if a.err != nil {
		return nil
	}
	probe := search.Request{Order: order, K: count, Meter: a.request.Meter}
	probe.Match = match.Match{Now: a.request.Now, Tilings: allTilings, Radius: radius, Conditions: hiding(a.request)}
	probe.Position, probe.Origin = a.request.Position, a.request.Origin
	if a.err = a.ix.addReading(a.ctx, a.query, reading, &probe); a.err != nil {
		return nil
	}
	_, a.err = a.ix.catalogue.Read(a.ctx, func(s *Snapshot) error {
		stats, err := s.Search(a.ctx, &probe, func(hits []search.Hit) {
			found = make([]meaning.Found, len(hits))
			for i := range hits {
				found[i].Record = hits[i].Record
				if !a.query.Unplaced || reading.Anchor != nil {
					found[i].Distance = hits[i].Distance
				}
			}
		})
		a.stats = search.Sum(a.stats, stats)
		return err
	})
	return found
}

// addReading adds a reading's conditions to a request, and leaves any copy of that as it was. They are the dearest, so they come last.
func (ix *Index) addReading(ctx context.Context, q *Query, reading *meaning.Reading, r *search.Request) error {
	r.Conditions = slices.Clip(r.Conditions)
	if reading.Anchor != nil {
		r.PlaceAt(reading.Anchor.Position)
	}
	if reading.OpenNow && r.Open == nil {
		if err := ix.addOpen(ctx, q, &r.Match); err != nil {
			return err
		}
	}
	if rule := reading.Rule(); rule != nil {
		// A change of the settings waits for the refresh that indexes it.
		r.AddText(rule, words.Attributes{Extra: ix.catalogue.Current().Reader.Searched})
	}
	return nil
}

// understand reads a query's text, and adds that reading to its request.
func (ix *Index) understand(ctx context.Context, q *Query, r *search.Request) (*meaning.Reading, Stats, error) {
	asked := ix.newQuestions(ctx, q, r)
	reading, err := asked.read()
	if err != nil {
		return nil, asked.stats, err
	}
	return reading, asked.stats, ix.addReading(ctx, q, reading, r)
}

package index

import (
	"context"
	"math"
	"slices"
	"time"

	"lbs/grid"
	"lbs/index/internal/match"
	"lbs/index/internal/page"
	"lbs/index/internal/pagetoken"
	"lbs/index/internal/search"
	"lbs/index/resource"
	"lbs/internal/layout/record"
	"lbs/internal/text/meaning"
)

// Result is one resource in an answer. It holds on to part of the cache: to keep one for long, keep its Resource.
type Result struct {
	DistanceM float64
	// Score falls from 1 towards 0 down the list.
	Score float64
	// Reason says why a personal or similar result is there.
	Reason string
	// Promoted is true if it has one of the query's PromoteSlots.
	Promoted bool
	// OnRoute is nil unless the query has a route.
	OnRoute *RoutePlace
	// StayPrice is the sum of the nights. It is nil unless the query has dates and each night has a price.
	StayPrice *float64
	// Room is the cheapest type that has the stay.
	Room string
	// OpenUntil is when it closes, in its own time zone, if the query has OpenNow. It is zero if its hours state no end within a week.
	OpenUntil time.Time
	// Matches is set if the query has Highlight.
	Matches []Highlight
	record  record.Record
	cost    float64
}

// RoutePlace is the point of a route that is nearest to a resource.
type RoutePlace struct {
	// AlongM is the metres from the route's start to that point, and OffM from there to the resource.
	AlongM, OffM float64
}

// Resource decodes the result's resource.
func (r *Result) Resource() resource.Resource { return r.record.Resource() }

// Proto returns the resource as an encoded lbs.v1.Resource, which must not be modified. It is not for a query WithArea.
func (r *Result) Proto() []byte { return r.record }

// Answer is one page of results.
type Answer struct {
	Results []Result
	// Position is the query's, or what stood in for it, such as the place that its Text asks to be near.
	Position grid.Point
	// Understood is nil if the query has no Text, or is Literal.
	Understood *Understood
	// Why is nil unless the query asked.
	Why *Why
	// NextPageToken is empty on the last page.
	NextPageToken string
	// Stale means that the store is away, and recent writes may not show.
	Stale      bool
	Generation uint32
	Stats      Stats
	// If the query asked to explain, Tiles are the caller's own, one for each
	// category, and Read are those whose members the search read.
	Tiles, Read []grid.Prefix
}

// Stats says how an answer was found.
type Stats = search.Stats

// Nearby answers a query. For Nearest and Best it returns exactly what a scan of every resource would.
func (ix *Index) Nearby(ctx context.Context, q Query) (Answer, error) {
	meter := ix.newMeter()
	defer meter.Close()
	request, err := ix.request(ctx, &q, meter)
	if err != nil {
		return Answer{}, err
	}
	if q.PageToken != "" {
		return ix.laterPage(ctx, &q, request)
	}
	return ix.firstPage(ctx, &q, request)
}

func (ix *Index) firstPage(ctx context.Context, q *Query, request search.Request) (Answer, error) {
	if q.Text == "" {
		return ix.answer(ctx, q, request, noReading, pagetoken.Token{})
	}
	// The questions outlive this frame as far as the compiler knows. Copies spare every other search two allocations.
	return ix.firstTypedPage(ctx, new(*q), new(request))
}

func (ix *Index) firstTypedPage(ctx context.Context, q *Query, request *search.Request) (Answer, error) {
	list := func(reading *meaning.Reading) (Answer, error) {
		return ix.answer(ctx, q, *request, reading, pagetoken.Token{})
	}
	asked := ix.newQuestions(ctx, q, request)
	if !q.isRanked() && !q.Unplaced && q.Promote == "" && q.Why == "" {
		asked.list = list
	}
	reading, err := asked.read()
	if err != nil {
		return Answer{}, err
	}
	answer := asked.answer
	if asked.listed == reading {
		answer.Stats = asked.stats
		return answer, nil
	}
	answer, err = list(reading)
	answer.Stats = search.Sum(asked.stats, answer.Stats)
	return answer, err
}

func (ix *Index) laterPage(ctx context.Context, q *Query, request search.Request) (Answer, error) {
	previous, err := pagetoken.Decode(fingerprint(q, &request), q.PageToken)
	if err != nil {
		return Answer{}, resource.Invalid("page_token", "%v", err)
	}
	reading, ok := noReading, true
	if q.Text != "" {
		reading, ok = meaning.Decode([]byte(previous.Reading))
	}
	if !ok {
		return Answer{}, resource.Invalid("page_token", "%v", pagetoken.ErrForeign)
	}
	if reading.Anchor != nil {
		if err := ix.findAnchor(ctx, reading.Anchor, hiding(&request)); err != nil {
			return Answer{}, err
		}
	}
	return ix.answer(ctx, q, request, reading, previous)
}

// answer returns the page that follows a token, under a reading of the query's text.
func (ix *Index) answer(ctx context.Context, q *Query, request search.Request, reading *meaning.Reading, previous pagetoken.Token) (answer Answer, err error) {
	if q.Unplaced && reading.Anchor == nil {
		return answer, errUnplaced
	}
	bound := fingerprint(q, &request)
	if err := ix.addReading(ctx, q, reading, &request); err != nil {
		return answer, err
	}
	stale, err := ix.readMatching(ctx, &request.Match, func(s *Snapshot) error {
		p := page.New(request.K, previous)
		defer p.Release()
		answer, err = ix.list(ctx, s, q, request, p)
		if err == nil && q.Why != "" {
			answer.Why, err = ix.why(ctx, s, q, request)
		}
		if err != nil || !p.HasNext() {
			return err
		}
		if q.Text != "" {
			p.Next.Reading = string(reading.Append(nil))
		}
		answer.NextPageToken = p.NextToken(bound)
		return nil
	})
	answer.Position = request.Position
	answer.Stale = answer.Stale || stale
	answer.Understood = ix.understood(q, reading)
	ix.highlight(q, reading, answer.Results)
	if q.WithArea && err == nil {
		err = ix.attachAreas(ctx, answer.Results)
	}
	return answer, err
}

var errUnplaced = resource.Invalid("lat", "is required")

// list fills a page from one snapshot.
func (ix *Index) list(ctx context.Context, s *Snapshot, q *Query, request search.Request, p *page.Page) (answer Answer, err error) {
	addGroups(q, p)
	if q.Explain {
		read := new([]grid.Prefix)
		request.Trace = func(prefix grid.Prefix) { *read = append(*read, prefix) }
		defer func() { answer.explain(s, &request, *read) }()
	}
	if q.Promote != "" {
		if err := ix.promote(ctx, s, q, request, p); err != nil {
			return answer, err
		}
	}
	answer.Stale, err = ix.fill(ctx, s, q, request, p)
	answer.Stats = p.Stats
	if err != nil {
		return answer, err
	}
	answer.Generation = s.Reader.ID
	items := p.Shown()
	answer.Results = make([]Result, len(items))
	for i := range items {
		answer.Results[i].fill(s, q, &request.Match, &items[i])
	}
	return answer, nil
}

// fill offers a page the results of a request, in the order of its query.
func (ix *Index) fill(ctx context.Context, s *Snapshot, q *Query, request search.Request, p *page.Page) (stale bool, err error) {
	if q.isRanked() {
		return ix.ranker.Fill(ctx, p, s, q.ranking(), request)
	}
	return false, p.FillFromSearch(ctx, s, request, nil)
}

// fill completes an empty result.
func (r *Result) fill(s *Snapshot, q *Query, m *match.Match, item *page.Item) {
	r.DistanceM = item.Distance
	r.record = item.Record
	if s.Reader.HasJoins() {
		r.record = s.Shown(r.record)
	}
	r.Room = item.Room
	r.Promoted = item.Promoted
	switch {
	case q.isRanked():
		r.Score, r.Reason = item.Score, item.Reason
	case q.OrderBy != "":
		r.Score, r.cost = s.Reader.Quality.Score(item.Distance), item.Cost
	default:
		r.Score, r.cost = s.Reader.Quality.Score(item.Cost), item.Cost
	}
	if m.Open != nil {
		r.OpenUntil = m.Open.Until(item.Record, m.Now)
	}
	if q.Route != "" {
		r.OnRoute = &RoutePlace{AlongM: item.AlongRoute, OffM: item.OffRoute}
	}
	if q.CheckIn != "" && !math.IsNaN(item.StayPrice) {
		r.StayPrice = new(item.StayPrice)
	}
}

// explain lists the caller's tiles, and those that were read.
func (a *Answer) explain(s *Snapshot, request *search.Request, read []grid.Prefix) {
	slices.Sort(read)
	a.Read = slices.Compact(read)
	for _, name := range request.Tilings {
		if tiling := s.Reader.Tiling(name); tiling != nil {
			a.Tiles = append(a.Tiles, tiling.Prefix(tiling.Find(request.Position.Cell())))
		}
	}
}

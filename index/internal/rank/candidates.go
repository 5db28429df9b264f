package rank

import (
	"context"
	"slices"

	"lbs/index/internal/collect"
	"lbs/index/internal/match"
	"lbs/index/internal/overlay"
	"lbs/index/internal/search"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/record"
	"lbs/internal/layout/tile"
	"lbs/internal/people/ranking"
)

// searchAround finds the nearest and the best matches, and returns what the pool is to be gathered for.
func (l *list) searchAround(ctx context.Context, breadth *ranking.Breadth) (ranking.Request, error) {
	request := l.request
	request.K = breadth.Nearest
	if err := l.search(ctx, request); err != nil {
		return ranking.Request{}, err
	}
	// Far from every match, the reach grows to hold some.
	reach := float64(ranking.MinReach)
	if len(l.hits) > 0 {
		reach = max(reach, 2*l.hits[0].Distance)
	}
	request.Radius = min(reach, request.Radius)
	request.K = breadth.Best
	request.Best = true
	wanted := ranking.Request{
		Position: request.Position, Time: l.page.Next.Time, Nearest: request.MinDistance, Farthest: request.Radius,
		ExcludeVisited: l.query.excludesVisited(), Breadth: breadth,
	}
	if !request.AllCategories() {
		wanted.Categories = l.wantedCategories()
	}
	return wanted, l.search(ctx, request)
}

// wantedCategories returns the stored categories that the query's find or, if there are none, the query's own.
func (l *list) wantedCategories() (wanted []ranking.Category) {
	for _, tiling := range l.snapshot.Reader.AppendTilings(nil, l.request.Tilings) {
		wanted = append(wanted, ranking.CategoryOf(tiling.Name))
	}
	if wanted != nil {
		return wanted
	}
	for _, name := range l.request.Tilings {
		wanted = append(wanted, ranking.CategoryOf(name))
	}
	return wanted
}

// The orders in which a category is searched.
var (
	nearest = collect.Order{}
	best    = collect.Order{Best: true}
)

// searchCategory finds the first k matches of one category, if the query allows that.
func (l *list) searchCategory(ctx context.Context, tiling string, order collect.Order, k int, reach float64) error {
	if !l.request.HasTiling(tiling) {
		return nil
	}
	request := l.request
	request.Tilings = []string{tiling}
	request.Order = order
	request.K = k
	request.Radius = reach
	return l.search(ctx, request)
}

// search adds the results of a variation of the request to the hits.
func (l *list) search(ctx context.Context, request search.Request) error {
	return l.page.Search(ctx, l.snapshot, &request, l.keepHits)
}

func (l *list) keepHits(hits []search.Hit) {
	for i := range hits {
		// The searches overlap, and a cached record has one address. The pool drops any repeat that this misses.
		first := &hits[i].Record[0]
		if !slices.ContainsFunc(l.lookups.hitRecords, func(known record.Record) bool { return &known[0] == first }) {
			l.hits = append(l.hits, hits[i].Candidate)
			l.lookups.hitRecords = append(l.lookups.hitRecords, hits[i].Record)
		}
	}
}

// describeHits returns the hits as places, in the same order.
func (l *list) describeHits() []ranking.Place {
	l.found = l.world.Describe(l.found, l.lookups.hitRecords[len(l.found):], Catalogue{l.snapshot})
	return l.found
}

// handicapLooseMatches makes a typo cost a candidate what it costs in the order of Best.
func (l *list) handicapLooseMatches(ctx context.Context) error {
	if l.request.MaxLooseness == 0 {
		return nil
	}
	all := make([]ranking.Ranked, len(l.pool.Candidates))
	for i := range all {
		all[i].Candidate = &l.pool.Candidates[i]
	}
	records, err := l.current(ctx, all)
	if err != nil {
		return err
	}
	for i := range all {
		if admitted := l.admit(all[i].Candidate, records[i]); admitted != nil {
			all[i].Handicap = float32(admitted.Looseness / l.snapshot.Reader.Quality.Scale)
		}
		if err := l.request.Meter.Check(ctx); err != nil {
			return err
		}
	}
	return nil
}

// admit returns what the match makes of a candidate with that result of current, or nil if it does not match.
func (l *list) admit(c *ranking.Candidate, found record.Record) *match.Candidate {
	if c.Found >= 0 {
		return &l.hits[c.Found]
	}
	return l.judge(found)
}

// judge returns what the match makes of a record, until the next call, or nil if it does not match.
func (l *list) judge(found record.Record) *match.Candidate {
	described := &l.lookups.admitted
	described.Steps = 0
	admitted := l.request.Admits(found, described)
	l.request.Meter.Charge(l.request.Steps() + described.Steps)
	if !admitted {
		return nil
	}
	return described
}

// lookups is the working space for going between candidates and the catalogue.
type lookups struct {
	hitRecords []record.Record
	records    []record.Record
	slots      []generation.Slot
	// waiting has the candidate of each slot.
	waiting  []int
	admitted match.Candidate
}

func (l *lookups) reset() {
	clear(l.hitRecords)
	l.hitRecords = l.hitRecords[:0]
	l.resetCandidates()
}

func (l *lookups) resetCandidates() {
	clear(l.records)
	*l = lookups{hitRecords: l.hitRecords, records: l.records[:0], slots: l.slots[:0], waiting: l.waiting[:0]}
}

// current returns each candidate's resource as it is now, or nil if it is gone or is among the hits.
// It looks first where the last refresh saw it, which needs no page of ids.
func (l *list) current(ctx context.Context, candidates []ranking.Ranked) ([]record.Record, error) {
	s, work := l.snapshot, &l.lookups
	work.resetCandidates()
	work.records = slices.Grow(work.records, len(candidates))[:len(candidates)]
	tiling := s.Reader.Tiling(generation.All)
	if own := s.Reader.AppendTilings(make([]*generation.Tiling, 0, 1), l.request.Tilings); len(own) == 1 {
		tiling = own[0]
	}
	for i, c := range candidates {
		if c.Found >= 0 {
			continue
		}
		if item := overlay.Find(&s.Overlay, c.Place.ID); item != nil {
			work.records[i] = item.Record
		} else if tiling != nil {
			work.slots = append(work.slots, tiling.MembersSlot(tiling.Find(c.Place.Spot.Cell())))
			work.waiting = append(work.waiting, i)
		}
	}
	tiles, err := s.Reader.Read(ctx, work.slots...)
	if err != nil {
		return nil, err
	}
	var (
		moved []int
		ids   []string
	)
	for j, i := range work.waiting {
		place := candidates[i].Place
		members := tile.Members(tiles[j])
		if at, found := members.Find(place.Spot, place.ID); found {
			work.records[i] = members.Record(at)
		} else {
			moved = append(moved, i)
			ids = append(ids, place.ID)
		}
	}
	for i, found := range work.records {
		work.records[i] = s.Overlay.Movers.AsFound(found)
	}
	records, err := s.Records(ctx, ids)
	for j, found := range records {
		work.records[moved[j]] = found
	}
	if err != nil || !s.Reader.HasJoins() {
		return work.records, err
	}
	return work.records, l.standIn(ctx, work.records)
}

// standIn replaces each record that does not match by the most trusted of its place that does, if any.
func (l *list) standIn(ctx context.Context, records []record.Record) error {
	var (
		ids    []string
		owners []int
	)
	for i, r := range records {
		if r == nil || r.Place() == nil || l.judge(r) != nil {
			continue
		}
		for link := range r.Place().Others() {
			if link.Until > 0 && l.request.HasTiling(string(link.Tiling)) {
				ids = append(ids, string(link.ID))
				owners = append(owners, i)
			}
		}
	}
	others, err := l.snapshot.Records(ctx, ids)
	for j, other := range slices.Backward(others) {
		if l.judge(other) != nil {
			records[owners[j]] = other
		}
	}
	return err
}

// Package rank makes the lists of personal and of similar places.
//
// Such a list has two parts. First comes a pool of a hundred or so candidates,
// by score. Then comes the tail: every other match, in the order of Best.
// Neither part depends on the size of a page, so pages neither repeat nor skip.
package rank

import (
	"context"
	"encoding/binary"
	"sync"
	"sync/atomic"

	"lbs/index/event"
	"lbs/index/internal/live"
	"lbs/index/internal/match"
	"lbs/index/internal/page"
	"lbs/index/internal/search"
	"lbs/internal/base/wire"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/quality"
	"lbs/internal/people"
	"lbs/internal/people/ranking"
)

// Query has those fields of an index.Query. User is zero unless its sort is personal.
type Query struct {
	User           event.ID
	SimilarTo      string
	ExcludeVisited bool
	MaxVisited     *int
	DistanceWeight *float64
	DefaultWeights bool
}

func (q Query) hasUser() bool { return !event.IsPlaceholder(q.User.Value) }

func (q Query) excludesVisited() bool {
	return q.ExcludeVisited || q.MaxVisited != nil && *q.MaxVisited == 0
}

// AppendKey appends what must stay the same from one page to the next.
func (q Query) AppendKey(dst []byte) []byte {
	dst = append(dst, byte(q.User.Kind))
	dst = wire.AppendBytes(dst, q.User.Value)
	dst = wire.AppendBytes(dst, q.SimilarTo)
	dst = wire.AppendBool(dst, q.ExcludeVisited)
	dst = wire.AppendBool(dst, q.DefaultWeights)
	if q.MaxVisited != nil {
		dst = binary.AppendUvarint(append(dst, 'v'), uint64(*q.MaxVisited))
	}
	if q.DistanceWeight != nil {
		dst = wire.AppendFloat64(append(dst, 'd'), *q.DistanceWeight)
	}
	return dst
}

// Ranker makes lists from what is known of people. It is safe for concurrent use.
type Ranker struct {
	People     *people.Registry
	categories atomic.Pointer[categoryNames]
}

// list is the making of one list. Its slices are kept for the next.
type list struct {
	ranker   *Ranker
	snapshot *live.Snapshot
	query    Query
	request  search.Request
	page     *page.Page

	// world is what the last refresh learned from everyone.
	world  people.World
	person *ranking.Person
	pool   ranking.Pool
	// order is the pool by score, and totalOdds the sum of its odds.
	order     []ranking.Ranked
	totalOdds float64
	// originalTiling is that of the resource which results should be like, if any.
	originalTiling string

	// hits are the results of the searches that fill the pool, and found the same as places.
	hits    []match.Candidate
	found   []ranking.Place
	lookups lookups
}

var lists = sync.Pool{New: func() any { return new(list) }}

// Fill fills a page with the matches of a request, in the order of a query.
// It reports whether recent events may be unknown, because the store is away.
func (r *Ranker) Fill(ctx context.Context, p *page.Page, s *live.Snapshot, q Query, request search.Request) (stale bool, err error) {
	l := lists.Get().(*list)
	defer l.release()
	l.ranker, l.snapshot, l.query, l.request, l.page = r, s, q, request, p
	l.person = ranking.Nobody
	if p.IsFirst() {
		// Scores change with time, so later pages keep this clock.
		p.Next.Time = request.Now.Unix()
	}
	if q.hasUser() || q.SimilarTo != "" {
		stale = r.People.CatchUp(ctx)
		if err := l.rank(ctx); err != nil {
			return stale, err
		}
	}
	if q.MaxVisited != nil {
		p.Ration(*q.MaxVisited, l.hasVisited)
	}
	if err := l.fillFromPool(ctx); err != nil {
		return stale, err
	}
	p.NextPart()
	return stale, l.fillFromTail(ctx)
}

// release drops all that points into a cache, so that keeping l pins nothing.
func (l *list) release() {
	l.world.Reset(nil, nil) //nolint:staticcheck // No context is the point: the query is over.
	l.pool.Release()
	l.lookups.reset()
	clear(l.hits)
	*l = list{world: l.world, pool: l.pool, lookups: l.lookups, hits: l.hits[:0], found: l.found[:0]}
	lists.Put(l)
}

// rank finds the person, and fills and orders the pool. It stays empty for a stranger.
func (l *list) rank(ctx context.Context) error {
	census, err := l.ranker.People.Census(ctx, l.snapshot.Reader.People)
	if err != nil {
		return err
	}
	l.world.Reset(ctx, census)
	if l.query.hasUser() {
		if l.person, err = l.world.Person(l.query.User, Catalogue{l.snapshot}); err != nil {
			return err
		}
	}
	if l.query.SimilarTo != "" {
		err = l.rankSimilar(ctx)
	} else if !l.person.Stranger() {
		err = l.rankPersonal(ctx, census)
	}
	for _, candidate := range l.order {
		l.totalOdds += candidate.Odds
	}
	return err
}

// Catalogue is a snapshot as package people reads it.
type Catalogue struct{ *live.Snapshot }

// Quality returns the generation's constants.
func (c Catalogue) Quality() quality.Constants { return c.Reader.Quality }

// PrivateAttributes returns those of the settings.
func (c Catalogue) PrivateAttributes() []string { return c.Settings().PrivateAttributes }

// categoryNames finds the categories of one generation by their hashes.
type categoryNames struct {
	generation uint32
	names      map[ranking.Category]string
}

func (r *Ranker) categoryName(s *live.Snapshot, category ranking.Category) (name string, exists bool) {
	known := r.categories.Load()
	if known == nil || known.generation != s.Reader.ID {
		known = &categoryNames{s.Reader.ID, map[ranking.Category]string{}}
		for _, tiling := range s.Reader.Tilings {
			if tiling.Name != generation.All {
				known.names[ranking.CategoryOf(tiling.Name)] = tiling.Name
			}
		}
		r.categories.Store(known)
	}
	name, exists = known.names[category]
	return name, exists
}

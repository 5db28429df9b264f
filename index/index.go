// Package index answers "what is near me?" from a store, and takes live
// writes. Any number of indexes, in any processes, may share one store.
package index

import (
	"cmp"
	"context"
	"time"

	"github.com/maypok86/otter/v2"

	"lbs/index/internal/filter"
	"lbs/index/internal/live"
	"lbs/index/internal/rank"
	"lbs/index/internal/search"
	"lbs/index/store"
	"lbs/internal/hours/holiday"
	"lbs/internal/layout/head"
	"lbs/internal/layout/settingfile"
	"lbs/internal/people"
	"lbs/internal/text/meaning"
)

// Errors that callers can act on. Bad input is a *resource.FieldError, and a
// store that does not answer is store.ErrUnavailable.
var (
	ErrNotFound    = live.ErrNotFound
	ErrBacklog     = live.ErrBacklog
	ErrTooMuchWork = search.ErrTooMuchWork
	ErrClosed      = live.ErrClosed
	// ErrNeedsUpgrade is wrapped by Open's error for a store in an earlier format: see refresh.Upgrade.
	ErrNeedsUpgrade = head.ErrNeedsUpgrade
)

// Options configures an index. A zero field takes its default.
type Options struct {
	// CacheBytes bounds the rows kept in memory. The default is 448 MiB.
	// Personal queries keep up to a quarter as much again.
	CacheBytes int64
	// MaxBacklog is how many live changes may await a refresh before writes
	// fail with ErrBacklog. The default is 200,000.
	MaxBacklog int
	// MaxMovers is how many resources may have been given positions by Move. The default is 1 million.
	MaxMovers int
	// MaxWork is how many resources one query may examine. Each counts for more
	// under dear conditions, such as a long filter. The default is 2 million.
	MaxWork int
	// AdmitLong, if set, is called once for a query that has worked for a
	// millisecond or two. It may wait or refuse. The query then calls rest often,
	// which may wait too, and leave when it ends.
	AdmitLong func(ctx context.Context) (rest, leave func(), err error)
	// CommitGap, if set, says how long to gather writes after a commit of
	// several. Fewer and larger commits leave more of the processor to queries.
	CommitGap func() time.Duration
}

// Index is safe for concurrent use.
type Index struct {
	// Writer has the writes to resources.
	Writer

	store    store.Store
	options  Options
	filters  *otter.Cache[string, *filter.Compiled]
	shapes   *otter.Cache[shapeKey, sized]
	holidays settingfile.Parsed[*holiday.Table]
	synonyms settingfile.Parsed[*meaning.Synonyms]

	catalogue *live.Catalogue
	people    *people.Registry
	ranker    rank.Ranker
}

// Open reads the store's current state, and follows it until Close.
func Open(ctx context.Context, s store.Store, options Options) (*Index, error) {
	options.CacheBytes = cmp.Or(options.CacheBytes, 448<<20)
	options.MaxBacklog = cmp.Or(options.MaxBacklog, 200_000)
	options.MaxMovers = cmp.Or(options.MaxMovers, 1_000_000)
	options.MaxWork = cmp.Or(options.MaxWork, 2_000_000)
	catalogue, err := live.Open(ctx, s, live.Options{
		CacheBytes: options.CacheBytes, MaxBacklog: options.MaxBacklog, MaxMovers: options.MaxMovers, CommitGap: options.CommitGap,
	})
	if err != nil {
		return nil, err
	}
	registry := people.New(s, options.CacheBytes/4)
	return &Index{
		Writer: Writer{log: catalogue},
		store:  s, options: options, catalogue: catalogue, people: registry, ranker: rank.Ranker{People: registry},
		filters:  otter.Must(&otter.Options[string, *filter.Compiled]{MaximumSize: 1024}),
		shapes:   newShapeCache(),
		holidays: settingfile.Parsed[*holiday.Table]{Name: holidaysFile, Parse: parseHolidays},
		synonyms: settingfile.Parsed[*meaning.Synonyms]{Name: synonymsFile, Parse: parseSynonyms},
	}, nil
}

// Close stops following the store, which stays open.
func (ix *Index) Close() { ix.catalogue.Close() }

// Snapshot is the catalogue at one moment. It never changes, and stays readable until its generation is collected.
type Snapshot = live.Snapshot

// Snapshot returns the current state, and whether it may lack what other
// processes wrote over a second ago.
func (ix *Index) Snapshot(ctx context.Context) (snapshot *Snapshot, stale bool) {
	return ix.catalogue.Snapshot(ctx)
}

// Prepare warms the cache for a generation that is about to be published.
func (ix *Index) Prepare(ctx context.Context, id uint32) error { return ix.catalogue.Prepare(ctx, id) }

// Sync returns once the index shows everything that was written or published
// before the call.
func (ix *Index) Sync(ctx context.Context) error {
	if err := ix.catalogue.Sync(ctx); err != nil {
		return err
	}
	return ix.catalogue.Step(ctx, ix.people.Follow)
}

// Status describes an index at one moment.
type Status struct {
	// Format is the version of the store's layout.
	Format     int
	Generation uint32
	// Published is when the generation was, and Refreshed when a refresh last
	// succeeded. Both are zero before the first.
	Published, Refreshed time.Time
	// Resources counts the live changes too.
	Resources         int
	Categories, Tiles int
	// Movers are among the resources.
	Movers int
	// Changes await a refresh. Backlog is their share of the limit, from 0 to 1.
	Changes     int
	Backlog     float64
	CachedBytes int64
	// Lag is how old the index's knowledge of other processes' writes is.
	Lag   time.Duration
	Stale bool
}

// Status reads nothing from the store.
func (ix *Index) Status() Status {
	lag, stale := ix.catalogue.Lag()
	s := ix.catalogue.Current()
	return Status{
		Format: head.Format, Generation: s.Reader.ID, Published: s.Published, Refreshed: s.Refreshed,
		Resources: s.Resources, Categories: max(0, len(s.Reader.Tilings)-1), Tiles: s.Reader.TileCount(),
		Changes: s.Overlay.Changes + s.Overlay.CalendarChanges, Backlog: ix.catalogue.Backlog(s), CachedBytes: s.Reader.CachedBytes(),
		Movers: ix.catalogue.Movers(), Lag: lag, Stale: stale,
	}
}

package stages

import (
	"maps"
	"time"

	"lbs/grid"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/quality"
	"lbs/internal/people/derived"
	"lbs/internal/people/journal"
	"lbs/internal/people/ranking"
	"lbs/refresh/internal/scratch"
	"lbs/refresh/internal/stage"
)

// state is what the stages so far have found. The driver gives it to each stage's tasks.
type state struct {
	Limits     Limits
	Extent     Extent
	Base, Next derived.Summary
	Pass       journal.Pass
	Settings   journal.Settings
	Quality    quality.Constants
	// Private are the attributes that must not steer the ranking.
	Private []string
	// Generation is the catalogue's.
	Generation uint32

	// Tasks and Round are the stage's. IDTasks and PeopleTasks are those of any stage split that way, and powers of two.
	Tasks, Round         int
	IDTasks, PeopleTasks int
	Shuffles             map[string]*scratch.Shuffle

	// Exceptions has all the shared ids, and WasShared those of them that an incremental run began with.
	Exceptions derived.Exceptions
	WasShared  map[journal.Key]bool
	// Recheck has the ids that were cut, joined again or erased since the base.
	Recheck []journal.Key

	Regions derived.Regions
	// Pages is how many pages of places the regions have in all, unless the run is incremental.
	Pages int
	// Renewed are the regions that the run learns again, and Shards the tasks that share that work.
	Renewed       []int
	Shards        []shard
	CategoryStats ranking.CategoryStats
}

func (s *state) incremental() bool { return s.Extent == Incremental }

func (s *state) shared(id journal.Key) bool {
	_, is := s.Exceptions.Shared[id]
	return is
}

// shuffle returns an empty one for a name that nothing was sent to.
func (s *state) shuffle(name string) *scratch.Shuffle {
	if s.Shuffles[name] == nil {
		return new(scratch.Shuffle)
	}
	return s.Shuffles[name]
}

// output is what a task found. Each stage sets a few fields.
type output struct {
	Shuffles map[string]scratch.Shuffle
	// NeedsRebuild says that the run cannot stay incremental.
	NeedsRebuild bool

	// Entries counts those that were read, repeats too.
	Entries        int
	Oldest, Newest time.Time
	Counts         derived.Counts
	// Shared has the shared ids that were found, or the accounts that known ones gain or lose.
	Shared      map[journal.Key]derived.Accounts
	SharedNames []derived.SharedID

	Cells map[grid.Cell]cellLoad
	// Sizes has those of excerpts, by region.
	Sizes map[int]int
	// RetiredRegions are those that retired people had chosen in. It may have repeats.
	RetiredRegions []int
	Pages          []derived.Address
	Tiles          []grid.Prefix

	CategoryStats ranking.CategoryStats
	Weights       []float32
	Examples      int
}

// add takes in the fields that sum.
func (o *output) add(other *output) {
	o.NeedsRebuild = o.NeedsRebuild || other.NeedsRebuild
	o.Entries += other.Entries
	o.Counts.Add(other.Counts)
	o.Oldest = earlier(o.Oldest, other.Oldest)
	o.Newest = later(o.Newest, other.Newest)
	o.SharedNames = append(o.SharedNames, other.SharedNames...)
	o.RetiredRegions = append(o.RetiredRegions, other.RetiredRegions...)
	for id, accounts := range other.Shared {
		for kind, count := range accounts {
			o.addAccounts(id, kind, count)
		}
	}
	for region, size := range other.Sizes {
		add(&o.Sizes, region, size)
	}
	if o.Cells == nil {
		o.Cells = maps.Clone(other.Cells)
		return
	}
	for cell, load := range other.Cells {
		o.Cells[cell] = o.Cells[cell].plus(load)
	}
}

func (o *output) addAccounts(id journal.Key, kind, count int) {
	if o.Shared == nil {
		o.Shared = map[journal.Key]derived.Accounts{}
	}
	accounts := o.Shared[id]
	accounts[kind] += count
	o.Shared[id] = accounts
}

func add[K comparable, V int | float64](sums *map[K]V, key K, amount V) {
	if *sums == nil {
		*sums = map[K]V{}
	}
	(*sums)[key] += amount
}

// earlier takes the zero time for none.
func earlier(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// inputs is what the tasks of a stage have in common. It is read-only.
type inputs struct {
	State *state

	catalogue stage.Lazy[*generation.Reader]
	directory stage.Lazy[*derived.Directory]
	chosen    stage.Lazy[*chosenPlaces]
}

package build

import (
	"cmp"
	"context"
	"math/bits"
	"slices"
	"sort"

	"lbs/grid"
	"lbs/index/resource"
	"lbs/index/store"
	"lbs/internal/layout/calendar"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/quality"
	"lbs/refresh/internal/scratch"
	"lbs/refresh/internal/shelve"
)

const (
	idsPerPage = 128
	// itemsPerTask bounds a task's memory at some tens of megabytes.
	itemsPerTask = 64 << 10
	// itemsForTwo is the least work that is worth sharing out.
	itemsForTwo = 64
)

// plan is what every task of a run needs to know.
type plan struct {
	Base uint32
	// Absorbed is the base's last log entry.
	Absorbed uint64
	// Horizon is the earliest night to keep.
	Horizon    resource.Date
	Full       bool
	Quality    quality.Constants
	Floor      uint64
	Log        scratch.Shuffle
	Import     *Import
	Popularity *Popularity
	// Carried is set in an upgrade, to the records of the base.
	Carried *scratch.Shuffle

	// There are 2^IDBits id pages and 2^MergeBits merge tasks.
	IDBits, MergeBits int
	// Cuts divide all the tilings, laid end to end, among the tile tasks.
	Cuts []Position
	// CalendarCuts divide the calendars among the calendar tasks, and ComparisonCuts the map among the compare tasks.
	CalendarCuts, ComparisonCuts shelve.Cuts
	AreaCuts, CoverCuts          shelve.Cuts
}

// Position is a cell of a tiling.
type Position struct {
	Tiling string
	Cell   grid.Cell
}

func comparePositions(a, b Position) int {
	if a.Tiling != b.Tiling {
		return cmp.Compare(a.Tiling, b.Tiling)
	}
	return cmp.Compare(a.Cell, b.Cell)
}

func newPlan(ctx context.Context, s store.Store, job *Job) (*plan, error) {
	log, rebooked, err := shuffleLog(ctx, s, job)
	if err != nil {
		return nil, err
	}
	p := &plan{
		Base: job.Base.ID, Full: job.Full || job.Upgrade || job.Quality != job.Base.Quality, Quality: job.Quality,
		Floor: job.Floor, Log: log, Popularity: job.Popularity, Absorbed: job.Base.Absorbed, Horizon: calendar.Horizon(),
	}
	stored := job.Base.ResourceCount()
	incoming := log.Total() - rebooked
	var samples []Position
	if job.Import != nil {
		withoutSamples := *job.Import
		withoutSamples.Samples = nil
		p.Import = &withoutSamples
		samples = job.Import.Samples
		incoming += job.Import.Rows.Total()
		rebooked += job.Import.NightCount / nightsPerItem
		if undone := job.Import.Undoes; undone != nil {
			rebooked += (undone.ChangedNights + undone.RemovedNights) / nightsPerItem
		}
	}
	if job.Upgrade {
		if p.Carried, err = carry(ctx, s, job.Run, job.Base); err != nil {
			return nil, err
		}
		samples = append(samples, sampleTiles(job.Base)...)
	}
	p.IDBits = max(job.Base.IDBits(), bits.Len(uint(max(stored+job.Base.Bookings, incoming)/idsPerPage)))
	work := incoming
	if p.Popularity != nil {
		work += p.Popularity.Counts.Total()
	}
	if p.Full || p.Popularity.replaces() || p.IDBits != job.Base.IDBits() || p.Import != nil && p.Import.Replace {
		work += stored
	}
	p.MergeBits = min(p.IDBits, bits.Len(uint(taskCount(work+rebooked)-1)))
	base, err := p.buildsOn(job.Base)
	if err != nil {
		return nil, err
	}
	// Each resource is in two tilings.
	p.Cuts = chooseCuts(base, samples, taskCount(2*work))
	p.AreaCuts = p.cutsOn(base.Shelves[generation.Areas])
	p.CoverCuts = p.cutsOn(base.Shelves[generation.Covers])
	p.CalendarCuts = chooseCalendarCuts(base, taskCount(rebooked))
	p.ComparisonCuts = chooseCalendarCuts(base, taskCount(work+rebooked))
	return p, nil
}

// buildsOn returns what the stages take as their base, given the current generation.
func (p *plan) buildsOn(current *generation.Manifest) (*generation.Manifest, error) {
	if p.Carried != nil {
		return withoutTiles(current)
	}
	return current, nil
}

func taskCount(items int) int {
	if items < itemsForTwo {
		return 1
	}
	return min(max(2, 1+items/itemsPerTask), 1<<partitionBits)
}

// chooseCuts gives each task a like share of the stored and the imported resources.
func chooseCuts(base *generation.Manifest, samples []Position, tasks int) []Position {
	slices.SortFunc(samples, comparePositions)
	total := len(samples) * sampleEvery
	for _, tiling := range base.Tilings {
		total += tiling.Count()
	}
	var (
		cuts     []Position
		previous Position
		passed   int
	)
	pass := func(at Position, weight int) {
		if passed >= total*(len(cuts)+1)/tasks && len(cuts) < tasks-1 {
			// A cut inside a tile splits it, so prefer its start.
			if tiling := base.Tiling(at.Tiling); tiling != nil {
				if start := (Position{at.Tiling, tiling.Prefix(tiling.Find(at.Cell)).First()}); comparePositions(start, previous) > 0 {
					at = start
				}
			}
			if comparePositions(at, previous) > 0 {
				cuts = append(cuts, at)
				previous = at
			}
		}
		passed += weight
	}
	for _, tiling := range base.Tilings {
		for i := range tiling.Tiles {
			at := Position{tiling.Name, tiling.Tiles[i].Prefix.First()}
			for ; len(samples) > 0 && comparePositions(samples[0], at) < 0; samples = samples[1:] {
				pass(samples[0], sampleEvery)
			}
			pass(at, int(tiling.Tiles[i].Count))
		}
	}
	for _, sample := range samples {
		pass(sample, sampleEvery)
	}
	return cuts
}

// tileTask returns the task that a position belongs to.
func (p *plan) tileTask(at Position) int {
	return sort.Search(len(p.Cuts), func(i int) bool { return comparePositions(p.Cuts[i], at) > 0 })
}

// span is the cells from first up to but not including end.
type span struct{ first, end grid.Cell }

// share returns the cells of a tiling that belong to a task.
func (p *plan) share(task int, tiling string) span {
	edge := func(cut Position) grid.Cell {
		switch cmp.Compare(cut.Tiling, tiling) {
		case -1:
			return 0
		case 0:
			return cut.Cell
		}
		return grid.World.Last() + 1
	}
	cells := span{0, grid.World.Last() + 1}
	if task > 0 {
		cells.first = edge(p.Cuts[task-1])
	}
	if task < len(p.Cuts) {
		cells.end = edge(p.Cuts[task])
	}
	return cells
}

func (s span) holds(cell grid.Cell) bool { return s.first <= cell && cell < s.end }

func (s span) holdsAll(prefix grid.Prefix) bool {
	return s.holds(prefix.First()) && s.holds(prefix.Last())
}

func (s span) overlaps(prefix grid.Prefix) bool {
	return prefix.First() < s.end && s.first <= prefix.Last()
}

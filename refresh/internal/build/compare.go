package build

import (
	"cmp"
	"context"
	"encoding/binary"
	"slices"

	"lbs/grid"
	"lbs/index/resource"
	"lbs/internal/base/wire"
	"lbs/internal/layout/calendar"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/history"
	"lbs/internal/layout/idpage"
	"lbs/internal/layout/record"
	"lbs/refresh/internal/guard"
	"lbs/refresh/internal/scratch"
	"lbs/refresh/internal/stage"
)

// The compare stage sets what an import changes beside what is stored, for the
// guard and for the history. The merge stage cannot: its ids lie all over the
// map, so each of its tasks would read nearly every tile.

const (
	comparisonsName = "comparisons"
	// comparisonsPerRead have their stored records in some hundreds of neighbouring tiles.
	comparisonsPerRead = 4096
)

// comparison is an id's live state and its state after the import.
type comparison struct {
	id   string
	kind history.Kind
	// home and spot are where the base has the resource.
	home calendar.Home
	spot grid.Spot

	// before is left empty if it is the base's record.
	before, after record.Record
	wasAvailable  bool

	nightsBefore, nightsAfter calendarEdit
}

func (c *comparison) hasBefore() bool { return c.kind == history.Changed || c.kind == history.Removed }
func (c *comparison) hasAfter() bool  { return c.kind == history.Changed || c.kind == history.Added }

func (c *comparison) append(dst []byte) []byte {
	dst = binary.LittleEndian.AppendUint32(dst, uint32(c.home))
	dst = append(wire.AppendBytes(dst, c.id), byte(c.kind))
	dst = binary.LittleEndian.AppendUint64(dst, uint64(c.spot))
	dst = wire.AppendBytes(wire.AppendBytes(dst, c.before), c.after)
	dst = wire.AppendBool(dst, c.wasAvailable)
	return c.nightsAfter.append(c.nightsBefore.append(dst))
}

func decodeComparison(item []byte) (comparison, error) {
	r := wire.NewReader(item)
	c := comparison{
		home: calendar.Home(r.Uint32()), id: r.Text(), kind: history.Kind(r.Byte()), spot: grid.Spot(r.Uint64()),
		before: r.Bytes(), after: r.Bytes(), wasAvailable: r.Bool(),
		nightsBefore: readCalendarEdit(&r), nightsAfter: readCalendarEdit(&r),
	}
	if len(c.before) > 0 && c.before.Check() != nil || c.hasAfter() && c.after.Check() != nil {
		r.Fail()
	}
	return c, r.Err()
}

// emitComparison sends on what the import does to an id. A new resource needs no comparing, and goes straight into the history.
func (m *merger) emitComparison(ctx context.Context, stored, live, next *state) error {
	kind := history.Changed
	switch {
	case live.sameResource(next) && live.nights.equal(&next.nights):
		return nil
	case live.sameResource(next):
		kind = history.Unchanged
	case !live.Exists && live.nights.equal(&next.nights):
		return m.additions.Add(ctx, &history.Revision{Kind: history.Added, ID: next.ID, Fingerprint: next.Fingerprint, Available: next.Available})
	case !live.Exists: // An undo brings it back with its nights.
		kind = history.Added
	case !next.Exists:
		kind = history.Removed
	}
	c := comparison{
		id: live.ID, kind: kind, home: stored.CalendarHome(), spot: stored.Spot,
		before: live.record, wasAvailable: live.Available, nightsBefore: live.nights, nightsAfter: next.nights,
	}
	if c.hasAfter() {
		c.after = next.record.With(next.Available, 0)
	}
	m.item = c.append(m.item[:0])
	return m.comparisons.Add(ctx, m.plan.ComparisonCuts.Task(c.home.FirstKey()), m.item)
}

type compareOutput struct {
	Wrecks                       guard.Tally
	ChangedNights, RemovedNights int
	Revisions                    int
}

// compareAll runs the compare stage, and adds what it finds to the result.
func (w *Worker) compareAll(ctx context.Context, job *Job, p *plan, comparisons *scratch.Shuffle, result *Result) error {
	if comparisons.Total() == 0 {
		return nil
	}
	return stage.Run(ctx, w.runner, job.Executor, stageCompare, len(p.ComparisonCuts)+1, &input{Plan: p, Items: comparisons}, func(_ int, output *compareOutput) {
		result.Wrecks.Include(&output.Wrecks)
		result.ChangedNights += output.ChangedNights
		result.RemovedNights += output.RemovedNights
		result.Revisions = append(result.Revisions, output.Revisions)
	})
}

// comparer is one compare task.
type comparer struct {
	compareOutput
	plan      *plan
	calendars *generation.Reader
	revisions *history.Writer
}

func (w *Worker) compare(ctx context.Context, in *input, base *generation.Reader, task int) (*compareOutput, error) {
	p := in.Plan
	items, err := w.readComparisons(ctx, in.Items, task)
	if err != nil {
		return nil, err
	}
	c := comparer{
		plan: p, calendars: generation.NewReader(w.store, base.Manifest, movedCacheBytes, 0),
		// The merge tasks have written the parts before these.
		revisions: history.NewWriter(w.store, w.run, 1<<p.MergeBits+task),
	}
	c.Wrecks.Hidden = p.Import.HiddenCategories
	// Decoding a batch just before its use keeps it in the processor's cache.
	decoded := make([]comparison, min(len(items), comparisonsPerRead))
	for chunk := range slices.Chunk(items, comparisonsPerRead) {
		batch := decoded[:len(chunk)]
		for i := range chunk {
			if batch[i], err = decodeComparison(chunk[i].encoded); err != nil {
				return nil, err
			}
		}
		if err := readRecordsBefore(ctx, base, batch); err != nil {
			return nil, err
		}
		for i := range batch {
			if err := c.compare(ctx, &batch[i]); err != nil {
				return nil, err
			}
		}
	}
	c.Revisions, err = c.revisions.Close(ctx)
	return &c.compareOutput, err
}

// comparisonItem is a comparison of which only the home has been decoded.
type comparisonItem struct {
	home    calendar.Home
	encoded []byte
}

// readComparisons returns a task's comparisons in the order of the tiles.
func (w *Worker) readComparisons(ctx context.Context, shuffle *scratch.Shuffle, task int) ([]comparisonItem, error) {
	items := make([]comparisonItem, 0, shuffle.Len(task))
	err := shuffle.Read(ctx, w.store, task, func(encoded []byte) error {
		r := wire.NewReader(encoded)
		items = append(items, comparisonItem{calendar.Home(r.Uint32()), encoded})
		return nil
	})
	slices.SortFunc(items, func(a, b comparisonItem) int { return cmp.Compare(a.home, b.home) })
	return items, err
}

func readRecordsBefore(ctx context.Context, base *generation.Reader, batch []comparison) error {
	var (
		lacking  []*comparison
		locators []idpage.Locator
	)
	for i := range batch {
		if c := &batch[i]; c.hasBefore() && len(c.before) == 0 {
			lacking = append(lacking, c)
			// Any may have an area, and neighbours share its page.
			locators = append(locators, idpage.Locator{ID: c.id, Tiling: generation.All, Spot: c.spot, HasArea: true})
		}
	}
	records, err := base.WholeRecords(ctx, locators)
	for i, stored := range records {
		lacking[i].before = stored
	}
	return err
}

func (c *comparer) compare(ctx context.Context, id *comparison) (err error) {
	revision := history.Revision{Kind: id.kind, ID: id.id}
	switch id.kind {
	case history.Added:
		revision.Fingerprint = id.after.Fingerprint()
		revision.Available = id.after.Available()
	case history.Changed:
		c.Wrecks.Note(id.before, id.after)
		revision.Before, revision.After = record.Differences(id.before.With(id.wasAvailable, 0), id.after)
	case history.Removed:
		c.Wrecks.Note(id.before, nil)
		revision.Before = id.before.With(id.wasAvailable, 0)
	}
	if revision.Nights, err = c.compareNights(ctx, id); err != nil {
		return err
	}
	if id.kind == history.Unchanged && revision.Nights.IsEmpty() {
		return nil
	}
	return c.revisions.Add(ctx, &revision)
}

func (c *comparer) compareNights(ctx context.Context, id *comparison) (calendar.Difference, error) {
	if id.nightsBefore.equal(&id.nightsAfter) {
		return calendar.Difference{}, nil
	}
	before, err := id.nightsBefore.result(ctx, c.calendars, []byte(id.id), c.plan.Horizon)
	if err != nil {
		return calendar.Difference{}, err
	}
	after, err := id.nightsAfter.result(ctx, c.calendars, []byte(id.id), c.plan.Horizon)
	if err != nil {
		return calendar.Difference{}, err
	}
	rooms := after.Rooms(nil)
	if count := len(rooms.Names(c.plan.Horizon)); count > resource.MaxRooms && c.plan.Import.Undoes == nil {
		return calendar.Difference{}, resource.Invalid("room", "%q would have %d room types; the limit is %d", id.id, count, resource.MaxRooms)
	}
	difference, changed, removed := calendar.Compare(before, after)
	c.ChangedNights += changed
	c.RemovedNights += removed
	return difference, nil
}

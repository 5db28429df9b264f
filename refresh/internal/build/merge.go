package build

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"lbs/index/store"
	"lbs/internal/base/wire"
	"lbs/internal/layout/blob"
	"lbs/internal/layout/calendar"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/history"
	"lbs/internal/layout/idpage"
	"lbs/internal/layout/record"
	"lbs/refresh/internal/scratch"
	"lbs/refresh/internal/stage"
)

type mergeOutput struct {
	Pages                                 map[int]generation.Rows
	Edits, Areas, Rebookings, Comparisons scratch.Shuffle
	// Additions counts the revisions in each task's part of the history.
	Additions []int
	// Bookings is how many more the id pages hold.
	Bookings int
	Counts   Counts
	Fault    *fault
}

// mergeAll runs the merge stage, and gives next its id pages.
func (w *Worker) mergeAll(ctx context.Context, job *Job, p *plan, next *generation.Manifest) (all mergeOutput, err error) {
	next.IDPages = make([]generation.Rows, 1<<p.IDBits)
	next.Bookings = job.Base.Bookings
	if p.IDBits == job.Base.IDBits() {
		copy(next.IDPages, job.Base.IDPages)
	}
	err = stage.Run(ctx, w.runner, job.Executor, stageMerge, 1<<p.MergeBits, &input{Plan: p}, func(_ int, output *mergeOutput) {
		for page, rows := range output.Pages {
			next.IDPages[page] = rows
		}
		next.Bookings += output.Bookings
		all.Edits.Include(&output.Edits)
		all.Areas.Include(&output.Areas)
		all.Rebookings.Include(&output.Rebookings)
		all.Comparisons.Include(&output.Comparisons)
		all.Additions = append(all.Additions, output.Additions...)
		all.Fault = firstFault(all.Fault, output.Fault)
		all.Counts.include(&output.Counts)
	})
	return all, err
}

// merger is one merge task.
type merger struct {
	inbox
	run  uint32
	base *generation.Reader
	// calendars is the base with a cache, for an undo.
	calendars                             *generation.Reader
	edits, areas, rebookings, comparisons *scratch.Writer
	additions                             *history.Writer
	rows                                  blob.Writer
	written                               map[int]generation.Rows
	bookings                              int // how many more the pages hold
	item                                  []byte
}

const pagesPerRead = 256

func (w *Worker) merge(ctx context.Context, in *input, base *generation.Reader, task int) (*mergeOutput, error) {
	p := in.Plan
	m := &merger{
		inbox: inbox{plan: p, pages: map[int]map[string]*news{}}, run: w.run, base: base, written: map[int]generation.Rows{},
		edits: scratch.NewWriter(w.store, w.run, editsName, task), rows: blob.Writer{Store: w.store, Table: store.Tiles},
		rebookings: scratch.NewWriter(w.store, w.run, rebookingsName, task), comparisons: scratch.NewWriter(w.store, w.run, comparisonsName, task),
		additions: history.NewWriter(w.store, w.run, task), areas: scratch.NewWriter(w.store, w.run, areaEditsName, task),
	}
	if p.Import != nil && p.Import.Undoes != nil {
		m.calendars = generation.NewReader(w.store, base.Manifest, undoCacheBytes, 0)
	}
	for i := range 1 << (partitionBits - p.MergeBits) {
		if err := m.read(ctx, w.store, task<<(partitionBits-p.MergeBits)+i); err != nil {
			return nil, err
		}
	}
	for batch := range slices.Chunk(m.pagesToVisit(task), pagesPerRead) {
		slots := make([]generation.Slot, len(batch))
		for i, page := range batch {
			slots[i] = base.IDPageSlot(page >> (p.IDBits - base.IDBits()))
		}
		stored, err := base.Read(ctx, slots...)
		for i := 0; i < len(batch) && err == nil; i++ {
			err = m.mergePage(ctx, batch[i], stored[i])
		}
		if err != nil {
			return nil, err
		}
	}
	return m.close(ctx)
}

func (m *merger) close(ctx context.Context) (_ *mergeOutput, err error) {
	output := &mergeOutput{Pages: m.written, Bookings: m.bookings, Counts: m.counts, Fault: m.fault}
	if output.Edits, err = m.edits.Close(ctx); err != nil {
		return nil, err
	}
	if output.Areas, err = m.areas.Close(ctx); err != nil {
		return nil, err
	}
	if output.Rebookings, err = m.rebookings.Close(ctx); err != nil {
		return nil, err
	}
	if output.Comparisons, err = m.comparisons.Close(ctx); err != nil {
		return nil, err
	}
	additions, err := m.additions.Close(ctx)
	if err != nil {
		return nil, err
	}
	output.Additions = []int{additions}
	return output, m.rows.Flush(ctx)
}

func (m *merger) resized() bool { return m.plan.IDBits != m.base.IDBits() }

func (m *merger) pagesToVisit(task int) []int {
	p := m.plan
	if !m.resized() && !p.Full && !p.Popularity.replaces() && (p.Import == nil || !p.Import.Replace) {
		return slices.Sorted(maps.Keys(m.pages))
	}
	pages := make([]int, 1<<(p.IDBits-p.MergeBits))
	for i := range pages {
		pages[i] = task*len(pages) + i
	}
	return pages
}

func (m *merger) mergePage(ctx context.Context, page int, stored idpage.Page) error {
	incoming := m.pages[page]
	delete(m.pages, page)
	before := make([]idpage.Locator, 0, stored.Len()+len(incoming))
	unknown := maps.Clone(incoming)
	for i := range stored.Len() {
		if locator := stored.Locator(i); !m.resized() || idpage.HashOf(locator.ID).Page(m.plan.IDBits) == page {
			before = append(before, locator)
			delete(unknown, locator.ID)
		}
	}
	changed := m.resized() && len(before) > 0
	for _, id := range slices.Sorted(maps.Keys(unknown)) {
		before = append(before, idpage.Locator{ID: id})
	}
	if err := m.readRecords(ctx, before, incoming); err != nil {
		return err
	}
	var nothing news
	kept := before[:0]
	for _, old := range before {
		locator, err := m.mergeID(ctx, old, cmp.Or(incoming[old.ID], &nothing))
		if err != nil {
			return err
		}
		if m.keeps(&locator) {
			kept = append(kept, locator)
		} else {
			locator = idpage.Locator{ID: old.ID}
		}
		m.bookings += bookingsIn(&locator) - bookingsIn(&old)
		changed = changed || locator != old
	}
	if !changed {
		return nil
	}
	if len(kept) == 0 {
		m.written[page] = generation.Rows{}
		return nil
	}
	encoded := idpage.Encode(kept)
	m.written[page] = generation.Rows{Run: m.run, Parts: uint32(blob.Parts(len(encoded)))}
	return m.rows.Add(ctx, generation.IDPageKey(m.run, page, m.plan.IDBits), encoded)
}

// keeps reports whether an id stays on its page. A tombstone does only while
// something could still be judged against it: a source's next change, or an undo.
func (m *merger) keeps(l *idpage.Locator) bool {
	if calendar.IsBookingKey(l.ID) {
		return !calendar.BookingHasLapsed(l.SourceVersion, m.plan.Horizon)
	}
	return l.Exists || l.Popularity > 0 || l.SourceVersion != "" || l.Written > m.plan.Floor
}

func bookingsIn(l *idpage.Locator) int {
	if calendar.IsBookingKey(l.ID) && l.SourceVersion != "" {
		return 1
	}
	return 0
}

// readRecords reads from the tiles the resources that will be changed in part.
func (m *merger) readRecords(ctx context.Context, page []idpage.Locator, incoming map[string]*news) error {
	var wanted []idpage.Locator
	for _, locator := range page {
		if n := incoming[locator.ID]; locator.Exists && n != nil && m.needsRecord(&locator, n) {
			wanted = append(wanted, locator)
		}
	}
	records, err := m.base.WholeRecords(ctx, wanted)
	for i, stored := range records {
		incoming[wanted[i].ID].stored = stored
	}
	return err
}

// mergeID applies an id's news, sends on what follows from it, and returns its next locator.
func (m *merger) mergeID(ctx context.Context, locator idpage.Locator, n *news) (_ idpage.Locator, err error) {
	stored := state{Locator: locator, record: n.stored, nights: calendarEdit{from: m.calendarHome(&locator)}}
	live := m.settle(stored, n)
	next := live
	// A refresh counts what changes of the base, and an import what it changes of the live state.
	if m.plan.Import == nil {
		m.counts.note(&stored.Locator, &next.Locator)
	} else {
		if next, err = m.applyImport(ctx, live, n); err != nil {
			return locator, err
		}
		next.Edited = live.stillEdited(&next)
		// An etag that stayed the same would confirm a guess at a hidden attribute.
		mayGuess := m.plan.Import.GivesHidden && n.row.record != nil
		if next.Exists && (mayGuess || !next.sameResource(&live)) {
			next.Imported = m.run
		}
		if next.Exists {
			next.Placed = live.Placed
		}
		// An undo leaves a mover at any position that it has reported since.
		keepsPosition := m.plan.Import.Undoes != nil && live.Exists
		if next.PlacedSince(&live.Locator) && !keepsPosition {
			next.Placed.Run = m.run
		}
		m.counts.note(&live.Locator, &next.Locator)
		if err := m.emitComparison(ctx, &stored, &live, &next); err != nil {
			return locator, err
		}
	}
	if err := m.emitEdits(ctx, &stored.Locator, &next.Locator, next.record); err != nil {
		return locator, err
	}
	return next.Locator, m.emitRebookings(ctx, &stored, &next)
}

// emitEdits sends what turns a resource's old state in the tiles into its next.
func (m *merger) emitEdits(ctx context.Context, old, next *idpage.Locator, latest record.Record) error {
	inTiles := old.Exists && m.plan.Carried == nil
	if inTiles && next.Exists && old.Fingerprint == next.Fingerprint {
		// Processors can round a position into different spots; the tile has the old one.
		next.Spot = old.Spot
		if old.Available == next.Available && old.Popularity == next.Popularity {
			return nil
		}
		return m.emit(ctx, old, edit{kind: amend, id: []byte(old.ID), available: next.Available, popularity: next.Popularity})
	}
	if inTiles {
		if err := m.emit(ctx, old, edit{kind: remove, id: []byte(old.ID)}); err != nil {
			return err
		}
	}
	if next.Exists && latest == nil {
		return fmt.Errorf("resource %q is on an id page and in no tile: %w", old.ID, wire.ErrCorrupt)
	}
	if err := m.emitArea(ctx, old, next, latest); err != nil || !next.Exists {
		return err
	}
	return m.emit(ctx, next, edit{kind: insert, record: latest.Alone().WithArea(nil).With(next.Available, next.Popularity)})
}

// include adds what a merge task counted.
func (c *Counts) include(task *Counts) {
	c.Nights += task.Nights
	c.UnknownNights += task.UnknownNights
	c.RepeatedNights += task.RepeatedNights
	c.RepeatedNight = max(c.RepeatedNight, task.RepeatedNight)
	c.Added += task.Added
	c.Updated += task.Updated
	c.Removed += task.Removed
	c.Repeated += task.Repeated
	c.Conflicting += task.Conflicting
	c.Unknown += task.Unknown
	c.Overtaken += task.Overtaken
	c.Unchanged += task.Unchanged
}

// note counts what became of one resource.
func (c *Counts) note(old, next *idpage.Locator) {
	switch {
	case !old.Exists && next.Exists:
		c.Added++
	case old.Exists && !next.Exists:
		c.Removed++
	case old.Exists && (old.Fingerprint != next.Fingerprint || old.Available != next.Available || old.Popularity != next.Popularity):
		c.Updated++
	}
}

// emit sends an edit to both of the tilings that hold a resource.
func (m *merger) emit(ctx context.Context, at *idpage.Locator, e edit) error {
	e.spot = at.Spot
	for _, tiling := range slices.Compact([]string{generation.All, at.Tiling}) {
		m.item = e.append(m.item[:0], tiling)
		if err := m.edits.Add(ctx, m.plan.tileTask(Position{tiling, at.Spot.Cell()}), m.item); err != nil {
			return err
		}
	}
	return nil
}

package build

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"math"
	"slices"
	"sort"
	"strings"

	"lbs/index/store"
	"lbs/internal/base/wire"
	"lbs/internal/layout/blob"
	"lbs/internal/layout/calendar"
	"lbs/internal/layout/generation"
	"lbs/refresh/internal/scratch"
	"lbs/refresh/internal/stage"
)

const (
	rebookingsName = "rebookings"
	// nightsPerItem imported nights take about the memory of one imported resource.
	nightsPerItem = 16
	// movedCacheBytes holds the pages that a task's moved resources are coming from.
	movedCacheBytes = 8 << 20
)

// rebooking says what an id's calendar at a key becomes. If that has no nights, it goes.
type rebooking struct {
	key calendar.Key
	id  []byte
	calendarEdit
}

func (r *rebooking) append(dst []byte) []byte {
	dst = binary.LittleEndian.AppendUint64(dst, uint64(r.key))
	return r.calendarEdit.append(wire.AppendBytes(dst, r.id))
}

// chooseCalendarCuts divides the keys among tasks as the resources lie.
func chooseCalendarCuts(base *generation.Manifest, tasks int) []calendar.Key {
	all := base.Tiling(generation.All)
	if all == nil {
		return nil
	}
	var (
		cuts     []calendar.Key
		previous calendar.Key
	)
	passed := 0
	total := all.Count()
	for i := 0; i < len(all.Tiles) && len(cuts) < tasks-1; i++ {
		if passed >= total*(len(cuts)+1)/tasks {
			cut := calendar.Home(all.Prefix(i).First()).FirstKey()
			// A cut inside a page splits it, so prefer its start.
			if page := base.CalendarPage(cut); page >= 0 && firstKey(base, page) > previous {
				cut = firstKey(base, page)
			}
			if cut > previous {
				cuts = append(cuts, cut)
				previous = cut
			}
		}
		passed += int(all.Tiles[i].Count)
	}
	return cuts
}

func firstKey(m *generation.Manifest, page int) calendar.Key {
	return calendar.KeyNamed(m.Shelves[generation.Calendars][page].Name)
}

func (p *plan) calendarTask(key calendar.Key) int {
	return sort.Search(len(p.CalendarCuts), func(i int) bool { return p.CalendarCuts[i] > key })
}

type calendarOutput struct {
	// Replaced are the numbers of the base's pages that Written take the place of.
	Replaced []int
	Written  []generation.Page
}

// rebookAll runs the calendar stage, and gives next its shelf of calendars.
func (w *Worker) rebookAll(ctx context.Context, job *Job, p *plan, rebookings *scratch.Shuffle, next *generation.Manifest) error {
	old := job.Base.Shelves[generation.Calendars]
	if rebookings.Total() == 0 && (len(old) == 0 || !p.Full) {
		return nil
	}
	var shelf generation.Shelf
	replaced := make([]bool, len(old))
	err := stage.Run(ctx, w.runner, job.Executor, stageCalendar, len(p.CalendarCuts)+1, &input{Plan: p, Items: rebookings}, func(_ int, output *calendarOutput) {
		shelf = append(shelf, output.Written...)
		for _, number := range output.Replaced {
			replaced[number] = true
		}
	})
	for number, page := range old {
		if !replaced[number] {
			shelf = append(shelf, page)
		}
	}
	slices.SortFunc(shelf, func(a, b generation.Page) int { return strings.Compare(a.Name, b.Name) })
	next.Shelves[generation.Calendars] = shelf
	return err
}

// rebooker is one calendar task.
type rebooker struct {
	plan *plan
	base *generation.Reader
	// Its share is the keys from first up to but not including end.
	first, end calendar.Key
	pages      calendarPacker
	replaced   []int
}

func (w *Worker) rebook(ctx context.Context, in *input, task int) (*calendarOutput, error) {
	p := in.Plan
	base, err := w.loadBase(ctx, p)
	if err != nil {
		return nil, err
	}
	rebookings, err := w.readRebookings(ctx, in.Items, task)
	if err != nil {
		return nil, err
	}
	edges := slices.Concat([]calendar.Key{0}, p.CalendarCuts, []calendar.Key{math.MaxUint64})
	r := rebooker{
		plan: p, base: generation.NewReader(w.store, base.Manifest, movedCacheBytes, 0), first: edges[task], end: edges[task+1],
		pages: calendarPacker{run: w.run, rows: blob.Writer{Store: w.store, Table: store.Tiles}},
	}
	// Page -1 stands for the keys before the first page.
	for number := base.CalendarPage(r.first); number <= base.CalendarPage(r.end-1); number++ {
		own := sort.Search(len(rebookings), func(i int) bool { return base.CalendarPage(rebookings[i].key) > number })
		if err := r.rewrite(ctx, number, rebookings[:own]); err != nil {
			return nil, err
		}
		rebookings = rebookings[own:]
	}
	written, err := r.pages.close(ctx)
	return &calendarOutput{Replaced: r.replaced, Written: written}, err
}

func (w *Worker) readRebookings(ctx context.Context, shuffle *scratch.Shuffle, task int) ([]rebooking, error) {
	var rebookings []rebooking
	err := shuffle.Read(ctx, w.store, task, func(item []byte) error {
		r := wire.NewReader(item)
		rebookings = append(rebookings, rebooking{calendar.Key(r.Uint64()), r.Bytes(), readCalendarEdit(&r)})
		return r.Err()
	})
	slices.SortFunc(rebookings, func(a, b rebooking) int { return cmp.Or(cmp.Compare(a.key, b.key), bytes.Compare(a.id, b.id)) })
	return rebookings, err
}

// isCut reports whether another task has some of a page's keys. Then each rewrites its own part.
func (r *rebooker) isCut(number int) bool {
	return firstKey(r.base.Manifest, number) < r.first || r.end != math.MaxUint64 && r.base.CalendarPage(r.end) == number
}

// rewrite applies a page's rebookings, and passes what results to the packer unless it is the same.
func (r *rebooker) rewrite(ctx context.Context, number int, rebookings []rebooking) error {
	changed := number >= 0 && (r.plan.Full || r.isCut(number))
	if !changed && len(rebookings) == 0 {
		return r.pages.skip(ctx)
	}
	stored, err := r.ownEntries(ctx, number)
	if err != nil {
		return err
	}
	var entries []calendar.Entry
	for i := range rebookings {
		rebooking := &rebookings[i]
		at, found := slices.BinarySearchFunc(stored, rebooking, compareEntry)
		entries = append(entries, stored[:at]...)
		stored = stored[at:]
		var before calendar.Calendar
		if found {
			before = stored[0].Calendar
			stored = stored[1:]
		}
		after, err := r.rebooked(ctx, rebooking, before)
		if err != nil {
			return err
		}
		changed = changed || !bytes.Equal(before, after)
		entries = append(entries, calendar.Entry{Key: rebooking.key, ID: rebooking.id, Calendar: after})
	}
	if !changed {
		return r.pages.skip(ctx)
	}
	if number >= 0 {
		r.replaced = append(r.replaced, number)
	}
	for _, entry := range append(entries, stored...) {
		if entry.Calendar.StartsBefore(r.plan.Horizon) {
			entry.Calendar = calendar.Encode(calendar.Settle(entry.Calendar.Decode(nil), r.plan.Horizon))
		}
		if err := r.pages.add(ctx, entry); err != nil {
			return err
		}
	}
	return nil
}

func compareEntry(e calendar.Entry, r *rebooking) int {
	return cmp.Or(cmp.Compare(e.Key, r.key), bytes.Compare(e.ID, r.id))
}

// ownEntries returns those of a page's entries that are in the task's share.
func (r *rebooker) ownEntries(ctx context.Context, number int) ([]calendar.Entry, error) {
	if number < 0 {
		return nil, nil
	}
	pages, err := r.base.Read(ctx, r.base.PageSlot(generation.Calendars, number))
	if err != nil {
		return nil, err
	}
	var entries []calendar.Entry
	page := calendar.Page(pages[0])
	for i := range page.Len() {
		if entry := page.Entry(i); r.first <= entry.Key && entry.Key < r.end {
			entries = append(entries, entry)
		}
	}
	return entries, nil
}

// rebooked returns the calendar that a rebooking leaves, given the one that its key has now.
func (r *rebooker) rebooked(ctx context.Context, rebooking *rebooking, stored calendar.Calendar) (calendar.Calendar, error) {
	if rebooking.from == rebooking.key.Home() {
		return rebooking.applyTo(stored, r.plan.Horizon)
	}
	return rebooking.result(ctx, r.base, rebooking.id, r.plan.Horizon)
}

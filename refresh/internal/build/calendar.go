package build

import (
	"context"

	"lbs/internal/base/wire"
	"lbs/internal/layout/calendar"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/keyed"
	"lbs/refresh/internal/scratch"
	"lbs/refresh/internal/shelve"
	"lbs/refresh/internal/stage"
)

const (
	rebookingsName = "rebookings"
	// nightsPerItem imported nights take about the memory of one imported resource.
	nightsPerItem = 16
	// movedCacheBytes holds the pages that a task's moved resources are coming from.
	movedCacheBytes = 8 << 20
)

// chooseCalendarCuts divides the keys among tasks as the resources lie.
func chooseCalendarCuts(base *generation.Manifest, tasks int) (cuts shelve.Cuts) {
	all := base.Tiling(generation.All)
	if all == nil {
		return nil
	}
	passed := 0
	total := all.Count()
	for i := 0; i < len(all.Tiles) && len(cuts) < tasks-1; i++ {
		if passed >= total*(len(cuts)+1)/tasks {
			cuts = cuts.With(calendar.Home(all.Prefix(i).First()).FirstKey(), base.Shelves[generation.Calendars])
		}
		passed += int(all.Tiles[i].Count)
	}
	return cuts
}

// rebookAll runs the calendar stage, and gives next its shelf of calendars.
func (w *Worker) rebookAll(ctx context.Context, job *Job, p *plan, rebookings *scratch.Shuffle, next *generation.Manifest) error {
	old := job.Base.Shelves[generation.Calendars]
	if rebookings.Total() == 0 && (len(old) == 0 || !p.Full) {
		return nil
	}
	var all shelve.Output
	err := stage.Run(ctx, w.runner, job.Executor, stageCalendar, len(p.CalendarCuts)+1, &input{Plan: p, Items: rebookings}, func(_ int, output *shelve.Output) {
		all.Include(output)
	})
	next.Shelves[generation.Calendars] = all.Shelf(old)
	return err
}

func (w *Worker) rebook(ctx context.Context, in *input, base *generation.Reader, task int) (*shelve.Output, error) {
	p := in.Plan
	base = generation.NewReader(w.store, base.Manifest, movedCacheBytes, 0)
	// Waiting calendars have pages of their own, so that the manifest shows whether there are any.
	editor := shelve.Editor{
		Store: w.store, Run: w.run, Base: base, Kind: generation.Calendars, Cuts: p.CalendarCuts, Full: p.Full, Apart: calendar.Waiting.FirstKey(),
	}
	editor.Apply = func(sent keyed.Entry, stored []byte) ([]byte, error) {
		r := wire.NewReader(sent.Value)
		edit := readCalendarEdit(&r)
		switch {
		case r.Err() != nil:
			return nil, r.Err()
		case edit.from == calendar.HomeOf(sent.Key):
			return edit.applyTo(stored, p.Horizon)
		}
		return edit.result(ctx, base, sent.ID, p.Horizon)
	}
	editor.Tidy = func(value []byte) []byte {
		if nights := calendar.Calendar(value); nights.StartsBefore(p.Horizon) {
			return calendar.Encode(calendar.Settle(nights.Decode(nil), p.Horizon))
		}
		return value
	}
	return editor.Do(ctx, in.Items, task)
}

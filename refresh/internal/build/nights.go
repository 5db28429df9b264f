package build

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"

	"lbs/index/resource"
	"lbs/internal/base/wire"
	"lbs/internal/layout/calendar"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/idpage"
	"lbs/internal/layout/keyed"
)

// This file takes nights as far as the merge stage, which knows where each
// resource is. It sends them on to the calendar stage as rebookings.

// nightRun is consecutive rows of an import that are of one resource. They are
// staged as one item, which spares a copy of the id for each night:
//
//	file | line of the first | how many | id | changes
type nightRun struct {
	file, line, count int
	id                string
	changes           calendar.Changes
}

// AddNight stages a valid night, unless it has passed.
func (s *Stager) AddNight(ctx context.Context, n *resource.Night, horizon resource.Date, file string, line int) error {
	if n.Date < horizon {
		s.staged.PastNights++
		return nil
	}
	if n.ID != s.pending.id || s.pending.count == resource.MaxDaysAhead {
		if err := s.flushNights(ctx); err != nil {
			return err
		}
		s.pending = nightRun{file: s.fileNumber(file), line: line, id: n.ID, changes: s.pending.changes[:0]}
	}
	s.pending.count++
	s.pending.changes = s.pending.changes.With(calendar.NightOf(n))
	return nil
}

func (s *Stager) flushNights(ctx context.Context) error {
	run := &s.pending
	if run.count == 0 {
		return nil
	}
	s.item = s.item[:0]
	for _, number := range [...]int{run.file, run.line, run.count} {
		s.item = binary.AppendUvarint(s.item, uint64(number))
	}
	s.item = append(wire.AppendBytes(s.item, run.id), run.changes...)
	s.staged.NightCount += run.count
	return s.nights.Add(ctx, partitionOf(run.id), s.item)
}

func (in *inbox) addNights(item []byte) error {
	r := wire.NewReader(item)
	run := nightRun{file: int(r.Uvarint()), line: int(r.Uvarint()), count: int(r.Uvarint()), id: r.Text(), changes: r.Rest()}
	n := in.of(run.id)
	if n.imported == nil {
		// Appending must not write into the item's neighbour.
		run.changes = run.changes[:len(run.changes):len(run.changes)]
		n.imported = new(run)
	} else {
		n.imported.count += run.count
		n.imported.changes = append(n.imported.changes, run.changes...)
	}
	return r.Err()
}

// applyNights returns an id's live state with its imported nights, and then again those written meanwhile.
func (in *inbox) applyNights(s state, run *nightRun, meanwhile []loggedChange) (state, error) {
	deleted := slices.ContainsFunc(meanwhile, func(logged loggedChange) bool { return logged.change.Removes() })
	if !s.Exists && !deleted {
		in.counts.UnknownNights += run.count
		in.fault = firstFault(in.fault, &fault{run.file, run.line, fmt.Sprintf(
			"%q at %s is not in the catalogue; import its resource first, or use ImportOptions.SkipConflicts to leave out its nights",
			run.id, in.plan.Import.origin(row{file: run.file, line: run.line}))})
		return s, nil
	}
	in.counts.Nights += run.count
	in.countRepeats(run)
	if deleted {
		return s, nil
	}
	changes, err := beforeLiveWrites(run.changes, meanwhile)
	s.nights.changes = slices.Concat(s.nights.changes, changes)
	return s, err
}

// beforeLiveWrites returns imported changes followed by the live ones made meanwhile, for a calendar that has had those.
// A reservation or a release is a difference, so it is repeated only where a written count has wiped it out.
func beforeLiveWrites(imported calendar.Changes, meanwhile []loggedChange) (merged calendar.Changes, err error) {
	if len(meanwhile) == 0 {
		return imported, nil
	}
	all := slices.Clone(imported)
	for _, logged := range meanwhile {
		all = append(all, logged.change.Nights...)
	}
	nights, err := all.Decode(nil)
	for _, n := range calendar.Settle(nights, 0) {
		if n.Units == calendar.Unset {
			n.Reserved, n.Released = 0, 0
		}
		merged = merged.With(n)
	}
	return merged, err
}

// countRepeats counts the rows that contradict earlier ones. Most often the column that tells them apart was not read.
func (in *inbox) countRepeats(run *nightRun) {
	in.nights, _ = run.changes.Decode(in.nights[:0]) // The stages that apply them report damage.
	repeats := calendar.Contradictions(in.nights)
	if len(repeats) == 0 {
		return
	}
	example := fmt.Sprintf("%q on %v", run.id, repeats[0].Date)
	if room := repeats[0].Room; room != "" {
		example += fmt.Sprintf(", room %q", room)
	}
	in.counts.RepeatedNights += len(repeats)
	in.counts.RepeatedNight = max(in.counts.RepeatedNight, example)
}

// emitRebookings sends what becomes of an id's calendar, which follows its resource.
func (m *merger) emitRebookings(ctx context.Context, stored, next *state) error {
	from, to := stored.nights.from, next.CalendarHome()
	stays := from == to && next.nights.from == from
	if next.nights.changesNothing() && (from == calendar.Nowhere || stays) {
		return nil
	}
	id := []byte(stored.ID)
	if from != to && from != calendar.Nowhere {
		if err := m.rebook(ctx, from, id, &noNights); err != nil {
			return err
		}
	}
	return m.rebook(ctx, to, id, &next.nights)
}

// calendarHome returns where the base may have an id's calendar. It is Nowhere
// if there are none, which spares a catalogue the work of moving them.
func (m *merger) calendarHome(stored *idpage.Locator) calendar.Home {
	home := stored.CalendarHome()
	shelf := m.base.Shelves[generation.Calendars]
	last := shelf.FindKey(calendar.Nowhere.FirstKey())
	// Waiting calendars come last, on pages of their own.
	if last < 0 || home == calendar.Waiting && last == shelf.FindKey(calendar.Waiting.FirstKey()-1) {
		return calendar.Nowhere
	}
	return home
}

// rebook says what an id's calendar at a home becomes. If that has no nights, it goes.
func (m *merger) rebook(ctx context.Context, home calendar.Home, id []byte, edit *calendarEdit) error {
	m.item = edit.append(m.item[:0])
	return m.plan.CalendarCuts.Send(ctx, m.rebookings, keyed.Entry{Key: calendar.KeyOf(home, id), ID: id, Value: m.item})
}

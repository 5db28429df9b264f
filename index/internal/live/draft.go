package live

import (
	"cmp"
	"context"
	"errors"
	"maps"

	"lbs/index/internal/overlay"
	"lbs/index/resource"
	"lbs/internal/layout/calendar"
	"lbs/internal/layout/changelog"
)

// Decision chooses a change to one id from that id's state, or refuses its whole write.
//
// It may be asked more than once, and only its last answer counts. The caller
// hears that answer, even a refusal, only once all that it saw is in the log.
type Decision struct {
	ID string
	// NeedsRecord is true if the decision, or the state after it, needs the stored record.
	NeedsRecord bool
	// Decide returns the change, which need not name the id, or NoChange.
	Decide func(State) (changelog.Change, error)
}

// NoChange leaves an id as it is.
var NoChange changelog.Change

// State is an id as all earlier decisions have left it. It must not be modified or kept.
type State struct {
	*overlay.Item
	base *Snapshot
	// nights are the live changes to its calendar.
	nights []calendar.Night
}

// Rooms returns the id's room types, with their nights.
func (s State) Rooms(ctx context.Context) (calendar.Rooms, error) {
	stored, err := s.base.Reader.Calendar(ctx, s.StoredHome, []byte(s.ID))
	return stored.Rooms(s.nights), err
}

// draft is the next log entry while it is being decided.
type draft struct {
	base  *Snapshot
	entry changelog.Entry
	bytes int
	// items is the state in which the entry leaves each id.
	items items
	// nights has the live nights of each id whose calendar the entry changes.
	nights map[string][]calendar.Night
}

// newDraft starts the entry that follows a snapshot, given the state of the ids that it may change.
func newDraft(base *Snapshot, known items) *draft {
	return &draft{base: base, entry: changelog.Entry{Number: base.Overlay.Entry + 1}, items: maps.Clone(known), nights: map[string][]calendar.Night{}}
}

var errEntryFull = errors.New("the log entry has no room for this write")

// add puts all the changes of one write into the entry, or none. The error is
// errEntryFull, or else the write's refusal.
func (d *draft) add(decisions []Decision) (err error) {
	earlier := len(d.entry.Changes)
	defer func() {
		if err != nil {
			d.entry.Changes = d.entry.Changes[:earlier]
		}
	}()
	changed, changedNights, bytes := items{}, map[string][]calendar.Night{}, 0
	for _, decision := range decisions {
		item := cmp.Or(changed[decision.ID], d.items[decision.ID])
		nights, drafted := changedNights[decision.ID]
		if !drafted {
			nights = d.liveNights(decision.ID)
		}
		change, err := decision.Decide(State{item, d.base, nights})
		if err != nil {
			return err
		}
		if change.Kind == NoChange.Kind {
			continue
		}
		change.ID = decision.ID
		d.entry.Changes = append(d.entry.Changes, change)
		changed[change.ID] = d.base.after(item, &change, d.entry.Number)
		if change.Kind == changelog.SetNights {
			changedNights[change.ID] = change.Nights.After(nights)
		} else if change.Removes() {
			changedNights[change.ID] = nil
		}
		bytes += change.Size()
	}
	switch {
	case bytes > changelog.MaxEntryBytes:
		return resource.Invalid("resources", "take %d bytes; the limit for one call is %d", bytes, changelog.MaxEntryBytes)
	case d.bytes+bytes > changelog.MaxEntryBytes:
		return errEntryFull
	}
	d.bytes += bytes
	maps.Copy(d.items, changed)
	maps.Copy(d.nights, changedNights)
	return nil
}

func (d *draft) liveNights(id string) []calendar.Night {
	if nights, drafted := d.nights[id]; drafted {
		return nights
	}
	return overlay.Nights(&d.base.Overlay, id)
}

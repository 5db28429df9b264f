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
	draft *draft
}

// Nights returns the id's nights that have not passed, by date.
func (s State) Nights(ctx context.Context) ([]resource.Night, error) {
	base := s.draft.base
	drafted := overlay.Span{Nights: map[string][]calendar.Night{s.ID: overlay.Nights(&base.Overlay, s.ID)}}
	for i := range s.draft.entry.Changes {
		if change := &s.draft.entry.Changes[i]; change.ID == s.ID {
			base.addNights(&drafted, change)
		}
	}
	stored, err := base.Reader.Calendar(ctx, s.StoredHome, []byte(s.ID))
	return nightsOf(s.ID, stored, drafted.Nights[s.ID]), err
}

// draft is the next log entry while it is being decided.
type draft struct {
	base  *Snapshot
	entry changelog.Entry
	bytes int
	// items is the state in which the entry leaves each id.
	items items
}

// newDraft starts the entry that follows a snapshot, given the state of the ids that it may change.
func newDraft(base *Snapshot, known items) *draft {
	return &draft{base: base, entry: changelog.Entry{Number: base.Overlay.Entry + 1}, items: maps.Clone(known)}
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
	changed, bytes := items{}, 0
	for _, decision := range decisions {
		item := cmp.Or(changed[decision.ID], d.items[decision.ID])
		change, err := decision.Decide(State{item, d})
		if err != nil {
			return err
		}
		if change.Kind == NoChange.Kind {
			continue
		}
		change.ID = decision.ID
		d.entry.Changes = append(d.entry.Changes, change)
		changed[change.ID] = d.base.after(item, &change, d.entry.Number)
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
	return nil
}

// Package head is the one row that says which generation is current. It
// changes only by compare-and-set, which makes publishing atomic.
package head

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"lbs/index/resource"
	"lbs/index/store"
	"lbs/internal/base/wire"
	"lbs/internal/layout/category"
)

const (
	key    = "head"
	column = "v"
)

// Head is stored as JSON.
type Head struct {
	Format int `json:"format"`
	// Revision counts the updates, so that no two heads are equal.
	Revision uint64 `json:"revision"`
	// LastRun is the last run id given out. A generation has the id of the
	// run that published it, and generation 0 is the empty one.
	LastRun uint32     `json:"last_run"`
	Current Generation `json:"current"`
	// Retired are the earlier generations not yet collected, oldest first.
	Retired []Generation `json:"retired,omitempty"`
	// Running are the runs that may still publish.
	Running []Run `json:"running,omitempty"`
	// Abandoned are the runs that never will, whose rows await collection.
	Abandoned []uint32 `json:"abandoned,omitempty"`
	// Finished are the other runs that have ended, whose scratch rows await collection.
	Finished []uint32 `json:"finished,omitempty"`
	// LastImport is the newest entry of the history.
	LastImport Import `json:"last_import,omitzero"`
	// Trimmed is the last log entry that may have been removed.
	Trimmed uint64 `json:"trimmed"`
	// Refreshed is when a refresh last succeeded, even one with nothing to do.
	Refreshed time.Time `json:"refreshed,omitzero"`
	// Copy, while it is set, names the copy that is filling the store.
	Copy string `json:"copy,omitempty"`

	Settings Settings `json:"settings,omitzero"`

	// Lineage is a random name that a store shares with its copies. It names their log of erasures.
	Lineage string `json:"lineage,omitempty"`
	Origin  Origin `json:"origin,omitzero"`
}

// Origin is set in a store that began as a copy.
type Origin struct {
	// Location is that of the store that was copied.
	Location string `json:"location"`
	// Unused is true until the copy has been put into service.
	Unused bool `json:"unused,omitempty"`
}

// Generation names a published generation.
type Generation struct {
	ID uint32 `json:"id"`
	// Absorbed is the last log entry whose changes are in its tiles.
	Absorbed  uint64    `json:"absorbed"`
	Published time.Time `json:"published,omitzero"`
	// KeepUntil puts off the collection of the last generation before an upgrade,
	// from which the earlier release's servers answer until they are replaced.
	KeepUntil time.Time `json:"keep_until,omitzero"`
}

// Import names a published import by its number and its run.
type Import struct {
	Number int    `json:"number"`
	Run    uint32 `json:"run"`
}

// Run is a refresh, the staging of an import, or a long read, that is under way.
type Run struct {
	ID uint32 `json:"id"`
	// Token tells its owner that the update which added it went through.
	Token string `json:"token"`
	// Builds is false for a run that only stages rows or reads.
	Builds bool `json:"builds"`
	// Floor is a log entry from before the run began. Later ones are kept, for an import to apply again.
	Floor uint64 `json:"floor"`
	// Holds, if set, is a generation that must not be collected, nor any later one, nor their log entries.
	Holds *uint32 `json:"holds,omitempty"`
	// Heartbeat decides when others stop waiting, never what is true.
	Heartbeat time.Time `json:"heartbeat"`
}

// Run returns the running run with that id, or nil.
func (h *Head) Run(id uint32) *Run {
	if i := slices.IndexFunc(h.Running, func(run Run) bool { return run.ID == id }); i >= 0 {
		return &h.Running[i]
	}
	return nil
}

// Held reports whether a generation must stay, for a running run or until some time.
func (h *Head) Held(generation uint32) bool {
	kept := slices.ContainsFunc(h.Retired, func(g Generation) bool { return g.ID == generation && time.Now().Before(g.KeepUntil) })
	return kept || slices.ContainsFunc(h.Running, func(run Run) bool { return run.Holds != nil && *run.Holds <= generation })
}

// Stop moves a run from Running to Finished or Abandoned, and reports whether it was there.
func (h *Head) Stop(id uint32, to *[]uint32) bool {
	if h.Run(id) == nil {
		return false
	}
	h.Running = slices.DeleteFunc(h.Running, func(run Run) bool { return run.ID == id })
	*to = append(*to, id)
	return true
}

// Load reads the head. That of a new store has revision 0.
func Load(ctx context.Context, s store.Store) (Head, error) {
	h, _, err := load(ctx, s)
	return h, err
}

func load(ctx context.Context, s store.Store) (h Head, stored []byte, err error) {
	row, err := s.Get(ctx, store.Meta, key, store.Only(column))
	if err != nil {
		return Head{}, nil, err
	}
	stored = row.Value(column)
	if stored == nil {
		return Head{Format: Format}, nil, nil
	}
	// A newer head may not fit this struct, yet its format still decodes.
	err = json.Unmarshal(stored, &h)
	if h.Format > Format {
		return Head{}, nil, fmt.Errorf("%w: its format is %d and this one reads up to %d; upgrade lbs", ErrNewerFormat, h.Format, Format)
	}
	if err != nil {
		return Head{}, nil, fmt.Errorf("the head row: %w: %w", wire.ErrCorrupt, err)
	}
	if h.Copy != "" {
		return Head{}, stored, ErrPartialCopy
	}
	return h, stored, nil
}

// Update stores what edit makes of the head, unless edit reports no change,
// and returns the result. edit runs again if the head moved meanwhile, and may
// then see its own earlier work.
func Update(ctx context.Context, s store.Store, edit func(*Head) (changed bool)) (Head, error) {
	for {
		h, stored, err := load(ctx, s)
		if err != nil || !edit(&h) {
			return h, err
		}
		h.Revision++
		if h.Lineage == "" && h.Format == Format {
			h.Lineage = rand.Text()
		}
		next, err := json.Marshal(h)
		if err != nil {
			return Head{}, err
		}
		if swapped, err := s.Swap(ctx, store.Meta, key, column, stored, next); swapped || err != nil {
			return h, err
		}
	}
}

// Create records the format in a new store, and checks that of an old one.
func Create(ctx context.Context, s store.Store) (Head, error) {
	return Update(ctx, s, func(h *Head) bool { return h.Revision == 0 })
}

// Format is the version of the stored layout that this program serves and
// writes. A store of an earlier one is only upgraded or copied. The head's format
// is also that of its current generation: an upgrade changes both at once.
const Format = 3

var (
	// ErrNewerFormat is wrapped by the error for a store that a later release wrote.
	ErrNewerFormat = errors.New("the store was written by a newer lbs")
	// ErrNeedsUpgrade is wrapped by the error for a store of an earlier format.
	ErrNeedsUpgrade = errors.New("run lbs upgrade")
)

// Require returns an error unless format is the current one. The feature is
// what needs it, as in "a refresh".
func Require(format int, feature string) error {
	if format >= Format {
		return nil
	}
	return fmt.Errorf("%s needs store format %d, and this store is in format %d: %w", feature, Format, format, ErrNeedsUpgrade)
}

// Settings say how lbs treats the catalogue's attributes. They are in the head
// because every server already follows it.
type Settings struct {
	// SearchAttributes are searched by a typed query, beside the name.
	SearchAttributes []string `json:"search_attributes,omitempty"`
	// PrivateAttributes are kept from callers who are not trusted with them.
	PrivateAttributes resource.Private `json:"private_attributes,omitempty"`
	// JoinSources are the sources whose records are joined into places, in order of trust.
	JoinSources []string `json:"join_sources,omitempty"`
	// PrivateCategories are kept from the same callers, whole.
	PrivateCategories category.Set `json:"private_categories,omitempty"`
	// Files has the digest of each large setting, by its name: see package settingfile.
	Files map[string]string `json:"files,omitempty"`
}

// Equal reports whether two settings are the same.
func (s Settings) Equal(other Settings) bool {
	return maps.Equal(s.Files, other.Files) && slices.Equal(s.PrivateCategories, other.PrivateCategories) && slices.Equal(s.JoinSources, other.JoinSources) &&
		slices.Equal(s.SearchAttributes, other.SearchAttributes) && slices.Equal(s.PrivateAttributes, other.PrivateAttributes)
}

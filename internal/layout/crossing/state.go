package crossing

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"time"

	"lbs/index/store"
	"lbs/internal/base/wire"
)

// Fence watches the movers of one category in the areas of another.
type Fence struct {
	ID            string `json:"id"`
	AreaCategory  string `json:"area_category"`
	MoverCategory string `json:"mover_category"`
	// Dwell is how long a mover must stay to dwell. With zero it never does.
	Dwell time.Duration `json:"dwell,omitempty"`

	// Since is when the fence was made, in Unix nanoseconds. No two fences have the same.
	Since int64 `json:"since"`
	// After is an entry that comes before all its crossings.
	After uint64 `json:"after"`
}

// State is one row, each of whose columns holds JSON.
type State struct {
	Fences []Fence // by id
	// Keep is how long crossings are kept, and Trimmed the last entry that no longer is.
	Keep    time.Duration
	Trimmed uint64

	checkpoints [Shares]version
	row         store.Row
}

const (
	fencesColumn  = "fences"
	keepColumn    = "keep"
	trimmedColumn = "trimmed"

	defaultKeep = 7 * 24 * time.Hour
)

// Load reads the state. A store that has never had a fence has one too.
func Load(ctx context.Context, s store.Store) (*State, error) {
	row, err := s.Get(ctx, table, stateKey, store.Range{})
	if err != nil {
		return nil, err
	}
	st := &State{Keep: defaultKeep, row: row}
	targets := map[string]any{fencesColumn: &st.Fences, keepColumn: &st.Keep, trimmedColumn: &st.Trimmed}
	for share := range Shares {
		targets[checkpointColumn(share)] = &st.checkpoints[share]
	}
	for _, column := range row.Columns {
		if target, known := targets[column.Name]; known && json.Unmarshal(column.Value, target) != nil {
			return nil, fmt.Errorf("%w: the column %s of the fences' state", wire.ErrCorrupt, column.Name)
		}
	}
	return st, nil
}

// SetFences reports false if the fences may have changed since the state was loaded.
func (st *State) SetFences(ctx context.Context, s store.Store, fences []Fence) (bool, error) {
	value, err := json.Marshal(fences)
	if err != nil {
		return false, err
	}
	return s.Swap(ctx, table, stateKey, fencesColumn, st.row.Value(fencesColumn), value)
}

// SetKeep says how long crossings are kept from now on.
func SetKeep(ctx context.Context, s store.Store, keep time.Duration) error {
	return setColumn(ctx, s, keepColumn, keep)
}

// Start returns the entry after which the crossings of the present fences lie.
func (st *State) Start() uint64 {
	start := uint64(math.MaxUint64)
	for _, fence := range st.Fences {
		start = min(start, fence.After)
	}
	return max(start, st.Trimmed)
}

// checkpointed returns the last entry that no share needs.
func (st *State) checkpointed() uint64 {
	oldest := uint64(math.MaxUint64)
	for _, v := range st.checkpoints {
		oldest = min(oldest, v.Entry)
	}
	return max(oldest, st.Start())
}

// Delivered returns the cursor up to which a destination has had the crossings, or "".
func Delivered(ctx context.Context, s store.Store, destination string) (cursor string, err error) {
	row, err := s.Get(ctx, table, deliveredKey, store.Only(destination))
	return string(row.Value(destination)), err
}

// SetDelivered needs no compare-and-set: a write that lands late only has some crossings delivered again.
func SetDelivered(ctx context.Context, s store.Store, destination, cursor string) error {
	return s.Put(ctx, table, store.Row{Key: deliveredKey, Columns: []store.Column{{Name: destination, Value: []byte(cursor)}}})
}

func setColumn(ctx context.Context, s store.Store, column string, value any) error {
	encoded, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return s.Put(ctx, table, store.Row{Key: stateKey, Columns: []store.Column{{Name: column, Value: encoded}}})
}

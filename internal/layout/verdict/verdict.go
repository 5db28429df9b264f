// Package verdict keeps what people have decided about pairs of records: that
// they are one place, or two. Each pair has a row of the meta table, which no
// import touches:
//
//	"verdict/" the lesser id | 0 | the greater id  →  same(1) | Unix microseconds(8)
package verdict

import (
	"context"
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/cespare/xxhash/v2"

	"lbs/index/store"
	"lbs/internal/base/wire"
)

const (
	keyPrefix = "verdict/"
	column    = "v"
)

// MaxSpanM is how far apart two records of one place may lie, in metres.
const MaxSpanM = 5000

// Verdict says whether two records are one place.
type Verdict struct {
	IDs  [2]string
	Same bool
	// Micros is when it was given. Of verdicts that cannot all hold, the later do.
	Micros int64
}

func (v *Verdict) key() string {
	return keyPrefix + min(v.IDs[0], v.IDs[1]) + "\x00" + max(v.IDs[0], v.IDs[1])
}

func (v *Verdict) value() []byte {
	return binary.LittleEndian.AppendUint64(wire.AppendBool(nil, v.Same), uint64(v.Micros))
}

// Hash tells v from every other verdict, also an earlier one on its pair.
func (v *Verdict) Hash() uint64 { return xxhash.Sum64(append(v.value(), v.key()...)) }

// Put stores a verdict, in the place of any on the same pair.
func Put(ctx context.Context, s store.Store, v Verdict) error {
	return s.Put(ctx, store.Meta, store.Row{Key: v.key(), Columns: []store.Column{{Name: column, Value: v.value()}}})
}

// All returns every verdict.
func All(ctx context.Context, s store.Store) (verdicts []Verdict, err error) {
	err = s.Scan(ctx, store.Meta, store.Prefix(keyPrefix), func(row store.Row) error {
		first, second, _ := strings.Cut(row.Key[len(keyPrefix):], "\x00")
		r := wire.NewReader(row.Value(column))
		verdicts = append(verdicts, Verdict{IDs: [2]string{first, second}, Same: r.Bool(), Micros: int64(r.Uint64())})
		if err := r.Err(); err != nil {
			return fmt.Errorf("the verdict on %q and %q: %w", first, second, err)
		}
		return nil
	})
	return verdicts, err
}

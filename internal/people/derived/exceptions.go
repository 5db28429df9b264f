package derived

import (
	"context"
	"encoding/binary"
	"maps"
	"math"
	"slices"

	"lbs/index/event"
	"lbs/internal/base/wire"
	"lbs/internal/people/journal"
)

// Exceptions are those to "ids that share an entry are one person", as a run found them.
type Exceptions struct {
	Cuts   []journal.Pair
	Shared map[journal.Key]Accounts
}

// accountKinds is how many kinds of id are accounts. They come first.
const accountKinds = int(event.Device)

// Accounts counts, by kind, the accounts that an id touches.
type Accounts [accountKinds]int

// Most returns the largest count.
func (a Accounts) Most() int { return slices.Max(a[:]) }

// Exceptions writes  [ two keys(24) ] | [ key(12) three counts ].
func (w *Writer) Exceptions(ctx context.Context, b *Exceptions) error {
	data := binary.AppendUvarint(nil, uint64(len(b.Cuts)))
	for _, cut := range b.Cuts {
		data = append(append(data, cut[0][:]...), cut[1][:]...)
	}
	data = binary.AppendUvarint(data, uint64(len(b.Shared)))
	for _, id := range slices.SortedFunc(maps.Keys(b.Shared), journal.Key.Compare) {
		data = append(data, id[:]...)
		for _, count := range b.Shared[id] {
			data = binary.AppendUvarint(data, uint64(max(0, count)))
		}
	}
	return w.blob(ctx, kindExceptions, 0, data)
}

func decodeExceptions(data []byte) (*Exceptions, error) {
	r := wire.NewReader(data)
	b := &Exceptions{Shared: map[journal.Key]Accounts{}}
	for range r.Count(2 * keyBytes) {
		b.Cuts = append(b.Cuts, journal.Pair{readKey(&r), readKey(&r)})
	}
	for range r.Count(keyBytes) {
		id := readKey(&r)
		var accounts Accounts
		for kind := range accounts {
			accounts[kind] = readBelow(&r, math.MaxInt)
		}
		b.Shared[id] = accounts
	}
	return b, r.Err()
}

// Exceptions reads that of the newest layer.
func (r *Reader) Exceptions(ctx context.Context) (*Exceptions, error) {
	data, err := r.blob(ctx, r.Run, kindExceptions, 0)
	if err != nil {
		return nil, err
	}
	return decodeExceptions(data)
}

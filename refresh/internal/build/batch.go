package build

import (
	"context"
	"encoding/binary"

	"lbs/internal/base/wire"
	"lbs/internal/layout/postings"
	"lbs/refresh/internal/scratch"
)

const postingChangesName = "posting changes"

// batchKind says what a batch's postings are.
type batchKind byte

const (
	addedPostings batchKind = iota
	removedPostings
	// addedEntries are the dictionary's. They are kept apart because they come in no order.
	addedEntries
	batchKinds
)

// batch is some postings of one shard, on their way from the terms stage to the postings stage:
//
//	shard(1) | kind(1) | [ the term's last three bytes | its place less the one before, a signed varint ]…
type batch []byte

const (
	batchHeadBytes = 2
	batchTermBytes = 3
	// heldPostings is how many a writer gathers, some 4 MB, before it passes them on.
	heldPostings = 768 << 10
)

func (b batch) shard() int      { return int(b[0]) }
func (b batch) kind() batchKind { return batchKind(b[1]) }

func (b batch) appendPostings(dst []postings.Posting) ([]postings.Posting, error) {
	var place int64
	for rest := b[batchHeadBytes:]; len(rest) > 0; {
		if len(rest) <= batchTermBytes {
			return nil, wire.ErrCorrupt
		}
		step, size := binary.Varint(rest[batchTermBytes:])
		if size <= 0 {
			return nil, wire.ErrCorrupt
		}
		place += step
		// A posting has no room for the fourth byte, which is not the term's.
		dst = append(dst, postings.NewPosting(postings.Term(binary.LittleEndian.Uint32(rest)), postings.Place(place)))
		rest = rest[batchTermBytes+size:]
	}
	return dst, nil
}

// batchWriter sends postings to the tasks that write their shards.
type batchWriter struct {
	plan    *textPlan
	shuffle *scratch.Writer
	filling [batchKinds][postings.Shards]fillingBatch
	held    int
}

type fillingBatch struct {
	batch batch
	last  postings.Place
}

func (w *batchWriter) add(kind batchKind, term postings.Term, place postings.Place) {
	f := &w.filling[kind][term.Shard()]
	if len(f.batch) == 0 {
		f.batch = append(f.batch, byte(term.Shard()), byte(kind))
		f.last = 0
	}
	f.batch = binary.AppendVarint(append(f.batch, byte(term), byte(term>>8), byte(term>>16)), int64(place-f.last))
	f.last = place
	w.held++
}

func (w *batchWriter) flushIfFull(ctx context.Context) error {
	if w.held < heldPostings {
		return nil
	}
	return w.flush(ctx)
}

func (w *batchWriter) flush(ctx context.Context) error {
	w.held = 0
	for kind := range batchKinds {
		for shard := range postings.Shards {
			f := &w.filling[kind][shard]
			if len(f.batch) == 0 {
				continue
			}
			if err := w.shuffle.Add(ctx, w.plan.postingsTask(shard), f.batch); err != nil {
				return err
			}
			f.batch = f.batch[:0]
		}
	}
	return nil
}

func (w *batchWriter) close(ctx context.Context) (*scratch.Shuffle, error) {
	if err := w.flush(ctx); err != nil {
		return nil, err
	}
	written, err := w.shuffle.Close(ctx)
	return &written, err
}

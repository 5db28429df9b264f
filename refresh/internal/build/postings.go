package build

import (
	"context"
	"slices"

	"lbs/index/store"
	"lbs/internal/base/pace"
	"lbs/internal/base/wire"
	"lbs/internal/layout/blob"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/postings"
	"lbs/refresh/internal/scratch"
)

// poster is one postings task. It applies the changes of some shards to their pages.
type poster struct {
	run  uint32
	base *generation.Reader
	rows blob.Writer
	// pages is the next generation's, for the shards that are done.
	pages generation.Shelf

	added, removed        []postings.Posting
	stored, edited, spare []postings.Posting
}

// post returns the pages of a task's shards, both those that it wrote and those that stay.
func (w *Worker) post(ctx context.Context, in *input, base *generation.Reader, task int) (generation.Shelf, error) {
	plan := in.Text
	batches, err := w.readBatches(ctx, in.Items, task)
	if err != nil {
		return nil, err
	}
	p := poster{run: w.run, base: base, rows: blob.Writer{Store: w.store, Table: store.Tiles}}
	for shard := range postings.Shards {
		if plan.postingsTask(shard) != task {
			continue
		}
		if err := p.sortChanges(ctx, batches[shard]); err != nil {
			return nil, err
		}
		batches[shard] = nil
		var old postings.Pages
		if !plan.Afresh {
			old = base.Postings.Shard(shard)
		}
		if err := p.editShard(ctx, shard, old); err != nil {
			return nil, err
		}
	}
	return p.pages, p.rows.Flush(ctx)
}

func (w *Worker) readBatches(ctx context.Context, shuffle *scratch.Shuffle, task int) (batches [postings.Shards][]batch, err error) {
	err = shuffle.Read(ctx, w.store, task, func(item []byte) error {
		if len(item) < batchHeadBytes {
			return wire.ErrCorrupt
		}
		shard := batch(item).shard()
		batches[shard] = append(batches[shard], item)
		return nil
	})
	return batches, err
}

// sortChanges unpacks the batches of one shard.
func (p *poster) sortChanges(ctx context.Context, batches []batch) (err error) {
	p.added = p.added[:0]
	p.removed = p.removed[:0]
	for _, b := range batches {
		pace.Step(ctx)
		into := &p.added
		if b.kind() == removedPostings {
			into = &p.removed
		}
		if *into, err = b.appendPostings(*into); err != nil {
			return err
		}
	}
	p.spare = postings.Sort(p.added, p.spare)
	pace.Step(ctx)
	p.spare = postings.Sort(p.removed, p.spare)
	p.added, p.removed = postings.Cancel(p.added, p.removed)
	return nil
}

// pageEdit is the changes that fall in one of the base's pages.
type pageEdit struct {
	page           int
	added, removed []postings.Posting
}

func (p *poster) editShard(ctx context.Context, shard int, old postings.Pages) error {
	if old.Len() == 0 {
		p.edited = postings.Apply(p.edited[:0], nil, p.added, nil)
		return p.write(ctx, shard, postings.Start{})
	}
	shelf := p.base.Shelves[generation.Postings]
	done := int(old.First)
	for edits := range slices.Chunk(p.divide(old), pagesPerRead) {
		slots := make([]generation.Slot, len(edits))
		for i, edit := range edits {
			slots[i] = p.base.PageSlot(generation.Postings, edit.page)
		}
		rows, err := p.base.Read(ctx, slots...)
		if err != nil {
			return err
		}
		for i, edit := range edits {
			pace.Step(ctx)
			p.stored = postings.Page(rows[i]).AppendPostings(p.stored[:0])
			p.edited = postings.Apply(p.edited[:0], p.stored, edit.added, edit.removed)
			// The dictionary mostly has a new resource's words already.
			if slices.Equal(p.edited, p.stored) {
				continue
			}
			p.pages = append(p.pages, shelf[done:edit.page]...)
			done = edit.page + 1
			if err := p.write(ctx, shard, p.base.Postings.Start(edit.page)); err != nil {
				return err
			}
		}
	}
	p.pages = append(p.pages, shelf[done:old.End]...)
	return nil
}

// divide shares a shard's changes among its pages.
func (p *poster) divide(old postings.Pages) (edits []pageEdit) {
	added, removed := p.added, p.removed
	for page := int(old.First); page < int(old.End); page++ {
		adds, removals := len(added), len(removed)
		if page+1 < int(old.End) {
			next := p.base.Postings.Floor(page + 1)
			adds, _ = slices.BinarySearch(added, next)
			removals, _ = slices.BinarySearch(removed, next)
		}
		if adds+removals > 0 {
			edits = append(edits, pageEdit{page, added[:adds], removed[:removals]})
		}
		added = added[adds:]
		removed = removed[removals:]
	}
	return edits
}

// write stores the edited postings, which take the place of the page that began at was.
func (p *poster) write(ctx context.Context, shard int, was postings.Start) error {
	return postings.Cut(shard, p.edited, was, func(start postings.Start, value []byte) error {
		page, err := generation.WritePage(ctx, &p.rows, generation.Postings, p.run, start.Name(), value)
		p.pages = append(p.pages, page)
		return err
	})
}

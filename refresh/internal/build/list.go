package build

import (
	"context"
	"slices"

	"lbs/index/store"
	"lbs/internal/layout/blob"
	"lbs/internal/layout/generation"
	"lbs/refresh/internal/stage"
)

const (
	listsPerTask = 2048
	// draftCacheBytes holds the neighbourhoods that a worker's tasks are passing through.
	draftCacheBytes = 64 << 20
)

// draft is the next generation with its members written and its shortlists not.
type draft struct {
	reader *generation.Reader
	// shares are the outdated tiles of each task.
	shares [][]outdated
}

type outdated struct {
	tiling *generation.Tiling
	number int
}

func newDraft(s store.Store, manifest *generation.Manifest) *draft {
	var all []outdated
	for _, tiling := range manifest.Tilings {
		for number := range tiling.Tiles {
			if tiling.Tiles[number].ListsRun == manifest.ID {
				all = append(all, outdated{tiling, number})
			}
		}
	}
	perTask := min(listsPerTask, max(itemsForTwo, (len(all)+1)/2))
	return &draft{generation.NewReader(s, manifest, draftCacheBytes, 0), slices.Collect(slices.Chunk(all, perTask))}
}

// listAll runs the list stage, and gives next's outdated tiles their bounds.
func (w *Worker) listAll(ctx context.Context, job *Job, next *generation.Manifest, result *Result) error {
	in := new(input)
	d := w.addDraft(in, job, next)
	return stage.Run(ctx, w.runner, job.Executor, stageList, len(d.shares), in, func(task int, output *[][2]float32) {
		for i, at := range d.shares[task] {
			entry := &at.tiling.Tiles[at.number]
			entry.NearestBound, entry.BestBound = (*output)[i][0], (*output)[i][1]
			result.Shortlists++
		}
	})
}

// addDraft gives a stage's tasks the next generation as far as it has been made.
func (w *Worker) addDraft(in *input, job *Job, next *generation.Manifest) *draft {
	d := newDraft(w.store, next)
	in.draft.Set(d)
	if job.Remote {
		in.Draft = next.Encode()
	}
	return d
}

func (w *Worker) loadDraft(in *input) (*draft, error) {
	return in.draft.Get(func() (*draft, error) {
		manifest, err := generation.Decode(in.Draft)
		if err != nil {
			return nil, err
		}
		return newDraft(w.store, manifest), nil
	})
}

// list returns the nearest and the best bound of each tile in a task's share.
func (w *Worker) list(ctx context.Context, in *input, task int) ([][2]float32, error) {
	d, err := w.loadDraft(in)
	if err != nil {
		return nil, err
	}
	share := d.shares[task]
	// Most of what the lists draw on is the share's own tiles: fetch those by scans.
	own := make([]generation.Slot, len(share))
	for i, at := range share {
		own[i] = at.tiling.MembersSlot(at.number)
	}
	if _, err := d.reader.Read(ctx, own...); err != nil {
		return nil, err
	}
	l := lister{reader: d.reader}
	rows := blob.Writer{Store: w.store, Table: store.Tiles}
	limits := make([][2]float32, len(share))
	for i, at := range share {
		prefix := at.tiling.Prefix(at.number)
		list, found, err := l.shortlist(ctx, at.tiling, prefix)
		if err == nil {
			err = rows.Add(ctx, generation.ShortlistKey(w.run, at.tiling.Name, prefix), list)
		}
		if err != nil {
			return nil, err
		}
		limits[i] = [2]float32{found.nearest, found.best}
	}
	return limits, rows.Flush(ctx)
}

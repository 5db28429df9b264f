package build

import (
	"context"
	"slices"

	"lbs/grid"
	"lbs/internal/base/pace"
	"lbs/internal/layout/area"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/idpage"
	"lbs/internal/layout/keyed"
	"lbs/internal/layout/record"
	"lbs/refresh/internal/scratch"
	"lbs/refresh/internal/shelve"
	"lbs/refresh/internal/stage"
)

const (
	areaEditsName  = "areas"
	coverEditsName = "covers"
)

// cutsOn divides a shelf of areas or covers among tasks as the resources lie.
func (p *plan) cutsOn(shelf generation.Shelf) (cuts shelve.Cuts) {
	for _, cut := range p.Cuts {
		if cut.Tiling == generation.All {
			cuts = cuts.With(area.FirstKey(cut.Cell), shelf)
		}
	}
	return cuts
}

// emitArea sends what becomes of the area of a resource that has changed. It is kept at the resource's cell.
func (m *merger) emitArea(ctx context.Context, old, next *idpage.Locator, latest record.Record) error {
	send := func(at *idpage.Locator, value []byte) error {
		id := []byte(at.ID)
		return m.plan.AreaCuts.Send(ctx, m.areas, keyed.Entry{Key: area.KeyOf(at.Spot.Cell(), id), ID: id, Value: value})
	}
	isReplaced := next.HasArea && next.Spot.Cell() == old.Spot.Cell()
	if old.HasArea && !isReplaced {
		if err := send(old, nil); err != nil {
			return err
		}
	}
	if !next.HasArea {
		return nil
	}
	given := area.Stored{Tiling: []byte(next.Tiling), Area: latest.Covered()}
	return send(next, given.Encode(nil))
}

type areaOutput struct {
	shelve.Output
	CoverEdits scratch.Shuffle
	// CoverLengths are those of the covers that it adds.
	CoverLengths uint32
}

// shelveAreas runs the area stage and the cover stage, and gives next those shelves.
func (w *Worker) shelveAreas(ctx context.Context, job *Job, p *plan, edits *scratch.Shuffle, next *generation.Manifest) error {
	next.CoverLengths = job.Base.CoverLengths
	if edits.Total() == 0 && (next.CoverLengths == 0 || !p.Full) {
		return nil
	}
	var (
		areas, covers shelve.Output
		coverEdits    scratch.Shuffle
	)
	err := stage.Run(ctx, w.runner, job.Executor, stageArea, len(p.AreaCuts)+1, &input{Plan: p, Items: edits}, func(_ int, output *areaOutput) {
		areas.Include(&output.Output)
		coverEdits.Include(&output.CoverEdits)
		next.CoverLengths |= output.CoverLengths
	})
	if err != nil {
		return err
	}
	err = stage.Run(ctx, w.runner, job.Executor, stageCover, len(p.CoverCuts)+1, &input{Plan: p, Items: &coverEdits}, func(_ int, output *shelve.Output) {
		covers.Include(output)
	})
	next.Shelves[generation.Areas] = areas.Shelf(job.Base.Shelves[generation.Areas])
	next.Shelves[generation.Covers] = covers.Shelf(job.Base.Shelves[generation.Covers])
	return err
}

func (w *Worker) editAreas(ctx context.Context, in *input, base *generation.Reader, task int) (*areaOutput, error) {
	p := in.Plan
	var output areaOutput
	coverEdits := scratch.NewWriter(w.store, w.run, coverEditsName, task)
	editor := shelve.Editor{Store: w.store, Run: w.run, Base: base, Kind: generation.Areas, Cuts: p.AreaCuts, Full: p.Full}
	editor.Apply = func(edit keyed.Entry, stored []byte) ([]byte, error) {
		before, after := area.Read(stored), area.Read(edit.Value)
		if before.Equal(&after) {
			return stored, nil
		}
		pace.Step(ctx)
		covers := area.CoversOf(after.Area)
		for _, cover := range covers {
			output.CoverLengths |= 1 << cover.Prefix.Bits()
		}
		for _, entry := range coverChanges(edit, before.Prefixes(), covers, &after) {
			if err := p.CoverCuts.Send(ctx, coverEdits, entry); err != nil {
				return nil, err
			}
		}
		return after.Encode(covers), nil
	}
	pages, err := editor.Do(ctx, in.Items, task)
	if err != nil {
		return nil, err
	}
	output.Output = *pages
	output.CoverEdits, err = coverEdits.Close(ctx)
	return &output, err
}

// coverChanges returns the edits that take an area from under some prefixes, and enter its new covers.
func coverChanges(of keyed.Entry, old []grid.Prefix, covers []area.Cover, stored *area.Stored) (edits []keyed.Entry) {
	home := area.HomeOf(of.Key)
	for _, cover := range covers {
		edits = append(edits, keyed.Entry{Key: area.CoverKey(cover.Prefix, home), ID: of.ID, Value: cover.Encode(stored)})
		old = slices.DeleteFunc(old, func(prefix grid.Prefix) bool { return prefix == cover.Prefix })
	}
	for _, prefix := range old {
		edits = append(edits, keyed.Entry{Key: area.CoverKey(prefix, home), ID: of.ID})
	}
	return edits
}

func (w *Worker) editCovers(ctx context.Context, in *input, base *generation.Reader, task int) (*shelve.Output, error) {
	editor := shelve.Editor{Store: w.store, Run: w.run, Base: base, Kind: generation.Covers, Cuts: in.Plan.CoverCuts, Full: in.Plan.Full}
	editor.Apply = func(edit keyed.Entry, _ []byte) ([]byte, error) { return edit.Value, nil }
	return editor.Do(ctx, in.Items, task)
}

package stages

import (
	"context"
	"slices"

	"lbs/index"
	"lbs/internal/layout/head"
	"lbs/internal/people/derived"
	"lbs/internal/people/ranking"
	"lbs/refresh/internal/people/learn"
)

const (
	// catalogueCache is for the searches of training.
	catalogueCache = 64 << 20
	// sampledRegions is how many the model and the category statistics are learned from. A sample of
	// people would not do: it would thin out the counts that the model must learn to weigh.
	sampledRegions = 3
)

// fit settles the model and the category statistics.
func (d *driver) fit(ctx context.Context) error {
	if d.Extent < Refit {
		d.after.Model = d.before.Model
		d.CategoryStats = d.before.CategoryStats
		d.Next.Examples = d.Base.Examples
		d.Next.Fitted = d.Base.Fitted
		return nil
	}
	_, err := d.runStage(ctx, "train", 1, func(_ int, out *output) {
		d.after.Model = ranking.ImportModel(out.Weights)
		d.CategoryStats = out.CategoryStats
		d.Next.Examples = out.Examples
		d.Next.Fitted = out.Weights != nil
	})
	return err
}

// sample picks regions evenly by their sizes.
func sample(regions derived.Regions) (picked []int) {
	total := 0
	for _, region := range regions {
		total += region.Size
	}
	passed := 0
	for i, region := range regions {
		passed += region.Size
		for 2*sampledRegions*passed >= (2*len(picked)+1)*total && len(picked) < sampledRegions {
			picked = append(picked, i)
		}
	}
	return slices.Compact(picked)
}

func (t *task) train(ctx context.Context) error {
	catalogue, err := index.Open(ctx, head.Pin(t.store, t.Generation), index.Options{CacheBytes: catalogueCache})
	if err != nil {
		return err
	}
	defer catalogue.Close()
	categories, err := t.readCategories(ctx)
	if err != nil {
		return err
	}
	regions := sample(t.Regions)
	trainer := learn.NewTrainer(len(regions))
	residents := &learn.Corpus{PlaceTable: learn.NewPlaceTable(nil), MinPeople: t.Settings.MinPeople}
	for _, region := range regions {
		corpus, err := t.readCorpus(ctx, t.shardsOf(region)[0], false)
		if err != nil {
			return err
		}
		residents.AddResidents(corpus.Corpus)
		if err := trainer.Study(ctx, corpus.Corpus, newTrainingCatalogue(t.state, catalogue.Nearby, categories, corpus.PlaceTable)); err != nil {
			return err
		}
	}
	t.out.CategoryStats = learn.CategoryStatsOf(residents)
	model, examples, err := trainer.Fit(ctx)
	if err != nil {
		return err
	}
	t.out.Weights = model.Export()
	t.out.Examples = examples
	return nil
}

package refresh

import (
	"context"
	"fmt"
	"iter"

	"lbs/index/resource"
	"lbs/index/store"
	"lbs/internal/layout/changelog"
	"lbs/internal/layout/head"
	"lbs/internal/layout/idpage"
	"lbs/internal/layout/mask"
	"lbs/refresh/internal/build"
	"lbs/refresh/internal/run"
)

// Row is a resource to import, and where errors should say that it came from.
type Row struct {
	Resource resource.Resource
	File     string
	Line     int
	// StatesAvailability tells a row that says that the resource is available
	// from one that does not say. It matters to KeepAvailability and Merge.
	StatesAvailability bool
	// StatesRatingCount tells Merge that a count of 0 is meant, and not left out.
	StatesRatingCount bool
	// Unplaced marks a row without a position, which only Merge takes.
	Unplaced bool
}

// stated returns the fields that the row gives, of those whose values cannot show it.
func (r *Row) stated() (fields mask.Field) {
	if !r.Unplaced {
		fields |= mask.Position
	}
	if r.StatesAvailability || r.Resource.Unavailable {
		fields |= mask.Available
	}
	if r.StatesRatingCount {
		fields |= mask.RatingCount
	}
	return fields
}

// Source passes each row to add, and returns add's error if there is one.
type Source func(add func(Row) error) error

// ImportOptions configures an import.
type ImportOptions struct {
	Options
	// SkipConflicts keeps the first row of an id that stands at two positions,
	// and leaves out an Unplaced row that has no resource to merge into.
	// Of a calendar, it leaves out the nights of unknown resources.
	// Without it such an import fails.
	SkipConflicts bool
	// KeepAvailability leaves a resource sold out unless its row states otherwise.
	KeepAvailability bool
	// Merge changes only the fields and attributes of a resource that its row
	// has a value for. It implies KeepAvailability.
	Merge bool
	// Replace removes the resources that the source lacks: those of
	// ReplaceCategory whose ids start with ReplacePrefix, either of which may be
	// empty.
	Replace         bool
	ReplaceCategory string
	ReplacePrefix   string
	// Force passes over the guard. Without it, an import is refused if it would
	// wreck over a fifth of the stored resources that it touches, and more than five:
	// remove them, move them far, change their category or take a value from them.
	Force bool
	// DryRun only reports what the import would do.
	DryRun bool
	// Hidden are attributes that the importer may not see. A resource keeps those
	// that its row does not give, and the report tells nothing of their values.
	Hidden resource.Private
	// HiddenCategories are those whose resources the report and the errors do not name.
	HiddenCategories []string
}

func (o *ImportOptions) how() build.Import {
	return build.Import{
		SkipConflicts: o.SkipConflicts, KeepAvailability: o.KeepAvailability || o.Merge, Merge: o.Merge, Force: o.Force, DryRun: o.DryRun,
		Replace: o.Replace, ReplaceTiling: idpage.TilingOf(o.ReplaceCategory), ReplacePrefix: o.ReplacePrefix,
		Hidden: o.Hidden, HiddenCategories: o.HiddenCategories,
	}
}

// Import adds or replaces any number of resources, bypassing the change log,
// and refreshes. It takes effect whole or not at all, and can be undone. A live
// write made after it began wins over it, in the fields that it names.
func Import(ctx context.Context, s store.Store, source Source, options ImportOptions) (Report, error) {
	if err := EnsureFormat(ctx, s, options.Options); err != nil {
		return Report{}, err
	}
	defer collectGarbage(ctx, s, options.Options)
	return stageAndPublish(ctx, s, options.Options, options.how(), func(stager *build.Stager) error {
		return source(func(row Row) error {
			err := row.Resource.Validate()
			if err == nil && row.Unplaced && !options.Merge {
				err = resource.Invalid("position", "is required")
			}
			if err != nil {
				return fmt.Errorf("%s: %w", build.Origin(row.File, row.Line), err)
			}
			return stager.Add(ctx, &row.Resource, row.stated(), row.File, row.Line)
		})
	})
}

func stageAndPublish(ctx context.Context, s store.Store, options Options, how build.Import, stage func(*build.Stager) error) (Report, error) {
	if err := options.check(); err != nil {
		return Report{}, err
	}
	staging, err := run.Begin(ctx, s, run.Stages)
	if err != nil {
		return Report{}, err
	}
	defer staging.End(ctx)
	if how.Since, err = endOfLog(ctx, s, staging.Base.Absorbed); err != nil {
		return Report{}, err
	}
	stager := build.NewStager(s, staging.ID, how)
	if err := stage(stager); err != nil {
		return Report{}, err
	}
	staged, err := stager.Close(ctx)
	if err != nil {
		return Report{}, err
	}
	report, err := publish(ctx, s, options, staged)
	report.Rows = staged.Rows.Total() + staged.NightCount + staged.PastNights
	report.PastNights = staged.PastNights
	if len(how.Hidden) > 0 {
		report.conceal(staged.GivesHidden, how.DryRun)
	}
	return report, err
}

// endOfLog returns the number of the last entry, given an earlier one.
func endOfLog(ctx context.Context, s store.Store, from uint64) (uint64, error) {
	for {
		entries, err := changelog.Read(ctx, s, from)
		if err != nil {
			return 0, err
		}
		h, err := head.Load(ctx, s)
		if err != nil || h.Trimmed <= from {
			return from + uint64(len(entries)), err
		}
		from = h.Current.Absorbed
	}
}

// Resources returns the source of resources that come from no file.
func Resources(resources iter.Seq[resource.Resource]) Source {
	return func(add func(Row) error) error {
		line := 0
		for r := range resources {
			line++
			if err := add(Row{Resource: r, Line: line}); err != nil {
				return err
			}
		}
		return nil
	}
}

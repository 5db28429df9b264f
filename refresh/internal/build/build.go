// Package build makes the next generation from the last one and what has changed.
//
// It runs stages of idempotent tasks that read and write only the store:
//
//	merge     by id hash   settles each changed id, rewrites its id page, and emits edits
//	compare   by geohash   sets an import's changes beside what is stored, for the guard and the history
//	match     by geohash   settles the places that the edits can affect, and emits more edits
//	tile      by geohash   applies the edits to tiles, splitting and joining them
//	calendar  by geohash   applies changed nights to calendars, and moves those whose resources moved
//	area      by geohash   stores the areas that have changed, and emits their covers
//	cover     by geohash   applies those to the pages of covers
//	list      by geohash   recomputes the shortlists that the edits can reach
//	terms     by geohash   compares the changed tiles' texts, and emits postings
//	postings  by term      applies those to the pages of the search box's index
package build

import (
	"bytes"
	"context"
	"maps"
	"slices"

	"lbs/internal/layout/changelog"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/head"
	"lbs/internal/layout/quality"
	"lbs/refresh/internal/guard"
	"lbs/refresh/internal/places"
	"lbs/refresh/internal/stage"
)

// The stages.
const (
	stageMerge    = "merge"
	stageCompare  = "compare"
	stageMatch    = "match"
	stageTile     = "tile"
	stageCalendar = "calendar"
	stageArea     = "area"
	stageCover    = "cover"
	stageList     = "list"
	stageTerms    = "terms"
	stagePostings = "postings"
)

// Job is what goes into a generation.
type Job struct {
	Run  uint32
	Base *generation.Manifest
	// Entries are those of the log that follow the base.
	Entries []changelog.Entry
	// Floor is an entry that no import which can be undone came before.
	Floor  uint64
	Import *Import
	// Popularity is nil if the refresh has not learned from events.
	Popularity *Popularity
	// People goes into the manifest.
	People  []byte
	Quality quality.Constants
	// Settings are the store's as the run began.
	Settings head.Settings
	// Upgrade is true if the store is in an earlier format: see carry.
	Upgrade bool
	// Full tiles everything afresh. New quality constants imply it.
	Full bool
	// Executor has some Worker's Do run each task.
	stage.Executor
}

// Counts says what the merge stage did.
type Counts struct {
	// An import counts only what its own rows did, and a refresh everything.
	Added, Updated, Removed int
	// Of an import's rows, Repeated were replaced by a later one with the same id and
	// position, and Conflicting were left out for having an earlier one's id at another position.
	Repeated, Conflicting int
	// Unknown rows were left out for having neither a position nor a resource to
	// merge into, and Unchanged ones left their resources as they were.
	Unknown, Unchanged int
	// Overtaken rows, or revisions of an undo, gave way in some field to a later write.
	Overtaken int
	// Of an import's nights: those that were set, and those of no resource.
	Nights, UnknownNights int
	// RepeatedNights gave a night of a room type another value than an earlier row, and replaced it. RepeatedNight describes one.
	RepeatedNights int
	RepeatedNight  string
}

// Result says what a build did.
type Result struct {
	Counts
	// Rewritten rows.
	Tiles, Shortlists int
	// JoinedSources is set by a full refresh.
	JoinedSources []places.JoinedSource

	// The rest is of an import.
	Wrecks                       guard.Tally
	ChangedNights, RemovedNights int
	// Revisions counts each part of its history.
	Revisions  []int
	Lookalikes *places.Lookalikes
	// Refusal is the error that a dry run would have had, were it real.
	Refusal error
}

// Revised reports whether an import changed any resource or night.
func (r *Result) Revised() bool {
	return slices.ContainsFunc(r.Revisions, func(count int) bool { return count > 0 })
}

// Build writes a generation's rows and returns its manifest, unsaved. It
// returns nil if the generation would be the same as the base, and for a dry run.
func (w *Worker) Build(ctx context.Context, job Job) (next *generation.Manifest, result Result, err error) {
	joining, joins, err := places.LoadRules(ctx, w.store, job.Settings, job.Base.Joins)
	if err != nil {
		return nil, result, err
	}
	job.Full = job.Full || joins.Rules != job.Base.Joins.Rules
	asBefore := len(job.Entries) == 0 && !job.Full && !job.Upgrade && job.Quality == job.Base.Quality && bytes.Equal(job.People, job.Base.People)
	asBefore = asBefore && isIndexedWith(job.Base, job.Settings.SearchAttributes) && slices.Equal(joins.Verdicts, job.Base.Joins.Verdicts)
	if asBefore && job.Import == nil && job.Popularity == nil {
		return nil, result, nil
	}
	p, err := newPlan(ctx, w.store, &job)
	if err != nil {
		return nil, result, err
	}
	if job.Base, err = p.buildsOn(job.Base); err != nil {
		return nil, result, err
	}
	w.base.Set(generation.NewReader(w.store, job.Base, 0, 0))
	next = &generation.Manifest{
		Format: head.Format, ID: job.Run, Absorbed: job.Base.Absorbed + uint64(len(job.Entries)), Quality: job.Quality, People: job.People,
		Shelves: map[generation.Kind]generation.Shelf{}, Searched: job.Settings.SearchAttributes, Joins: joins,
	}
	// A shelf stays as it is unless a stage replaces it.
	maps.Copy(next.Shelves, job.Base.Shelves)
	merged, err := w.mergeAll(ctx, &job, p, next)
	if err != nil {
		return nil, result, err
	}
	result = Result{Counts: merged.Counts, Revisions: merged.Additions}
	if imp := job.Import; imp != nil {
		if err := w.compareAll(ctx, &job, p, &merged.Comparisons, &result); err != nil {
			return nil, result, err
		}
		// A source is new if no row of it meets a stored id.
		if result.Updated+result.Unchanged+result.Removed == 0 {
			if result.Lookalikes, err = imp.survey.Compare(ctx, generation.NewReader(w.store, job.Base, 0, 0), job.Settings); err != nil {
				return nil, result, err
			}
		}
		result.Wrecks.Touched += result.Unchanged
		result.Refusal = imp.refusal(merged.Fault, &result.Wrecks)
		switch {
		case imp.DryRun:
			return nil, result, nil
		case result.Refusal != nil:
			return nil, result, result.Refusal
		// An undo is published even if nothing is left to take back, so that the history shows it.
		// So is an import that gives hidden attributes, for its etags.
		case asBefore && !result.Revised() && imp.Undoes == nil && !imp.GivesHidden:
			return nil, result, nil
		}
	}
	rejoins, err := w.matchAll(ctx, &job, p, joining, &merged.Edits, next, &result)
	if err != nil {
		return nil, result, err
	}
	if err := w.tileAll(ctx, &job, &input{Plan: p, Items: &merged.Edits, Rejoins: *rejoins}, next, &result); err != nil {
		return nil, result, err
	}
	if err := w.rebookAll(ctx, &job, p, &merged.Rebookings, next); err != nil {
		return nil, result, err
	}
	if err := w.shelveAreas(ctx, &job, p, &merged.Areas, next); err != nil {
		return nil, result, err
	}
	if err := w.listAll(ctx, &job, next, &result); err != nil {
		return nil, result, err
	}
	if err := w.indexText(ctx, &job, p, next); err != nil {
		return nil, result, err
	}
	return next, result, next.Link()
}

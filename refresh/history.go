package refresh

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"lbs/index/resource"
	"lbs/index/store"
	"lbs/internal/layout/history"
	"lbs/refresh/internal/build"
	"lbs/refresh/internal/run"
)

// PastImport describes an import of resources or nights, or an undo.
type PastImport = history.Summary

// History returns the imports of the last seven days that changed anything, the newest first.
func History(ctx context.Context, s store.Store) ([]PastImport, error) {
	entries, err := history.List(ctx, s)
	imports := make([]PastImport, len(entries))
	for i, entry := range entries {
		imports[i] = entry.Summary
	}
	return imports, err
}

// Undo takes back an import by its number, or with 0 the last that has not been
// undone. It keeps what has been written since, field by field and night by night.
// An undo is an import itself: it takes effect whole or not at all, and can be undone by its own number.
func Undo(ctx context.Context, s store.Store, number int, options Options) (undone PastImport, report Report, err error) {
	if err := EnsureFormat(ctx, s, options); err != nil {
		return undone, report, err
	}
	entry, err := findImport(ctx, s, number)
	if err != nil {
		return undone, report, err
	}
	defer collectGarbage(ctx, s, options)
	options.CatalogueOnly = true
	report, err = stageAndPublish(ctx, s, options, build.Import{Undoes: entry, Force: true}, func(stager *build.Stager) error {
		return entry.Each(ctx, s, func(r *history.Revision) error { return stager.AddRevision(ctx, r) })
	})
	return entry.Summary, report, err
}

func findImport(ctx context.Context, s store.Store, number int) (*history.Entry, error) {
	entries, err := history.List(ctx, s)
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(entries, func(e *history.Entry) bool {
		return e.Number == number || number == 0 && e.Undoes == 0 && e.UndoneBy == 0
	})
	switch {
	case at < 0 && number == 0:
		return nil, resource.Invalid("number", "no import of the last seven days is left to undo")
	case at < 0:
		return nil, resource.Invalid("number", "%d is no import of the last seven days", number)
	case entries[at].UndoneBy != 0:
		return nil, resource.Invalid("number", "import %d has been undone already, by %d", number, entries[at].UndoneBy)
	}
	number = entries[at].Number
	// An undo leaves alone what later imports have overwritten, and those would put it back.
	for _, later := range entries[:at] {
		if later.Partial && later.UndoneBy == 0 && later.Undoes < number {
			return nil, resource.Invalid("number", "undoing %[1]d could bring back values of import %[2]d, which was undone only in part: "+
				"undo %[3]d first, then %[1]d, and then %[2]d again", number, later.Undoes, later.Number)
		}
	}
	return entries[at], nil
}

// recordImport saves the history's entry for a run that is about to publish, and
// returns its number. That is 0 if the run is no import, or one that changed nothing.
func recordImport(ctx context.Context, s store.Store, r *run.Run, job *build.Job, built *build.Result) (int, error) {
	imp := job.Import
	if imp == nil || !built.Revised() && imp.Undoes == nil && job.Quality == job.Base.Quality {
		return 0, nil
	}
	entry := history.Entry{
		Summary: history.Summary{
			Number: r.LastImport.Number + 1, Time: time.Now(), Source: describeFiles(imp.Files),
			Added: built.Added, Updated: built.Updated, Removed: built.Removed, ChangedNights: built.ChangedNights, RemovedNights: built.RemovedNights,
		},
		Run: r.ID, Previous: r.LastImport.Run, Absorbed: job.Base.Absorbed + uint64(len(job.Entries)), Parts: built.Revisions,
		QualityBefore: job.Base.Quality, QualityAfter: job.Quality,
	}
	if undone := imp.Undoes; undone != nil {
		entry.Undoes = undone.Number
		entry.Partial = built.Overtaken > 0 || built.ChangedNights+built.RemovedNights < undone.ChangedNights+undone.RemovedNights
	}
	r.Imports = true
	return entry.Number, entry.Save(ctx, s)
}

func describeFiles(files []string) string {
	const named = 3
	text := fmt.Sprintf("%.300s", strings.Join(files[:min(named, len(files))], ", "))
	if len(files) > named {
		text += fmt.Sprintf(" and %d more", len(files)-named)
	}
	return text
}

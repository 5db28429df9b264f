package present

import (
	"fmt"
	"io"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"lbs/api/lbsv1"
	"lbs/refresh/exchange/reconcile"
)

// Refresh writes what a refresh or an import did.
func Refresh(w io.Writer, r *lbsv1.RefreshResponse) error {
	unlessZerof(w, "%d rows repeat an id at the same position; the last of each was kept.\n", r.Repeated)
	unlessZerof(w, "%d rows were skipped for having an earlier row's id at another position.\n", r.Conflicting)
	unlessZerof(w, "%d rows were skipped for having neither a position nor a resource to merge into.\n", r.Unknown)
	unlessZerof(w, "%d rows gave way, wholly or in some fields, to live writes made during the import.\n", r.Overtaken)
	if r.RepeatedNights > 0 {
		fmt.Fprintf(w, "%d rows repeat a night and a room type with other values, such as %s; the last of each was kept. "+
			"If a column tells them apart, name it with --map room=COLUMN.\n", r.RepeatedNights, r.RepeatedNight)
	}
	unlessZerof(w, "%d nights were left out for having passed.\n", r.PastNights)
	unlessZerof(w, "%d nights were skipped for being of no resource in the catalogue.\n", r.UnknownNights)
	unlessZerof(w, "%d nights were removed with their resources.\n", r.RemovedNights)
	if r.Wrecked != "" {
		fmt.Fprintf(w, "Check that this was meant, for %s.\n", r.Wrecked)
	}
	lookalikes(w, r.Lookalikes)
	for _, s := range r.JoinedSources {
		fmt.Fprintf(w, "Source %s: %d of %d records are joined to others.\n", s.Source, s.Joined, s.Records)
	}
	unlessZerof(w, "For seven days, lbs undo %d takes this import back.\n", r.ImportNumber)
	learned(w, r.People)
	holds := fmt.Sprintf("Generation %d holds %d resources", r.Generation, r.Resources)
	written := fmt.Sprintf("; %d tiles and %d shortlists written", r.Tiles, r.Shortlists)
	// A writer is told neither while some attributes are private.
	if r.Generation == 0 && r.Resources > 0 {
		holds, written = fmt.Sprintf("The catalogue holds %d resources", r.Resources), ""
	}
	summary := "Nothing changed: " + strings.ToLower(holds) + "."
	if r.Published {
		summary = fmt.Sprintf("%s: %d added, %d updated, %d removed%s.", holds, r.Added, r.Updated, r.Removed, written)
	}
	if r.Nights > 0 {
		summary = fmt.Sprintf("%s: %d nights set.", holds, r.Nights)
	}
	_, err := fmt.Fprintln(w, summary)
	return err
}

// lookalikes says what to do about a new source whose places are stored already.
func lookalikes(w io.Writer, l *lbsv1.Lookalikes) {
	if l.GetRows() > 0 {
		count := fmt.Sprint(l.Rows)
		if l.Sampled {
			count = "About " + count
		}
		advice := fmt.Sprintf("To show each once, run lbs settings --join-sources %s,%s and refresh.", l.Like, l.Source)
		if l.Joined {
			advice = "--join-sources lists both, so lbs export joins shows them."
		} else if l.Like == "" {
			advice = "To show each once, import those with a --source too, and list both in lbs settings --join-sources."
		}
		fmt.Fprintf(w, "%s rows of %q look like stored places. %s\n", count, l.Source, advice)
	}
	unlessZerof(w, "The rows lie a steady %d m from stored places of the same names. "+
		"One of the two probably has the wrong --datum: wgs84, gcj02 or bd09.\n", l.GetOffsetM())
}

// unlessZerof writes a line about a number, if there is any.
func unlessZerof[N int | int32 | int64 | uint32](w io.Writer, format string, number N) {
	if number > 0 {
		fmt.Fprintf(w, format, number)
	}
}

// Status writes what a store holds.
func Status(w io.Writer, s *lbsv1.GetStatusResponse) error {
	rows := [][]string{
		{"resources", fmt.Sprint(s.Resources)},
		{"categories", fmt.Sprint(s.Categories)},
		{"tiles", fmt.Sprint(s.Tiles)},
		{"generation", fmt.Sprint(s.Generation)},
		{"published", moment(s.PublishTime)},
		{"last refresh", moment(s.RefreshTime)},
		{"pending changes", fmt.Sprint(s.PendingChanges)},
		{"cached", fmt.Sprintf("%.1f MiB", float64(s.CachedBytes)/(1<<20))},
		{"stale", fmt.Sprint(s.Stale)},
		{"format", fmt.Sprint(s.Format)},
	}
	for _, warning := range s.Warnings {
		rows = append(rows, []string{"warning", warning})
	}
	return Table(w, rows)
}

func moment(t *timestamppb.Timestamp) string {
	if t == nil {
		return "never"
	}
	return t.AsTime().Local().Format(time.RFC3339)
}

// IDs says which rows did not get the id that the file or its name and position would give.
func IDs(w io.Writer, ids *reconcile.IDs) {
	unlessZerof(w, "Ids with a suffix, for rows that differ but share a name and a position: %d.\n", ids.Suffixed)
	unlessZerof(w, "Ids that an earlier import made up, and that are kept: %d.\n", ids.Kept)
}

// Forecast says what an import would do. absence, if set, is why it was not compared with a store.
func Forecast(w io.Writer, r *lbsv1.RefreshResponse, absence string) {
	if absence != "" {
		fmt.Fprintf(w, "Not compared with a store: %s.\n", absence)
	} else {
		fmt.Fprintf(w, "Against the store: %d added, %d changed, %d moved far (over 250 m), %d removed, %d unchanged.\n",
			r.Added, r.Updated, r.MovedFar, r.Removed, r.Unchanged)
	}
	unlessZerof(w, "Nights that would be removed with their resources: %d.\n", r.RemovedNights)
	unlessZerof(w, "Rows with an earlier row's id at another position: %d.\n", r.Conflicting)
	unlessZerof(w, "Rows with neither a position nor a resource to merge into: %d.\n", r.Unknown)
	lookalikes(w, r.Lookalikes)
	if r.Refusal != "" {
		fmt.Fprintf(w, "The import would be refused: %s.\n", Flags(r.Refusal))
	} else if r.Wrecked != "" {
		fmt.Fprintf(w, "Check that this is meant, for %s.\n", r.Wrecked)
	}
}

// History writes a line for each import.
func History(w io.Writer, imports []*lbsv1.PastImport) error {
	if len(imports) == 0 {
		_, err := fmt.Fprintln(w, "No import of the last seven days changed anything.")
		return err
	}
	rows := [][]string{{"number", "time", "added", "updated", "removed", "nights changed", "nights removed", "source"}}
	for _, past := range imports {
		source := past.Source
		if past.Undoes != 0 {
			source = fmt.Sprint("undo of ", past.Undoes)
		}
		if past.UndoneBy != 0 {
			source += fmt.Sprintf(" (undone by %d)", past.UndoneBy)
		}
		rows = append(rows, []string{
			fmt.Sprint(past.Number), moment(past.Time), fmt.Sprint(past.Added), fmt.Sprint(past.Updated), fmt.Sprint(past.Removed),
			fmt.Sprint(past.ChangedNights), fmt.Sprint(past.RemovedNights), source,
		})
	}
	return Table(w, rows)
}

// Undo writes what an undo did.
func Undo(w io.Writer, response *lbsv1.UndoImportResponse) error {
	r := response.Report
	unlessZerof(w, "%d resources keep what has been written to them since.\n", r.Overtaken)
	_, err := fmt.Fprintf(w, "Import %d is undone: %d added, %d updated, %d removed; %d nights restored, %d nights removed. lbs undo %d brings it back.\n",
		response.Undone.Number, r.Added, r.Updated, r.Removed, r.ChangedNights, r.RemovedNights, r.ImportNumber)
	return err
}

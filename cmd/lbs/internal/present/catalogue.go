package present

import (
	"fmt"
	"io"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"lbs/api/lbsv1"
)

// Refresh writes what a refresh or an import did.
func Refresh(w io.Writer, r *lbsv1.RefreshResponse) error {
	unlessZerof(w, "%d rows repeat an id at the same position; the last of each was kept.\n", r.Repeated)
	unlessZerof(w, "%d rows were skipped for having an earlier row's id at another position.\n", r.Conflicting)
	unlessZerof(w, "%d rows were skipped for having neither a position nor a resource to merge into.\n", r.Unknown)
	unlessZerof(w, "%d rows gave way, wholly or in some fields, to live writes made during the import.\n", r.Overtaken)
	unlessZerof(w, "%d nights were left out for having passed.\n", r.PastNights)
	unlessZerof(w, "%d nights were skipped for being of no resource in the catalogue.\n", r.UnknownNights)
	unlessZerof(w, "%d nights were removed with their resources.\n", r.RemovedNights)
	if r.Wrecked != "" {
		fmt.Fprintf(w, "Check that this was meant, for %s.\n", r.Wrecked)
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

package present

import (
	"fmt"
	"io"

	"lbs/api/lbsv1"
	"lbs/refresh/exchange/reconcile"
)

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
	if r.Refusal != "" {
		fmt.Fprintf(w, "The import would be refused: %s.\n", Flags(r.Refusal))
	} else if r.Wrecked != "" {
		fmt.Fprintf(w, "Check that this is meant, for %s.\n", r.Wrecked)
	}
}

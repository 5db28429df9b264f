package present

import (
	"fmt"
	"io"

	"lbs/api/lbsv1"
	"lbs/refresh/exchange/reconcile"
)

// IDs says which rows did not get the id that the file or its name and position would give.
func IDs(w io.Writer, ids *reconcile.IDs) {
	if ids.Suffixed > 0 {
		fmt.Fprintf(w, "Ids with a suffix, for rows that differ but share a name and a position: %d.\n", ids.Suffixed)
	}
	if ids.Kept > 0 {
		fmt.Fprintf(w, "Ids that an earlier import made up, and that are kept: %d.\n", ids.Kept)
	}
}

// Forecast says what an import would do, or only why it would fail if it was not compared with a store.
func Forecast(w io.Writer, f *reconcile.Forecast, options *lbsv1.ImportOptions, compared bool) {
	unknown := 0
	if compared {
		unknown = f.Unknown
		fmt.Fprintf(w, "Against the store: %d added, %d changed, %d moved far (over %d m), %d removed, %d unchanged.\n",
			f.Added, f.Changed, f.MovedFar, reconcile.FarM, f.Removed, f.Unchanged)
	}
	if f.MovedFar > 0 {
		fmt.Fprintf(w, "The farthest move is that of %q, by %.0f m. If ids are shared with another supplier, give --source.\n", f.Farthest, f.FarthestM)
	}
	if f.Conflicting > 0 {
		fmt.Fprintf(w, "Rows with an earlier row's id at another position: %d.\n", f.Conflicting)
	}
	if unknown > 0 {
		fmt.Fprintf(w, "Rows with neither a position nor a resource to merge into: %d.\n", unknown)
	}
	if f.Conflicting+unknown > 0 && !options.SkipConflicts {
		fmt.Fprintf(w, "The import would be refused without --skip-bad, for %q at %s line %d.\n", f.Fault.Resource.ID, f.Fault.File, f.Fault.Line)
	}
	if 2*f.Removed > f.Replaceable && !options.Force {
		fmt.Fprintf(w, "The import would be refused without --force, for removing %d of %d resources.\n", f.Removed, f.Replaceable)
	}
}

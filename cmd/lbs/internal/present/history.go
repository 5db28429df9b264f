package present

import (
	"fmt"
	"io"

	"lbs/api/lbsv1"
)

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
	if r.Overtaken > 0 {
		fmt.Fprintf(w, "%d resources keep what has been written to them since.\n", r.Overtaken)
	}
	_, err := fmt.Fprintf(w, "Import %d is undone: %d added, %d updated, %d removed; %d nights restored, %d nights removed. lbs undo %d brings it back.\n",
		response.Undone.Number, r.Added, r.Updated, r.Removed, r.ChangedNights, r.RemovedNights, r.ImportNumber)
	return err
}

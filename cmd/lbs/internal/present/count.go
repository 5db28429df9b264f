package present

import (
	"fmt"
	"io"

	"lbs/api/lbsv1"
)

// Counts writes the counts to w, and what else there is to say to notes.
func Counts(w, notes io.Writer, response *lbsv1.CountResponse) error {
	rows := [][]string{{"FIELD", "VALUE", "COUNT"}, {"total", "", fmt.Sprint(response.Total)}}
	for _, facet := range response.Facets {
		for _, value := range facet.Values {
			rows = append(rows, []string{facet.Field, value.Value, fmt.Sprint(value.Count)})
		}
		if facet.More {
			fmt.Fprintf(notes, "There are more values of %s: raise --max-values.\n", facet.Field)
		}
	}
	noteUnderstood(notes, response.Understood)
	noteStale(notes, response.Stale)
	return Table(w, rows)
}

// Clusters writes the clusters to w, and what else there is to say to notes.
func Clusters(w, notes io.Writer, response *lbsv1.ClustersResponse) error {
	rows := [][]string{{"LAT", "LON", "COUNT", "NAME", "ID"}}
	for _, c := range response.Clusters {
		rows = append(rows, []string{fmt.Sprintf("%.6f", c.Lat), fmt.Sprintf("%.6f", c.Lon), fmt.Sprint(c.Count), c.Resource.GetName(), c.Resource.GetId()})
	}
	noteUnderstood(notes, response.Understood)
	noteStale(notes, response.Stale)
	return Table(w, rows)
}

func noteStale(notes io.Writer, stale bool) {
	if stale {
		fmt.Fprintln(notes, "Stale: the store is away, so recent writes may not show.")
	}
}

package present

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"lbs/api/lbsv1"
)

// Nearby writes an answer's results to w, and what else there is to say to notes. With no fields it shows the usual ones.
func Nearby(w, notes io.Writer, response *lbsv1.NearbyResponse, fields []string) (err error) {
	if len(fields) > 0 {
		err = chosenFields(w, response.Results, fields)
	} else {
		err = results(w, response.Results)
	}
	if len(response.Results) == 0 {
		fmt.Fprintln(notes, "Nothing matches.")
	}
	noteUnderstood(notes, response.Understood)
	noteStale(notes, response.Stale)
	if e := response.Explanation; e != nil {
		fmt.Fprintf(notes, "Generation %d, proven by a shortlist: %t, tiles read: %d, resources examined: %d, store rounds: %d.\n",
			e.Generation, e.Proven, len(e.Read), e.Examined, e.StoreRounds)
	}
	if response.NextPageToken != "" {
		fmt.Fprintln(notes, "More: --page-token", response.NextPageToken)
	}
	return err
}

// noteUnderstood says nothing of a query that was taken for a name. It quotes what users and catalogues wrote.
func noteUnderstood(notes io.Writer, u *lbsv1.Understood) {
	var parts []string
	add := func(said bool, format string, value any) {
		if said {
			parts = append(parts, fmt.Sprintf(format, value))
		}
	}
	add(len(u.GetKinds()) > 0, "%s", strings.Join(u.GetKinds(), " or "))
	add(u.GetBrand() != "", "the brand %q", u.GetBrand())
	add(u.GetNear() != nil, "near %q", cmp.Or(u.GetNear().GetName(), u.GetNear().GetId()))
	add(u.GetCountry() != "", "in %s", u.GetCountry())
	add(u.GetOpenNow(), "%s", "open now")
	add(len(u.GetIgnored()) > 0, "ignoring %q", strings.Join(u.GetIgnored(), " "))
	if len(parts) > 0 {
		fmt.Fprintf(notes, "Understood: %s.\n", strings.Join(parts, ", "))
	}
}

// Suggestions writes ways to finish a query.
func Suggestions(w io.Writer, response *lbsv1.SuggestResponse) error {
	rows := [][]string{{"TEXT", "KIND", "DISTANCE", "ID"}}
	for _, s := range response.Suggestions {
		away := ""
		if s.DistanceM != nil {
			away = distance(*s.DistanceM)
		}
		rows = append(rows, []string{s.Text, strings.ToLower(s.Kind.String()), away, s.Resource.GetId()})
	}
	return Table(w, rows)
}

func results(w io.Writer, list []*lbsv1.Result) error {
	rows := [][]string{{"DISTANCE", "NAME", "CATEGORY", "RATING", "PRICE", "SCORE", "ID"}}
	for _, result := range list {
		r := result.Resource
		rating := optional(r.Rating)
		if r.RatingCount > 0 {
			rating += fmt.Sprintf(" (%d)", r.RatingCount)
		}
		rows = append(rows, []string{
			distance(result.DistanceM), cmp.Or(result.DisplayName, r.Name), r.Category, rating, optional(r.Price), fmt.Sprintf("%.3f", result.Score), r.Id, remark(result),
		})
	}
	return Table(w, rows)
}

// remark is what only some queries say of a result.
func remark(result *lbsv1.Result) string {
	var remarks []string
	if result.Promoted {
		remarks = append(remarks, "promoted")
	}
	if result.AlongRouteM != nil {
		remarks = append(remarks, fmt.Sprintf("%s along, %s off", distance(*result.AlongRouteM), distance(result.GetOffRouteM())))
	}
	if result.Room != nil {
		remarks = append(remarks, "room "+*result.Room)
	}
	if result.StayPrice != nil {
		remarks = append(remarks, optional(result.StayPrice)+" for the stay")
	}
	if closing, err := time.Parse(time.RFC3339, result.GetOpenUntilLocal()); err == nil {
		remarks = append(remarks, "open until "+closing.Format("Mon 15:04"))
	}
	if result.Reason != "" {
		remarks = append(remarks, result.Reason)
	}
	return strings.Join(remarks, "; ")
}

func optional(number *float64) string {
	if number == nil {
		return "-"
	}
	return strconv.FormatFloat(*number, 'f', -1, 64)
}

func distance(metres float64) string {
	if metres < 10_000 {
		return fmt.Sprintf("%.0f m", metres)
	}
	return fmt.Sprintf("%.1f km", metres/1000)
}

// Cell writes a cell, its tile, and the top of each list.
func Cell(w io.Writer, cell *lbsv1.GetCellResponse) error {
	box := func(p *lbsv1.Prefix) string {
		return fmt.Sprintf("%s  lat %.5f to %.5f, lon %.5f to %.5f", p.Geohash, p.South, p.North, p.West, p.East)
	}
	err := Table(w, [][]string{
		{"cell", box(cell.Cell)}, {"tile", box(cell.Tile)}, {"row key", cell.RowKey},
		{"members", fmt.Sprintf("%d  %s", cell.Members, cell.MembersRowKey)},
	})
	return errors.Join(err, shortlist(w, "Nearest", cell.Nearest), shortlist(w, "Best", cell.Best))
}

func shortlist(w io.Writer, title string, list *lbsv1.Shortlist) error {
	const shown = 10
	bound := "none"
	if list.BoundM != nil {
		bound = distance(*list.BoundM)
	}
	fmt.Fprintf(w, "\n%s from the tile's centre: %d listed, bound %s\n", title, len(list.Results), bound)
	return results(w, list.Results[:min(shown, len(list.Results))])
}

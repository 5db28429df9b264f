package present

import (
	"fmt"
	"io"
	"strings"

	"lbs/api/lbsv1"
)

// Why says why the resource with an id is missing from a list, or how it came by its rank.
func Why(w io.Writer, id string, why *lbsv1.Why) {
	if why == nil {
		return
	}
	fmt.Fprintf(w, "%q, %s away, %s.\n", id, distance(why.DistanceM), standing(id, why))
	if c := why.Cost; c != nil {
		fmt.Fprintf(w, "Its cost is %.0f m: distance %.0f, quality %+.0f, looseness %+.0f, fame %+.0f.\n", c.TotalM, c.DistanceM, c.QualityM, c.LoosenessM, c.FameM)
	}
	if why.Reason != "" {
		fmt.Fprintf(w, "Its score is %.3f: %q.\n", why.GetScore(), why.Reason)
	}
}

func standing(id string, why *lbsv1.Why) string {
	switch {
	case !why.Matches && why.Rank != nil:
		return fmt.Sprintf("fails %s, but its place is shown by %q at rank %d", strings.Join(why.Failed, ", "), why.ShownAs, why.GetRank())
	case !why.Matches:
		return "fails " + strings.Join(why.Failed, ", ")
	case why.Rank != nil && why.ShownAs != id:
		return fmt.Sprintf("matches, but its place is shown by %q at rank %d", why.ShownAs, why.GetRank())
	case why.HiddenBy != "":
		return "matches, but is left out by " + why.HiddenBy
	case why.Rank == nil:
		return "matches, but is too far down the list to find its rank"
	case why.Promoted:
		return fmt.Sprintf("is promoted to rank %d", why.GetRank())
	}
	return fmt.Sprintf("is at rank %d", why.GetRank())
}

package index_test

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"lbs/index"
	"lbs/index/event"
	"lbs/index/resource"
)

func whyOf(t *testing.T, ix *index.Index, q index.Query, id string) *index.Why {
	t.Helper()
	q.Why = id
	answer, err := ix.Nearby(t.Context(), q)
	must(t, err)
	return answer.Why
}

// checkRank takes an id as marked gives it.
func checkRank(t *testing.T, ix *index.Index, q index.Query, id string, rank int) {
	t.Helper()
	why := whyOf(t, ix, q, strings.TrimPrefix(id, "*"))
	if why.Rank != rank || why.Failed != nil || marked([]index.Result{*why.Listed})[0] != id {
		t.Fatalf("%+v: %s has %+v, want rank %d", q, id, why, rank)
	}
	if c := why.Cost; c != nil && math.Abs(c.DistanceM+c.FameM+c.QualityM+c.LoosenessM-c.TotalM) > 1e-6 {
		t.Fatalf("%+v: the parts of %+v do not add up", q, c)
	}
}

func TestWhyNamesEveryConditionThatFails(t *testing.T) {
	ix, _ := street(t, 5, index.Options{})
	must(t, ix.SetAvailability(t.Context(), "h4", false))
	q := index.Query{
		Position: square, Categories: []string{"cafe"}, RadiusM: new(50.0), Filter: "price < 9", OpenNow: true, Text: "zoo", Literal: true,
		CheckIn: time.Now().AddDate(0, 0, 5).Format(time.DateOnly), CheckOut: time.Now().AddDate(0, 0, 7).Format(time.DateOnly),
		BBox: "0,0,1,1", Polygon: "POLYGON((0 0,1 0,1 1,0 0))", Route: "121.4,31.2;121.4,31.3",
	}
	want := []string{"available", "bbox", "category", "check_in", "filter", "open_now", "polygon", "q", "radius_m", "route"}
	why := whyOf(t, ix, q, "h4")
	if got := slices.Sorted(slices.Values(why.Failed)); !slices.Equal(got, want) || why.Rank != 0 || math.Round(why.DistanceM) != 400 {
		t.Errorf("got %+v, want %v", why, want)
	}
	if why := whyOf(t, ix, index.Query{Position: square, MinDistanceM: 150}, "h1"); !slices.Equal(why.Failed, []string{"min_distance_m"}) {
		t.Errorf("got %+v", why)
	}
	if _, err := ix.Nearby(t.Context(), index.Query{Position: square, Why: "h9"}); !errors.Is(err, index.ErrNotFound) {
		t.Errorf("an unknown id gave %v", err)
	}
}

func TestWhyNamesWhatHidesAMatch(t *testing.T) {
	ix, _ := street(t, 5, index.Options{})
	_, err := ix.RecordEvents(t.Context(), []event.Event{{Time: time.Now(), UserID: "ann", ResourceID: "h3"}})
	must(t, err)
	for _, c := range []struct {
		query    index.Query
		hiddenBy string
	}{
		{index.Query{GroupBy: "category"}, "group_by"},
		{index.Query{GroupBy: "category", Sort: index.Personal}, "group_by"},
		{index.Query{GroupBy: "category", Sort: index.Personal, User: event.ID{Value: "ann"}, ExcludeVisited: true}, "sort"},
		{index.Query{SimilarTo: "h3"}, "similar_to"},
	} {
		c.query.Position = square
		if why := whyOf(t, ix, c.query, "h3"); why.Failed != nil || why.Rank != 0 || why.HiddenBy != c.hiddenBy {
			t.Errorf("%+v: got %+v, want it hidden by %s", c.query, why, c.hiddenBy)
		}
	}
}

func TestWhyGivesACostWhereTheRankIsPastTheWorkLimit(t *testing.T) {
	ix, _ := street(t, 2000, index.Options{MaxWork: 1000})
	q := index.Query{Position: square, Sort: index.Best}
	checkRank(t, ix, q, "h20", 21)
	why := whyOf(t, ix, q, "h1999")
	if why.Failed != nil || why.Rank != 0 || why.HiddenBy != "" || math.Round(why.Cost.DistanceM) != 199_900 || why.Cost.QualityM <= 0 {
		t.Errorf("got %+v with %+v", why, why.Cost)
	}
}

func TestWhyTellsGuestsAndUnitsFromDates(t *testing.T) {
	ix, _ := street(t, 1, index.Options{})
	today := time.Now()
	day := func(n int) string { return today.AddDate(0, 0, n).Format(time.DateOnly) }
	must(t, ix.SetCalendar(t.Context(), resource.Night{ID: "h0", Date: resource.DateOf(today.AddDate(0, 0, 5)), Units: new(int32(1)), MaxGuests: new(int32(2))}))
	for want, q := range map[string]index.Query{
		"guests":   {CheckOut: day(6), Guests: 3},
		"units":    {CheckOut: day(6), Units: 2},
		"check_in": {CheckOut: day(7), Guests: 3},
	} {
		q.Position, q.CheckIn = square, day(5)
		if why := whyOf(t, ix, q, "h0"); !slices.Equal(why.Failed, []string{want}) {
			t.Errorf("got %v, want %s", why.Failed, want)
		}
	}
}

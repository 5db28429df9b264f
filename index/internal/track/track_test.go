package track_test

import (
	"math"
	"testing"
	"time"

	"lbs/grid"
	"lbs/index/internal/live"
	"lbs/index/internal/match"
	"lbs/index/internal/overlay"
	"lbs/index/internal/search"
	"lbs/index/internal/track"
	"lbs/index/resource"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/record"
	"lbs/internal/testkit/modeltest"
)

var caller = grid.MustPoint(31.23, 121.47)

func north(id string, metres float64) resource.Resource {
	return resource.Resource{ID: id, Position: caller.Move(0, metres)}
}

func nearestOne(radius float64) search.Request {
	request := search.Request{Match: match.Match{Now: time.Now(), Tilings: []string{generation.All}, Radius: radius}, K: 1}
	request.PlaceAt(caller)
	request.Meter = search.NewMeter(math.MaxInt32, nil)
	return request
}

func TestTheSafeRadiusEndsWhereTheAnswerMayChange(t *testing.T) {
	s := modeltest.Memory(t)
	modeltest.Import(t, s, north("near", 100), north("far", 500))
	catalogue, err := live.Open(t.Context(), s, live.Options{CacheBytes: 1 << 20, MaxBacklog: 1})
	modeltest.Must(t, err)
	defer catalogue.Close()
	for _, c := range []struct {
		name         string
		radius, safe float64
		results      int
	}{
		{"halfway between the two", math.Inf(1), 300, 1},
		{"where the nearer leaves the radius", 150, 50, 1},
		{"where the nearer enters it", 30, 70, 0},
	} {
		hits, safe, _, err := track.Look(t.Context(), catalogue.Current(), nearestOne(c.radius))
		if err != nil || len(hits) != c.results || safe > c.safe || safe < c.safe-1 {
			t.Errorf("%s: %d results hold for %v m (%v)", c.name, len(hits), safe, err)
		}
	}
}

func TestOnlyAResultOrAPossibleRivalIsOfInterest(t *testing.T) {
	request := nearestOne(math.Inf(1))
	full := track.NewInterest(&request, true, 50, false)
	full.AddResult(record.Append(nil, new(north("listed", 100))), 100)
	empty := track.NewInterest(&request, false, 50, false)
	for _, c := range []struct {
		interest         *track.Interest
		place            resource.Resource
		onSale, concerns bool
	}{
		{full, north("listed", 100), false, true},
		{full, north("rival", 190), true, true},
		{full, north("sold out", 190), false, false},
		{full, north("too far", 210), true, false},
		{empty, north("anything", 5000), true, true},
	} {
		item := &overlay.Item{Record: record.Append(nil, &c.place).With(c.onSale, 0)}
		item.ID = c.place.ID
		if got := c.interest.TouchedBy([]live.Change{{Place: c.place.Position, Item: item}}); got != c.concerns {
			t.Errorf("%s: got %v", c.place.ID, got)
		}
	}
}

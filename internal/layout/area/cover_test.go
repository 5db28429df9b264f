package area

import (
	"math/bits"
	"math/rand/v2"
	"testing"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/encoding/wkt"

	"lbs/grid"
	"lbs/grid/datum"
	"lbs/grid/shape"
)

func TestCoversAgreeWithTheirArea(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	places := []grid.Point{grid.MustPoint(31.2, 121.4), grid.MustPoint(0, 0), grid.MustPoint(-17, 180), grid.MustPoint(70, -179.99)}
	var touched, inside int
	for trial := range 200 {
		centre, radius := places[trial%len(places)], []float64{20, 3000, 500_000}[trial%3]
		around := func() grid.Point { return centre.Move(360*random.Float64(), 2*radius*random.Float64()) }
		covered := shape.Circle(around(), radius)
		if trial%5 == 0 {
			centre = grid.MustPoint(90, 0)
			covered = shape.Circle(around(), radius)
		} else if trial%5 > 1 {
			var ring orb.Ring
			for range 5 {
				p := around()
				ring = append(ring, orb.Point{p.Lon(), p.Lat()})
			}
			var err error
			if covered, err = shape.ParseArea(wkt.MarshalString(orb.Polygon{append(ring, ring[0])}), datum.WGS84); err != nil {
				t.Fatal(err)
			}
		}
		covers := CoversOf(covered)
		if len(covers) > maxCovers {
			t.Fatalf("trial %d has %d covers", trial, len(covers))
		}
		for _, cover := range covers {
			touched += bits.OnesCount64(cover.Touched)
			inside += bits.OnesCount64(cover.Inside)
		}
		for range 300 {
			p, relation := around(), shape.Outside
			for _, cover := range covers {
				if cover.Prefix.Contains(p.Cell()) {
					relation = cover.At(SquareOf(p.Spot(), cover.Prefix.Bits()))
				}
			}
			if relation != shape.Partly && relation != covered.Locate(p, 0) {
				t.Fatalf("trial %d: the covers say %v of %v", trial, relation, p)
			}
		}
	}
	if inside < touched/3 {
		t.Errorf("only %d of %d squares need no test of the area", inside, touched)
	}
}

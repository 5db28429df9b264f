package workload

import (
	"math"
	"math/rand/v2"

	"lbs/bench/internal/geometry"
	"lbs/grid"
)

// A view of a map is so many tiles of 256 pixels.
const viewTilesWide, viewTilesTall = 3, 2

// viewAround returns what a map shows at a zoom.
func viewAround(centre grid.Point, zoom int) *grid.Box {
	tileDegrees := 360 / math.Exp2(float64(zoom))
	halfWidth := viewTilesWide * tileDegrees / 2
	halfHeight := viewTilesTall * tileDegrees / 2 * math.Cos(centre.Lat()*math.Pi/180)
	return widened(grid.Box{South: centre.Lat(), North: centre.Lat(), West: centre.Lon(), East: centre.Lon()}, halfHeight, halfWidth)
}

// drawViewOf returns a view that holds all of an extent, with some margin, and the zoom at which it fits.
func drawViewOf(random *rand.Rand, extent grid.Box) (view *grid.Box, zoom int) {
	const (
		mostMargin = 0.05
		// At this zoom the clusters' cells are the grid's own, which are the smallest that peers hold.
		deepestZoom = 13
	)
	width := max(extent.East-extent.West, extent.North-extent.South, 1e-3)
	zoom = min(deepestZoom, int(math.Log2(viewTilesWide*360/width)))
	return widened(extent, width*mostMargin*random.Float64(), width*mostMargin*random.Float64()), zoom
}

// widened puts each edge halfway between two millionths of a degree. Positions
// seldom have more decimals, so peers that round them still agree on what is inside.
func widened(box grid.Box, byLat, byLon float64) *grid.Box {
	edge := func(degrees, limit float64) float64 {
		return max(-limit, min(limit, (math.Floor(degrees*1e6)+0.5)/1e6))
	}
	return &grid.Box{
		South: edge(box.South-byLat, 90), North: edge(box.North+byLat, 90),
		West: edge(box.West-byLon, 180), East: edge(box.East+byLon, 180),
	}
}

func (w *Workload) prepareExtent() error {
	w.extent = grid.Box{South: 90, North: -90, West: 180, East: -180}
	for _, g := range w.catalogue.Groups {
		for r := range g.All() {
			p := r.Position()
			w.extent = grid.Box{
				South: min(w.extent.South, p.Lat()), North: max(w.extent.North, p.Lat()),
				West: min(w.extent.West, p.Lon()), East: max(w.extent.East, p.Lon()),
			}
		}
	}
	return nil
}

// drawDistrict returns a ragged outline of about 50 km² that holds a position.
func drawDistrict(random *rand.Rand, inside grid.Point) geometry.Polygon {
	const (
		vertices = 64
		radiusM  = 4000
		// Lobes and raggedness are shares of the radius.
		lobes, raggedness = 0.25, 0.1
	)
	centre := inside.Move(360*random.Float64(), radiusM/2*random.Float64())
	phase := 2 * math.Pi * random.Float64()
	outline := make(geometry.Polygon, vertices)
	for i := range outline {
		turn := float64(i) / vertices
		reach := 1 + lobes*math.Sin(phase+3*2*math.Pi*turn) + raggedness*(2*random.Float64()-1)
		outline[i] = geometry.Round(centre.Move(-360*turn, radiusM*reach), 6)
	}
	return outline
}

// drawRoute returns a winding road of 100 km, with the five decimals of an encoded polyline.
func drawRoute(random *rand.Rand, start grid.Point) *geometry.Route {
	const (
		steps, stepM = 400, 250
		// It turns by up to mostTurn degrees a step, and keeps within mostVeer of its heading.
		mostTurn, mostVeer = 8, 45
	)
	heading := 360 * random.Float64()
	veer := 0.0
	points := append(make([]grid.Point, 0, steps+1), geometry.Round(start, 5))
	for i := range steps {
		veer = max(-mostVeer, min(mostVeer, veer+mostTurn*(2*random.Float64()-1)))
		points = append(points, geometry.Round(points[i].Move(heading+veer, stepM), 5))
	}
	return geometry.NewRoute(points)
}

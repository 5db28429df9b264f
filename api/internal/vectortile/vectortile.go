// Package vectortile writes clusters as a Mapbox vector tile.
package vectortile

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/encoding/mvt"
	"github.com/paulmach/orb/geojson"
	"github.com/paulmach/orb/maptile"

	"lbs/api/lbsv1"
	"lbs/grid"
	"lbs/grid/shape"
	"lbs/index"
	"lbs/index/resource"
)

const (
	// ContentType is that of an encoded tile.
	ContentType = "application/vnd.mapbox-vector-tile"
	// Layer names a tile's only layer.
	Layer = "resources"

	// buffer is the share of a tile's width by which it reaches into its neighbours, so that a symbol on an edge is drawn whole.
	buffer = 1.0 / 16
	// cellReach is the width of a cluster's cell, as a share of a tile's, with a little more for a datum's stretch.
	cellReach = 1.1 / 8
)

// Tile is a square of a Web Mercator map.
type Tile struct{ tile maptile.Tile }

// Parse reads the last three parts of a tile's path, as in 11, 1714 and 836.mvt.
func Parse(z, x, y string) (Tile, error) {
	zoom, err := strconv.Atoi(z)
	if err != nil || zoom < 0 || zoom > index.MaxZoom {
		return Tile{}, resource.Invalid("z", "%.20q is not a zoom from 0 to %d", z, index.MaxZoom)
	}
	column, err := strconv.Atoi(x)
	if err != nil || column < 0 || column >= 1<<zoom {
		return Tile{}, resource.Invalid("x", "%.20q is not a column from 0 to %d", x, 1<<zoom-1)
	}
	number, isNamed := strings.CutSuffix(y, ".mvt")
	row, err := strconv.Atoi(number)
	if err != nil || !isNamed || row < 0 || row >= 1<<zoom {
		return Tile{}, resource.Invalid("y", "%.20q is not a row from 0 to %d, followed by .mvt", y, 1<<zoom-1)
	}
	return Tile{maptile.New(uint32(column), uint32(row), maptile.Zoom(zoom))}, nil
}

// Narrow makes a request ask for the tile's clusters. A box that it has already narrows them further.
func (t Tile) Narrow(request *lbsv1.ClustersRequest) error {
	if request.Zoom != nil {
		return resource.Invalid("zoom", "is the tile's own; leave it out")
	}
	request.Zoom = new(int32(t.tile.Z))
	box, err := shape.ParseBox(cmp.Or(request.Bbox, "-180,-90,180,90"))
	if err != nil {
		return resource.Invalid("bbox", "%v", err)
	}
	// The tile's middle must not stand in for the position, or each tile would have a circle of its own.
	hasRadius := request.RadiusM != nil || request.MinDistanceM > 0
	if hasRadius && request.Lat == nil && request.Polygon == "" && request.Route == "" {
		if request.Bbox == "" {
			return resource.Invalid("lat", "is required with a radius")
		}
		request.Lat, request.Lon = new(box.Centre().Lat()), new(box.Centre().Lon())
	}
	// Every cell that the tile may show is asked for whole, so that its cluster is the same in all tiles.
	bound := t.tile.Bound(buffer).Pad(cellReach * 360 / float64(int(1)<<t.tile.Z))
	asked := grid.Box{South: bound.Bottom(), North: bound.Top(), West: bound.Left(), East: bound.Right()}
	if request.Bbox != "" {
		asked = box.Clip(asked)
	}
	request.Bbox = fmt.Sprintf("%v,%v,%v,%v", asked.West, asked.South, asked.East, asked.North)
	return nil
}

// Encode returns the tile with a point for each cluster that lies in it or in its buffer.
func (t Tile) Encode(clusters []*lbsv1.Cluster) ([]byte, error) {
	points := geojson.NewFeatureCollection()
	bound := t.tile.Bound(buffer)
	for _, cluster := range clusters {
		// The buffer may reach across the antimeridian.
		for _, turn := range [...]float64{0, 360, -360} {
			if at := (orb.Point{cluster.Lon + turn, cluster.Lat}); bound.Contains(at) {
				points.Append(feature(at, cluster))
			}
		}
	}
	layer := mvt.NewLayer(Layer, points)
	layer.Version = 2
	layer.ProjectToTile(t.tile)
	return mvt.Marshal(mvt.Layers{layer})
}

// feature returns a cluster's point, with the fields of a lone resource. A tile's values cannot nest.
func feature(at orb.Point, cluster *lbsv1.Cluster) *geojson.Feature {
	point := geojson.NewFeature(at)
	point.Properties["count"] = cluster.Count
	r := cluster.Resource
	if r == nil {
		return point
	}
	add := func(name string, value any, present bool) {
		if present {
			point.Properties[name] = value
		}
	}
	add("id", r.Id, r.Id != "")
	add("name", r.Name, r.Name != "")
	add("category", r.Category, r.Category != "")
	add("rating", r.GetRating(), r.Rating != nil)
	add("rating_count", r.RatingCount, r.RatingCount > 0)
	add("price", r.GetPrice(), r.Price != nil)
	add("popularity", r.Popularity, r.Popularity > 0)
	add("tags", strings.Join(r.Tags, "|"), len(r.Tags) > 0)
	add("expires_at", r.ExpiresAt.AsTime().Format(time.RFC3339), r.ExpiresAt != nil)
	for name, value := range r.Attributes {
		point.Properties["attributes."+name] = value
	}
	return point
}

package index

import (
	"context"

	"lbs/grid"
	"lbs/index/internal/collect"
	"lbs/index/resource"
)

// Limits on clusters.
const (
	MaxZoom     = 24
	MaxClusters = 10_000
)

// Cluster is the matches in one cell of a zoom's grid.
type Cluster struct {
	// Position is their mean, in WGS-84.
	Position grid.Point
	Count    int
	// Lone is the resource, if there is just one. It has no distance or score.
	Lone *Result
}

// Clusters is a map's worth of clusters.
type Clusters struct {
	// Clusters go by column from the west, and in each from the south.
	Clusters []Cluster
	// Understood is as in an Answer.
	Understood *Understood
	Stale      bool
	Stats      Stats
}

// Clusters counts exactly what a query's conditions admit in each cell of a
// grid. At zoom z a cell is 360° / 2^(z+3) on each side, an eighth of a web
// map's tile. The query's order and paging play no part.
func (ix *Index) Clusters(ctx context.Context, q Query, zoom int) (answer Clusters, err error) {
	if zoom < 0 || zoom > MaxZoom {
		return answer, resource.Invalid("zoom", "%d is outside 0 to %d", zoom, MaxZoom)
	}
	var collector *collect.Clusters
	gathered, err := ix.gather(ctx, &q, func() (collect.Summer, error) {
		collector = collect.NewClusters(zoom, MaxClusters)
		return collector, nil
	})
	if err != nil {
		return Clusters{}, err
	}
	clusters, few := collector.Result()
	if !few {
		return Clusters{}, resource.Invalid("zoom", "%d gives over %d clusters here; lower it, or give the view's bbox", zoom, MaxClusters)
	}
	answer = Clusters{Understood: gathered.understood, Stale: gathered.stale, Stats: gathered.stats}
	answer.Clusters = make([]Cluster, len(clusters))
	loners := 0
	for _, cluster := range clusters {
		if cluster.Lone != nil {
			loners++
		}
	}
	lone := make([]Result, 0, loners)
	for i, cluster := range clusters {
		answer.Clusters[i] = Cluster{Position: cluster.Mean().Point(), Count: int(cluster.Count)}
		if cluster.Lone != nil {
			answer.Clusters[i].Position = cluster.Lone.Position()
			lone = append(lone, Result{record: ix.catalogue.Current().Shown(cluster.Lone)})
			answer.Clusters[i].Lone = &lone[len(lone)-1]
		}
	}
	if q.WithArea {
		err = ix.attachAreas(ctx, lone)
	}
	return answer, err
}

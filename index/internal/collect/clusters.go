package collect

import (
	"slices"

	"lbs/grid"
	"lbs/index/internal/match"
	"lbs/internal/layout/record"
	"lbs/internal/layout/summary"
	"lbs/internal/layout/tile"
)

// A cell is an eighth as wide as a web map's tile at the same zoom, and as many degrees tall as wide.
const cellBitsPerTile = 3

// usualClusters is about what a phone's view has.
const usualClusters = 128

// Cluster is the matches in one cell.
type Cluster struct {
	tile.Tally
	// Lone is the resource, if there is just one.
	Lone record.Record
	cell grid.Spot
}

// Clusters tallies the matches in each cell of a grid, whose cells are geohash prefixes of one length.
type Clusters struct {
	bits int
	// mask keeps the bits of a spot that name its cell.
	mask     grid.Spot
	most     int
	clusters []Cluster
	numbers  map[grid.Spot]int
	// last is the number of the cluster last added to. Neighbours come together, so it is usually the next too.
	last int
	// founders is a buffer for TakeMembers.
	founders []founder
}

// founder is the first member of a cluster.
type founder struct{ member, cluster int }

// NewClusters returns the collector for a zoom. It gives up once it has over most clusters.
func NewClusters(zoom, most int) *Clusters {
	eastBits := zoom + cellBitsPerTile
	northBits := eastBits - 1
	mask := grid.Spot(^uint32(0)<<(32-eastBits))<<32 | grid.Spot(^uint32(0)<<(32-northBits))
	return &Clusters{
		bits: eastBits + northBits, mask: mask, most: most,
		clusters: make([]Cluster, 0, usualClusters), numbers: make(map[grid.Spot]int, usualClusters),
	}
}

// Take implements Collector.
func (c *Clusters) Take(candidate *match.Candidate, _ float64) {
	spot := candidate.Record.Position().Spot()
	cluster := c.add(spot, tile.TallyOf(spot))
	if cluster.Count == 1 {
		cluster.Lone = candidate.Record
	}
}

// Sources implements Summer. Positions are enough.
func (*Clusters) Sources() []*summary.Source { return nil }

// TakeMembers implements Summer. One that is alone in its cell may stay so, and must then be shown as itself.
func (c *Clusters) TakeMembers(v *summary.View, members *summary.Set) (left summary.Set) {
	c.founders = c.founders[:0]
	for i := range members.Between(0, len(v.Members)) {
		if spot := v.Members[i].Spot; c.add(spot, tile.TallyOf(spot)).Count == 1 {
			c.founders = append(c.founders, founder{member: i, cluster: c.last})
		}
	}
	for _, first := range c.founders {
		if cluster := &c.clusters[first.cluster]; cluster.Count == 1 {
			cluster.Tally = tile.Tally{}
			left.Add(first.member)
		}
	}
	return left
}

// TakesTotals implements Summer.
func (c *Clusters) TakesTotals(prefix grid.Prefix) bool { return prefix.Bits() >= c.bits }

// TakeAll implements Summer.
func (c *Clusters) TakeAll(tally tile.Tally) bool {
	if tally.Count > 1 {
		c.add(tally.Mean(), tally)
	}
	// One alone may stay so, and must then be shown as itself.
	return tally.Count != 1
}

// find makes a cell's cluster the last, or reports false if there is none.
func (c *Clusters) find(cell grid.Spot) (known bool) {
	if len(c.clusters) > 0 && c.clusters[c.last].cell == cell {
		return true
	}
	c.last, known = c.numbers[cell]
	return known
}

func (c *Clusters) add(spot grid.Spot, tally tile.Tally) *Cluster {
	if cell := spot & c.mask; !c.find(cell) {
		c.last = len(c.clusters)
		c.numbers[cell] = c.last
		c.clusters = append(c.clusters, Cluster{cell: cell})
	}
	cluster := &c.clusters[c.last]
	cluster.Tally = cluster.Plus(tally)
	cluster.Lone = nil
	return cluster
}

// Wants implements Collector.
func (c *Clusters) Wants() Wants {
	if len(c.clusters) > c.most {
		return Wants{Limit: -1}
	}
	return everything
}

// Result returns the clusters by column from the west, and then from the south, or false if they are too many.
func (c *Clusters) Result() ([]*Cluster, bool) {
	// Sorting the cells alone is several times quicker.
	cells := make([]grid.Spot, 0, len(c.clusters))
	for i := range c.clusters {
		if c.clusters[i].Count > 0 {
			cells = append(cells, c.clusters[i].cell)
		}
	}
	slices.Sort(cells)
	sorted := make([]*Cluster, len(cells))
	for i, cell := range cells {
		sorted[i] = &c.clusters[c.numbers[cell]]
	}
	return sorted, len(c.clusters) <= c.most
}

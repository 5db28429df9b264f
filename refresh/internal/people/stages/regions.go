package stages

import (
	"context"
	"maps"
	"slices"
	"sort"
	"time"

	"lbs/grid"
	"lbs/internal/people/derived"
)

// cellLoad is the chosen places in a cell, each once for each of its chosen records, and the choices at them.
type cellLoad struct{ Places, Choices int }

func (c cellLoad) plus(other cellLoad) cellLoad {
	return cellLoad{c.Places + other.Places, c.Choices + other.Choices}
}

// weight is about the work of learning, in choices.
func (c cellLoad) weight() int {
	const choicesPerPlace = 4
	return c.Choices + choicesPerPlace*c.Places
}

// divide returns regions that each weigh no more than a limit, unless they are one cell, and their number of pages.
// They are made of the shortest prefixes that fit, so that few towns are cut in two.
func divide(loads map[grid.Cell]cellLoad, limit int) (regions derived.Regions, pages int) {
	cells := slices.Sorted(maps.Keys(loads))
	// before has the load of all the cells before each.
	before := make([]cellLoad, len(cells)+1)
	for i, cell := range cells {
		before[i+1] = before[i].plus(loads[cell])
	}
	var held cellLoad
	closeRegion := func() { pages += max(1, (held.Places+derived.PlacesPerPage-1)/derived.PlacesPerPage) }
	regions = derived.Regions{{}}
	var visit func(prefix grid.Prefix)
	visit = func(prefix grid.Prefix) {
		from := before[sort.Search(len(cells), func(i int) bool { return cells[i] >= prefix.First() })]
		to := before[sort.Search(len(cells), func(i int) bool { return cells[i] > prefix.Last() })]
		load := cellLoad{to.Places - from.Places, to.Choices - from.Choices}
		if load.weight() > limit && !prefix.IsCell() {
			low, high := prefix.Halves()
			visit(low)
			visit(high)
			return
		}
		if held.Places > 0 && load.Places > 0 && held.plus(load).weight() > limit {
			closeRegion()
			regions = append(regions, derived.Region{First: prefix.First(), FirstPage: pages})
			held = cellLoad{}
		}
		held = held.plus(load)
	}
	visit(grid.World)
	closeRegion()
	return regions, pages
}

// findPlaces settles the regions, and numbers the places of those that may change.
func (d *driver) findPlaces(ctx context.Context) error {
	if err := d.sendLog(ctx); err != nil {
		return err
	}
	located, err := d.runStage(ctx, "locate", min(d.IDTasks, d.shuffle(wantedShuffle).Total()*d.IDTasks))
	if err != nil {
		return err
	}
	touched := map[int]bool{}
	if d.incremental() {
		d.Regions = slices.Clone(d.before.Regions)
		d.after.Pages = slices.Clone(d.before.Pages)
		for cell := range located.Cells {
			touched[d.Regions.OfCell(cell)] = true
		}
		for _, region := range d.retired.RetiredRegions {
			touched[region] = true
		}
	} else {
		d.Regions, d.Pages = divide(located.Cells, d.Limits.RegionChoices)
		d.after.Pages = make([]derived.Address, d.Pages)
		for region := range d.Regions {
			touched[region] = true
		}
	}
	d.Renewed = slices.Sorted(maps.Keys(touched))
	_, err = d.runStage(ctx, "places", len(d.Renewed), func(task int, out *output) {
		copy(d.after.Pages[d.Regions[d.Renewed[task]].FirstPage:], out.Pages)
	})
	return err
}

// shard is the share of a region that one task learns from: the people of some cohorts.
// A region has several only if it is crowded. Its first then speaks for all of it.
type shard struct{ Region, From, To int }

// shardsOf shares out a region.
func (s *state) shardsOf(region int) (shards []shard) {
	// Residents bring their choices elsewhere with them, so excerpts outweigh the choices at a region's own places.
	const sizePerChoice = 3
	count := min(derived.Cohorts, 1+s.Regions[region].Size/(sizePerChoice*s.Limits.RegionChoices))
	for i := range count {
		shards = append(shards, shard{region, i * derived.Cohorts / count, (i + 1) * derived.Cohorts / count})
	}
	return shards
}

// renews reports whether a region is to be learned again: it has changed, or its trends have faded since.
func (s *state) renews(region int) bool {
	const trendsKeep = 24 * time.Hour
	_, changed := slices.BinarySearch(s.Renewed, region)
	return changed || s.Next.Newest.Sub(s.Regions[region].AsOf) > trendsKeep
}

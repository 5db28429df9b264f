package stages

import (
	"cmp"
	"context"
	"math"
	"slices"

	"lbs/grid"
	"lbs/internal/layout/record"
	"lbs/internal/people/derived"
	"lbs/internal/people/ranking"
	"lbs/refresh/internal/build"
	"lbs/refresh/internal/people/learn"
)

// popularityShuffle is for the catalogue's stages.
const popularityShuffle = "popularity"

// learnRegions learns the regions that need it, and completes the directory.
func (d *driver) learnRegions(ctx context.Context) error {
	for region := range d.Regions {
		if d.renews(region) {
			d.Shards = append(d.Shards, d.shardsOf(region)...)
		}
	}
	tiles := map[int][]grid.Prefix{}
	learned, err := d.runStage(ctx, "learn", len(d.Shards), func(task int, out *output) {
		region := d.Shards[task].Region
		tiles[region] = append(tiles[region], out.Tiles...)
	})
	if err != nil {
		return err
	}
	for i := range d.Regions {
		region := &d.Regions[i]
		region.FirstTile = len(d.after.Tiles)
		if tiles[i] == nil {
			d.after.Tiles = append(d.after.Tiles, d.before.Tiles[d.before.Regions[i].FirstTile:d.before.Tile(d.Regions.Last(i))+1]...)
			continue
		}
		d.after.Tiles = append(d.after.Tiles, tiles[i]...)
		region.Run = d.run
		region.AsOf = d.Next.Newest
		region.Size = learned.Sizes[i]
	}
	return d.mapDemand(ctx)
}

// mapDemand draws the map from all the regions, so a few new events leave it as it is. An erasure does not wait.
func (d *driver) mapDemand(ctx context.Context) error {
	const entriesPerNewEntry = 1000
	few := (d.Next.Changed-d.Base.Changed)*entriesPerNewEntry < d.Base.Entries()
	if d.incremental() && few && len(d.Next.Erasures) == 0 {
		d.Next.DemandRun = cmp.Or(d.Base.DemandRun, d.Base.Run)
		return nil
	}
	_, err := d.runStage(ctx, "demand", derived.FinestDemand-derived.CoarsestDemand+1)
	return err
}

func (t *task) demand(ctx context.Context) error {
	resolution := derived.CoarsestDemand + t.number
	people, err := t.base.Residents(ctx, t.Regions, resolution)
	if err != nil {
		return err
	}
	return t.rows.Demand(ctx, resolution, learn.Demand(people, t.Settings.MinPeople))
}

// corpus is a shard's excerpts.
type corpus struct {
	*learn.Corpus
	// listed has, by their index in the corpus, the residents whom the run has written.
	listed  map[int32]derived.PersonID
	counter *learn.Counter
	size    int
}

// readCorpus reads a shard. With count set, it also counts the excerpts of the whole region.
func (t *task) readCorpus(ctx context.Context, l shard, count bool) (*corpus, error) {
	own, err := t.ownPlaces(ctx, l.Region)
	if err != nil {
		return nil, err
	}
	c := &corpus{listed: map[int32]derived.PersonID{}, Corpus: &learn.Corpus{
		PlaceTable: learn.NewPlaceTable(own), First: t.Regions[l.Region].First, Last: t.Regions.Last(l.Region),
		Newest: uint32(max(0, t.Next.Newest.Unix())), MinPeople: t.Settings.MinPeople,
	}}
	end := l.To
	if count {
		c.counter = learn.NewCounter(c.PlaceTable)
		end = derived.Cohorts
	}
	err = derived.NewReader(t.store, t.Next).EachExcerpt(ctx, l.Region, l.From, end, func(person derived.Person, excerpt *derived.Excerpt) error {
		if err := c.Renumber(excerpt); err != nil {
			return err
		}
		if c.counter != nil {
			c.counter.Add(excerpt)
			c.size += excerpt.Size()
		}
		if !excerpt.Vouched || person.ID.Cohort() >= l.To {
			return nil
		}
		if excerpt.Resident && person.Layer.Run == t.run {
			c.listed[int32(len(c.Histories))] = person.ID
		}
		c.Add(excerpt)
		return nil
	})
	return c, err
}

func (t *task) learn(ctx context.Context) error {
	l := t.Shards[t.number]
	c, err := t.readCorpus(ctx, l, l.From == 0)
	if err != nil || l.From > 0 && len(c.listed) == 0 {
		return err
	}
	world := learn.NewWorld(c.Corpus, learn.Forever, &t.CategoryStats)
	lister := world.NewLister()
	for number := range int32(len(c.Histories)) {
		if person, listed := c.listed[number]; listed {
			if err := t.rows.List(ctx, person, c.Restore(lister.List(number))); err != nil {
				return err
			}
		}
	}
	if l.From > 0 {
		return nil
	}
	add(&t.out.Sizes, l.Region, c.size)
	for resolution := derived.CoarsestDemand; resolution <= derived.FinestDemand; resolution++ {
		if err := t.rows.Residents(ctx, l.Region, resolution, c.counter.Residents(resolution)); err != nil {
			return err
		}
	}
	return cmp.Or(t.writePlaces(ctx, l.Region, c, world), t.writeTiles(ctx, l.Region, c, world), t.writePopularity(ctx, l.Region, c))
}

func (t *task) writePlaces(ctx context.Context, region int, c *corpus, world *learn.World) error {
	order := make([]int, c.Own)
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(c.Stored[a], c.Stored[b]) })
	// A region with no places still has its page.
	for page := t.Regions[region].FirstPage; len(order) > 0 || page == t.Regions[region].FirstPage; page++ {
		var (
			places []ranking.Place
			links  []ranking.Links
		)
		for ; len(order) > 0 && int(c.Stored[order[0]])>>derived.SlotBits == page; order = order[1:] {
			place := world.All[order[0]]
			// The world of a crowded region has only some of the visitors.
			visitors, _ := c.counter.Visitors(order[0])
			place.Visitors = ranking.LogLevel(float64(visitors))
			local := world.Links(place.Number)
			places = append(places, place)
			links = append(links, ranking.Links{Next: c.Restore(local.Next), With: c.Restore(local.With)})
		}
		if err := t.rows.Places(ctx, page, places, links); err != nil {
			return err
		}
	}
	return nil
}

func (t *task) writeTiles(ctx context.Context, region int, c *corpus, world *learn.World) error {
	t.out.Tiles = world.Tiles
	for first := 0; first < len(world.Tiles); first += derived.TilesPerPage {
		var tiles []*ranking.TileLists
		for tile := first; tile < min(first+derived.TilesPerPage, len(world.Tiles)); tile++ {
			restored := new(ranking.TileLists)
			for segment, list := range world.TileLists(tile) {
				restored[segment] = c.Restore(list)
			}
			tiles = append(tiles, restored)
		}
		if err := t.rows.Tiles(ctx, region, first/derived.TilesPerPage, tiles); err != nil {
			return err
		}
	}
	return nil
}

// writePopularity sends the catalogue what has changed, which in a full run is all of it.
func (t *task) writePopularity(ctx context.Context, region int, c *corpus) (err error) {
	var before map[int32]int32
	if t.incremental() {
		if before, err = t.base.Popularity(ctx, t.Regions, region); err != nil {
			return err
		}
	}
	type changedPlace struct {
		*ranking.Place
		by int32
	}
	var changed []changedPlace
	after := map[int32]int32{}
	for i, number := range c.Stored[:c.Own] {
		people, guests := c.counter.Visitors(i)
		after[number] = people + min(guests, int32(min(t.Settings.MaxGuests, math.MaxInt32)))
		if change := after[number] - before[number]; change != 0 {
			changed = append(changed, changedPlace{&c.Places[i], change})
			if err := build.AddPopularity(ctx, t.sender(popularityShuffle), c.Places[i].ID, change); err != nil {
				return err
			}
		}
	}
	catalogue, err := t.readCatalogue(ctx)
	if err != nil {
		return err
	}
	// Every record of a place has its popularity.
	err = eachJoined(ctx, catalogue, changed, func(p changedPlace) (grid.Spot, string) { return p.Spot, p.ID },
		func(p changedPlace, r record.Record) (err error) {
			for other := range r.Place().Others() {
				err = cmp.Or(err, build.AddPopularity(ctx, t.sender(popularityShuffle), string(other.ID), p.by))
			}
			return err
		})
	if err != nil {
		return err
	}
	return t.rows.Popularity(ctx, region, after)
}

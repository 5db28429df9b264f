package stages

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"slices"

	"lbs/grid"
	"lbs/internal/base/safely"
	"lbs/internal/base/wire"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/idpage"
	"lbs/internal/layout/record"
	"lbs/internal/layout/tile"
	"lbs/internal/people/derived"
	"lbs/internal/people/ranking"
)

const (
	// placesShuffle has  number(4) | place,  for every place of a region, by region.
	placesShuffle = "places"
	// summariesShuffle has  key(8) | summary,  for each place that the run's entries name, and
	// categoriesShuffle the names of their categories. Each has one partition.
	summariesShuffle, categoriesShuffle = "summaries", "categories"
)

// places numbers the places of one region that the run's entries name.
func (t *task) places(ctx context.Context) error {
	region := t.Renewed[t.number]
	named, aliases, err := t.readNamed(ctx, region)
	if err != nil {
		return err
	}
	all := named
	if t.incremental() {
		if all, err = t.addToPages(ctx, region, named); err != nil {
			return err
		}
	} else {
		t.makePages(region, named)
	}
	var item []byte
	for i := range named {
		for _, key := range append(aliases[named[i].Key], named[i].Key) {
			item = derived.SummaryOf(&named[i]).Append(binary.LittleEndian.AppendUint64(item[:0], key))
			if err := t.sender(summariesShuffle).Add(ctx, 0, item); err != nil {
				return err
			}
		}
	}
	for i := range all {
		item = derived.AppendPlace(binary.LittleEndian.AppendUint32(item[:0], uint32(all[i].Number)), &all[i])
		if err := t.sender(placesShuffle).Add(ctx, region, item); err != nil {
			return err
		}
	}
	return nil
}

type located struct {
	spot   grid.Spot
	id     string
	record record.Record
}

// readNamed returns, in order and without numbers, a region's places that the run's entries name.
// aliases has, by a place's key, those of its other records.
func (t *task) readNamed(ctx context.Context, region int) (places []ranking.Place, aliases map[uint64][]uint64, _ error) {
	catalogue, err := t.readCatalogue(ctx)
	if err != nil {
		return nil, nil, err
	}
	found, err := t.receiveLocated(ctx, catalogue, t.Regions[region].First, t.Regions.Last(region))
	if err != nil {
		return nil, nil, err
	}
	places = make([]ranking.Place, 0, len(found))
	aliases = map[uint64][]uint64{}
	categories := map[string]bool{}
	describe := func(l located) {
		place := derived.PlaceOf(l.record, t.Quality)
		place.ID = l.id
		place.Traits = ranking.TraitsOf(l.record, t.Private)
		// Processors can round a position into different spots, and this one chose the region.
		place.Spot = l.spot
		places = append(places, place)
		for other := range l.record.Place().Others() {
			aliases[place.Key] = append(aliases[place.Key], ranking.KeyOf(other.ID))
		}
		categories[string(l.record.Category())] = true
	}
	var stored []located
	for _, l := range found {
		if len(l.record) > 0 {
			describe(l)
		} else {
			stored = append(stored, l)
		}
	}
	tiling := catalogue.Tiling(generation.All)
	slotOf := func(l located) generation.Slot { return tiling.MembersSlot(tiling.Find(l.spot.Cell())) }
	err = readEach(ctx, catalogue, stored, slotOf, func(l located, members []byte) error {
		i, held := tile.Members(members).Find(l.spot, l.id)
		if !held {
			return fmt.Errorf("resource %q is on an id page and in no tile: %w", l.id, wire.ErrCorrupt)
		}
		l.record = tile.Members(members).Record(i)
		describe(l)
		return nil
	})
	for _, name := range slices.Sorted(maps.Keys(categories)) {
		err = cmp.Or(err, t.sender(categoriesShuffle).Add(ctx, 0, []byte(idpage.TilingOf(name))))
	}
	sortByAddress(places)
	return places, aliases, err
}

func sortByAddress(places []ranking.Place) {
	addresses := make([]derived.Address, len(places))
	order := make([]int, len(places))
	for i := range places {
		addresses[i] = derived.AddressOf(&places[i])
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return addresses[a].Compare(addresses[b]) })
	unsorted := slices.Clone(places)
	for i, from := range order {
		places[i] = unsorted[from]
	}
}

// receiveLocated returns the resources from one cell to another, in order of cell.
func (t *task) receiveLocated(ctx context.Context, catalogue *generation.Reader, first, last grid.Cell) (found []located, _ error) {
	for district := districtOf(catalogue, first); district <= districtOf(catalogue, last); district++ {
		err := t.shuffle(locatedShuffle).Read(ctx, t.store, district, func(item []byte) error {
			r := wire.NewReader(item)
			l := located{grid.Spot(r.Uint64()), r.Text(), r.Rest()}
			if cell := l.spot.Cell(); first <= cell && cell <= last {
				found = append(found, l)
			}
			return r.Err()
		})
		if err != nil {
			return nil, err
		}
	}
	slices.SortFunc(found, func(a, b located) int {
		return cmp.Or(cmp.Compare(a.spot.Cell(), b.spot.Cell()), cmp.Compare(a.id, b.id))
	})
	// A place comes once for each of its records that is named.
	return slices.CompactFunc(found, func(a, b located) bool { return a.id == b.id }), nil
}

// makePages numbers all of a region's places afresh. Its first page starts where it does, so any later place has one.
// They are spread over all the pages that it was given, which joined records make more than they need.
func (t *task) makePages(region int, places []ranking.Place) {
	first, end := t.Regions[region].FirstPage, t.Pages
	if region+1 < len(t.Regions) {
		end = t.Regions[region+1].FirstPage
	}
	t.out.Pages = []derived.Address{{Cell: t.Regions[region].First}}
	pages := end - first
	for page := range pages {
		share := places[page*len(places)/pages : (page+1)*len(places)/pages]
		for slot := range share {
			share[slot].Number = int32((first+page)<<derived.SlotBits + slot)
		}
		if page > 0 {
			t.out.Pages = append(t.out.Pages, derived.AddressOf(&share[0]))
		}
	}
}

// addToPages gives each named place its number in the base or else a spare one, and returns all of the region's places.
func (t *task) addToPages(ctx context.Context, region int, named []ranking.Place) ([]ranking.Place, error) {
	directory, pages, err := t.readPages(ctx, region)
	if err != nil {
		return nil, err
	}
	for i := range named {
		place := &named[i]
		number := directory.Page(derived.AddressOf(place))
		page := &pages[number-t.Regions[region].FirstPage]
		slot := slices.IndexFunc(*page, func(old ranking.Place) bool { return old.Key == place.Key })
		if slot < 0 {
			slot = len(*page)
			*page = append(*page, ranking.Place{})
		}
		t.out.NeedsRebuild = t.out.NeedsRebuild || slot == 1<<derived.SlotBits
		place.Number = int32(number<<derived.SlotBits + slot)
		(*page)[slot] = *place
	}
	return slices.Concat(pages...), nil
}

func (t *task) readDirectory(ctx context.Context) (*derived.Directory, error) {
	return t.directory.Get(func() (*derived.Directory, error) { return t.base.Directory(ctx) })
}

// readPages returns a region's places in the base, by page.
func (t *task) readPages(ctx context.Context, region int) (*derived.Directory, [][]ranking.Place, error) {
	directory, err := t.readDirectory(ctx)
	if err != nil {
		return nil, nil, err
	}
	end := len(directory.Pages)
	if region+1 < len(t.Regions) {
		end = t.Regions[region+1].FirstPage
	}
	pages := make([][]ranking.Place, end-t.Regions[region].FirstPage)
	const parallelReads = 16
	err = safely.InParallel(ctx, len(pages), parallelReads, func(ctx context.Context, i int) error {
		page, err := t.base.Places(ctx, directory.Regions, t.Regions[region].FirstPage+i)
		if err == nil {
			pages[i] = page.Places
		}
		return err
	})
	return directory, pages, err
}

// ownPlaces returns all of a region's places, in order of address and with no usage.
func (t *task) ownPlaces(ctx context.Context, region int) (places []ranking.Place, err error) {
	if _, renewed := slices.BinarySearch(t.Renewed, region); renewed {
		err = t.shuffle(placesShuffle).Read(ctx, t.store, region, func(item []byte) error {
			r := wire.NewReader(item)
			places = append(places, derived.ReadPlace(&r, int32(r.Uint32())))
			return r.Err()
		})
	} else {
		var pages [][]ranking.Place
		_, pages, err = t.readPages(ctx, region)
		places = slices.Concat(pages...)
	}
	for i := range places {
		places[i].Usage = ranking.Usage{}
	}
	sortByAddress(places)
	return places, err
}

// chosenPlaces is the places that the run's entries name. It takes about 50 bytes for each, however many the events.
type chosenPlaces struct {
	summaries  map[uint64]derived.PlaceSummary
	categories map[ranking.Category]string
}

func (t *task) readChosen(ctx context.Context) (*chosenPlaces, error) {
	return t.chosen.Get(func() (*chosenPlaces, error) {
		c := &chosenPlaces{summaries: make(map[uint64]derived.PlaceSummary, t.shuffle(summariesShuffle).Total())}
		err := t.shuffle(summariesShuffle).Read(ctx, t.store, 0, func(item []byte) error {
			r := wire.NewReader(item)
			key := r.Uint64()
			c.summaries[key] = derived.ReadPlaceSummary(&r)
			return r.Err()
		})
		if err != nil {
			return nil, err
		}
		c.categories, err = t.readCategories(ctx)
		return c, err
	})
}

func (t *task) readCategories(ctx context.Context) (map[ranking.Category]string, error) {
	names := map[ranking.Category]string{}
	return names, t.shuffle(categoriesShuffle).Read(ctx, t.store, 0, func(name []byte) error {
		names[ranking.CategoryOf(string(name))] = string(name)
		return nil
	})
}

// priceOf undoes the logarithm in a place.
func priceOf(place *derived.PlaceSummary) float64 {
	return math.Round(100*math.Expm1(float64(place.Price))) / 100
}

package people

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"lbs/grid"
	"lbs/internal/base/safely"
	"lbs/internal/base/wire"
	"lbs/internal/layout/record"
	"lbs/internal/people/derived"
	"lbs/internal/people/journal"
	"lbs/internal/people/ranking"
)

// Census is the people of one generation. It is safe for concurrent use.
type Census struct {
	registry  *Registry
	summary   []byte
	rows      *derived.Reader
	directory *derived.Directory
}

// Census returns the people that a manifest's People describes.
func (s *Registry) Census(ctx context.Context, summary []byte) (*Census, error) {
	if v := s.latest.Load(); v != nil && bytes.Equal(v.summary, summary) {
		return v, nil
	}
	parsed, err := derived.ParseSummary(summary)
	if err != nil {
		return nil, err
	}
	v := &Census{registry: s, summary: summary, rows: derived.NewReader(s.store, parsed)}
	err = s.patiently(ctx, func(ctx context.Context) (err error) {
		s.opening.Lock()
		defer s.opening.Unlock()
		latest := s.latest.Load()
		if latest != nil && bytes.Equal(latest.summary, summary) {
			v = latest
			return nil
		}
		v.directory, err = v.rows.Directory(ctx)
		if err == nil && (latest == nil || latest.rows.Run < parsed.Run) {
			s.latest.Store(v)
			s.cache.InvalidateAll()
		}
		return err
	})
	return v, err
}

// Summary says what the refresh that made v found.
func (v *Census) Summary() derived.Summary { return v.rows.Summary }

// Model returns the fitted model, or the default one if there is none.
func (v *Census) Model() *ranking.Model { return v.directory.Model }

// DistanceWeight returns that setting as of the refresh.
func (v *Census) DistanceWeight() float64 {
	if v.rows.DistanceWeight == nil {
		return 1
	}
	return *v.rows.DistanceWeight
}

// cacheKey names a page by its number, or a person by one of their ids. It has
// no padding, so it hashes as plain memory.
type cacheKey struct {
	run, kind, page uint32
	id              journal.Key
}

const (
	cachedPerson = iota
	cachedPlaces
	cachedLinks
	cachedTiles  // by the page's first tile
	cachedOwners // of the newest layer; those of the others follow

	// cachedAllowance is what the cache itself spends on an entry.
	cachedAllowance = 160
	parallelReads   = 32
)

// cached is a page or a person, and the memory that it holds.
type cached struct {
	value any
	bytes int
}

// cached returns a page, or nil if it is not in the cache.
func (v *Census) cached(kind uint32, page int) any {
	c, _ := v.registry.cache.GetIfPresent(cacheKey{run: v.rows.Run, kind: kind, page: uint32(page)})
	return c.value
}

// page returns a page, from the cache or else from the store.
func (v *Census) page(ctx context.Context, kind uint32, page int) (any, error) {
	if value := v.cached(kind, page); value != nil {
		return value, nil
	}
	var c cached
	err := v.registry.patiently(ctx, func(ctx context.Context) (err error) {
		c, err = v.read(ctx, kind, page)
		return err
	})
	if err == nil {
		v.registry.cache.Set(cacheKey{run: v.rows.Run, kind: kind, page: uint32(page)}, c)
	}
	return c.value, err
}

func (v *Census) read(ctx context.Context, kind uint32, page int) (cached, error) {
	switch kind {
	case cachedPlaces:
		places, err := v.rows.Places(ctx, v.directory.Regions, page)
		if err != nil {
			return cached{}, err
		}
		return cached{places, places.Bytes()}, nil
	case cachedLinks:
		links, err := v.rows.Links(ctx, v.directory.Regions, page)
		// A store's value may be part of a larger buffer, which the cache must not keep alive.
		return cached{slices.Clone(links), len(links)}, err
	case cachedTiles:
		tiles, err := v.rows.Tiles(ctx, v.directory.Regions, page)
		return cached{tiles, ranking.BytesOfTiles(tiles)}, err
	}
	owners, err := v.rows.Stack[kind-cachedOwners].Owners(ctx, page)
	return cached{slices.Clone(owners), len(owners)}, err
}

// World is a census as one query reads it. It is a ranking.World, and can be reused after Reset.
type World struct {
	ctx    context.Context
	census *Census
	err    error
	// pages are the pages of places that the query has used.
	pages   map[int]*derived.PlacePage
	missing []int
	wanted  []int32
}

// Reset starts a query, or with nil ends one.
func (w *World) Reset(ctx context.Context, v *Census) {
	w.ctx, w.census, w.err = ctx, v, nil
	if w.pages == nil {
		w.pages = map[int]*derived.PlacePage{}
	}
	clear(w.pages)
}

// Err returns the first failure to read since Reset.
func (w *World) Err() error { return w.err }

// CategoryStats returns what the logs say of categories.
func (w *World) CategoryStats() *ranking.CategoryStats { return &w.census.directory.CategoryStats }

// page returns a page, or false after a failure.
func (w *World) page(kind uint32, number int) (page any, ok bool) {
	if w.err == nil {
		page, w.err = w.census.page(w.ctx, kind, number)
	}
	return page, w.err == nil
}

func at[T any](w *World, items []T, i int) *T {
	if i >= len(items) {
		if w.err == nil {
			w.err = fmt.Errorf("a page of the people table is short: %w", wire.ErrCorrupt)
		}
		return nil
	}
	return &items[i]
}

// Links returns where people go from a place.
func (w *World) Links(place int32) (links ranking.Links) {
	number, slot := locate(place)
	if page, ok := w.page(cachedLinks, number); ok {
		links, w.err = page.(derived.LinkPage).At(slot)
	}
	return links
}

// locate splits a place's number.
func locate(place int32) (page, slot int) {
	return int(place) >> derived.SlotBits, int(place) & (1<<derived.SlotBits - 1)
}

var noLists ranking.TileLists

// Tile returns the lists of the tile that holds a cell.
func (w *World) Tile(cell grid.Cell) *ranking.TileLists {
	tile := w.census.directory.Tile(cell)
	if tile < 0 {
		return &noLists
	}
	regions := w.census.directory.Regions
	slot := (tile - regions[regions.OfTile(tile)].FirstTile) % derived.TilesPerPage
	if page, ok := w.page(cachedTiles, tile-slot); ok {
		if lists := at(w, page.([]ranking.TileLists), slot); lists != nil {
			return lists
		}
	}
	return &noLists
}

// gather brings the pages of some places into w.pages, reading those not cached in one round.
func (w *World) gather(numbers []int32) {
	w.missing = w.missing[:0]
	for _, number := range numbers {
		page, _ := locate(number)
		if _, have := w.pages[page]; have || number < 0 {
			continue
		}
		w.pages[page], _ = w.census.cached(cachedPlaces, page).(*derived.PlacePage)
		if w.pages[page] == nil {
			w.missing = append(w.missing, page)
		}
	}
	if len(w.missing) == 0 || w.err != nil {
		return
	}
	read := make([]any, len(w.missing))
	w.err = safely.InParallel(w.ctx, len(w.missing), parallelReads, func(ctx context.Context, i int) (err error) {
		read[i], err = w.census.page(ctx, cachedPlaces, w.missing[i])
		return err
	})
	if w.err == nil {
		for i, page := range w.missing {
			w.pages[page] = read[i].(*derived.PlacePage)
		}
	}
}

// Places appends the places with these numbers.
func (w *World) Places(dst []*ranking.Place, numbers []int32) []*ranking.Place {
	w.gather(numbers)
	for _, number := range numbers {
		if w.err != nil {
			break
		}
		page, slot := locate(number)
		if place := at(w, w.pages[page].Places, slot); place != nil {
			dst = append(dst, place)
		}
	}
	return dst
}

// Describe appends resources as places, with what the logs say of them and without their ids.
func (w *World) Describe(dst []ranking.Place, resources []record.Record, catalogue Catalogue) []ranking.Place {
	constants := catalogue.Quality()
	directory := w.census.directory
	start := len(dst)
	dst = slices.Grow(dst, len(resources))
	w.wanted = w.wanted[:0]
	for _, r := range resources {
		dst = append(dst, derived.PlaceOf(r, constants))
		w.wanted = append(w.wanted, int32(directory.Page(derived.AddressOf(&dst[len(dst)-1]))<<derived.SlotBits))
	}
	w.gather(w.wanted)
	for i, first := range w.wanted {
		place := &dst[start+i]
		var known *ranking.Place
		if page := w.pages[int(first)>>derived.SlotBits]; page != nil {
			known = page.Find(place.Key)
		}
		if known != nil {
			place.Number, place.Usage, place.Traits = known.Number, known.Usage, known.Traits
		} else {
			place.Traits = ranking.TraitsOf(resources[i], catalogue.PrivateAttributes())
		}
	}
	return dst
}

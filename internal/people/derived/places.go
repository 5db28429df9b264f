package derived

import (
	"bytes"
	"context"
	"encoding/binary"
	"math"

	"lbs/grid"
	"lbs/internal/base/wire"
	"lbs/internal/layout/quality"
	"lbs/internal/layout/record"
	"lbs/internal/people/ranking"
)

const (
	// PlacesPerPage is how many neighbouring places a full refresh puts in a row, and their links in another.
	PlacesPerPage = 64
	// SlotBits of a place's number are its slot in its page. The spare slots
	// take the places that are first chosen later, so that no number changes.
	SlotBits = 8
	// TilesPerPage is how many consecutive tiles of a region share a row.
	TilesPerPage = 8
)

// PlaceOf returns what a resource itself tells the ranker, but for its id and its traits, which cost more.
// A joined record has the key and the spot of its place's most trusted one, so all share what is learned.
func PlaceOf(r record.Record, constants quality.Constants) ranking.Place {
	place := ranking.Place{
		Key: ranking.KeyOf(r.ID()), Spot: r.Position().Spot(), Number: ranking.Unnumbered,
		Category: ranking.CategoryOf(string(r.Category())), Price: -1,
		Quality: float32(constants.RatingShare(r) - constants.PriorRating),
	}
	if first, exists := r.Ahead(); exists {
		place.Key, place.Spot = ranking.KeyOf(first.ID), first.Spot
	}
	if price := r.Price(); price >= 0 {
		place.Price = float32(math.Log1p(price))
	}
	return place
}

// AppendPlace appends all but the number.
//
//	id | spot(8) | category(4) | price(4) | quality(4) | visitors, loyalty, recent, demand, weekend, 24 hours(1 each) |
//	trending, newcomers(1 each) | chain(4) | [ mark ]
func AppendPlace(dst []byte, p *ranking.Place) []byte {
	dst = binary.LittleEndian.AppendUint64(wire.AppendBytes(dst, p.ID), uint64(p.Spot))
	dst = wire.AppendFloat32(wire.AppendFloat32(binary.LittleEndian.AppendUint32(dst, uint32(p.Category)), p.Price), p.Quality)
	dst = append(dst, byte(p.Visitors), byte(p.Loyalty), byte(p.Recent), byte(p.Demand), byte(p.Weekend))
	for _, level := range p.Hours {
		dst = append(dst, byte(level))
	}
	dst = binary.LittleEndian.AppendUint32(append(dst, byte(p.Trending), byte(p.Newcomers)), p.Chain)
	dst = append(dst, byte(len(p.Used())))
	for _, mark := range p.Used() {
		dst = binary.AppendUvarint(dst, uint64(mark))
	}
	return dst
}

// ReadPlace reverses AppendPlace.
func ReadPlace(r *wire.Reader, number int32) ranking.Place {
	p := ranking.Place{
		ID: r.Text(), Spot: grid.Spot(r.Uint64()), Category: ranking.Category(r.Uint32()), Price: r.Float32(), Quality: r.Float32(), Number: number,
	}
	p.Key = ranking.KeyOf(p.ID)
	for _, level := range []*ranking.Level{&p.Visitors, &p.Loyalty, &p.Recent, &p.Demand, &p.Weekend} {
		*level = ranking.Level(r.Byte())
	}
	for hour := range p.Hours {
		p.Hours[hour] = ranking.Level(r.Byte())
	}
	p.Trending = ranking.Level(r.Byte())
	p.Newcomers = ranking.Level(r.Byte())
	p.Chain = r.Uint32()
	for i := range readBelow(r, len(p.Marks)+1) {
		p.Marks[i] = uint16(r.Uvarint())
	}
	return p
}

// Places writes one page of places, and one of their links.
func (w *Writer) Places(ctx context.Context, page int, places []ranking.Place, links []ranking.Links) error {
	var data, linked []byte
	for i := range places {
		data = AppendPlace(data, &places[i])
		linked = appendEntries(appendEntries(linked, links[i].Next), links[i].With)
	}
	if err := w.blob(ctx, kindPlaces, uint32(page), data); err != nil {
		return err
	}
	return w.blob(ctx, kindLinks, uint32(page), linked)
}

// readPage reads a value that is up to limit items end to end.
func readPage[T any](data []byte, limit int, read func(r *wire.Reader, i int) T) ([]T, error) {
	r := wire.NewReader(data)
	items := make([]T, 0, min(limit, PlacesPerPage))
	for r.More() && len(items) < limit {
		items = append(items, read(&r, len(items)))
	}
	return items, r.Err()
}

// PlacePage is consecutive places.
type PlacePage struct {
	Places []ranking.Place
	// marks has a byte of each one's key, so that Find reads little memory.
	marks [1 << SlotBits]byte
}

// Bytes returns about how much memory p holds.
func (p *PlacePage) Bytes() int { return len(p.marks) + ranking.BytesOfPlaces(p.Places) }

// Find returns the place with a key, or nil.
func (p *PlacePage) Find(key uint64) *ranking.Place {
	for i := 0; ; i++ {
		skipped := bytes.IndexByte(p.marks[i:len(p.Places)], byte(key))
		if skipped < 0 {
			return nil
		}
		i += skipped
		if p.Places[i].Key == key {
			return &p.Places[i]
		}
	}
}

func decodePlaces(number int, data []byte) (*PlacePage, error) {
	places, err := readPage(data, 1<<SlotBits, func(r *wire.Reader, i int) ranking.Place { return ReadPlace(r, int32(number<<SlotBits+i)) })
	page := &PlacePage{Places: places}
	for i := range places {
		page.marks[i] = byte(places[i].Key)
	}
	return page, err
}

// LinkPage is the links of a page of places. It stays encoded, since few of them are ever wanted.
type LinkPage []byte

// At returns the links of one of the page's places.
func (p LinkPage) At(i int) (ranking.Links, error) {
	r := wire.NewReader(p)
	for range 2 * i {
		for range r.Count(entryBytes) {
			r.Uvarint()
			r.Uint32()
		}
	}
	links := ranking.Links{Next: readEntries(&r), With: readEntries(&r)}
	r.Rest()
	return links, r.Err()
}

func decodeTiles(data []byte) ([]ranking.TileLists, error) {
	return readPage(data, TilesPerPage, func(r *wire.Reader, _ int) (lists ranking.TileLists) {
		for segment := range lists {
			lists[segment] = readEntries(r)
		}
		return lists
	})
}

// Places reads a page of places.
func (r *Reader) Places(ctx context.Context, regions Regions, page int) (*PlacePage, error) {
	data, err := r.blob(ctx, regions[regions.OfPage(page)].Run, kindPlaces, uint32(page))
	if err != nil {
		return nil, err
	}
	return decodePlaces(page, data)
}

// Links reads the links of a page of places.
func (r *Reader) Links(ctx context.Context, regions Regions, page int) (LinkPage, error) {
	return r.blob(ctx, regions[regions.OfPage(page)].Run, kindLinks, uint32(page))
}

// tilePageNumber leaves a region more pages than its weight allows it tiles.
func tilePageNumber(region, page int) uint32 { return uint32(region<<14 + page) }

// Tiles writes the lists of one of a region's pages of tiles.
func (w *Writer) Tiles(ctx context.Context, region, page int, tiles []*ranking.TileLists) error {
	var data []byte
	for _, lists := range tiles {
		for _, list := range lists {
			data = appendEntries(data, list)
		}
	}
	return w.blob(ctx, kindTiles, tilePageNumber(region, page), data)
}

// Tiles reads the page that holds a tile.
func (r *Reader) Tiles(ctx context.Context, regions Regions, tile int) ([]ranking.TileLists, error) {
	region := regions.OfTile(tile)
	data, err := r.blob(ctx, regions[region].Run, kindTiles, tilePageNumber(region, (tile-regions[region].FirstTile)/TilesPerPage))
	if err != nil {
		return nil, err
	}
	return decodeTiles(data)
}

package ranking

import "unsafe"

// bytesOf returns the memory of a slice's own array.
func bytesOf[T any](items []T) int { return cap(items) * int(unsafe.Sizeof(*new(T))) }

// Bytes returns about how much memory p holds, for a cache to weigh it by.
func (p *Person) Bytes() int {
	bytes := int(unsafe.Sizeof(*p))
	bytes += bytesOf(p.places) + bytesOf(p.placeByKey.slots) + bytesOf(p.latest) + bytesOf(p.moments) + bytesOf(p.anchors)
	bytes += bytesOf(p.tastes) + bytesOf(p.tasteByKey.slots) + bytesOf(p.favourites)
	bytes += bytesOf(p.traits.shares) + bytesOf(p.traits.byKey.slots) + bytesOf(p.disliked) + bytesOf(p.list)
	for i := range p.places {
		bytes += len(p.places[i].ID)
	}
	for _, links := range p.links {
		bytes += bytesOf(links.Next) + bytesOf(links.With)
	}
	return bytes
}

// BytesOfPlaces is Bytes for a page of places.
func BytesOfPlaces(places []Place) int {
	bytes := bytesOf(places)
	for i := range places {
		bytes += len(places[i].ID)
	}
	return bytes
}

// BytesOfTiles is Bytes for a page of tiles' lists.
func BytesOfTiles(tiles []TileLists) int {
	bytes := bytesOf(tiles)
	for i := range tiles {
		for _, list := range tiles[i] {
			bytes += bytesOf(list)
		}
	}
	return bytes
}

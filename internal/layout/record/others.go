package record

import (
	"encoding/binary"
	"iter"

	"lbs/internal/base/wire"
)

// tagSameAs is a field of answers alone. No stored record has it.
const tagSameAs = 41<<3 | 2

// Shown returns r as an answer has it: without its place, and with the ids
// of the others in same_as, but for those in a tiling that is private.
func (r Record) Shown(isPrivate func(tiling []byte) bool) Record {
	alone := r.Alone()
	if len(alone) == len(r) {
		return r
	}
	shown := append(make([]byte, 0, len(r)), alone...)
	for link := range Place(find(r[len(alone):], tagPlace)).Others() {
		if !isPrivate(link.Tiling) {
			shown = wire.AppendBytes(binary.AppendUvarint(shown, tagSameAs), link.ID)
		}
	}
	return shown
}

// readSameAs returns those ids among some fields.
func readSameAs(fields []byte) (ids []string) {
	for fields = seek(fields, tagSameAs); len(fields) > 0 && firstTag(fields) == tagSameAs; {
		var id []byte
		id, fields = take(fields)
		ids = append(ids, string(id))
	}
	return ids
}

// IsOfPlace reports whether the record with an id is r, or another of its place.
func (r Record) IsOfPlace(id string) bool {
	for link := range r.Place().Others() {
		if string(link.ID) == id {
			return true
		}
	}
	return string(r.ID()) == id
}

// Preferred yields the more trusted others that are not sold out. A count takes any of them that matches instead of this one.
func (p Place) Preferred() iter.Seq[Link] {
	return func(yield func(Link) bool) {
		rank := 0
		for link := range p.Others() {
			if rank == p.Rank() || link.Until > 0 && !yield(link) {
				return
			}
			rank++
		}
	}
}

// PreferredIn returns the first of them in a tiling, whose name is empty for all categories.
func (p Place) PreferredIn(tiling string) (_ Link, exists bool) {
	for link := range p.Preferred() {
		if tiling == "" || tiling == string(link.Tiling) {
			return link, true
		}
	}
	return Link{}, false
}

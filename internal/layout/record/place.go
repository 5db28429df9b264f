package record

import (
	"encoding/binary"
	"iter"
	"math"

	"lbs/grid"
	"lbs/internal/base/wire"
)

// MaxPlaceRecords is the most records that are joined into one place.
const MaxPlaceRecords = 16

// tagPlace is above every field of the API, so a place ends its record.
const tagPlace = 2000<<3 | 2

// Place is what a joined record knows of the other records of its place, as
// of the last refresh. Only the records in tiles have one, and no answer does.
//
//	records(1) | its own rank(1) | score in hundredths(1) | the others: [ spot(8) until(4) id tiling ]…
type Place []byte

const placeHeadBytes = 3

// Link names one record of a place.
type Link struct {
	ID, Tiling []byte
	Spot       grid.Spot
	// Until is the record's OnSaleUntil.
	Until uint32
}

// NewPlace returns the place of links[rank], given all its records in order of trust.
func NewPlace(links []Link, rank int, score float64) Place {
	const usualLinkBytes = 48
	p := make([]byte, 0, usualLinkBytes*(len(links)-1))
	p = append(p, byte(len(links)), byte(rank), byte(math.Round(100*score)))
	for i, link := range links {
		if i != rank {
			p = binary.LittleEndian.AppendUint64(p, uint64(link.Spot))
			p = binary.LittleEndian.AppendUint32(p, link.Until)
			p = wire.AppendBytes(wire.AppendBytes(p, link.ID), link.Tiling)
		}
	}
	return p
}

// Len returns how many records the place has.
func (p Place) Len() int { return int(p[0]) }

// Rank returns how many of the others are more trusted than this record.
func (p Place) Rank() int { return int(p[1]) }

// Score returns how sure the weakest of the place's joins is, up to 1.
func (p Place) Score() float64 { return float64(p[2]) / 100 }

// Others yields the other records in order of trust. A nil place has none.
func (p Place) Others() iter.Seq[Link] {
	return func(yield func(Link) bool) {
		if p == nil {
			return
		}
		for r := wire.NewReader(p[placeHeadBytes:]); r.More(); {
			if !yield(Link{Spot: grid.Spot(r.Uint64()), Until: r.Uint32(), ID: r.Bytes(), Tiling: r.Bytes()}) {
				return
			}
		}
	}
}

// OtherIDs returns the ids of the Others.
func (p Place) OtherIDs() (ids []string) {
	for link := range p.Others() {
		ids = append(ids, string(link.ID))
	}
	return ids
}

// Place returns nil if r is joined to no other record.
func (r Record) Place() Place {
	if p := r.field(tagPlace); len(p) > placeHeadBytes {
		return p
	}
	return nil
}

// Ahead returns the most trusted record of r's place, unless that is r itself.
func (r Record) Ahead() (Link, bool) {
	if p := r.Place(); p != nil && p.Rank() > 0 {
		for first := range p.Others() {
			return first, true
		}
	}
	return Link{}, false
}

// PlaceID returns the id of the most trusted record of r's place, which is r's own if it is joined to none.
func (r Record) PlaceID() []byte {
	if first, exists := r.Ahead(); exists {
		return first.ID
	}
	return r.ID()
}

// Alone returns r without its place.
func (r Record) Alone() Record {
	end := len(r) - len(seek(r[fixedBytes:], tagPlace))
	return r[:end:end]
}

// In returns r with another place, or with none for nil.
func (r Record) In(p Place) Record {
	alone := r.Alone()
	if p == nil {
		return alone
	}
	joined := make([]byte, 0, len(alone)+2*binary.MaxVarintLen16+len(p))
	joined = binary.AppendUvarint(append(joined, alone...), tagPlace)
	return wire.AppendBytes(joined, p)
}

// OnSaleUntil returns the Unix time, rounded down, at which r expires. It is 0
// if r is sold out, and math.MaxUint32 if it never expires.
func (r Record) OnSaleUntil() uint32 {
	switch {
	case !r.Available():
		return 0
	case !r.Expires():
		return math.MaxUint32
	}
	return uint32(max(0, min(r.ExpiresAt().Unix(), math.MaxUint32-1)))
}

// Package idpage finds a resource by its id. A generation splits the ids into
// pages by the first bits of their MD5; a page says where each one's tile is.
package idpage

import (
	"cmp"
	"crypto/md5"
	"encoding/binary"
	"slices"
	"sort"

	"lbs/grid"
	"lbs/internal/base/wire"
	"lbs/internal/layout/mask"
)

// Hash is the first eight bytes of an id's MD5.
type Hash uint64

// HashOf hashes an id.
func HashOf(id string) Hash {
	sum := md5.Sum([]byte(id))
	return Hash(binary.BigEndian.Uint64(sum[:]))
}

// Page returns the number of h's page among 2^bits.
func (h Hash) Page(bits int) int { return int(h >> (64 - bits)) }

// Page holds locators, ordered by the last four bytes of their hash:
//
//	count(4) | count × [ hash(4) start of its locator(4) ] | locators
//
// Nil is a page with none.
type Page []byte

const (
	countBytes = 4
	indexBytes = 8
)

// Encode returns the page of some locators.
func Encode(locators []Locator) Page {
	type hashed struct {
		hash    uint32
		locator *Locator
	}
	order := make([]hashed, len(locators))
	for i := range locators {
		order[i] = hashed{uint32(HashOf(locators[i].ID)), &locators[i]}
	}
	slices.SortFunc(order, func(a, b hashed) int {
		if a.hash != b.hash {
			return cmp.Compare(a.hash, b.hash)
		}
		return cmp.Compare(a.locator.ID, b.locator.ID)
	})
	page := make([]byte, countBytes+len(order)*indexBytes, 64*len(order)+countBytes)
	binary.LittleEndian.PutUint32(page, uint32(len(order)))
	for i, item := range order {
		binary.LittleEndian.PutUint64(page[countBytes+i*indexBytes:], uint64(len(page))<<32|uint64(item.hash))
		page = appendLocator(page, item.locator)
	}
	return page
}

// The bits of a locator's flags. Formats 1 and 2 had only the first.
const (
	exists = 1 << iota
	// hasETag says that Revised, Imported and Placed end the locator.
	hasETag
	hasArea
)

// Formats 1 and 2 had an entry's number in the place of Edited. That does no
// harm: an undo looks only at the bits that its import has cleared.
func appendLocator(dst []byte, l *Locator) []byte {
	dst = wire.AppendBytes(wire.AppendBytes(dst, l.ID), l.Tiling)
	dst = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(dst, uint64(l.Spot)), l.Fingerprint)
	flags := byte(hasETag)
	if l.Exists {
		flags |= exists
	}
	if l.HasArea {
		flags |= hasArea
	}
	dst = wire.AppendBool(append(dst, flags), l.Available)
	dst = binary.AppendUvarint(dst, uint64(l.Popularity))
	dst = binary.AppendUvarint(binary.AppendUvarint(dst, l.Written), uint64(l.Edited))
	dst = wire.AppendBytes(dst, l.SourceVersion)
	dst = binary.AppendUvarint(binary.AppendUvarint(dst, l.Revised), uint64(l.Imported))
	return l.Placed.Append(dst)
}

// Check returns an error unless p's methods are safe to call.
func (p Page) Check() error {
	if len(p) < countBytes || p.Len() > (len(p)-countBytes)/indexBytes {
		return wire.ErrCorrupt
	}
	for i := range p.Len() {
		if int(p.index(i)>>32) > len(p) {
			return wire.ErrCorrupt
		}
	}
	return nil
}

// Len returns the number of locators.
func (p Page) Len() int {
	if p == nil {
		return 0
	}
	return int(binary.LittleEndian.Uint32(p))
}

// Locator returns locator i.
func (p Page) Locator(i int) Locator {
	r := wire.NewReader(p[p.index(i)>>32:])
	l := Locator{ID: r.Text(), Tiling: r.Text(), Spot: grid.Spot(r.Uint64()), Fingerprint: r.Uint64()}
	flags := r.Byte()
	l.Exists = flags&exists != 0
	l.HasArea = flags&hasArea != 0
	l.Available = r.Bool()
	l.Popularity = int32(r.Uvarint())
	l.Written = r.Uvarint()
	l.Edited = mask.Field(r.Uvarint())
	l.SourceVersion = r.Text()
	if flags&hasETag != 0 {
		l.Revised = r.Uvarint()
		l.Imported = uint32(r.Uvarint())
		l.Placed = ReadVersion(&r)
	}
	return l
}

// Find returns the locator of an id. That of an unknown id holds only the id.
func (p Page) Find(id string, hash Hash) Locator {
	i := sort.Search(p.Len(), func(i int) bool { return uint32(p.index(i)) >= uint32(hash) })
	for ; i < p.Len() && uint32(p.index(i)) == uint32(hash); i++ {
		if locator := p.Locator(i); locator.ID == id {
			return locator
		}
	}
	return Locator{ID: id}
}

func (p Page) index(i int) uint64 { return binary.LittleEndian.Uint64(p[countBytes+i*indexBytes:]) }

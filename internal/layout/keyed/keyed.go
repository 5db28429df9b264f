// Package keyed is pages of values that belong to resources, in the order of a key. Calendars and areas are stored in them.
package keyed

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"sort"

	"lbs/internal/base/wire"
)

// Key orders entries. Its high half is a place on the map, so that neighbours share a page. Two ids may share a key.
type Key uint64

// NewKey joins two halves.
func NewKey(high, low uint32) Key { return Key(high)<<32 | Key(low) }

// High returns the high half.
func (k Key) High() uint32 { return uint32(k >> 32) }

// Name returns bytes that sort as keys do. A page is named after its first key.
func (k Key) Name() [keyBytes]byte {
	var name [keyBytes]byte
	binary.BigEndian.PutUint64(name[:], uint64(k))
	return name
}

// KeyNamed undoes Name.
func KeyNamed(name string) Key {
	var bytes [keyBytes]byte
	copy(bytes[:], name)
	return Key(binary.BigEndian.Uint64(bytes[:]))
}

// Entry is one value on a page.
type Entry struct {
	Key       Key
	ID, Value []byte
}

// Size returns about the bytes that e takes on a page.
func (e *Entry) Size() int { return indexBytes + len(e.ID) + len(e.Value) }

// Compare orders entries by key, and then by id.
func Compare(a, b Entry) int {
	if a.Key != b.Key {
		return cmp.Compare(a.Key, b.Key)
	}
	return bytes.Compare(a.ID, b.ID)
}

// Page is some entries, in order. Those with one key are on one page.
//
//	count(4) | count × [ key(8) end of its entry(4) ] | [ length of id, id, value ]…
//
// Nil is a page with none.
type Page []byte

const (
	countBytes = 4
	keyBytes   = 8
	indexBytes = keyBytes + 4
)

// EncodePage encodes entries, which are in order.
func EncodePage(entries []Entry) Page {
	page := make(Page, countBytes+len(entries)*indexBytes)
	binary.LittleEndian.PutUint32(page, uint32(len(entries)))
	for i, entry := range entries {
		page = append(wire.AppendBytes(page, entry.ID), entry.Value...)
		index := page[countBytes+i*indexBytes:]
		binary.LittleEndian.PutUint64(index, uint64(entry.Key))
		binary.LittleEndian.PutUint32(index[keyBytes:], uint32(len(page)))
	}
	return page
}

// Check returns an error unless p's methods are safe to call, and each value passes a check.
func (p Page) Check(checkValue func([]byte) error) error {
	if len(p) < countBytes || p.Len() > (len(p)-countBytes)/indexBytes {
		return wire.ErrCorrupt
	}
	for i := range p.Len() {
		if p.end(i-1) > p.end(i) || p.end(i) > len(p) || checkValue(p.Entry(i).Value) != nil {
			return wire.ErrCorrupt
		}
	}
	return nil
}

// Len returns the number of entries.
func (p Page) Len() int {
	if p == nil {
		return 0
	}
	return int(binary.LittleEndian.Uint32(p))
}

// Entry returns entry i.
func (p Page) Entry(i int) Entry {
	r := wire.NewReader(p[p.end(i-1):p.end(i)])
	return Entry{Key: p.Key(i), ID: r.Bytes(), Value: r.Rest()}
}

// Key returns the key of entry i.
func (p Page) Key(i int) Key { return Key(binary.LittleEndian.Uint64(p[countBytes+i*indexBytes:])) }

// Tail returns the last eight bytes of entry i, which must have so many. It is quicker than Entry.
func (p Page) Tail(i int) uint64 { return binary.LittleEndian.Uint64(p[p.end(i)-8:]) }

// Search returns the number of the first entry whose key is not below key.
func (p Page) Search(key Key) int {
	return sort.Search(p.Len(), func(i int) bool { return p.Key(i) >= key })
}

// Find returns the value of an id under a key, or nil.
func (p Page) Find(key Key, id []byte) []byte {
	for i := p.Search(key); i < p.Len() && p.Key(i) == key; i++ {
		if entry := p.Entry(i); bytes.Equal(entry.ID, id) {
			return entry.Value
		}
	}
	return nil
}

// end returns where entry i ends. For -1, that is where the first begins.
func (p Page) end(i int) int {
	if i < 0 {
		return countBytes + p.Len()*indexBytes
	}
	return int(binary.LittleEndian.Uint32(p[countBytes+i*indexBytes+keyBytes:]))
}

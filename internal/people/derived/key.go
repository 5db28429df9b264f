// Package derived is the layout of the people table: what refreshes made of the
// journal. Its rows never change, except to erase someone.
//
// A full refresh writes a layer with everyone in it. Each later one adds a layer
// with only the people and the regions that it worked on again.
package derived

import (
	"encoding/binary"
	"fmt"

	"lbs/index/store"
)

// PersonID names a person for as long as they exist.
type PersonID uint64

// These owners are no one.
const (
	// Shared is the owner of an id that links nobody.
	Shared PersonID = 0
	// Gone hides an id's owner in the layers below.
	Gone PersonID = 1
)

func (p PersonID) String() string { return fmt.Sprintf("%016x", uint64(p)) }

// Every key is  salt | run(4) | kind | number(4),  so a run's rows are collected
// as a generation's are. The salt of a page of ids or of people is the first
// byte of their MD5s. Values marked * go through package blob.
//
// A Put costs far more than its bytes, so people share rows. Their columns
// start with their id(8).
const (
	kindDirectory = 'g' // * the model, and where places and tiles are
	kindShared    = 'x' // * the ids that link nobody
	kindPlaces    = 'c' // * a page of places
	kindLinks     = 'n' // * their transitions and rules
	kindTiles     = 't' // * the lists of a few tiles
	kindDemand    = 'a' // * the areas of one resolution in a geohash prefix
	kindMark      = 'z' // the run has rows
	kindOwners    = 'k' // "v" → a page of ids, each with its person

	kindRanking  = 'p' // person | 'g' | a guest's key → the guest's own history;  person | 'h' → history;  person | 'l' | first rank(2) → a run of their list
	kindIdentity = 'i' // person | part(4) → ids and links
	kindSessions = 's' // person | part(4) → sessions
	kindProfile  = 'f' // person | dimension | 0 | day(4) | part(4) → labels

	// Only refresh and erasure read the rest.
	kindExceptions   = 'b' // * the cuts, and the accounts of each shared id
	kindTally        = 'y' // * a region's popularity, or its residents by area
	kindExcerpts     = 'e' // person → their excerpt in a region;  person | run(4) → that run's is superseded
	kindContribution = 'w' // person | part(4) → what they add to the whole
	kindRetired      = 'r' // person | run(4) → that run's rows of theirs are superseded
	kindErased       = 'v' // person → an erasure has taken some or all of their rows

	personRowBits = 14
	// partBytes is the most that one column holds.
	partBytes = 256 << 10
)

func rowKey(salt byte, run uint32, kind byte, number uint32) string {
	key := binary.BigEndian.AppendUint32(append(make([]byte, 0, 10), salt), run)
	return string(binary.BigEndian.AppendUint32(append(key, kind), number))
}

// saltOf spreads consecutive numbers over the salts. Number 0 has salt 0.
func saltOf(number uint32) byte { return byte(number * 0x9e3779b1 >> 24) }

func pageKey(run uint32, kind byte, number uint32) string {
	return rowKey(saltOf(number), run, kind, number)
}

func ownersKey(run uint32, page, bits int) string {
	return rowKey(byte(page<<8>>bits), run, kindOwners, uint32(page))
}

func personKey(run uint32, kind byte, person PersonID) string {
	return rowKey(byte(person>>56), run, kind, uint32(person>>(64-personRowBits)))
}

func personColumn(person PersonID) string {
	return string(binary.BigEndian.AppendUint64(nil, uint64(person)))
}

// kindRange holds one salt's rows of a kind.
func kindRange(salt byte, run uint32, kind byte) store.Range {
	return store.Prefix(rowKey(salt, run, kind, 0)[:6])
}

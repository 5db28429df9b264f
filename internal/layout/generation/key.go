package generation

import (
	"crypto/md5"
	"encoding/binary"

	"lbs/grid"
	"lbs/index/store"
)

// Keys in the tiles table. Numbers are big-endian, and package blob adds the
// part number:
//
//	members    salt | run(4) | 'm' | MD5 of the tiling's name(8) | prefix(4)
//	shortlist  salt | run(4) | 's' | MD5 of the tiling's name(8) | prefix(4)
//	id page    first byte of its ids' MD5 | run(4) | 'i' | page(4)
//	shelf page first byte of its name's MD5 | run(4) | kind | the rest of that MD5(15)
//	manifest   salt | run(4) | 'g'
//	history    salt | run(4) | 'h' | part(4) | chunk(4)
const (
	kindManifest = 'g'
	kindHistory  = 'h'
)

// saltBits is the prefix, about 20 km square, whose tiles share a salt. A city
// spreads over regions, and neighbours stay adjacent for one scan.
const saltBits = 21

// runPrefixBytes is the length of the salt and the run.
const runPrefixBytes = 5

func runPrefix(salt byte, run uint32) []byte {
	return binary.BigEndian.AppendUint32(append(make([]byte, 0, 18), salt), run)
}

func tileKey(kind Kind, run uint32, tiling string, prefix grid.Prefix) string {
	name := md5.Sum([]byte(tiling))
	coarse := prefix.First().Prefix(min(prefix.Bits(), saltBits))
	salt := md5.Sum(binary.BigEndian.AppendUint32(name[:8:8], uint32(coarse)))
	key := append(append(runPrefix(salt[0], run), byte(kind)), name[:8]...)
	return string(binary.BigEndian.AppendUint32(key, uint32(prefix)))
}

// MembersKey returns the key of a tile's members.
func MembersKey(run uint32, tiling string, prefix grid.Prefix) string {
	return tileKey(Members, run, tiling, prefix)
}

// ShortlistKey returns the key of a tile's shortlist.
func ShortlistKey(run uint32, tiling string, prefix grid.Prefix) string {
	return tileKey(Shortlist, run, tiling, prefix)
}

// IDPageKey returns the key of one of 2^bits id pages.
func IDPageKey(run uint32, page, bits int) string {
	return string(binary.BigEndian.AppendUint32(append(runPrefix(byte(page<<8>>bits), run), byte(IDPage)), uint32(page)))
}

func pageKey(kind Kind, run uint32, name string) string {
	sum := md5.Sum([]byte(name))
	key := append(runPrefix(sum[0], run), byte(kind))
	return string(append(key, sum[1:]...))
}

// ManifestKey returns the key of a generation's manifest.
func ManifestKey(id uint32) string {
	return string(append(runPrefix(byte(id*167), id), kindManifest))
}

// HistoryKey returns the start of the keys of one part of what an import changed.
// No manifest names those rows: package history keeps them.
func HistoryKey(run uint32, part int) string {
	salt := byte((run + uint32(part)) * 167)
	return string(binary.BigEndian.AppendUint32(append(runPrefix(salt, run), kindHistory), uint32(part)))
}

// RunRanges returns ranges that hold every row that a run wrote, and no other.
func RunRanges(run uint32) []store.Range {
	ranges := make([]store.Range, 256)
	for salt := range ranges {
		ranges[salt] = store.Prefix(string(runPrefix(byte(salt), run)))
	}
	return ranges
}

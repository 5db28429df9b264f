package collect

import (
	"bytes"
	"cmp"
	"hash/maphash"
	"slices"

	"lbs/index/internal/field"
)

// valueTable counts the values of a field. Those that = finds equal are one.
// It copies no value, so that a million of them take about 60 MB.
type valueTable struct {
	entries []valueEntry
	// buckets is an open hash table of the entries' numbers plus one, by their keys.
	buckets []int32
	// recent has entries' numbers by a quick hash of their spelling. It spares the common values the work of making their keys.
	recent [recentValues]int32
	// Buffers for the key of a new value and of a kept one.
	newKey, keptKey []byte
}

type valueEntry struct {
	// spelling is the one that is shown.
	spelling []byte
	hash     uint32
	count    int32
	// last is the serial number of the last resource counted, which may have a tag twice.
	last int32
}

const (
	recentValues = 256
	firstBuckets = 64
	// A table of over smallTable values outgrows the processor's cache, so each lookup takes that many more steps.
	smallTable      = 1 << 14
	largeTableSteps = 8
)

var valueSeed = maphash.MakeSeed()

// count counts a value of the resource with a serial number.
func (t *valueTable) count(f *field.Field, value []byte, serial int, steps *int) {
	if len(value) == 0 {
		return
	}
	if entry := t.entry(f, value, steps); entry.last != int32(serial) {
		entry.last = int32(serial)
		entry.count++
	}
}

// entry returns that of a value which is not empty. The next call may move it.
func (t *valueTable) entry(f *field.Field, value []byte, steps *int) *valueEntry {
	recent := &t.recent[quickHash(value)%recentValues]
	if len(t.entries) == 0 || !bytes.Equal(t.entries[*recent].spelling, value) {
		*recent = t.find(f, value, steps)
	}
	return &t.entries[*recent]
}

func quickHash(value []byte) uint32 {
	const spread = 0x9e3779b1
	sample := uint32(len(value)) | uint32(value[0])<<8 | uint32(value[len(value)/2])<<16 | uint32(value[len(value)-1])<<24
	return sample * spread >> 24
}

// find returns the number of a value's entry, which it adds if it is new.
func (t *valueTable) find(f *field.Field, value []byte, steps *int) int32 {
	*steps++
	if len(t.entries) > smallTable {
		*steps += largeTableSteps
	}
	if 2*len(t.entries) >= len(t.buckets) {
		t.grow()
	}
	t.newKey = f.AppendKey(t.newKey[:0], value, steps)
	hash := uint32(maphash.Bytes(valueSeed, t.newKey))
	for probe := hash; ; probe++ {
		bucket := &t.buckets[int(probe)&(len(t.buckets)-1)]
		if *bucket == 0 {
			t.entries = append(t.entries, valueEntry{spelling: value, hash: hash})
			*bucket = int32(len(t.entries))
			return *bucket - 1
		}
		if entry := &t.entries[*bucket-1]; entry.hash == hash && t.isSame(f, entry, value, steps) {
			if field.CompareSpellings(value, entry.spelling) < 0 {
				entry.spelling = value
			}
			return *bucket - 1
		}
	}
}

func (t *valueTable) isSame(f *field.Field, entry *valueEntry, value []byte, steps *int) bool {
	if bytes.Equal(entry.spelling, value) {
		return true
	}
	t.keptKey = f.AppendKey(t.keptKey[:0], entry.spelling, steps)
	return bytes.Equal(t.keptKey, t.newKey)
}

func (t *valueTable) grow() {
	t.entries = slices.Grow(t.entries, firstBuckets/2)
	t.buckets = make([]int32, max(firstBuckets, 2*len(t.buckets)))
	for number := range t.entries {
		probe := int(t.entries[number].hash)
		for t.buckets[probe&(len(t.buckets)-1)] != 0 {
			probe++
		}
		t.buckets[probe&(len(t.buckets)-1)] = int32(number) + 1
	}
}

// commonest returns up to most values. Those with equal counts go by their spelling.
func (t *valueTable) commonest(most int) (values []Value, more bool) {
	compare := func(a, b *valueEntry) int {
		if a.count != b.count {
			return cmp.Compare(b.count, a.count)
		}
		return bytes.Compare(a.spelling, b.spelling)
	}
	var top []*valueEntry
	for i := range t.entries {
		entry := &t.entries[i]
		if len(top) < most || compare(entry, top[most-1]) < 0 {
			at, _ := slices.BinarySearchFunc(top, entry, compare)
			top = slices.Insert(top, at, entry)[:min(most, len(top)+1)]
		}
	}
	values = make([]Value, len(top))
	for i, entry := range top {
		values[i] = Value{Value: string(entry.spelling), Count: int(entry.count)}
	}
	return values, len(t.entries) > most
}

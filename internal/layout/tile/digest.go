package tile

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"lbs/grid"
	"lbs/internal/base/wire"
	"lbs/internal/layout/record"
)

// Digest is the summaries of several tiles' members, side by side and in
// order, so that a choosy filter crosses those tiles without touching them.
// It is made in memory and never stored:
//
//	[ summary(8) ]… | [ marks(16) ]… | [ spot(8) penalty(4) tile(2) member(2) ]…
type Digest []byte

const (
	summaryBytes  = 8
	marksBytes    = 16
	detailBytes   = 16
	digestedBytes = summaryBytes + marksBytes + detailBytes
)

// Digested is a member as a digest knows it. Tile counts from the digest's first.
type Digested struct {
	Spot         grid.Spot
	Penalty      float32
	Tile, Member uint16
}

// NewDigest digests some tiles, which with their members must number under 65,536.
func NewDigest(tiles [][]byte) Digest {
	type entry struct {
		summary      record.Summary
		tile, member uint16
	}
	count := 0
	for _, members := range tiles {
		count += Members(members).Len()
	}
	entries := make([]entry, 0, count)
	for t, members := range tiles {
		for i := range Members(members).Len() {
			entries = append(entries, entry{Members(members).Summary(i), uint16(t), uint16(i)})
		}
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.summary, b.summary) })
	d := make([]byte, 0, count*digestedBytes)
	for _, e := range entries {
		d = binary.LittleEndian.AppendUint64(d, uint64(e.summary))
	}
	for _, e := range entries {
		for _, word := range Members(tiles[e.tile]).Record(int(e.member)).Marks() {
			d = binary.LittleEndian.AppendUint64(d, word)
		}
	}
	for _, e := range entries {
		members := Members(tiles[e.tile])
		d = wire.AppendFloat32(binary.LittleEndian.AppendUint64(d, uint64(members.Spot(int(e.member)))), members.Penalty(int(e.member)))
		d = binary.LittleEndian.AppendUint16(binary.LittleEndian.AppendUint16(d, e.tile), e.member)
	}
	return d
}

// Len returns the number of members.
func (d Digest) Len() int { return len(d) / digestedBytes }

// Select returns the numbers of the members that pass a prefilter and, if there are
// any marks, have one of them. It uses a buffer's memory.
func (d Digest) Select(buffer []uint16, prefilter *record.Prefilter, anyOf []record.Marks) []uint16 {
	summaries, column := d[:d.Len()*summaryBytes], d[d.Len()*summaryBytes:][:d.Len()*marksBytes]
	if len(anyOf) == 1 && *prefilter == (record.Prefilter{}) {
		return selectByMarks(buffer[:0], column, anyOf[0])
	}
	passing := prefilter.Select(buffer[:0], summaries)
	if len(anyOf) == 0 {
		return passing
	}
	return slices.DeleteFunc(passing, func(i uint16) bool {
		return !slices.ContainsFunc(anyOf, marksAt(column[int(i)*marksBytes:]).Has)
	})
}

// selectByMarks is the usual case of a filter on attributes alone, in one pass.
func selectByMarks(passing []uint16, column []byte, wanted record.Marks) []uint16 {
	for i := uint16(0); len(column) >= marksBytes; i++ {
		if marksAt(column).Has(wanted) {
			passing = append(passing, i)
		}
		column = column[marksBytes:]
	}
	return passing
}

func marksAt(column []byte) record.Marks {
	return record.Marks{binary.LittleEndian.Uint64(column), binary.LittleEndian.Uint64(column[8:])}
}

// At returns the member with a number.
func (d Digest) At(i int) Digested {
	detail := d[d.Len()*(summaryBytes+marksBytes)+i*detailBytes:][:detailBytes]
	return Digested{
		grid.Spot(binary.LittleEndian.Uint64(detail)), math.Float32frombits(binary.LittleEndian.Uint32(detail[8:])),
		binary.LittleEndian.Uint16(detail[12:]), binary.LittleEndian.Uint16(detail[14:]),
	}
}

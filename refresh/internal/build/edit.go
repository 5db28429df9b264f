package build

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"

	"lbs/grid"
	"lbs/internal/base/wire"
	"lbs/internal/layout/quality"
	"lbs/internal/layout/record"
	"lbs/internal/layout/tile"
)

const editsName = "edits"

type editKind byte

// A resource that is replaced is removed and then inserted.
const (
	remove editKind = iota
	insert
	amend
	// rejoin gives a record another place. Several tasks may send the same one.
	rejoin
)

// edit is a change to the members of a tile.
type edit struct {
	kind       editKind
	available  bool  // to amend
	popularity int32 // to amend
	spot       grid.Spot
	id         []byte
	record     record.Record // to insert
	place      record.Place  // to rejoin
}

func (e *edit) append(dst []byte, tiling string) []byte {
	dst = binary.LittleEndian.AppendUint64(append(wire.AppendBytes(dst, tiling), byte(e.kind)), uint64(e.spot))
	switch e.kind {
	case insert:
		return append(dst, e.record...)
	case rejoin:
		return append(wire.AppendBytes(dst, e.id), e.place...)
	}
	return append(binary.AppendUvarint(wire.AppendBool(dst, e.available), uint64(e.popularity)), e.id...)
}

func decodeEdit(item []byte) (tiling []byte, e edit, err error) {
	r := wire.NewReader(item)
	tiling = r.Bytes()
	e.kind = editKind(r.Byte())
	e.spot = grid.Spot(r.Uint64())
	if e.kind == rejoin {
		e.id = r.Bytes()
		if r.More() {
			e.place = r.Rest()
		}
		return tiling, e, r.Err()
	}
	if e.kind != insert {
		e.available = r.Bool()
		e.popularity = int32(r.Uvarint())
		e.id = r.Rest()
		return tiling, e, r.Err()
	}
	e.record = r.Rest()
	if e.record.Check() != nil {
		return nil, e, wire.ErrCorrupt
	}
	e.id = e.record.ID()
	return tiling, e, nil
}

// compareSpots orders by cell first, so that every prefix is one run.
func compareSpots(a, b grid.Spot) int {
	if cellA, cellB := a.Cell(), b.Cell(); cellA != cellB {
		return cmp.Compare(cellA, cellB)
	}
	return cmp.Compare(a, b)
}

func sortEdits(edits []edit) {
	slices.SortFunc(edits, func(a, b edit) int {
		if a.spot != b.spot {
			return compareSpots(a.spot, b.spot)
		}
		return cmp.Or(bytes.Compare(a.id, b.id), cmp.Compare(a.kind, b.kind))
	})
}

// applyEdits returns members after edits, both ordered by compareSpots and id.
// It calls disturb with each place that came or got better, and with the
// penalty Hidden for each that went or got worse.
func applyEdits(members []tile.Member, edits []edit, constants quality.Constants, disturb func(tile.Entry)) ([]tile.Member, error) {
	edited := make([]tile.Member, 0, len(members)+len(edits))
	for len(edits) > 0 {
		spot, id := edits[0].spot, edits[0].id
		old := tile.Member{Spot: spot, Penalty: quality.Hidden}
		for ; len(members) > 0 && old.Record == nil; members = members[1:] {
			order := compareSpots(members[0].Spot, spot)
			if order == 0 {
				order = bytes.Compare(members[0].Record.ID(), id)
			}
			if order > 0 {
				break
			}
			if order < 0 {
				edited = append(edited, members[0])
			} else {
				old = members[0]
			}
		}
		next := tile.Member{Spot: spot, Penalty: quality.Hidden, Record: old.Record}
		for ; len(edits) > 0 && edits[0].spot == spot && bytes.Equal(edits[0].id, id); edits = edits[1:] {
			switch e := &edits[0]; {
			case (e.kind == insert) != (next.Record == nil):
				return nil, fmt.Errorf("the tile and the id page of resource %q disagree: %w", id, wire.ErrCorrupt)
			case e.kind == amend:
				next.Record = next.Record.With(e.available, e.popularity)
			case e.kind == rejoin:
				next.Record = next.Record.In(e.place)
			case e.kind == insert && old.Record != nil && bytes.Equal(old.Record.Category(), e.record.Category()):
				// It stays in its tiles, and so in its place unless it is rejoined.
				next.Record = e.record.In(old.Record.Place())
			default:
				next.Record = e.record
			}
		}
		if next.Record != nil {
			next.Penalty = constants.Penalty(next.Record)
			edited = append(edited, next)
		}
		if next.Penalty < old.Penalty {
			disturb(tile.Entry{Spot: spot, Penalty: next.Penalty})
		} else if next.Penalty > old.Penalty {
			disturb(tile.Entry{Spot: spot, Penalty: quality.Hidden})
		}
	}
	return append(edited, members...), nil
}

package tile

import (
	"encoding/binary"
	"math"
	"time"

	"lbs/grid"
	"lbs/internal/base/wire"
	"lbs/internal/layout/record"
)

// Tally counts places and sums their positions, in the steps of a grid.Spot. Whole
// numbers make it exact to add tallies up in any order, and to take places out again.
type Tally struct {
	Count       int64
	East, North uint64
}

// TallyOf returns the tally of one place.
func TallyOf(spot grid.Spot) Tally { return Tally{1, uint64(spot >> 32), uint64(uint32(spot))} }

// Plus returns the tally of the places in both.
func (t Tally) Plus(other Tally) Tally {
	return Tally{t.Count + other.Count, t.East + other.East, t.North + other.North}
}

// Minus undoes Plus.
func (t Tally) Minus(other Tally) Tally {
	return Tally{t.Count - other.Count, t.East - other.East, t.North - other.North}
}

// Mean returns the middle of at least one place.
func (t Tally) Mean() grid.Spot {
	return grid.Spot(t.East/uint64(t.Count)<<32 | t.North/uint64(t.Count))
}

// Totals is what the directory knows of the available resources in a prefix,
// so that a count need not read them and an order can pass them by. The zero
// value is that of none.
type Totals struct {
	// Of count resources, repeats give way to a preferred record of their place in the same tiling. east and north sum the rest.
	east, north    uint64
	count, repeats uint32
	// None expires before this Unix time, nor any of those preferred records.
	safeUntil     uint32
	Price, Rating Span
	// SpreadM is more than any repeat is from its preferred record. It is 0 if there is none.
	SpreadM uint16
	// JoinsTilings is true if a resource that is no repeat has a preferred record in another tiling.
	JoinsTilings bool
	// AnyJoined is true if any resource has other records.
	AnyJoined bool
}

// Span is the least and the greatest level of the amounts that are present. It is empty if there are none.
type Span struct{ Least, Greatest record.Level }

// Empty reports whether no amount is present.
func (s Span) Empty() bool { return s.Least > s.Greatest }

// Pack returns s as one number.
func (s Span) Pack() uint32 { return uint32(s.Least) | uint32(s.Greatest)<<16 }

// UnpackSpan undoes Pack.
func UnpackSpan(both uint32) Span { return Span{record.Level(both), record.Level(both >> 16)} }

// SpanOf returns the span of one amount, which is NaN if it is absent.
func SpanOf(amount float64) Span {
	if math.IsNaN(amount) {
		return Span{Least: record.HighestLevel}
	}
	return Span{record.LevelOf(amount), record.LevelOf(amount)}
}

// Plus returns the span of the amounts in both.
func (s Span) Plus(other Span) Span {
	return Span{min(s.Least, other.Least), max(s.Greatest, other.Greatest)}
}

// TotalsOf returns the totals of some members of a tiling.
func TotalsOf(tiling string, members []Member) (totals Totals) {
	for _, member := range members {
		r := member.Record
		if !r.Available() {
			continue
		}
		tally := TallyOf(member.Spot)
		one := Totals{east: tally.East, north: tally.North, count: 1, safeUntil: r.OnSaleUntil(), Price: SpanOf(r.Price()), Rating: SpanOf(r.Rating())}
		place := r.Place()
		one.AnyJoined = place != nil
		if preferred, isRepeat := place.PreferredIn(tiling); isRepeat {
			one.east, one.north, one.repeats = 0, 0, 1
			one.safeUntil = min(one.safeUntil, preferred.Until)
			// The records of a place are at most verdict.MaxSpanM apart. The extra metres cover rounding.
			one.SpreadM = uint16(grid.Distance(r.Position(), preferred.Spot.Point())) + 2
		} else {
			_, one.JoinsTilings = place.PreferredIn("")
		}
		totals = totals.Plus(one)
	}
	return totals
}

// Plus returns the totals of the resources in both.
func (t Totals) Plus(other Totals) Totals {
	switch {
	case t.count == 0:
		return other
	case other.count == 0:
		return t
	}
	return Totals{
		east: t.east + other.east, north: t.north + other.north, count: t.count + other.count, repeats: t.repeats + other.repeats,
		SpreadM: max(t.SpreadM, other.SpreadM), JoinsTilings: t.JoinsTilings || other.JoinsTilings, AnyJoined: t.AnyJoined || other.AnyJoined,
		safeUntil: min(t.safeUntil, other.safeUntil), Price: t.Price.Plus(other.Price), Rating: t.Rating.Plus(other.Rating),
	}
}

// Available returns how many resources there are, repeats too.
func (t *Totals) Available() uint32 { return t.count }

// Tally returns that of the resources that are no repeats, or false if some of them may have expired by a time.
func (t *Totals) Tally(now time.Time) (Tally, bool) {
	noneExpired := t.safeUntil == math.MaxUint32 || max(0, now.Unix()) < int64(t.safeUntil)
	return Tally{int64(t.count - t.repeats), t.east, t.north}, noneExpired
}

const hasJoins = 1 << 32

// Append encodes t. Totals with a count of zero end there.
//
//	count | east | north | safe until(4) | least and greatest price(2 each) | the same of ratings
//
// If the count has the bit hasJoins, these follow it: repeats | spread | joins tilings(1)
func (t *Totals) Append(dst []byte) []byte {
	if !t.AnyJoined {
		dst = binary.AppendUvarint(dst, uint64(t.count))
	} else {
		dst = binary.AppendUvarint(dst, uint64(t.count)|hasJoins)
		dst = binary.AppendUvarint(dst, uint64(t.repeats))
		dst = binary.AppendUvarint(dst, uint64(t.SpreadM))
		dst = wire.AppendBool(dst, t.JoinsTilings)
	}
	if t.count == 0 {
		return dst
	}
	dst = binary.AppendUvarint(dst, t.east)
	dst = binary.AppendUvarint(dst, t.north)
	dst = binary.LittleEndian.AppendUint32(dst, t.safeUntil)
	for _, span := range [...]Span{t.Price, t.Rating} {
		dst = binary.LittleEndian.AppendUint32(dst, span.Pack())
	}
	return dst
}

// ReadTotals undoes Append.
func ReadTotals(r *wire.Reader) Totals {
	count := r.Uvarint()
	t := Totals{count: uint32(count), AnyJoined: count&hasJoins != 0}
	if t.AnyJoined {
		t.repeats, t.SpreadM, t.JoinsTilings = uint32(r.Uvarint()), uint16(r.Uvarint()), r.Bool()
	}
	if t.count > 0 {
		t.east, t.north, t.safeUntil = r.Uvarint(), r.Uvarint(), r.Uint32()
		t.Price, t.Rating = UnpackSpan(r.Uint32()), UnpackSpan(r.Uint32())
	}
	return t
}

// GobEncode lets the stages of a refresh pass totals on.
func (t Totals) GobEncode() ([]byte, error) { return t.Append(nil), nil }

// GobDecode undoes GobEncode.
func (t *Totals) GobDecode(data []byte) error {
	r := wire.NewReader(data)
	*t = ReadTotals(&r)
	return r.Err()
}

package calendar

import (
	"encoding/binary"
	"math"
	"math/bits"

	"lbs/index/resource"
	"lbs/internal/base/wire"
)

// Room is the stored nights of one room type. It has a cell for every date
// from its first to its last, so a stay is a few adjacent bytes:
//
//	preamble  0(4) | name | widths of reserved, guests and minimum(1 each) | length of the rest
//	header    first date(4) | price step(8) | width of units(1) | width of price(1)
//	cells     [ units + 1 | price / step + 1 | reserved | guests | minimum ]…
//
// The step divides every price, and the widths are the least that hold every
// value, so a night usually takes three bytes. A number is 0 where none has been given.
// The preamble is left out of a calendar's only room if it would say nothing,
// as in formats 1 and 2. The zero Room has no nights.
type Room struct {
	Name   []byte
	first  resource.Date
	step   uint64
	widths [columns]uint8
	cells  []byte
}

// The columns of a cell.
const (
	unitsColumn = iota
	priceColumn
	reservedColumn
	guestsColumn
	minimumColumn
	columns
)

const (
	dateBytes    = 4
	stepAt       = 4
	unitsWidthAt = 12
	priceWidthAt = 13
	headerBytes  = 14
)

// appendRoom encodes the settled nights of one room type. It is alone if its calendar has no other.
func appendRoom(dst []byte, nights []Night, alone bool) []byte {
	r := Room{first: nights[0].Date}
	for i := range nights {
		r.step = commonDivisor(uint64(max(nights[i].Price, 0)), r.step)
	}
	r.step = max(r.step, 1)
	used := [columns]uint64{unitsColumn: 1, priceColumn: 1}
	for i := range nights {
		for column, n := range r.cellOf(&nights[i]) {
			used[column] |= n
		}
	}
	for column, n := range used {
		r.widths[column] = uint8((bits.Len64(n) + 7) / 8)
	}
	width := r.width()
	size := int(nights[len(nights)-1].Date-r.first+1) * width

	if !alone || nights[0].Room != "" || used[reservedColumn]|used[guestsColumn]|used[minimumColumn] != 0 {
		dst = wire.AppendBytes(binary.LittleEndian.AppendUint32(dst, 0), nights[0].Room)
		dst = binary.AppendUvarint(append(dst, r.widths[reservedColumn:]...), uint64(headerBytes+size))
	}
	dst = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint32(dst, uint32(r.first)), r.step)
	dst = append(append(dst, r.widths[:reservedColumn]...), make([]byte, size)...)
	cells := dst[len(dst)-size:]
	for i := range nights {
		cell := cells[int(nights[i].Date-r.first)*width:]
		for column, n := range r.cellOf(&nights[i]) {
			putNumber(cell[:r.widths[column]], n)
			cell = cell[r.widths[column]:]
		}
	}
	return dst
}

func (r *Room) cellOf(n *Night) [columns]uint64 {
	cell := [columns]uint64{reservedColumn: uint64(n.Reserved), guestsColumn: uint64(n.MaxGuests), minimumColumn: uint64(n.MinNights)}
	if n.isOffered() {
		cell[unitsColumn] = uint64(n.stock()) + 1
	}
	if n.Price != Unset {
		cell[priceColumn] = uint64(n.Price)/r.step + 1
	}
	return cell
}

// read makes r the first room of a calendar that is not empty, and returns the rest of that.
func (r *Room) read(c Calendar) (rest Calendar, err error) {
	*r = Room{}
	if len(c) >= dateBytes && binary.LittleEndian.Uint32(c) == 0 {
		preamble := wire.NewReader(c[dateBytes:])
		r.Name = preamble.Bytes()
		for column := reservedColumn; column < columns; column++ {
			r.widths[column] = preamble.Byte()
		}
		c = preamble.Bytes()
		rest = preamble.Rest()
	}
	if len(c) < headerBytes || c[unitsWidthAt] == 0 {
		return nil, wire.ErrCorrupt
	}
	r.first = resource.Date(binary.LittleEndian.Uint32(c))
	r.step = binary.LittleEndian.Uint64(c[stepAt:])
	r.widths[unitsColumn] = c[unitsWidthAt]
	r.widths[priceColumn] = c[priceWidthAt]
	r.cells = c[headerBytes:]
	return rest, nil
}

func (r *Room) width() int {
	w := &r.widths
	return int(w[unitsColumn]) + int(w[priceColumn]) + int(w[reservedColumn]) + int(w[guestsColumn]) + int(w[minimumColumn])
}

// end returns the date after the last of a room that has been read.
func (r *Room) end() resource.Date { return r.first + resource.Date(len(r.cells)/r.width()) }

// readNight sets n to the night of a date, which is blank if there is no entry for it. It leaves n's Room as it is.
func (r *Room) readNight(n *Night, date resource.Date) {
	n.Date, n.Units, n.Price = date, Unset, Unset
	n.Reserved, n.Released, n.MaxGuests, n.MinNights = 0, 0, 0, 0
	width := r.width()
	start := (int(date) - int(r.first)) * width
	if start < 0 || start+width > len(r.cells) {
		return
	}
	units, cell := cutNumber(r.cells[start:start+width], r.widths[unitsColumn])
	steps, cell := cutNumber(cell, r.widths[priceColumn])
	n.Units, n.Price = int32(units-1), r.priceOf(steps)
	if len(cell) == 0 {
		return
	}
	reserved, cell := cutNumber(cell, r.widths[reservedColumn])
	guests, cell := cutNumber(cell, r.widths[guestsColumn])
	n.Reserved, n.MaxGuests, n.MinNights = int32(reserved), int32(guests), int32(number(cell))
}

// Prices returns the least and the greatest price of the nights that have been given
// units, both Unset if none has one, and whether any such night has no price.
func (r *Room) Prices() (least, greatest int64, unpriced bool) {
	priceAt := int(r.widths[unitsColumn])
	priceEnd, width := priceAt+int(r.widths[priceColumn]), r.width()
	lowest, highest := uint64(math.MaxUint64), uint64(0)
	for cells := r.cells; len(cells) >= max(width, 1); cells = cells[width:] {
		switch steps := number(cells[priceAt:priceEnd]); {
		case number(cells[:priceAt]) <= 1:
		case steps == 0:
			unpriced = true
		default:
			lowest, highest = min(lowest, steps), max(highest, steps)
		}
	}
	return r.priceOf(min(lowest, highest)), r.priceOf(highest), unpriced
}

func (r *Room) priceOf(steps uint64) int64 {
	if steps == 0 {
		return Unset
	}
	return int64((steps - 1) * r.step)
}

func commonDivisor(a, b uint64) uint64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

func putNumber(dst []byte, n uint64) {
	for i := range dst {
		dst[i] = byte(n >> (8 * i))
	}
}

func cutNumber(src []byte, width uint8) (n uint64, rest []byte) {
	return number(src[:width]), src[width:]
}

func number(src []byte) (n uint64) {
	for i, b := range src {
		n |= uint64(b) << (8 * i)
	}
	return n
}

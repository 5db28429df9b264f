package calendar

import (
	"encoding/binary"
	"strings"

	"lbs/index/resource"
	"lbs/internal/base/wire"
)

// Booking is what is remembered of a reservation, so that a repeat takes or gives nothing more.
//
// It is kept as the source version of its BookingKey, an id that no resource can
// have. So the log, the id pages and backups carry it as they do a tombstone:
//
//	check-out | check-in | units | guests | released(1) | price(8) | id | room
type Booking struct {
	Stay
	// Released is set with no ID, and CheckOut the date of the release, if that came first.
	Released bool
	// Price is the sum of the nights for one unit, or NaN.
	Price    float64
	ID, Room string
}

// BookingDays is how long a booking is remembered after its check-out.
const BookingDays = 30

// bookingPrefix is a control character, which a resource's id cannot hold.
const bookingPrefix = "\x02"

// BookingKey returns the id under which a booking is kept.
func BookingKey(bookingID string) string { return bookingPrefix + bookingID }

// IsBookingKey reports whether an id is from BookingKey.
func IsBookingKey(id string) bool { return strings.HasPrefix(id, bookingPrefix) }

// Encode returns the stored form.
func (b *Booking) Encode() string {
	var dst []byte
	for _, n := range [...]int32{int32(b.CheckOut), int32(b.CheckIn), b.Units, b.Guests} {
		dst = binary.AppendUvarint(dst, uint64(n))
	}
	dst = wire.AppendFloat64(wire.AppendBool(dst, b.Released), b.Price)
	return string(wire.AppendBytes(wire.AppendBytes(dst, b.ID), b.Room))
}

// DecodeBooking undoes Encode. It returns nil for the empty string.
func DecodeBooking(stored string) (*Booking, error) {
	if stored == "" {
		return nil, nil
	}
	r := wire.NewReader([]byte(stored))
	b := &Booking{
		Stay:     Stay{CheckOut: resource.Date(r.Uvarint()), CheckIn: resource.Date(r.Uvarint()), Units: int32(r.Uvarint()), Guests: int32(r.Uvarint())},
		Released: r.Bool(), Price: r.Float64(), ID: r.Text(), Room: r.Text(),
	}
	return b, r.Err()
}

// BookingHasLapsed reports whether an encoded booking may be forgotten.
func BookingHasLapsed(stored string, horizon resource.Date) bool {
	checkOut, _ := binary.Uvarint([]byte(stored[:min(len(stored), binary.MaxVarintLen32)]))
	return resource.Date(checkOut)+BookingDays < horizon
}

// Changes returns what the booking does to its nights: it takes its units, or once released gives them back.
func (b *Booking) Changes() (c Changes) {
	n := Night{Room: b.Room, Units: Unset, Price: Unset}
	if b.Released {
		n.Released = b.Units
	} else {
		n.Reserved = b.Units
	}
	for n.Date = b.CheckIn; n.Date < b.CheckOut; n.Date++ {
		c = c.With(n)
	}
	return c
}

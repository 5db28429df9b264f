package resource

import (
	"cmp"
	"fmt"
	"time"
)

// Date is a day of the calendar, in no particular zone, counted from 1970-01-01.
type Date int32

const secondsPerDay = 24 * 60 * 60

// DateOf returns the date that a time has in its own zone.
func DateOf(t time.Time) Date {
	year, month, day := t.Date()
	return Date(time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Unix() / secondsPerDay)
}

// ParseDate reads a date such as 2027-02-01.
func ParseDate(text string) (Date, error) {
	t, err := time.Parse(time.DateOnly, text)
	if err != nil {
		return 0, fmt.Errorf("%.40q is not a date such as 2027-02-01", text)
	}
	return DateOf(t), nil
}

// String writes d as ParseDate reads it.
func (d Date) String() string {
	return time.Unix(int64(d)*secondsPerDay, 0).UTC().Format(time.DateOnly)
}

// Limits on a night.
const (
	// MaxDaysAhead is two years, with a leap day and a day for the zones ahead of UTC.
	MaxDaysAhead  = 732
	MaxNightPrice = 1e12
	// MaxRooms is how many named room types a resource may have.
	MaxRooms     = 100
	MaxRoomBytes = 256
)

// Night is what a resource has on sale, of one room type, for the night that begins on a date.
//
// In a write, a nil field stays as it is. A night that has been given a price and
// never units has one, and one that has never been given a price has the resource's.
type Night struct {
	ID string
	// Room names the type, and is stored trimmed. The empty name is a type too.
	Room string
	Date Date
	// Price is kept to three decimals.
	Price *float64
	// Units is how many are left: 0 when the night is sold out.
	Units *int32
	// MaxGuests is how many one unit holds, and MinNights the shortest stay that may begin on this night.
	MaxGuests, MinNights *int32
}

// Validate returns a *FieldError if n cannot be written today. A night that has
// passed is no error, and is left out.
func (n *Night) Validate() error {
	switch {
	case n.ID == "":
		return Invalid("id", "is required")
	case n.Date <= 0:
		return Invalid("date", "is required")
	case int64(n.Date) > time.Now().Unix()/secondsPerDay+MaxDaysAhead:
		return Invalid("date", "%v is more than two years ahead", n.Date)
	case n.Price == nil && n.Units == nil && n.MaxGuests == nil && n.MinNights == nil:
		return Invalid("units", "is required unless there is a price, max_guests or min_nights")
	case n.MaxGuests != nil && *n.MaxGuests < 1:
		return Invalid("max_guests", "%d is less than 1", *n.MaxGuests)
	case n.MinNights != nil && *n.MinNights < 0:
		return Invalid("min_nights", "%d is negative", *n.MinNights)
	case n.Units != nil && *n.Units < 0:
		return Invalid("units", "%d is negative", *n.Units)
	case n.Price != nil && *n.Price > MaxNightPrice:
		return Invalid("price", "%v is above the limit of %v", *n.Price, MaxNightPrice)
	}
	return cmp.Or(checkKey("id", n.ID, MaxIDBytes), checkKey("room", n.Room, MaxRoomBytes), checkAmount("price", n.Price))
}

// ValidateBookingID returns a *FieldError unless a reservation may have that id.
func ValidateBookingID(id string) error {
	if id == "" {
		return Invalid("booking_id", "is required")
	}
	return checkKey("booking_id", id, MaxIDBytes)
}

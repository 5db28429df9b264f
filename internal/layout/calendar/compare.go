package calendar

import (
	"lbs/index/resource"
	"lbs/internal/base/wire"
)

// read reads a calendar that follows its length, and may be nil.
func read(r *wire.Reader) Calendar {
	c := Calendar(r.Bytes())
	if len(c) == 0 {
		return nil
	}
	if c.check() != nil {
		r.Fail()
		return nil
	}
	return c
}

// Difference is the nights that are not the same in two states of a calendar.
type Difference struct{ Before, After Calendar }

// Compare returns the difference between two states, with how many nights are new or changed, and how many are gone.
func Compare(before, after Calendar) (d Difference, changed, removed int) {
	var ofBefore, ofAfter []Night
	earlier, later := cursor(before.Decode(nil)), cursor(after.Decode(nil))
	for len(earlier)+len(later) > 0 {
		key := firstOf(earlier, later)
		was, is := earlier.take(key), later.take(key)
		switch {
		case was == is:
			continue
		case is.IsBlank():
			removed++
		default:
			changed++
		}
		ofBefore = append(ofBefore, was)
		ofAfter = append(ofAfter, is)
	}
	return Difference{Encode(ofBefore), Encode(ofAfter)}, changed, removed
}

// cursor is settled nights that are looked up in order.
type cursor []Night

// firstOf returns the first night of two cursors, of which one may be empty.
func firstOf(a, b cursor) Night {
	if len(a) == 0 || len(b) > 0 && compareNights(b[0], a[0]) < 0 {
		return b[0]
	}
	return a[0]
}

// take moves past the key's room type and date, and returns that night, which is blank if there is none.
func (c *cursor) take(key Night) Night {
	n := Night{Room: key.Room, Date: key.Date, Units: Unset, Price: Unset}
	for ; len(*c) > 0 && compareNights((*c)[0], key) <= 0; *c = (*c)[1:] {
		if compareNights((*c)[0], key) == 0 {
			n = (*c)[0]
		}
	}
	return n
}

// IsEmpty is true if the two states are the same.
func (d Difference) IsEmpty() bool { return d.Before == nil && d.After == nil }

// Revert takes the difference back from a later state. It leaves alone the values that
// have changed again, keeps the reservations made since, and leaves out nights before the horizon.
func (d Difference) Revert(current Calendar, horizon resource.Date) Calendar {
	var reverted []Night
	earlier, later, latest := cursor(d.Before.Decode(nil)), cursor(d.After.Decode(nil)), cursor(current.Decode(nil))
	for len(earlier)+len(latest) > 0 {
		key := firstOf(earlier, latest)
		before, after, n := earlier.take(key), later.take(key), latest.take(key)
		if key.Date < horizon {
			continue
		}
		if n.Units == after.Units {
			n.Reserved = max(n.Reserved+before.Reserved-after.Reserved, 0)
		}
		restore(&n.Units, before.Units, after.Units)
		restore(&n.Price, before.Price, after.Price)
		restore(&n.MaxGuests, before.MaxGuests, after.MaxGuests)
		restore(&n.MinNights, before.MinNights, after.MinNights)
		reverted = append(reverted, n)
	}
	return Encode(reverted)
}

func restore[T comparable](value *T, before, after T) {
	if *value == after {
		*value = before
	}
}

// Append encodes d as its two calendars, each after its length.
func (d Difference) Append(dst []byte) []byte {
	return wire.AppendBytes(wire.AppendBytes(dst, d.Before), d.After)
}

// ReadDifference undoes Append.
func ReadDifference(r *wire.Reader) Difference { return Difference{read(r), read(r)} }

package calendar

import (
	"slices"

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
	ofBefore := slices.DeleteFunc(before.Decode(nil), after.has)
	ofAfter := slices.DeleteFunc(after.Decode(nil), before.has)
	for _, n := range ofBefore {
		if _, kept := after.Night(n.Date); !kept {
			removed++
		}
	}
	return Difference{Encode(ofBefore), Encode(ofAfter)}, len(ofAfter), removed
}

func (c Calendar) has(n Night) bool {
	own, _ := c.Night(n.Date)
	return own == n
}

// IsEmpty is true if the two states are the same.
func (d Difference) IsEmpty() bool { return d.Before == nil && d.After == nil }

// Revert takes the difference back from a later state. It leaves alone the units
// and the prices that have changed again, and leaves out nights before the horizon.
func (d Difference) Revert(current Calendar, horizon resource.Date) Calendar {
	var reverted []Night
	for _, listed := range Settle(current.Decode(d.Before.Decode(nil)), horizon) {
		n, _ := current.Night(listed.Date)
		before, _ := d.Before.Night(n.Date)
		after, _ := d.After.Night(n.Date)
		if n.Units == after.Units {
			n.Units = before.Units
		}
		if n.Price == after.Price {
			n.Price = before.Price
		}
		if n.Units != Unset || n.Price != Unset {
			reverted = append(reverted, n)
		}
	}
	return Encode(reverted)
}

// Append encodes d as its two calendars, each after its length.
func (d Difference) Append(dst []byte) []byte {
	return wire.AppendBytes(wire.AppendBytes(dst, d.Before), d.After)
}

// ReadDifference undoes Append.
func ReadDifference(r *wire.Reader) Difference { return Difference{read(r), read(r)} }

package calendar

import (
	"bytes"
	"slices"

	"lbs/index/resource"
	"lbs/internal/base/wire"
)

// Calendar is the stored nights of one resource: a Room for each of its room
// types, end to end in the order of their names. Nil has no nights.
type Calendar []byte

// Encode returns the calendar of some settled nights. It reuses the slice.
func Encode(nights []Night) (c Calendar) {
	nights = slices.DeleteFunc(nights, func(n Night) bool { return !n.isWorthStoring() })
	for rest := nights; len(rest) > 0; {
		count := roomLength(rest)
		c = appendRoom(c, rest[:count], count == len(nights))
		rest = rest[count:]
	}
	return c
}

// roomLength returns how many of some settled nights are of the first's room type.
func roomLength(nights []Night) (count int) {
	for count < len(nights) && nights[count].Room == nights[0].Room {
		count++
	}
	return count
}

// check returns an error unless c decodes to settled nights, which Encode relies on.
func (c Calendar) check() error {
	var room Room
	c, err := room.read(c)
	for err == nil && len(c) > 0 {
		before := room.Name
		c, err = room.read(c)
		if bytes.Compare(before, room.Name) >= 0 {
			return wire.ErrCorrupt
		}
	}
	return err
}

// Rooms is an iterator over a resource's room types, in the order of their names.
type Rooms struct {
	// Room has the stored nights of the current type, and live the changes to them.
	Room
	live []Night

	restStored Calendar
	restLive   []Night
}

// Rooms returns the room types that c has after some settled changes.
func (c Calendar) Rooms(live []Night) Rooms { return Rooms{restStored: c, restLive: live} }

// Next moves to the next type, or to the first, and reports whether there is one.
func (r *Rooms) Next() bool {
	r.live = nil
	if len(r.restStored) > 0 {
		rest, _ := r.read(r.restStored) // Its page has been checked.
		if len(r.restLive) == 0 || string(r.Name) < r.restLive[0].Room {
			r.restStored = rest
			return true
		}
		if string(r.Name) == r.restLive[0].Room {
			r.restStored = rest
			r.takeLive()
			return true
		}
	}
	if len(r.restLive) == 0 {
		return false
	}
	r.Room = Room{Name: []byte(r.restLive[0].Room)}
	r.takeLive()
	return true
}

func (r *Rooms) takeLive() {
	count := roomLength(r.restLive)
	r.live, r.restLive = r.restLive[:count], r.restLive[count:]
}

// Find moves on to the type of that name, and reports whether there is one.
func (r *Rooms) Find(name string) bool {
	for r.Next() {
		if string(r.Name) == name {
			return true
		}
	}
	return false
}

// Names returns the set of the named types that have a night from the horizon on.
func (r *Rooms) Names(horizon resource.Date) map[string]bool {
	names := map[string]bool{}
	for r.Next() {
		if len(r.cells) > 0 && r.end() > horizon || len(r.live) > 0 && r.live[len(r.live)-1].Date >= horizon {
			names[string(r.Name)] = true
		}
	}
	delete(names, "")
	return names
}

// StartsBefore reports whether c has a night before a date.
func (c Calendar) StartsBefore(date resource.Date) bool {
	rooms := c.Rooms(nil)
	for rooms.Next() {
		if rooms.first < date {
			return true
		}
	}
	return false
}

// Decode appends every night to dst, by room type and date.
func (c Calendar) Decode(dst []Night) []Night {
	rooms := c.Rooms(nil)
	for rooms.Next() {
		n := Night{Room: string(rooms.Name)}
		for day := range rooms.end() - rooms.first {
			rooms.readNight(&n, rooms.first+day)
			if n.isWorthStoring() {
				dst = append(dst, n)
			}
		}
	}
	return dst
}

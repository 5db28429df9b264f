// Package movers holds the newest position of each resource that moves.
//
// Positions come too fast to copy anything for each, so the Table and its grid
// (grid.go) change in place, under one lock. Which resources are movers changes
// seldom, and that is an immutable View (view.go) in each snapshot of the catalogue.
// A search takes the view's movers from the grid, and passes over their catalogue
// records (homes.go). So it meets every resource once, whatever changes meanwhile.
package movers

import (
	"math"
	"sync"
	"time"

	"lbs/grid"
	"lbs/grid/shape"
	"lbs/internal/layout/idpage"
	"lbs/internal/layout/movelog"
	"lbs/internal/layout/record"
)

// Listing is what the catalogue says of a resource.
type Listing struct {
	ID string
	// Record is nil if there is no such resource.
	Record  record.Record
	Tiling  string
	Placed  idpage.Version
	Spot    grid.Spot
	Penalty float32
	// Area is its polygons, which stay where they are. A reach is in its record.
	Area shape.Area
	// Stored is true if the record is the generation's, and so is counted in its totals.
	Stored bool
	// Joined is true if the catalogue has it as one of a place's records. As a mover it stands alone.
	Joined bool
}

// Never is the deadline of a position with no TTL.
const Never = math.MaxInt64

// Mover is a resource that has been given a position. It stays one until it is deleted.
// The table's lock guards all but its id.
type Mover struct {
	id    string
	point grid.Point
	// These are its position's, or else it is where the catalogue has it and arrived is zero.
	time, arrived, deadline int64
	// leaf holds its entry, at slot. It is nil if no search can find the mover.
	leaf *Node
	slot int32

	number int32
	// enrolled is the version of the first view that has it.
	enrolled uint32
	fleet    uint8
	listed   Listing
}

// Sighting is a mover at one moment. It may be kept.
type Sighting struct {
	// Listed is the catalogue's record, or nil if the mover has been deleted.
	Listed record.Record
	Area   shape.Area
	Point  grid.Point
	// Deadline is when the position lapses, in Unix nanoseconds.
	Deadline int64
	Penalty  float32
}

// Sighting needs the table's lock.
func (m *Mover) Sighting() Sighting {
	return Sighting{Listed: m.listed.Record, Area: m.listed.Area, Point: m.point, Deadline: m.deadline, Penalty: m.listed.Penalty}
}

// AppendRecord appends the record that a search sees. It expires when the position lapses.
func (s *Sighting) AppendRecord(dst []byte) []byte {
	if s.Deadline == Never {
		return s.Listed.AppendAt(dst, s.Point)
	}
	return s.Listed.AppendAtUntil(dst, s.Point, time.Unix(0, s.Deadline))
}

// Observer hears of each change to a mover, and where it was before. It is called under the table's lock.
type Observer func(listed *Listing, from grid.Point, now Sighting)

// Table is all the movers. It is safe for concurrent use, and its zero value is empty.
type Table struct {
	mu   sync.RWMutex
	byID map[string]*Mover
	root *Node
	// No position in the grid lapses before firstDeadline.
	firstDeadline int64
	// numbering counts the times that the movers have been numbered afresh.
	numbering int
	// deleted counts the movers that have been.
	deleted int
	// prefetched means nothing. It keeps the compiler from dropping the reads of prefetch.
	prefetched int64
}

// Counts returns how many movers there are, and how many have been deleted.
func (t *Table) Counts() (movers, deleted int) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return len(t.byID), t.deleted
}

// Resolve sets the mover of each position, or nil if it has none, and gives the position its category.
func (t *Table) Resolve(positions []movelog.Position, movers []*Mover) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	// Apart, each loop's waits for memory overlap.
	for i := range positions {
		movers[i] = t.byID[string(positions[i].ID)]
	}
	for i, m := range movers {
		if m != nil {
			positions[i].Category = m.listed.Tiling
		}
	}
}

// Apply moves the movers that Resolve found, by positions that were given at some version of the catalogue.
// The observer may be nil.
func (t *Table) Apply(positions []movelog.Position, movers []*Mover, catalogue idpage.Version, observe Observer) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.prefetch(movers)
	for i, m := range movers {
		p := &positions[i]
		if m == nil || m.listed.Record == nil || !catalogue.Includes(m.listed.Placed) || !p.After(&movelog.Position{Time: m.time, Arrived: m.arrived}) {
			continue
		}
		from := m.point
		m.point = p.Point
		m.time = p.Time
		m.arrived = p.Arrived
		m.deadline = Never
		if p.TTL > 0 {
			m.deadline = p.Arrived + int64(p.TTL)
		}
		t.move(m)
		if observe != nil {
			observe(&m.listed, from, m.Sighting())
		}
	}
}

// prefetch reads what a move changes, in a loop so short that its waits for memory overlap.
func (t *Table) prefetch(movers []*Mover) {
	for _, m := range movers {
		if entry := m.entry(); entry != nil {
			last := &m.leaf.Entries[len(m.leaf.Entries)-1]
			t.prefetched += entry.Deadline + last.Deadline
		}
	}
}

// AppendPositions appends the newest position of each of some movers that has one, lapsed or not.
func (t *Table) AppendPositions(positions []movelog.Position, movers []*Mover) []movelog.Position {
	t.mu.RLock()
	defer t.mu.RUnlock()
	for _, m := range movers {
		if m.listed.Record == nil || m.arrived == 0 {
			continue
		}
		p := movelog.Position{ID: m.listed.Record.ID(), Point: m.point, Time: m.time, Arrived: m.arrived}
		if m.deadline != Never {
			p.TTL = time.Duration(m.deadline - m.arrived)
		}
		positions = append(positions, p)
	}
	return positions
}

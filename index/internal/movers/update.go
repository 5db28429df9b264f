package movers

import (
	"bytes"
	"maps"
	"math"
	"slices"

	"lbs/index/internal/livetext"
	"lbs/internal/layout/category"
	"lbs/internal/layout/generation"
	"lbs/internal/text/traits"
)

// spareNumbers are let go stale, beyond one for each mover, before all are numbered afresh.
const spareNumbers = 1024

// IDs returns those of all the movers.
func (t *Table) IDs() []string {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return slices.AppendSeq(make([]string, 0, len(t.byID)), maps.Keys(t.byID))
}

// Listed returns the catalogue's last word on a mover, if the id is one.
func (t *Table) Listed(id string) (_ Listing, moves bool) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	if m := t.byID[id]; m != nil {
		return m.listed, true
	}
	return Listing{}, false
}

// Update returns the view that follows the latest one, after some listings. A resource that is not yet
// a mover becomes one. searched are the attributes that typed queries search. The observer may be nil.
func (t *Table) Update(v View, listings []Listing, searched []string, observe Observer) View {
	if len(listings) == 0 && slices.Equal(searched, v.searched) {
		return v
	}
	v.table = t
	v.version++
	v.homes = cloneMap(v.homes)
	for i := range listings {
		t.update(&v, &listings[i], observe)
	}
	if movers, _ := t.Counts(); v.texts == nil || len(v.numbered) > 2*movers+spareNumbers || !slices.Equal(searched, v.searched) {
		v.searched = searched
		t.renumber(&v)
	}
	return v
}

func cloneMap[V any](m map[string]V) map[string]V {
	clone := make(map[string]V, len(m)+1)
	maps.Copy(clone, m)
	return clone
}

// update takes the lock for each listing, so that a long run of them holds up no search.
func (t *Table) update(v *View, next *Listing, observe Observer) {
	t.mu.Lock()
	defer t.mu.Unlock()
	m := t.byID[next.ID]
	if m == nil && next.Record == nil {
		return
	}
	if m == nil {
		m = &Mover{id: next.ID, enrolled: v.version}
		if t.byID == nil {
			t.byID = map[string]*Mover{}
		}
		t.byID[m.id] = m
	}
	from := m.point
	t.leave(m)
	v.editHomes(m, (*homes).without)
	v.relist(m, next)
	v.editHomes(m, (*homes).with)
	if next.Record != nil {
		t.enter(m)
	} else {
		delete(t.byID, m.id)
		t.deleted++
	}
	if observe != nil {
		observe(&m.listed, from, m.Sighting())
	}
}

// relist changes a mover that is in neither tree.
func (v *View) relist(m *Mover, next *Listing) {
	before := m.listed
	if before.Joined {
		v.joined--
	}
	if next.Joined {
		v.joined++
	}
	m.listed = *next
	m.listed.ID = m.id
	if next.Record == nil {
		return
	}
	if reach := next.Record.ReachM(); reach >= 0 {
		v.reachM = max(v.reachM, reach)
		v.anyReach = true
	}
	v.anyArea = v.anyArea || next.Area != nil
	own := v.fleetOf(next.Tiling)
	m.listed.Tiling = own.tiling
	m.fleet = own.bit
	if before.Record == nil || before.Placed != next.Placed || m.arrived == 0 {
		m.point = next.Record.Position()
		m.time = math.MinInt64
		m.arrived = 0
		m.deadline = Never
	}
	if before.Record == nil || !traits.IndexedAlike(before.Record, next.Record) {
		v.number(m)
	}
}

func (v *View) number(m *Mover) {
	m.number = int32(len(v.numbered))
	v.numbered = append(v.numbered, m)
	v.indexed = append(v.indexed, m.listed.Record)
	if entry := m.entry(); entry != nil {
		entry.number = m.number
	}
}

func (t *Table) renumber(v *View) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.numbering++
	v.numbering = t.numbering
	v.texts = new(livetext.Index)
	v.numbered = nil
	v.indexed = nil
	for _, m := range t.byID {
		v.number(m)
	}
}

// editHomes adds a mover's home to both of the tilings that have it, or removes it.
func (v *View) editHomes(m *Mover, edit func(n *homes, h home, version uint32, depth int) *homes) {
	listed := &m.listed
	if listed.Record == nil || !listed.Record.Available() {
		return
	}
	h := home{path: pathOf(listed.Record), spot: listed.Spot, mover: m, stored: listed.Stored}
	v.homes[generation.All] = edit(v.homes[generation.All], h, v.version, 0)
	if listed.Tiling != generation.All {
		v.homes[listed.Tiling] = edit(v.homes[listed.Tiling], h, v.version, 0)
	}
}

// fleetOf returns a tiling's fleet, which it adds if it is new.
func (v *View) fleetOf(tiling string) fleet {
	if known, ok := v.fleets[tiling]; ok {
		return known
	}
	added := fleet{tiling: tiling, bit: uint8(len(v.fleets) % fleetBits)}
	v.fleets = cloneMap(v.fleets)
	v.fleets[tiling] = added
	v.named = cloneMap(v.named)
	v.named[generation.All] |= 1 << added.bit
	for name := range category.Names(tiling) {
		v.named[name] |= 1 << added.bit
	}
	return added
}

// Equal reports whether two listings of one id say the same.
func (l *Listing) Equal(other *Listing) bool {
	return bytes.Equal(l.Record, other.Record) && bytes.Equal(l.Area, other.Area) &&
		l.Placed == other.Placed && l.Penalty == other.Penalty && l.Stored == other.Stored && l.Joined == other.Joined
}

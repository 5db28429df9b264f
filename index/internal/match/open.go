package match

import (
	"math"
	"sync/atomic"
	"time"

	"lbs/index/resource"
	"lbs/internal/hours"
	"lbs/internal/hours/holiday"
	"lbs/internal/layout/record"
	"lbs/internal/layout/summary"
)

// Open admits what is open at the query's time.
type Open struct {
	Placeless
	// hidden is set if the caller may not see the attributes that decide.
	hidden   bool
	holidays *holiday.Table
	// change is nil unless Watch has been called. It is then the first Unix time
	// at which any resource that has been judged opens or closes.
	change *atomic.Int64
}

// AddOpen adds the condition, for a caller from whom some attributes are hidden.
func (m *Match) AddOpen(hidden resource.Private, holidays *holiday.Table) {
	m.Open = &Open{hidden: hidden.Has(hours.Attribute) || hidden.Has(hours.ZoneAttribute), holidays: holidays}
	m.Conditions = append(m.Conditions, m.Open)
}

// everOpen is the column of the hours of the day at which a resource may be open. It holds for every date.
var everOpen = []*summary.Source{summary.NewSource("ever open", "", func(row *summary.Row) {
	// No holiday adds an hour that the text does not name.
	if place, known := hoursOf(row.Record, holiday.BuiltIn()); known {
		row.Add(uint32(place.Ever()), nil)
	}
})}

// Sources implements Selector. A watched condition must judge what is shut too.
func (o *Open) Sources() []*summary.Source {
	if o.hidden || o.change != nil {
		return nil
	}
	return everOpen
}

// Select implements Selector.
func (o *Open) Select(v *summary.View, now time.Time) summary.Set {
	column, hour := v.Column(everOpen[0]), hours.HourAt(now)
	if column == nil {
		return v.OnSale
	}
	return column.Where(func(value int) bool { return hours.OfDay(column.Key(value))&hour != 0 })
}

// Admits implements Condition.
func (o *Open) Admits(c *Candidate, now time.Time) bool {
	place, known := hoursOf(c.Record, o.holidays)
	if !known {
		return false
	}
	if o.change != nil {
		change, _ := place.NextChange(now)
		lower(o.change, change.Unix())
	}
	return place.IsOpen(now)
}

// Until returns when a resource that was admitted closes, in its own time zone. It is zero if its hours do not say.
func (o *Open) Until(r record.Record, now time.Time) time.Time {
	place, _ := hoursOf(r, o.holidays)
	closes, stated := place.NextChange(now)
	if !stated {
		return time.Time{}
	}
	return closes.In(place.Location())
}

func lower(least *atomic.Int64, to int64) {
	for {
		old := least.Load()
		if old <= to || least.CompareAndSwap(old, to) {
			return
		}
	}
}

func hoursOf(r record.Record, holidays *holiday.Table) (_ hours.Place, known bool) {
	var attributes hours.Attributes
	r.AnyAttribute(func(name, value []byte) bool {
		attributes.Set(name, value)
		return false
	})
	place, err := hours.Of(&attributes, r.Position(), holidays)
	return place, err == nil
}

// Steps implements Condition.
func (*Open) Steps() int { return 4 }

// Key implements Condition.
func (*Open) Key() string { return "open_now" }

// Watch makes the condition keep track of FirstChange.
func (o *Open) Watch() {
	o.change = new(atomic.Int64)
	o.change.Store(math.MaxInt64)
}

// FirstChange returns when any resource that has been judged since Watch next
// opens or closes, or zero. A search judges all that would be results if they
// were open, so the clock cannot change its answer sooner.
func (o *Open) FirstChange() time.Time {
	if first := o.change.Load(); first != math.MaxInt64 {
		return time.Unix(first, 0)
	}
	return time.Time{}
}

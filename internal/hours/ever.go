package hours

import "time"

// OfDay is a set of hours of the day in UTC, a bit for each.
type OfDay uint32

const (
	hoursADay           = 24
	secondsAnHour       = 60 * 60
	allDay        OfDay = 1<<hoursADay - 1
)

// Ever speaks of times from everSince on. By everSettled each zone has had every offset that it ever will.
var (
	everSince   = time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC).Unix()
	everSettled = time.Date(2090, 1, 1, 0, 0, 0, 0, time.UTC).Unix()
)

// HourAt returns hours of which a place that is open at that moment has at least one in Ever.
func HourAt(at time.Time) OfDay {
	if at.Unix() < everSince {
		return allDay
	}
	return 1 << (at.Unix() / secondsAnHour % hoursADay)
}

// Ever returns the hours in which the place may be open, on any date.
func (p Place) Ever() (ever OfDay) {
	if p.zone == nil {
		return allDay
	}
	for _, r := range p.schedule.rules {
		if !r.opens() {
			continue
		}
		for _, open := range r.spansOrWholeDay() {
			// A day is added to both ends, so that neither is negative.
			first := secondsADay + 60*int64(open.from) - p.zone.greatestOffset
			last := secondsADay + 60*int64(open.to) - p.zone.leastOffset - 1
			for hour := first / secondsAnHour; hour <= last/secondsAnHour; hour++ {
				ever |= 1 << (hour % hoursADay)
			}
		}
	}
	return ever
}

func (z *zone) findOffsets() {
	p := z.periodAt(everSince)
	z.leastOffset, z.greatestOffset = p.offset, p.offset
	for p.end < everSettled {
		p = z.periodAt(p.end)
		z.leastOffset = min(z.leastOffset, p.offset)
		z.greatestOffset = max(z.greatestOffset, p.offset)
	}
}

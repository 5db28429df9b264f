package ranking

import (
	"math"
	"slices"

	"lbs/grid"
)

// clock is what the time of a query makes of a person's habits.
type clock struct {
	now     int64
	solar   int64
	hour    int
	weekend bool
	// pause is the seconds since the person's last choice.
	pause int64
	// today and month bring sums that are as of the last choice up to now.
	today, month float32
	// soon falls from 1 to 0 as the pause grows past an errand.
	soon   float32
	habits []habit
	total  habit
}

// habit sums a person's choices of one place by how well their time of day fits.
type habit struct {
	now   float32 // at about this time
	soon  float32 // in the next few hours
	later float32 // in the half day after that
	next  float32 // as the next choice after one made at about the time of the last
}

// kernels weigh a choice by how many slots after the present it was made.
var kernels = func() (k [slots]habit) {
	bell := func(slot int, centre, width float64) float32 {
		off := math.Remainder(float64(slot)*24/slots-centre, 24) / width
		return float32(math.Exp(-off * off / 2))
	}
	for slot := range k {
		k[slot] = habit{now: bell(slot, 0, 0.8), soon: bell(slot, 2.5, 1.6), later: bell(slot, 11, 4), next: bell(slot, 0, 1.5)}
	}
	return k
}()

func (c *clock) set(p *Person, now int64, at grid.Spot) {
	solar := SolarTime(now, at)
	*c = clock{
		now: now, solar: solar, hour: HourOf(solar), weekend: IsWeekend(solar), pause: max(0, now-p.lastTime),
		today: fadeOver(now-p.lastTime, todaySpan), month: fadeOver(now-p.lastTime, monthSpan),
		soon:   fadeOver(now-p.lastTime, quickStep),
		habits: slices.Grow(c.habits[:0], len(p.places))[:len(p.places)],
	}
	clear(c.habits)
	if len(p.moments) == 0 {
		return
	}
	present, last := slotOf(solar), p.moments[len(p.moments)-1].slot
	for _, m := range p.moments {
		weight := m.weight
		if m.weekend != c.weekend {
			weight *= 0.4
		}
		h, k := &c.habits[m.knownPlace], &kernels[(slots+m.slot-present)%slots]
		h.now += weight * k.now
		h.soon += weight * k.soon
		h.later += weight * k.later
		if m.follows {
			h.next += weight * kernels[(slots+m.from-last)%slots].next
		}
	}
	for _, h := range c.habits {
		c.total.now += h.now
		c.total.next += h.next
	}
}

// dayFit says how well today suits a place whose weekends are so much busier than chance.
func (c *clock) dayFit(weekend Level) float32 {
	if c.weekend {
		return weekend.value() - 1
	}
	// What two days gain, five lose.
	return (weekend.value() - 1) * -0.4
}

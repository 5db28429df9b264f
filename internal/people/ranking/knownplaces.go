package ranking

import (
	"cmp"
	"math"
	"slices"

	"lbs/grid"
)

const (
	// anchors is how many of a person's places stand for where they usually are.
	anchors = 6
	// latestKnownPlaces is how many of a person's last places suggest the next.
	latestKnownPlaces = 3
	// slots divide the day for comparing times of day.
	slots = 48

	// quickStep is the longest pause within one errand, and halfOuting that between two places of one trip out.
	quickStep, halfOuting = 2 * hour, Outing / 2
	// A choice of one of these ages, in seconds, counts 1/e in the sum of that name.
	todaySpan, monthSpan, seasonSpan = day, 30 * day, HalfLife * 1443 / 1000
	// stepSpan is the same for a step, in later choices.
	stepSpan = 60

	// Each later choice multiplies a choice's weight by one of these.
	latelyFade, recentFade, longerFade = 0.9, 0.97, 0.985
	// However old, a choice keeps this much weight in the order of known places, and this share of it in habits.
	knownPlaceFloor, habitFloor = 0.2, 0.4
)

// knownPlace is a person's record at one place. Its sums are of weights, as of their last choice.
type knownPlace struct {
	Place
	lastTime int64

	// own is the part of count that is not borrowed. The two flags also heed only that part.
	own         float32
	been, saved bool

	count   float32
	days    float32 // counting one choice a day
	weekend float32 // at weekends
	inRun   float32 // since the last absence
	since   float32 // how many choices came after the last one here

	lately, longer       float32 // faded by the number of later choices
	today, month, season float32 // faded by time

	after         float32 // steps here from the latest place
	afterLately   float32 // the same, faded
	afterQuick    float32 // the same, within an errand
	afterCategory float32 // steps here from any place of the latest one's category
	before        float32 // steps from here to the latest place
	selfSteps     float32 // steps from here to here
	beside        float32 // choices soon after one of the latest place
	afterSecond   float32 // the same for the place before that
}

// moment is one choice, reduced to what depends on the time of the query.
type moment struct {
	knownPlace uint16
	slot       uint8
	// from is the slot of the choice before it, if follows says that that was of the same outing.
	from    uint8
	follows bool
	weekend bool
	weight  float32
}

// findKnownPlaces lists the distinct places, in order of a faded count.
func (p *Person) findKnownPlaces(choices []Choice) {
	type counted struct {
		place  *Place
		weight float32
	}
	var (
		places []counted
		seen   table
	)
	seen.reset(len(choices))
	fade := float32(1)
	for _, choice := range slices.Backward(choices) {
		i, added := seen.add(choice.Place.Key, len(places))
		if added {
			places = append(places, counted{place: choice.Place})
		}
		places[i].weight += choice.Strength.Weight() * (knownPlaceFloor + fade)
		fade *= recentFade
	}
	slices.SortStableFunc(places, func(a, b counted) int { return cmp.Compare(b.weight, a.weight) })
	p.places = make([]knownPlace, len(places))
	p.placeByKey.reset(len(places))
	for i, c := range places {
		p.places[i].Place = *c.place
		p.placeByKey.add(c.place.Key, i)
		p.fame += c.place.Visitors.value() / float32(len(places))
		if i < anchors {
			p.anchors = append(p.anchors, grid.NewOrigin(c.place.Spot.Point()))
		}
	}
}

// findMoments sets all but the moments' weights, which tally knows.
func (p *Person) findMoments(choices []Choice) {
	p.moments = make([]moment, len(choices))
	for i, choice := range choices {
		solar := SolarTime(choice.Time, choice.Place.Spot)
		m := moment{knownPlace: uint16(p.placeByKey.get(choice.Place.Key)), slot: slotOf(solar), weekend: IsWeekend(solar)}
		m.follows = i > 0 && choice.Time-choices[i-1].Time <= Outing
		if m.follows {
			m.from = p.moments[i-1].slot
		}
		p.moments[i] = m
	}
}

func slotOf(solar int64) uint8 { return uint8(solar % day / (day / slots)) }

func fadeOver(age, span int64) float32 {
	return float32(math.Exp(-float64(max(0, age)) / float64(span)))
}

// tally sums each known place's choices, from the newest back.
func (p *Person) tally(choices []Choice) {
	p.lastTime = choices[len(choices)-1].Time
	lately, longer := float32(1), float32(1)
	countedDay := make([]int64, len(p.places))
	for i, choice := range slices.Backward(choices) {
		m := &p.moments[i]
		h := &p.places[m.knownPlace]
		weight := choice.Strength.Weight()
		age := p.lastTime - choice.Time

		if h.count == 0 {
			h.lastTime = choice.Time
			h.since = float32(len(choices) - 1 - i)
			if len(p.latest) < latestKnownPlaces {
				p.latest = append(p.latest, int32(m.knownPlace))
			}
		}
		if choice.Borrowed {
			p.borrows = true
		} else {
			h.own += weight
			h.been = h.been || choice.Strength.Been()
			h.saved = h.saved || choice.Strength == Saved
		}
		// Days count from 1, so that 0 is none.
		if date := 1 + SolarTime(choice.Time, h.Spot)/day; date != countedDay[m.knownPlace] {
			countedDay[m.knownPlace] = date
			h.days += weight
		}
		season := weight * fadeOver(age, seasonSpan)
		h.count += weight
		h.weekend += weight * flag(m.weekend)
		h.lately += weight * lately
		h.longer += weight * longer
		h.today += weight * fadeOver(age, todaySpan)
		h.month += weight * fadeOver(age, monthSpan)
		h.season += season
		m.weight = weight * (habitFloor + (1-habitFloor)*longer)

		p.total += weight
		p.season += season
		if age <= Outing {
			p.outingLength++
			p.outingStart = choice.Time
		}
		if p.absence == 0 {
			p.run += weight
			h.inRun += weight
			if i > 0 && !m.follows {
				p.absence = choice.Time - choices[i-1].Time
			}
		}
		lately *= latelyFade
		longer *= longerFade
	}
}

// follow sums, from the oldest choice on, what came after the latest two places on earlier occasions.
func (p *Person) follow(choices []Choice) {
	const never = int64(math.MinInt32)
	last := uint16(p.latest[0])
	second := uint16(p.latest[min(1, len(p.latest)-1)])
	atLast, atSecond := never, never
	seen := make([]bool, len(p.places))
	// These are faded counts: of all choices, of first visits, and of immediate repeats.
	var all, firsts, repeats float32
	for i, m := range p.moments {
		h := &p.places[m.knownPlace]
		now := choices[i].Time
		weight := choices[i].Strength.Weight()
		repeated := m.follows && p.moments[i-1].knownPlace == m.knownPlace

		all = recentFade*all + 1
		firsts = recentFade*firsts + flag(!seen[m.knownPlace])
		repeats = recentFade*repeats + flag(repeated)
		seen[m.knownPlace] = true

		h.selfSteps += weight * flag(repeated)
		h.beside += weight * flag(now-atLast <= halfOuting)
		h.afterSecond += weight * flag(now-atSecond <= halfOuting)
		switch m.knownPlace {
		case last:
			atLast = now
		case second:
			atSecond = now
		}
		if !m.follows {
			continue
		}
		from := p.moments[i-1].knownPlace
		if from == last {
			h.after += weight
			h.afterLately += m.weight * fadeOver(int64(len(choices)-i), stepSpan)
			h.afterQuick += weight * flag(now-choices[i-1].Time <= quickStep)
			p.departures += weight
		}
		if m.knownPlace == last {
			p.places[from].before += weight
		}
		if p.places[from].Category == p.places[last].Category {
			h.afterCategory += weight
		}
	}
	p.roaming = firsts / all
	p.staying = repeats / all
}

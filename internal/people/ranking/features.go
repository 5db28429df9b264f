package ranking

import "math"

// The features of a candidate, each scaled to about 1. Their order is part of
// the stored model: a change needs a new modelVersion.
const (
	// Of the place.
	fDistance = iota
	fClose
	fFromAnchors
	fVisitors
	fLoyalty
	fRecent
	fDemand
	fQuality
	fOpenNow
	fOpenSoon
	fOpenDay
	// Of what others did.
	fNextPeople
	fNextShare
	fRuleConfidence
	fRuleLift
	fNeighbours
	fListRules
	fTilePeople
	fTileShare
	fPeers
	fStep
	// Of the person's taste.
	fTaste
	fTasteVariety
	fTasteAfter
	fPriceGap
	fSameCategory
	// Of the person's record at the place, and zero if there is none.
	fKnown
	fCount
	fShare
	fDays
	fLately
	fLonger
	fToday
	fMonth
	fSince
	fIsLast
	fIsSecond
	fDailyRound
	fSelfSteps
	fAfter
	fAfterShare
	fAfterLately
	fAfterQuick
	fBefore
	fBeside
	fAfterSecond
	fAfterCategory
	fHabitNow
	fHabitNowShare
	fHabitSoon
	fHabitLater
	fHabitNext
	fDayFit
	fInRun

	// The rest are only for places that are new to the person.
	fNextDoor
	fNearRank
	fDistanceSoon
	fCloseSoon
	fUsualAreaBlock
	fUsualAreaDistrict
	fUsualAreaNow
	fTrending
	fNewcomers
	fFameFit
	fDraw
	fDrawNow
	fDrawDay
	fTasteExplored
	fTasteLately
	fTraits
	fChain

	// FeatureCount is the length of Features.
	FeatureCount
)

// The features of a request, which are the same for all its candidates.
const (
	cPause = iota
	cJustNow
	cHistory
	cRoaming
	cStaying
	cOutingLength
	cOutingAge
	cDepartures
	cSinHour
	cCosHour
	cWeekend
	cAbsence
	cRun

	// ContextCount is the length of Context.
	ContextCount
)

// Features describe a candidate.
type Features [FeatureCount]float32

// Context describes a request.
type Context [ContextCount]float32

// Context describes the pool's request.
func (p *Pool) Context() Context {
	person, clock := p.person, &p.clock
	sin, cos := math.Sincos(2 * math.Pi * float64(clock.solar%day) / day)
	return Context{
		cPause:        log1p(float32(min(clock.pause, Outing))/600) / 3,
		cJustNow:      fadeOver(clock.pause, 20),
		cHistory:      log1p(person.total) / 4,
		cRoaming:      2 * person.roaming,
		cStaying:      2 * sqrt(person.staying),
		cOutingLength: log1p(person.outingLength) / 2,
		cOutingAge:    float32(person.lastTime-person.outingStart) / Outing,
		cDepartures:   log1p(person.departures) / 2,
		cSinHour:      float32(sin),
		cCosHour:      float32(cos),
		cAbsence:      log1p(float32(person.absence)/day) / 2,
		cRun:          log1p(person.run) / 2,
		cWeekend:      flag(clock.weekend),
	}
}

// Describe computes the features of one of the pool's candidates.
func (p *Pool) Describe(c *Candidate, f *Features) {
	*f = Features{}
	place, person, hour := c.Place, p.person, p.clock.hour
	f[fDistance] = log1p(c.metres/200) / 2
	f[fClose] = 150 / (150 + c.metres)
	f[fFromAnchors] = log1p(person.fromAnchors(c)/200) / 2
	f[fVisitors] = 2 * place.Visitors.value()
	f[fLoyalty] = 2 * place.Loyalty.value()
	f[fRecent] = 2 * place.Recent.value()
	f[fDemand] = place.Demand.value()
	f[fQuality] = 4 * place.Quality
	if place.Visitors > 0 {
		f[fOpenNow] = place.Hours[hour].value() - 1
		f[fOpenSoon] = (place.Hours[(hour+1)%24].value()+place.Hours[(hour+2)%24].value()+place.Hours[(hour+3)%24].value())/3 - 1
		f[fOpenDay] = p.clock.dayFit(place.Weekend)
	}
	f[fNextPeople], f[fNextShare] = 4*c.next.first, c.next.second
	f[fRuleConfidence], f[fRuleLift] = c.rule.first, c.rule.second/2
	f[fNeighbours], f[fListRules] = c.list.first, c.list.second
	f[fTilePeople], f[fTileShare], f[fPeers] = 2*c.tile.first, c.tile.second, 2*c.peers.first

	t := &noTaste
	if i := person.tasteByKey.get(uint64(place.Category)); i >= 0 {
		t = &person.tastes[i]
		f[fTaste] = 2 * sqrt(t.share)
		f[fTasteVariety] = log1p(t.places) / 2
		f[fTasteAfter] = log1p(t.after) / 2
		if t.priced > 0 && place.Price >= 0 {
			gap := place.Price - t.price/t.priced
			f[fPriceGap] = min(2, max(gap, -gap))
		}
	}
	if len(person.latest) > 0 {
		last := person.places[person.latest[0]].Category
		f[fSameCategory] = flag(last == place.Category)
		f[fStep] = p.stats.Steps[Step{last, place.Category}].value()
	}
	if c.knownPlace >= 0 {
		p.describeKnownPlace(c.knownPlace, f)
	} else {
		p.describeNew(c, t, f)
	}
}

var noTaste taste

func (p *Pool) describeNew(c *Candidate, t *taste, f *Features) {
	place, clock := c.Place, &p.clock
	f[fNextDoor] = 40 / (40 + c.metres)
	if 0 <= c.Found && int(c.Found) < p.request.Breadth.Nearest {
		f[fNearRank] = 3 / float32(3+c.Found)
	}
	f[fDistanceSoon] = f[fDistance] * clock.soon
	f[fCloseSoon] = f[fClose] * clock.soon

	block, district, districtNow := p.usualArea.around(place.Spot)
	f[fUsualAreaBlock] = log1p(200*block) / 3
	f[fUsualAreaDistrict] = log1p(50*district) / 3
	f[fUsualAreaNow] = log1p(50*districtNow) / 3 * (1 - clock.soon)

	f[fTrending] = 2 * place.Trending.value()
	f[fNewcomers] = 2 * place.Newcomers.value()
	f[fFameFit] = 4 * abs(place.Visitors.value()-p.person.fame)
	if draw := p.stats.FirstVisits[place.Category]; draw != nil {
		f[fDraw] = 2 * draw.Visitors.value()
		f[fDrawNow] = log1p(4*draw.Hours[clock.hour].value()) - 1.6
		f[fDrawDay] = clock.dayFit(draw.Weekend)
	}

	f[fTasteExplored] = log1p(t.explored)
	f[fTasteLately] = log1p(t.lately)
	marks, chain := p.person.traits.of(&place.Traits)
	f[fTraits] = sqrt(marks)
	f[fChain] = 2 * sqrt(chain)
}

func (p *Person) fromAnchors(c *Candidate) float32 {
	// Far from home every place is equally strange, and the exact figure is costly.
	nearest := float64(MinReach / 2)
	for i := range p.anchors {
		nearest = min(nearest, p.anchors[i].ToSpot(c.Place.Spot))
	}
	return float32(max(0, nearest))
}

func (p *Pool) describeKnownPlace(index int32, f *Features) {
	person, clock := p.person, &p.clock
	h, habit := &person.places[index], &clock.habits[index]
	f[fKnown] = min(1, h.count)
	f[fCount] = log1p(h.count) / 2
	f[fShare] = 3 * sqrt(h.season/(person.season+2))
	f[fDays] = log1p(h.days) / 2
	f[fLately] = log1p(2 * h.lately)
	f[fLonger] = log1p(2*h.longer) / 2
	f[fToday] = log1p(2 * h.today * clock.today)
	f[fMonth] = log1p(2*h.month*clock.month) / 2
	f[fInRun] = log1p(h.inRun)
	f[fSince] = log1p(h.since) / 3
	f[fIsLast] = flag(index == person.latest[0])
	f[fIsSecond] = flag(len(person.latest) > 1 && index == person.latest[1])
	if age := clock.now - h.lastTime; age > day/2 && age < day+2*hour {
		f[fDailyRound] = float32(age-day/2) / (day / 2)
	}
	f[fSelfSteps] = 2 * sqrt(h.selfSteps/(h.count+1))
	f[fAfter] = log1p(h.after)
	f[fAfterShare] = 2 * sqrt(h.after/(person.departures+1))
	f[fAfterLately] = log1p(2 * h.afterLately)
	f[fAfterQuick] = log1p(h.afterQuick)
	f[fBefore] = log1p(h.before)
	f[fBeside] = log1p(h.beside) / 2
	f[fAfterSecond] = log1p(h.afterSecond) / 2
	f[fAfterCategory] = log1p(h.afterCategory) / 2
	f[fHabitNow] = log1p(2 * habit.now)
	f[fHabitNowShare] = 2 * sqrt(habit.now/(clock.total.now+0.5))
	f[fHabitSoon] = log1p(2*habit.soon) / 2
	f[fHabitLater] = log1p(2*habit.later) / 2
	f[fHabitNext] = 2 * sqrt(habit.next/(clock.total.next+0.5))
	weekendShare := (h.weekend + 2.0/7) / (h.count + 1)
	f[fDayFit] = 2 * (weekendShare - 2.0/7)
	if !clock.weekend {
		f[fDayFit] *= -1
	}
}

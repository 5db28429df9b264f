package likeness

import (
	"math"
	"slices"
	"sync"

	"lbs/internal/text/lexicon"
)

// Threshold is the least score of two records that are one place.
const Threshold = 0.5

// evidence is what speaks for and against two records being one place.
type evidence struct {
	// most and least are the shares of each name, by weight, that the other has.
	most, least float64
	// shared is the weight that both have, and unshared the lesser of what each has alone.
	shared, unshared float64
	sameName         bool
	// marksDiffer is true of Tower A and Tower B.
	marksDiffer bool
	metres      float64
	// These are 1 if the records agree, -1 if they differ, and 0 if either does not say.
	branch, house, phone, kind float64
	// street is the share of the shorter address that the other has, less a half, or 0.
	street float64
	// isPart is true if one is a gate or the like of the other, and isTenant if one lies in the other.
	isPart, isTenant bool
	// isChain is true if others nearby have the name or it is a brand, and isWide if the place is large.
	isChain, isWide bool
}

// Score returns how likely member i of one block and member j of another are to be one place, from 0 to 1.
// They must be Candidates. Rounding differs with their order.
func (m *Matcher) Score(a *Block, i int, b *Block, j int) float64 {
	e, worthScoring := m.compare(a, i, b, j)
	if !worthScoring {
		return 0
	}
	return 1 / (1 + math.Exp(-e.logOdds()))
}

func (m *Matcher) compare(a *Block, i int, b *Block, j int) (e evidence, worthScoring bool) {
	p, q := m.profileOf(a, i), m.profileOf(b, j)
	for x := range p.names {
		for y := range q.names {
			if ofNames := compareNames(p, &p.names[x], q, &q.names[y]); ofNames.most+ofNames.least > e.most+e.least {
				e = ofNames
			}
		}
	}
	e.phone = agreement(p.phones, q.phones)
	if e.most < leastShare && e.phone <= 0 {
		return e, false
	}
	e.metres = math.Hypot(Offset(a.Members[i].Spot, b.Members[j].Spot))
	e.branch = agreement(p.branch, q.branch)
	if p.houseNumber != 0 && q.houseNumber != 0 {
		e.house = sign(slices.Contains(p.numbers, q.houseNumber) || slices.Contains(q.numbers, p.houseNumber))
	}
	if len(p.street) > 0 && len(q.street) > 0 {
		e.street = overlap(p.street, q.street) - 0.5
	}
	ofP, ofQ := p.filed.Or(p.named), q.filed.Or(q.named)
	if !ofP.IsEmpty() && !ofQ.IsEmpty() {
		e.kind = sign(ofP.IsAkin(ofQ))
	}
	e.isPart = p.isGate != q.isGate || !e.sameName && p.named.Meets(parts()) != q.named.Meets(parts())
	e.isTenant = !e.sameName && p.named.Meets(hosts()) != q.named.Meets(hosts())
	e.isChain = max(p.namesakes, q.namesakes) > 1 || p.isBrand() || q.isBrand()
	e.isWide = ofP.Or(ofQ).Widened().Meets(wide())
	return e, true
}

func (p *profile) isBrand() bool { return len(p.names) > 0 && p.names[0].brand != nil }

const leastShare = 0.3

func (e *evidence) logOdds() float64 {
	return -6 + 5*e.most + 4*e.least + e.house + 2*e.phone - e.metres/100
}

var (
	entrances = kinds("entrance")
	parts     = kinds("entrance", "parking", "atm", "toilets", "ev_charging", "bus_stop", "metro_station", "ticket_office", "parcel_locker")
	hosts     = kinds("mall", "park", "square", "office_building", "business_park", "housing", "hospital", "university", "airport", "hotel", "stadium")
	wide      = kinds("outdoors", "education", "hospital", "mall", "airport", "stadium", "golf", "cemetery", "locality", "housing", "business_park")
)

func kinds(ids ...string) func() lexicon.Kinds {
	return sync.OnceValue(func() lexicon.Kinds { return lexicon.KindsByID(ids...) })
}

// locatingWeight is the factor for a word that the other name lacks, and that only says where the place is.
const locatingWeight = 0.3

func compareNames(p *profile, a *name, q *profile, b *name) evidence {
	x, y := cover(a, b, p, q), cover(b, a, q, p)
	e := evidence{
		most: max(x.share(), y.share()), least: min(x.share(), y.share()),
		shared: float64(x.found+y.found) / 2, unshared: float64(min(x.missing, y.missing)),
		marksDiffer: x.missesMark && y.missesMark,
	}
	if a.wholeKey() == b.wholeKey() {
		e = evidence{most: 1, least: 1, shared: float64(x.found+x.missing+y.found+y.missing) / 2, sameName: true}
	}
	return e
}

// coverage is the weight of a name's words that another has, and that it lacks.
type coverage struct {
	found, missing float32
	missesMark     bool
}

func (c coverage) share() float64 { return float64(c.found / (c.found + c.missing)) }

func cover(n, other *name, own, others *profile) (c coverage) {
	for i := range n.words {
		weight, credit := n.words[i].weight, n.credit(i, other)
		c.found += credit * weight
		if credit == 1 {
			continue
		}
		if others.locates(n, i) || own.locates(n, i) {
			weight *= locatingWeight
		}
		c.missing += (1 - credit) * weight
		c.missesMark = c.missesMark || credit == 0 && n.isMark(i)
	}
	return c
}

// overlap returns the share of the shorter list that the other has.
func overlap(a, b []key) float64 {
	if len(a) > len(b) {
		a, b = b, a
	}
	shared := 0
	for _, k := range a {
		if slices.Contains(b, k) {
			shared++
		}
	}
	return float64(shared) / float64(len(a))
}

func agreement(a, b []key) float64 {
	if len(a) == 0 || len(b) == 0 {
		return 0
	}
	return sign(overlap(a, b) > 0)
}

func sign(agree bool) float64 {
	if agree {
		return 1
	}
	return -1
}

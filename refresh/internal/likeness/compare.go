package likeness

import (
	"sync"

	"lbs/internal/text/lexicon"
)

// nameEvidence is what the two likest names of two records say.
type nameEvidence struct {
	// most and least are the shares of each name, by weight, that the other has.
	most, least float64
	// shared is the weight that both have. Of what each has alone, conflicting is the lesser and extra the greater.
	shared, conflicting, extra float64
	sameName                   bool
	// marksDiffer is true of Tower A and Tower B.
	marksDiffer bool
	named       agreement
	// isTenant is true if one is something inside the other, as a shop is in its mall.
	isTenant bool
}

func compareNames(p, q *profile) (best nameEvidence) {
	for i := 0; i < len(p.names) && !best.sameName; i++ {
		for j := 0; j < len(q.names) && !best.sameName; j++ {
			if e := compareName(&p.names[i], p, &q.names[j], q); i+j == 0 || e.most+e.least > best.most+best.least {
				best = e
			}
		}
	}
	best.isTenant = best.isTenant || p.isOutlet != q.isOutlet
	return best
}

func compareName(a *name, p *profile, b *name, q *profile) nameEvidence {
	if a.wholeKey() == b.wholeKey() {
		e := nameEvidence{most: 1, least: 1, shared: (a.weight() + b.weight()) / 2, sameName: true}
		if !a.kinds.IsEmpty() {
			e.named = agrees
		}
		return e
	}
	x, y := cover(a, p, b, q), cover(b, q, a, p)
	e := nameEvidence{most: max(x.share(), y.share()), least: min(x.share(), y.share()), shared: (x.found + y.found) / 2}
	// Names in two scripts that share nothing may yet be translations.
	if e.most < leastShare && a.isLatin() != b.isLatin() {
		return e
	}
	e.conflicting, e.extra = min(x.missing, y.missing), max(x.missing, y.missing)
	e.marksDiffer = x.missesMark && y.missesMark
	if !a.kinds.IsEmpty() && !b.kinds.IsEmpty() {
		e.named = agreeIf(a.kinds.IsAkin(b.kinds))
	}
	e.isTenant = isTenant(a, x, b, q) || isTenant(b, y, a, p)
	return e
}

func (n *name) weight() (sum float64) {
	for i := range n.words {
		sum += float64(n.words[i].weight)
	}
	return sum
}

// coverage is the weight of a name's words that another has, and that it lacks.
type coverage struct {
	found, missing float64
	// trailing is what is missing after the last word that is found.
	trailing   float64
	missesMark bool
}

func (c coverage) share() float64 { return c.found / (c.found + c.missing) }

// locatingShare is the weight left to a missing word that only says where the place is.
const locatingShare = 0.3

func cover(n *name, own *profile, other *name, others *profile) (c coverage) {
	for i := range n.words {
		weight, credit := float64(n.words[i].weight), float64(n.credit(i, other))
		c.found += credit * weight
		if credit == 1 {
			c.trailing = 0
			continue
		}
		if others.locates(n, i) || own.locates(n, i) {
			weight *= locatingShare
		}
		c.missing += (1 - credit) * weight
		c.trailing += (1 - credit) * weight
		c.missesMark = c.missesMark || credit == 0 && n.isMark(i)
	}
	return c
}

// isTenant reports whether a name, which another covers so far, is of something inside the place of that other.
func isTenant(inner *name, covered coverage, outer *name, host *profile) bool {
	kinds := outer.kinds.Or(host.filed).Widened()
	switch {
	case !kinds.Meets(hosts()):
		return false
	case inner.kinds.IsEmpty() || inner.kinds.Meets(outer.kinds):
	case !inner.kinds.Widened().Meets(hosts()) || !inner.kinds.IsAkin(kinds):
		return true
	}
	// The name of a shop may come before a mall's. What comes before a hotel's is more often its town.
	const wholeWord = 0.7
	return covered.trailing >= wholeWord && !outer.kinds.IsEmpty() || covered.missing >= wholeWord && kinds.Meets(malls())
}

var (
	// hosts are the kinds of place that have others inside them.
	hosts = kinds("mall", "park", "square", "office_building", "business_park", "housing", "lodging",
		"hospital", "university", "airport", "train_station", "stadium", "attraction")
	malls = kinds("mall")
	// parts are the kinds that are usually named for what they belong to.
	parts = []func() lexicon.Kinds{
		kinds("entrance"), kinds("parking"), kinds("atm"), kinds("toilets"), kinds("ev_charging"),
		kinds("bus_stop", "metro_station", "tram_stop"), kinds("ticket_office"), kinds("sales_office"), kinds("playground"),
	}
)

func kinds(ids ...string) func() lexicon.Kinds {
	return sync.OnceValue(func() lexicon.Kinds { return lexicon.KindsByID(ids...) })
}

// partSet has a bit for each of parts.
type partSet uint16

const gate partSet = 1

func partsAmong(k lexicon.Kinds) (set partSet) {
	if k.IsEmpty() {
		return 0
	}
	for i, part := range parts {
		if k.Meets(part()) {
			set |= 1 << i
		}
	}
	return set
}

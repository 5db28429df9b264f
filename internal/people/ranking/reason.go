package ranking

const (
	// A place is a regular one from this weight of choices.
	regularWeight = 3
	// Each of these features is worth naming above its level.
	oftenAfter, oftenNow, oftenNext, strongTaste, strongTraits = 1, 1.5, 1, 0.7, 0.8
	// usualPriceGap is the most that the log of a usual price is off the person's mean.
	usualPriceGap = 0.3
	// wellRated is how far above an unrated place, in shares of the scale, a well rated one is.
	wellRated = 0.1
	// popular is the fewest visitors of a popular place.
	popular = 3
)

// Reason names, in words for the person, the strongest evidence for a candidate.
func (p *Pool) Reason(c *Candidate) string {
	if p.original != nil {
		return p.similarReason(c)
	}
	var f Features
	p.Describe(c, &f)
	if c.knownPlace >= 0 && p.person.places[c.knownPlace].own > 0 {
		return p.ownReason(&p.person.places[c.knownPlace], &f)
	}
	// These say what the asker chose lately or likes, so they must not rest on another account's choices.
	own := !p.person.borrows
	switch {
	case own && p.clock.pause <= Outing && f[fNextPeople] > oftenNext:
		return "people often come here next"
	case own && f[fRuleConfidence] > 0:
		return "often chosen with places you chose lately"
	case own && f[fChain] > 0:
		return "a chain that you have chosen before"
	case own && f[fTaste] > strongTaste && f[fPriceGap] > 0 && f[fPriceGap] < usualPriceGap:
		return "your kind of place, at your usual price"
	case own && f[fTaste] > strongTaste:
		return "your kind of place"
	case own && f[fTraits] > strongTraits:
		return "like places that you have chosen"
	case own && f[fNeighbours] > 0:
		return "chosen by people with your taste"
	case own && f[fListRules] > 0:
		return "often chosen with places you like"
	case c.Place.Visitors >= LogLevel(popular):
		return "popular around here"
	case c.Place.Quality > wellRated:
		return "well rated nearby"
	}
	return "nearby"
}

func (p *Pool) ownReason(h *knownPlace, f *Features) string {
	// The features of habit sum borrowed choices too.
	allOwn := h.own == h.count
	switch {
	case !h.been && h.saved:
		return "you saved this"
	case !h.been:
		return "you looked at this before"
	case allOwn && p.clock.pause <= Outing && f[fAfter] > oftenAfter && f[fIsLast] == 0:
		return "you often come here next"
	case allOwn && f[fHabitNow] > oftenNow:
		return "you often come here at this time"
	case h.own >= regularWeight:
		return "one of your regular places"
	}
	return "you have been here before"
}

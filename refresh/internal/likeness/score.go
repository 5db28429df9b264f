package likeness

import (
	"math"
	"slices"
)

// Threshold is the least score of two records that are one place.
const Threshold = 0.5

// leastShare of one name must be in the other, unless a phone number is shared. Most candidates end here.
const leastShare = 0.3

// leastBranchShare of one branch must be in the other. 南京东路 and 南京西路 share a third.
const leastBranchShare = 0.4

// Score returns how likely member i of one block and member j of another are to be one place, from 0 to 1.
// Rounding differs with their order.
func (m *Matcher) Score(a *Block, i int, b *Block, j int) float64 {
	e, worthScoring := m.compare(a, i, b, j)
	if !worthScoring {
		return 0
	}
	return 1 / (1 + math.Exp(-e.logOdds()))
}

// evidence is what speaks for and against two records being one place.
type evidence struct {
	nameEvidence
	addressEvidence
	metres               float64
	branch, phone, filed agreement
	// isPart is true if just one is a gate, a car park or the like.
	isPart bool
	// isChain is true of a brand, and of a name that others nearby have.
	isChain bool
}

// agreement is unknown if either record does not say.
type agreement uint8

const (
	unknown agreement = iota
	agrees
	differs
)

func agreeIf(same bool) agreement {
	if same {
		return agrees
	}
	return differs
}

func (a agreement) weigh(ifAgrees, ifDiffers float64) float64 {
	return [...]float64{unknown: 0, agrees: ifAgrees, differs: ifDiffers}[a]
}

func when(holds bool, weight float64) float64 {
	if holds {
		return weight
	}
	return 0
}

// logOdds adds up the evidence. The weights are a logistic regression's, rounded, on two suppliers of
// Hangzhou: as they are, and with positions blurred and addresses and categories left out. Those of
// phones, branches, marks, parts, tenants and chains are set by judgement, since that data has too few.
func (e *evidence) logOdds() float64 {
	// The prior leans towards two places, since a false join hides one.
	const prior = -2.25
	// Positions differ by usualM as a rule. Each chainM more makes another branch of a chain likelier.
	const usualM, chainM = 30, 90
	names := 2.2*min(e.shared, 2) - 3.6*min(e.conflicting, 1.5) - 0.8*min(e.extra, 2) + 0.75*e.most +
		when(e.sameName, 0.9) + when(e.marksDiffer, -4)
	kinds := e.named.weigh(0.95, -1) + e.filed.weigh(0, -0.75) + when(e.isPart || e.isTenant, -9)
	addresses := min(0.8*e.street, 3*e.street) + when(e.sameAddress, 1) + e.house.weigh(0.45, -1.7) + when(e.nextDoor, 0.95)
	contacts := e.branch.weigh(1, -3) + e.phone.weigh(4, -1.2)
	distance := 1.1*math.Log1p(e.metres/usualM) + when(e.isChain, e.metres/chainM)
	return prior + names + kinds + addresses + contacts - distance
}

func (m *Matcher) compare(a *Block, i int, b *Block, j int) (e evidence, worthScoring bool) {
	p, q := m.profileOf(a, i), m.profileOf(b, j)
	if len(p.names) == 0 || len(q.names) == 0 {
		return e, false
	}
	e.nameEvidence = compareNames(p, q)
	e.phone = shareOver(0, p.phones, q.phones)
	if e.most < leastShare && e.phone != agrees {
		return e, false
	}
	// A word more, such as its town, does not make a hotel a tenant of the hotel with its phone number.
	e.isTenant = e.isTenant && (e.phone != agrees || e.named != agrees)
	e.metres = math.Hypot(Offset(a.Members[i].Spot, b.Members[j].Spot))
	e.branch = shareOver(leastBranchShare, p.branch, q.branch)
	if eachHasItsOwn(p.branchMarks, q.branchMarks) {
		e.branch = differs
		e.marksDiffer = true
	}
	e.addressEvidence = compareAddresses(&p.address, &q.address)
	ofP, ofQ := p.namedParts, q.namedParts
	if !p.filed.IsEmpty() && !q.filed.IsEmpty() {
		e.filed = agreeIf(p.filed.Meets(q.filed))
	}
	// A category alone cannot part two of one name, unless the other has one too.
	if e.filed != unknown || !e.sameName {
		ofP |= partsAmong(p.filed)
		ofQ |= partsAmong(q.filed)
	}
	e.isPart = ofP != ofQ || ofP&gate != 0 && e.branch == differs
	e.isChain = max(p.namesakes, q.namesakes) > 1 || p.names[0].brand != nil || q.names[0].brand != nil || e.branch == differs
	return e, true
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

// eachHasItsOwn reports whether each list has a key that the other lacks.
func eachHasItsOwn(a, b []key) bool {
	hasOwn := func(these, those []key) bool {
		return slices.ContainsFunc(these, func(k key) bool { return !slices.Contains(those, k) })
	}
	return hasOwn(a, b) && hasOwn(b, a)
}

func shareOver(share float64, a, b []key) agreement {
	if len(a) == 0 || len(b) == 0 {
		return unknown
	}
	return agreeIf(overlap(a, b) > share)
}

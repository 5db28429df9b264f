package meaning

import (
	"slices"
	"strings"

	"lbs/internal/layout/record"
	"lbs/internal/text/lexicon"
	"lbs/internal/text/words"
)

const (
	// Near is the metres within which a match settles what was meant.
	Near = 50_000
	// nearAnchor takes its place around a place that the query only names beside a kind.
	nearAnchor = 10_000
)

// These bound the cost of a query, however many readings it has.
const (
	// maxQuestions is for the catalogue. Most ask for one term that nothing has.
	maxQuestions = 48
	// maxTrials is of the questions that try a whole reading.
	maxTrials = 10
	maxCores  = 6
	maxSplits = 3
)

// Catalogue answers small questions, as seen by one caller, and whatever else that caller has asked for.
// If it fails, it says that it has nothing, and keeps the error for its owner.
type Catalogue interface {
	// First returns up to count matches, lowest cost first.
	First(r *Reading, count int) []Found
	// Presence says whether a reading has a match within some metres of its anchor, or else of the caller.
	Presence(r *Reading, within float64) Presence
}

// Found is a match.
type Found struct {
	Record   record.Record
	Distance float64
}

// Presence is where the nearest match of a reading is.
type Presence int

// The presences.
const (
	Absent Presence = iota
	FarAway
	Nearby
)

// reader chooses the reading of one query.
type reader struct {
	query
	catalogue         Catalogue
	questions, trials int
	knownBearers      map[span][]Found
	// opening are the words that ask for what is open.
	opening []string

	// chosen is the first reading that finds something near. Failing that, farAway
	// is the first that finds anything, and failing that, likeliest is the first of all.
	chosen, farAway, likeliest *Reading
}

// Understand reads a query of at most words.MaxLength code points.
func Understand(typed string, synonyms *Synonyms, catalogue Catalogue) *Reading {
	typed = strings.ToValidUTF8(typed, " ")
	u := &reader{query: query{typed: typed, synonyms: synonyms}, catalogue: catalogue, knownBearers: map[span][]Found{}}
	u.tokens.Read([]byte(typed))
	switch count := len(u.tokens.List); {
	case count == 0:
		return new(Reading)
	case count > maxTokens:
		return Literal(typed)
	}
	u.findParticles()
	for _, step := range steps {
		step(u)
		if u.chosen != nil {
			return u.chosen
		}
	}
	if u.farAway != nil {
		return u.farAway
	}
	return u.likeliest
}

// steps are the ways to read a query, likeliest first. Each tries some readings.
var steps = []func(*reader){
	(*reader).trySubject,
	(*reader).trySubjectNearPlace,
	(*reader).trySpaced,
	(*reader).tryAsTyped,
	(*reader).tryNameNearPlace,
	(*reader).tryWithoutParticles,
	(*reader).tryCountry,
	(*reader).tryNameAndSubject,
	(*reader).tryCity,
	(*reader).tryCorrection,
	(*reader).tryShorterNames,
	(*reader).tryFewerWords,
	(*reader).trySentence,
}

func (u *reader) first(r *Reading, count int) []Found {
	u.questions++
	if u.questions > maxQuestions {
		return nil
	}
	return u.catalogue.First(r, count)
}

// try chooses a reading if it finds something within some metres, and reports whether one is chosen.
// If the query asks for what is open and nothing there is known to be, that wish is ignored.
func (u *reader) try(r *Reading, within float64) bool {
	if len(u.opening) > 0 {
		open := r.with()
		open.OpenNow = true
		if u.presence(open, within) == Nearby {
			u.chosen = open
			return true
		}
		r.Ignored = slices.Concat(r.Ignored, u.opening)
	}
	if u.likeliest == nil {
		u.likeliest = r
	}
	presence := u.presence(r, within)
	switch {
	case presence == Nearby:
		u.chosen = r
	case presence == FarAway && u.farAway == nil && r.Anchor == nil:
		u.farAway = r
	}
	return u.chosen != nil
}

func (u *reader) presence(r *Reading, within float64) Presence {
	u.trials++
	if u.trials > maxTrials {
		return Absent
	}
	return u.catalogue.Presence(r, within)
}

// settle chooses a reading wherever its matches are.
func (u *reader) settle(r *Reading) {
	if len(u.opening) == 0 || !u.try(r, Near) {
		u.chosen = r
	}
}

// trySubject reads "coffee near me" and 我想取钱.
func (u *reader) trySubject() {
	all := u.all()
	s := u.subjectOf(all)
	if s == nil || (s.core != all || s.guessed) && u.isNameNear(all) {
		return
	}
	u.opening = u.aside(all, s.core, lexicon.Open)
	r := u.subject(s)
	if s.brand != nil && s.core == all && s.kinds.IsEmpty() {
		u.settle(r) // It has all that the words alone would find.
		return
	}
	if u.try(r, Near) || s.guessed {
		return
	}
	// With none near, the words may be on their way to a name, as "basilica" is to Basilicanova.
	// Nothing else will do: a kind is never the word to drop.
	if name := u.name(all); u.presence(name, Near) == Nearby {
		u.chosen = name
		return
	}
	u.chosen = r.with()
	if s.core == all {
		u.chosen.Senses = slices.Clone(r.Senses)
		u.chosen.Senses[len(r.Senses)-1].As = withoutTypos
	}
}

// trySubjectNearPlace reads "banks near Yu Garden" and 豫园附近的银行.
func (u *reader) trySubjectNearPlace() {
	splits := u.nearSplits()
	if len(splits) == 0 || splits[0].subject == nil || len(u.bearers(u.all())) > 0 {
		return
	}
	for _, s := range splits {
		if s.subject != nil && u.chosen == nil {
			u.tryNear(s, u.subject(s.subject), s.subject.core)
		}
	}
}

// tryNameNearPlace reads "riverside near Yu Garden".
func (u *reader) tryNameNearPlace() {
	for _, s := range u.nearSplits() {
		if bare := u.bare(s.wanted); s.subject == nil && bare.len() > 0 && u.chosen == nil && u.farAway == nil {
			u.tryNear(s, u.name(bare), bare)
		}
	}
}

func (u *reader) tryNear(s split, r *Reading, core span) {
	if r.Anchor = u.anchor(s.name); r.Anchor == nil {
		return
	}
	u.opening = append(u.aside(s.wanted, core, lexicon.Open), u.aside(s.name, u.bare(s.name), lexicon.Open)...)
	if s.subject != nil {
		u.settle(r)
	} else {
		u.try(r, Near)
	}
}

// tryAsTyped reads the whole query as a name, or a part of one.
func (u *reader) tryAsTyped() {
	all := u.all()
	bare := u.bare(all)
	u.opening = nil
	r := u.name(all)
	switch {
	case len(u.bearers(all)) > 0 && u.farAway == nil:
		u.settle(r)
	case all.len() == 1 && u.likeliest == nil && lexicon.Corrected(u.folded(all)) == nil:
		u.settle(r) // There is nothing else that it could mean.
	case bare.len() > 0 || all.len() == 1 || len(u.aside(all, bare, lexicon.Open)) == 0:
		if u.try(r, Near) {
			u.addMistypedBrand()
		}
	}
	if u.chosen == nil {
		u.opening = u.aside(all, bare, lexicon.Open)
	}
}

// addMistypedBrand widens the chosen reading, so that "starbuks" also finds the branches that are named only 星巴克.
func (u *reader) addMistypedBrand() {
	term := lexicon.Corrected(u.folded(u.all()))
	if term == nil || term.Brand == nil || !term.Brand.Common {
		return
	}
	u.chosen = u.chosen.with()
	u.chosen.Senses = append(slices.Clip(u.chosen.Senses), Sense{Brand: term.Brand, Penalty: words.Typo})
}

// tryWithoutParticles reads 去人民公园怎么走, and "open now" alone.
func (u *reader) tryWithoutParticles() {
	all := u.all()
	bare := u.bare(all)
	if bare == all {
		return
	}
	if bare.len() == 0 {
		if len(u.opening) > 0 {
			u.chosen = &Reading{OpenNow: true}
		} else if u.farAway == nil && len(u.aside(all, bare, lexicon.After)) > 0 {
			u.chosen = new(Reading)
		}
		return
	}
	cores := u.cores(all, beforeName, afterName)[1:]
	for _, core := range cores[:min(len(cores), maxCores)] {
		if u.isNameNear(core) || len(u.bearers(core)) > 0 && u.farAway == nil {
			u.opening = u.aside(all, core, lexicon.Open)
			u.settle(u.name(core))
			return
		}
	}
	if u.farAway == nil {
		u.try(u.name(bare), Near)
	}
}

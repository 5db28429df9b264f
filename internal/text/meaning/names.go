package meaning

import (
	"slices"

	"lbs/internal/text/lexicon"
	"lbs/internal/text/traits"
	"lbs/internal/text/words"
)

const (
	// sampled is how many places with a name are looked at, to tell a chain from one place and to learn its other names.
	sampled = 4
	// chainFrom is how many of those make a chain.
	chainFrom = 2
	// maxLearned is how many other names are taken from them.
	maxLearned = 3
)

// bearers returns the likeliest few places that have a span, or a synonym of it, as a whole name.
func (u *reader) bearers(s span) []Found {
	found, known := u.knownBearers[s]
	if known || s.len() == 0 {
		return found
	}
	probe := &Reading{Famous: true, Senses: []Sense{{Text: u.text(s), As: Wholly}}}
	for _, text := range u.withSynonyms(s) {
		probe.Senses = append(probe.Senses, Sense{Text: text, As: Wholly})
	}
	found = u.first(probe, sampled)
	u.knownBearers[s] = found
	return found
}

func (u *reader) isNameNear(s span) bool {
	return slices.ContainsFunc(u.bearers(s), func(f Found) bool { return f.Distance <= Near })
}

// name reads a span as a name, or as part of one.
func (u *reader) name(s span) *Reading {
	text := u.text(s)
	r := new(Reading)
	synonyms := u.withSynonyms(s)
	penalty := 0
	if bearers := u.bearers(s); len(bearers) > 0 {
		penalty = Part
		u.addWholeNames(r, append([]string{text}, synonyms...), bearers)
	}
	r.Senses = append(r.Senses, Sense{Text: text, Penalty: penalty})
	for _, other := range synonyms {
		r.Senses = append(r.Senses, Sense{Text: other, As: Exactly, Penalty: penalty})
	}
	// 好德便利店 is also the convenience store that is named just 好德.
	for at := s.first + 1; at < s.end; at++ {
		if kinds := lexicon.KindsTyped(&u.tokens, at, s.end); !kinds.IsEmpty() {
			r.Senses = append(r.Senses, Sense{Text: u.text(span{s.first, at}), As: Wholly, Kinds: kinds})
			break
		}
	}
	return r
}

// addWholeNames adds the senses of names that some places have, and decides from those how to rank them.
func (u *reader) addWholeNames(r *Reading, names []string, bearers []Found) {
	trade, isChain := chainOf(bearers)
	r.Sole = !isChain
	r.Famous = slices.ContainsFunc(bearers, func(f Found) bool {
		return traits.Reach(f.Record) > 1 && (!isChain || traits.StatesFame(f.Record))
	})
	if !r.Famous {
		learned, votes := u.otherNames(names[0], bearers)
		if votes >= chainFrom && isChain {
			r.Brand = names[0]
		}
		names = append(names, learned...)
	}
	for _, name := range names {
		r.Senses = append(r.Senses, Sense{Text: name, As: Wholly})
	}
	// A branch may add its street to the name, with no brackets.
	for i := 0; isChain && i < len(names); i++ {
		r.Senses = append(r.Senses, Sense{Text: names[i], As: Exactly, Kinds: trade})
	}
}

// chainOf reports whether places with one name are branches, and of what trade if they say.
func chainOf(bearers []Found) (trade lexicon.Kinds, isChain bool) {
	if len(bearers) < chainFrom {
		return trade, false
	}
	unknown, trading := 0, 0
	for _, f := range bearers {
		switch kinds, _ := traits.Classify(f.Record); {
		case traits.StatesFame(f.Record):
		case kinds.IsEmpty():
			unknown++
		case kinds.IsTrade() && (trade.IsEmpty() || kinds.IsAkin(trade)):
			trade = trade.Or(kinds)
			trading++
		}
	}
	if trading >= chainFrom {
		return trade, true
	}
	return lexicon.Kinds{}, unknown >= chainFrom
}

// otherNames returns those that most of the places with a name agree on, and how
// many places have the commonest. If some are both 全家 and FamilyMart, all are.
func (u *reader) otherNames(name string, bearers []Found) (others []string, most int) {
	own := traits.KeyOfName(name)
	if len(bearers) == sampled {
		bearers = u.first(&Reading{Senses: []Sense{{Text: name, As: asTranslated}}}, sampled)
	}
	var keys []words.Key
	votes, voters := map[words.Key]int{}, 0
	for _, f := range bearers {
		seen := []words.Key{own}
		for _, other := range traits.Names(f.Record) {
			key := traits.KeyOfName(other)
			if slices.Contains(seen, key) || !isNameOfItsOwn(other) {
				continue
			}
			seen = append(seen, key)
			if votes[key]++; votes[key] == 1 {
				others = append(others, other)
				keys = append(keys, key)
			}
		}
		voters += min(len(seen)-1, 1)
	}
	var agreed []string
	for i, key := range keys {
		if 2*votes[key] > voters && len(agreed) < maxLearned {
			agreed = append(agreed, others[i])
			most = max(most, votes[key])
		}
	}
	return agreed, most
}

// isNameOfItsOwn is false for "Supermarket", which many unrelated places have as their English name.
func isNameOfItsOwn(name string) bool {
	var t words.Tokens
	t.Read([]byte(name))
	return len(t.List) > 0 && len([]rune(name)) <= maxSynonymLength && lexicon.KindsTyped(&t, 0, len(t.List)).IsEmpty()
}

// subject reads a request for kinds or a brand. Its last sense is for places that only have its words, which come far behind.
func (u *reader) subject(s *subject) *Reading {
	text := u.text(s.core)
	r := &Reading{Senses: []Sense{{Kinds: s.kinds, Brand: s.brand}}}
	if s.brand != nil && !s.brand.Common && len(u.bearers(s.core)) > 0 {
		// The table may lack its local name, and a place may be better known by this one.
		u.addWholeNames(r, []string{text}, u.bearers(s.core))
	} else {
		// Bath is a town, and so is 香格里拉.
		r.Senses = append(r.Senses, Sense{Text: text, As: Wholly})
		r.Famous = s.whole == u.all() && slices.ContainsFunc(u.first(&Reading{Senses: []Sense{{Text: text, As: asFamous}}}, 1), statesFame)
	}
	for _, other := range u.withSynonyms(s.core) {
		r.Senses = append(r.Senses, Sense{Text: other, As: Exactly})
	}
	// Big Apple is more than Apple, and 大学城 than 大学.
	if bare := u.bare(s.whole); bare.first <= s.core.first && bare.end >= s.core.end && bare != s.core {
		r.Senses = append(r.Senses, Sense{Text: u.text(bare), As: Exactly})
	}
	words := Sense{Text: text, As: Exactly, Penalty: Part}
	if s.brand != nil || s.guessed {
		words.As = Loosely
	}
	r.Senses = append(r.Senses, words)
	if s.brand != nil {
		r.Brand = s.brand.NameLike(text)
	}
	r.Ignored = u.aside(s.whole, s.core, lexicon.Quality)
	return r
}

func statesFame(f Found) bool { return traits.StatesFame(f.Record) }

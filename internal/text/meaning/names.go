package meaning

import (
	"slices"
	"sync"
	"unicode/utf8"

	"lbs/internal/text/lexicon"
	"lbs/internal/text/traits"
	"lbs/internal/text/words"
)

const (
	// sampled is how many places with a name are looked at, to tell a chain from one place and to learn its other names.
	sampled = 3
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
	probe.addEach(u.withSynonyms(s), Sense{As: Wholly})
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
	others := u.withSynonyms(s)
	penalty := 0
	if bearers := u.bearers(s); len(bearers) > 0 {
		learned := u.learn(r, text, bearers)
		if r.Sole || r.Famous {
			penalty = Part
			r.addEach(slices.Concat([]string{text}, others, learned), Sense{As: Wholly})
		} else {
			// A branch may add its street to the name, so a chain goes by its words.
			others = append(others, learned...)
		}
	}
	r.Senses = append(r.Senses, Sense{Text: text, Penalty: penalty})
	r.addEach(others, Sense{As: Exactly, Penalty: penalty})
	// 好德便利店 is also the convenience store that is named just 好德.
	for at := s.first + 1; at < s.end; at++ {
		if kinds := lexicon.KindsTyped(&u.tokens, at, s.end); !kinds.IsEmpty() {
			r.Senses = append(r.Senses, Sense{Text: u.text(span{s.first, at}), As: Wholly, Kinds: kinds})
			break
		}
	}
	return r
}

// addEach adds a sense for each of some texts.
func (r *Reading) addEach(texts []string, like Sense) {
	for _, like.Text = range texts {
		r.Senses = append(r.Senses, like)
	}
}

// learn decides from some places with a name how to rank them, and returns their other names.
func (u *reader) learn(r *Reading, name string, bearers []Found) []string {
	trade, isChain := chainOf(bearers)
	r.Sole = !isChain
	r.Famous = slices.ContainsFunc(bearers, func(f Found) bool {
		return (!isChain || statesFame(f)) && traits.Reach(f.Record) > 1
	})
	if r.Famous {
		return nil
	}
	r.Trade = trade
	others, votes := u.otherNames(name, bearers)
	if votes >= chainFrom && isChain {
		r.Brand = name
	}
	return others
}

// chainOf reports whether places with one name are branches, and of what trade if they say.
func chainOf(bearers []Found) (trade lexicon.Kinds, isChain bool) {
	if len(bearers) < chainFrom {
		return trade, false
	}
	unknown, trading := 0, 0
	for _, f := range bearers {
		switch kinds := traits.KindsOf(f.Record); {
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
	// The nearest few may be those that lack the other name.
	if len(bearers) == sampled && !allHaveOtherNames(bearers) {
		bearers = u.first(&Reading{Senses: []Sense{{Text: name, As: asTranslated}}}, sampled)
	}
	var keys []words.Key
	votes, voters := map[words.Key]int{}, 0
	for _, f := range bearers {
		if !traits.HasOtherName(f.Record) {
			continue
		}
		seen := []words.Key{own}
		for _, other := range traits.Names(f.Record) {
			key := traits.KeyOfName(other)
			if slices.Contains(seen, key) || votes[key] == 0 && !isNameOfItsOwn(other) {
				continue
			}
			seen = append(seen, key)
			votes[key]++
			if votes[key] == 1 {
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

func allHaveOtherNames(places []Found) bool {
	return !slices.ContainsFunc(places, func(f Found) bool { return !traits.HasOtherName(f.Record) })
}

// isNameOfItsOwn is false for "Supermarket", which many unrelated places have as their English name.
func isNameOfItsOwn(name string) bool {
	t := tokenPool.Get().(*words.Tokens)
	defer tokenPool.Put(t)
	t.Read([]byte(name))
	return len(t.List) > 0 && utf8.RuneCountInString(name) <= maxSynonymLength && lexicon.KindsTyped(t, 0, len(t.List)).IsEmpty()
}

// subject reads a request for kinds or a brand. Its last sense is for places that only have its words, which come far behind.
func (u *reader) subject(s *subject) *Reading {
	text := u.text(s.core)
	r := &Reading{Senses: []Sense{{Kinds: s.kinds, Brand: s.brand}}}
	if s.brand != nil && !s.brand.Common && len(u.bearers(s.core)) > 0 {
		// The table may lack its local name, and a place may be better known by this one.
		learned := u.learn(r, text, u.bearers(s.core))
		r.Trade = lexicon.Kinds{}
		r.addEach(append(learned, text), Sense{As: Wholly})
	} else {
		// Bath is a town, and so is 香格里拉.
		r.Senses = append(r.Senses, Sense{Text: text, As: Wholly})
		r.Famous = s.whole == u.all() && slices.ContainsFunc(u.first(&Reading{Senses: []Sense{{Text: text, As: asFamous}}}, 1), statesFame)
	}
	// Subway is a railway, and sells sandwiches.
	if brand := lexicon.BrandTyped(&u.tokens, s.core.first, s.core.end); brand != nil && brand.Common && s.brand == nil {
		r.Senses = append(r.Senses, Sense{Brand: brand})
	}
	r.addEach(u.withSynonyms(s.core), Sense{As: Exactly})
	// Big Apple is more than Apple, and 大学城 than 大学.
	if bare := u.bare(s.whole); bare.first <= s.core.first && bare.end >= s.core.end && bare != s.core {
		r.Senses = append(r.Senses, Sense{Text: u.text(bare), As: Exactly})
	}
	words := Sense{Text: text, As: Exactly, Penalty: Part}
	if s.guessed {
		words.As = Loosely
	} else if s.brand != nil {
		words.As = withoutTypos
	}
	r.Senses = append(r.Senses, words)
	if s.brand != nil {
		r.Brand = s.brand.NameLike(text)
	}
	r.Ignored = u.aside(s.whole, s.core, lexicon.Quality)
	return r
}

func statesFame(f Found) bool { return traits.StatesFame(f.Record) }

var tokenPool = sync.Pool{New: func() any { return new(words.Tokens) }}

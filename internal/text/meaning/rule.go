package meaning

import (
	"strings"

	"lbs/internal/layout/postings"
	"lbs/internal/layout/record"
	"lbs/internal/text/traits"
	"lbs/internal/text/words"
)

// Rule is a reading's senses and country, ready to search by. It is safe for concurrent use.
type Rule struct {
	// Query admits the matches.
	Query words.Query
	// Famous admits those of them whose reach is over 1.
	Famous words.Query

	// trade is nil unless the reading has one.
	trade *words.Trait
}

// Rule returns nil if everything matches.
func (r *Reading) Rule() *Rule {
	if r.rule != nil || len(r.Senses) == 0 {
		return r.rule
	}
	r.rule = new(Rule)
	if !r.Trade.IsEmpty() {
		r.rule.trade = traits.Kind(r.Trade)
	}
	for i := range r.Senses {
		r.add(&r.Senses[i])
	}
	return r.rule
}

func (r *Reading) add(s *Sense) {
	var required []words.Word
	if s.Brand != nil {
		required = append(required, traits.Brand(s.Brand).Word())
	}
	if !s.Kinds.IsEmpty() {
		required = append(required, traits.Kind(s.Kinds).Word())
	}
	if r.Country != "" {
		required = append(required, traits.Country(r.Country).Word())
	}
	if r.OpenNow {
		required = append(required, traits.HasHours.Word())
	}
	for _, phrase := range r.phrasesOf(s) {
		phrase.Words = append(phrase.Words, required...)
		phrase.Penalty += float64(s.Penalty)
		if len(phrase.Words) > 0 {
			r.rule.Query.Phrases = append(r.rule.Query.Phrases, phrase)
		}
	}
	if r.Famous && (s.As == Wholly && s.Kinds.IsEmpty() || s.As == asFamous) {
		famous := traits.Famous(traits.KeyOfName(s.Text)).Word()
		r.rule.Famous.Phrases = append(r.rule.Famous.Phrases, words.Phrase{Words: append([]words.Word{famous}, required...)})
	}
}

func (r *Reading) phrasesOf(s *Sense) []words.Phrase {
	switch {
	case s.Text == "":
		return []words.Phrase{{}}
	case s.As == Exactly:
		return []words.Phrase{{Words: words.Exact(s.Text)}}
	case s.As == Wholly:
		return []words.Phrase{{Words: []words.Word{r.wholeName(traits.KeyOfName(s.Text)).Word()}}}
	case s.As == asFamous:
		return []words.Phrase{{Words: []words.Word{traits.Famous(traits.KeyOfName(s.Text)).Word()}}}
	case s.As == asTranslated:
		return []words.Phrase{{Words: []words.Word{traits.Translated(traits.KeyOfName(s.Text)).Word()}}}
	}
	query, _ := words.Parse(s.Text) // One that is too long was refused before it was read.
	if query == nil {
		return nil
	}
	if s.As == withoutTypos {
		query.ForbidTypos()
	}
	return query.Phrases
}

func (r *Reading) wholeName(key words.Key) *words.Trait {
	sole, famous := r.Sole, r.Famous
	match := func(place record.Record) (float64, bool) {
		likeness := traits.LikenessOf(place, key)
		if likeness == traits.Unlike {
			return 0, false
		}
		isObscure := sole && famous && traits.Reach(place) == 1 && !traits.IsTown(place)
		if isObscure || sole && likeness == traits.Qualified && !traits.IsTown(place) {
			return Namesake, true
		}
		return 0, true
	}
	return &words.Trait{Terms: []postings.Term{traits.NameTerm(key)}, Match: match, MaxPenalty: Namesake}
}

// Match judges a resource. Its cost is traits.Shortened(distance, reach) plus the looseness.
func (r *Rule) Match(place record.Record, attributes *words.Attributes) (looseness, reach float64, ok bool) {
	looseness, ok = r.Query.Match(place, attributes)
	if !ok {
		return 0, 1, false
	}
	if len(r.Famous.Phrases) > 0 {
		if _, isFamous := r.Famous.Match(place, attributes); isFamous {
			return looseness, traits.Reach(place), true
		}
	}
	if r.trade != nil {
		if _, isOfTrade := r.trade.Match(place); !isOfTrade {
			looseness += Part
		}
	}
	return looseness, 1, true
}

// MaxLooseness returns one that no match passes.
func (r *Rule) MaxLooseness() float64 {
	if r.trade != nil {
		return r.Query.MaxPenalty() + Part
	}
	return r.Query.MaxPenalty()
}

// Highlighters returns queries for their Highlight: one of the words that were
// typed, and one of the other names that they stand for, for a match that has only those.
func (r *Reading) Highlighters(typed string) (own, others *words.Query) {
	own, others = new(words.Query), new(words.Query)
	add := func(to *words.Query, text string) {
		to.Phrases = append(to.Phrases, words.Phrase{Words: words.Exact(text)})
	}
	for i := range r.Senses {
		s := &r.Senses[i]
		switch {
		case s.As <= withoutTypos:
			own.Phrases = append(own.Phrases, r.phrasesOf(s)...)
		case strings.Contains(typed, s.Text):
			add(own, s.Text)
		default:
			add(others, s.Text)
		}
		if s.Brand != nil {
			for _, name := range s.Brand.Names {
				add(others, name)
			}
		}
	}
	return own, others
}

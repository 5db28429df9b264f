package meaning

import (
	"iter"
	"math/bits"
	"slices"
	"strings"

	"lbs/internal/text/lexicon"
	"lbs/internal/text/words"
)

// maxTokens is the most that a query may have to be understood. A longer one is taken word for word.
const maxTokens = 48

// query is what someone typed, with all that can be known of it without a catalogue.
type query struct {
	typed    string
	tokens   words.Tokens
	synonyms *Synonyms
	// particles are in the order of their first tokens.
	particles []particle
}

// span is the tokens from first up to end.
type span struct{ first, end int }

func (s span) len() int { return s.end - s.first }

// particle is a word that names no place.
type particle struct {
	span
	role lexicon.Role
}

func (q *query) all() span { return span{0, len(q.tokens.List)} }

func (q *query) findParticles() {
	for first := range q.tokens.List {
		for end, role := range lexicon.ParticlesAt(&q.tokens, first) {
			q.particles = append(q.particles, particle{span{first, end}, role})
		}
	}
}

// text returns some tokens as they were typed.
func (q *query) text(s span) string {
	if s.len() == 0 {
		return ""
	}
	start, stop := q.tokens.Source(s.first, s.end)
	return q.typed[start:stop]
}

func (q *query) folded(s span) []rune { return q.tokens.Folded(s.first, s.end) }

// isCut reports whether a word may end before a token. K11 and McDonald's are one word each.
func (q *query) isCut(at int) bool {
	list := q.tokens.List
	return at == 0 || at == len(list) || list[at].Spaced || list[at].Character || list[at-1].Character ||
		list[at].Apart && len(q.folded(span{at, at + 1})) > 1
}

// positions is a set of places between tokens.
type positions uint64

func (p positions) has(at int) bool { return p>>at&1 != 0 }

func (p positions) all() iter.Seq[int] {
	return func(yield func(int) bool) {
		for rest := uint64(p); rest != 0 && yield(bits.TrailingZeros64(rest)); {
			rest &= rest - 1
		}
	}
}

// cores returns what may be left of a span when particles with some roles are taken off its start and its end, longest first.
func (q *query) cores(s span, before, after lexicon.Role) (cores []span) {
	starts, ends := positions(1)<<s.first, positions(1)<<s.end
	for _, p := range q.particles {
		if p.role&before != 0 && starts.has(p.first) && p.end <= s.end && q.isCut(p.end) {
			starts |= 1 << p.end
		}
	}
	for _, p := range slices.Backward(q.particles) {
		if p.role&after != 0 && ends.has(p.end) && p.first >= s.first && q.isCut(p.first) {
			ends |= 1 << p.first
		}
	}
	for first := range starts.all() {
		for end := range ends.all() {
			if first <= end {
				cores = append(cores, span{first, end})
			}
		}
	}
	slices.SortStableFunc(cores, func(a, b span) int { return b.len() - a.len() })
	return cores
}

// The roles that are set aside at each end of any query, and of one for a kind or a brand.
const (
	beforeName    = lexicon.Before | lexicon.Open
	afterName     = lexicon.After | lexicon.Open
	beforeSubject = beforeName | lexicon.Beside | lexicon.Quality
	afterSubject  = afterName | lexicon.Beside | lexicon.Quality
)

// bare returns a span without all that can be taken off its ends.
func (q *query) bare(s span) span {
	cores := q.cores(s, beforeName, afterName)
	return cores[len(cores)-1]
}

// aside returns the words with a role that lie in a span but outside its core.
func (q *query) aside(s, core span, role lexicon.Role) (found []string) {
	for at := s.first; at < s.end; {
		longest := particle{span: span{at, at + 1}}
		for _, p := range q.particles {
			if p.first == at && p.end <= s.end && (p.end <= core.first || p.first >= core.end) {
				longest = p
			}
		}
		// 好 is a wish, but not in 哪家好.
		if longest.role&role != 0 {
			found = append(found, q.text(longest.span))
		}
		at = longest.end
	}
	return found
}

// withSynonyms returns a span's text again for each synonym of the longest term in it that has some.
func (q *query) withSynonyms(s span) (texts []string) {
	for length := s.len(); length > 0 && q.synonyms.Len() > 0; length-- {
		for first := s.first; first+length <= s.end; first++ {
			term := span{first, first + length}
			found := q.synonyms.of(&q.tokens, term)
			if found == nil || !q.isCut(term.first) || !q.isCut(term.end) {
				continue
			}
			for _, other := range found.others {
				text := strings.TrimSpace(q.text(span{s.first, first}) + " " + other + " " + q.text(span{term.end, s.end}))
				texts = append(texts, string([]rune(text)[:min(len([]rune(text)), words.MaxLength)]))
			}
			return texts
		}
	}
	return nil
}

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

// subject is a part of a query that asks for kinds of place, a brand, or a brand's places of some kinds.
type subject struct {
	// whole has the particles around the core.
	whole, core span
	kinds       lexicon.Kinds
	brand       *lexicon.Brand
	// guessed means that the core is pinyin for it, or is mistyped, and so may be a name after all.
	guessed bool
}

// subjectOf returns nil unless a span is a subject and particles alone.
func (q *query) subjectOf(s span) *subject {
	cores := q.cores(s, beforeSubject, afterSubject)
	for _, core := range cores {
		kinds, brand := q.termOf(core)
		if kinds.IsEmpty() && brand == nil {
			kinds, brand = q.pairOf(core)
		}
		if !kinds.IsEmpty() || brand != nil {
			return &subject{whole: s, core: core, kinds: kinds, brand: brand}
		}
	}
	return q.guess(s, cores, inPinyin)
}

// pinyinFrom is the length from which letters are seldom a term's pinyin by chance.
const pinyinFrom = 5

func inPinyin(folded []rune) *lexicon.Term {
	if len(folded) < pinyinFrom || folded[0] > 'z' {
		return nil
	}
	return lexicon.InPinyin(folded)
}

// guess returns the subject of the first core that is taken for a term, or nil.
func (q *query) guess(s span, cores []span, takeFor func([]rune) *lexicon.Term) *subject {
	for _, core := range cores[:min(len(cores), maxCores)] {
		if term := takeFor(q.folded(core)); term != nil {
			return &subject{whole: s, core: core, kinds: term.Kinds, brand: term.Brand, guessed: true}
		}
	}
	return nil
}

// termOf looks up a span. An operator's synonyms come first, and a word for a kind is never a brand.
func (q *query) termOf(s span) (lexicon.Kinds, *lexicon.Brand) {
	kinds := lexicon.KindsTyped(&q.tokens, s.first, s.end)
	if other := q.synonyms.of(&q.tokens, s); other != nil {
		kinds = kinds.Or(other.kinds)
		if kinds.IsEmpty() && other.brand != nil {
			return kinds, other.brand
		}
	}
	if !kinds.IsEmpty() {
		return kinds, nil
	}
	return kinds, lexicon.BrandTyped(&q.tokens, s.first, s.end)
}

// maxPairTokens is the most that two terms have between them.
const maxPairTokens = 16

// pairOf reads two terms that say one thing, as 全家便利店, 工行ATM and "sushi restaurant" do.
func (q *query) pairOf(s span) (lexicon.Kinds, *lexicon.Brand) {
	for at := s.first + 1; at < s.end && s.len() <= maxPairTokens; at++ {
		last := lexicon.KindsTyped(&q.tokens, at, s.end)
		if last.IsEmpty() {
			continue
		}
		switch kinds, brand := q.termOf(span{s.first, at}); {
		case brand != nil && brand.Kinds.Widened().Meets(last):
			return lexicon.Kinds{}, brand
		case brand != nil && brand.Common && brand.Kinds.IsAkin(last):
			return last, brand
		case kinds.Widened().Meets(last):
			return kinds, nil
		}
	}
	return lexicon.Kinds{}, nil
}

// split is a query in two parts: what is wanted, and a name.
type split struct {
	wanted, name span
	// subject is that of wanted, or nil.
	subject *subject
}

// nearSplits returns the ways to read a query as "X near Y" or as Y附近的X. Those in which X is a subject come first.
func (q *query) nearSplits() (splits []split) {
	all := q.all()
	bare := q.bare(all)
	// Of two markers that start together, the longer is the likelier.
	for _, p := range slices.Backward(q.particles) {
		if p.role&(lexicon.Near|lexicon.Vicinity) == 0 || p.first <= bare.first || p.end >= bare.end || len(splits) == maxCores {
			continue
		}
		s := split{wanted: span{0, p.first}, name: span{p.end, all.end}}
		if p.role&lexicon.Vicinity != 0 {
			s.wanted, s.name = s.name, s.wanted
		}
		s.subject = q.subjectOf(s.wanted)
		if s.subject == nil {
			splits = append(splits, s)
		} else {
			splits = slices.Insert(splits, 0, s)
		}
	}
	return splits
}

// subjectSplits returns the ways to read a span as a name with a subject after or before it. A cut at a space comes first.
func (q *query) subjectSplits(s span) (splits []split) {
	var unspaced []split
	add := func(wanted, name span, at int) {
		subject := q.subjectOf(wanted)
		switch {
		case subject == nil || subject.guessed:
		case q.tokens.List[at].Spaced:
			splits = append(splits, split{wanted, name, subject})
		case wanted.first == at && name.len() > 1 || !q.tokens.List[at].Character:
			unspaced = append(unspaced, split{wanted, name, subject})
		}
	}
	for at := max(s.first+1, s.end-maxPairTokens); at < s.end; at++ {
		if q.isCut(at) {
			add(span{at, s.end}, span{s.first, at}, at)
		}
	}
	for at := min(s.end-1, s.first+maxPairTokens); at > s.first; at-- {
		if q.tokens.List[at].Spaced || q.tokens.List[at].Character != q.tokens.List[at-1].Character && q.isCut(at) {
			add(span{s.first, at}, span{at, s.end}, at)
		}
	}
	splits = append(splits, unspaced...)
	return splits[:min(len(splits), maxSplits)]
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

package meaning

import (
	"slices"
	"strings"

	"lbs/internal/text/lexicon"
	"lbs/internal/text/words"
)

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
	if kinds.IsEmpty() {
		kinds = q.splitVerb(s)
	}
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

// infixes come between a Chinese verb and its object.
var infixes = []string{"一下", "个", "下", "点", "次"}

// splitVerb reads 洗个车 as 洗车, and 寄个快递 as 寄快递.
func (q *query) splitVerb(s span) lexicon.Kinds {
	if s.len() < 3 || !q.tokens.List[s.first].Character {
		return lexicon.Kinds{}
	}
	for _, infix := range infixes {
		if object, found := strings.CutPrefix(q.text(span{s.first + 1, s.end}), infix); found && object != "" {
			var joined words.Tokens
			joined.Read([]byte(q.text(span{s.first, s.first + 1}) + object))
			return lexicon.KindsTyped(&joined, 0, len(joined.List))
		}
	}
	return lexicon.Kinds{}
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
		case wanted.first == at && name.len() > 1 && subject.core.len() > 1 || !q.tokens.List[at].Character:
			unspaced = append(unspaced, split{wanted, name, subject})
		}
	}
	for at := max(s.first+1, s.end-maxPairTokens); at < s.end; at++ {
		if q.isCut(at) && (q.tokens.List[at].Apart || q.startsWord(at)) {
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

// startsWord reports whether the lexicon, or a synonym, may have a word that starts at a token.
func (q *query) startsWord(at int) bool {
	return q.synonyms.Len() > 0 || lexicon.StartsTerm(&q.tokens, at) || slices.ContainsFunc(q.particles, func(p particle) bool { return p.first == at })
}

package words

import (
	"math/bits"

	"lbs/internal/layout/postings"
)

// The dictionary finds the stored words that a typed one of five letters or
// more may stand for, by reading six short lists. It is stored as postings are.
//
// A word is entered under five heads: its first five letters, with one left
// out. Two words that differ there by at most one typo share a head. If two
// typos fall that early, the last three letters are right, so a long word is
// also entered under its tail. An entry holds eight more letters of the word.

// codes is the first letters of a word, five bits each from the lowest, and
// then zeros. Outside a to z, letters share codes. That can only make two words
// look closer than they are, and the rule has the last say.
type codes uint64

const (
	codeBits = 5
	codeMask = 1<<codeBits - 1

	headLetters = 5
	tailLetters = 3
	// entryLetters fit in the 40 bits of a place.
	entryLetters = 8
	// knownLetters is how many an entry and its head tell between them.
	knownLetters = headLetters - 1 + entryLetters
	// stemLetters is how many the words with neighbouring terms share.
	stemLetters = 6
)

func codeOf(r rune) codes { return codes(uint32(r-'a')%codeMask + 1) }

func codesOf(letters []rune) (c codes) {
	for i, r := range letters[:min(len(letters), knownLetters)] {
		c |= codeOf(r) << (i * codeBits)
	}
	return c
}

func (c codes) len() int               { return (bits.Len64(uint64(c)) + codeBits - 1) / codeBits }
func (c codes) first(count int) codes  { return c & (1<<(count*codeBits) - 1) }
func (c codes) after(count int) codes  { return c >> (count * codeBits) }
func (c codes) moved(places int) codes { return c << (places * codeBits) }

// swapped exchanges the first two letters.
func (c codes) swapped() codes {
	return c.after(2).moved(2) | c.first(1).moved(1) | c.after(1).first(1)
}

func (c codes) appendTo(dst []rune) []rune {
	for ; c != 0; c = c.after(1) {
		dst = append(dst, rune(c&codeMask))
	}
	return dst
}

// term is that of the whole word. Words that begin alike lie together, so an unfinished one reads few pages.
func (c codes) term() postings.Term {
	stem := wordFamily.stem(uint32(c.first(stemLetters/2)), uint32(c.first(stemLetters).after(stemLetters/2)), 0)
	rest := uint32(c.first(entryLetters).after(stemLetters))
	return stem + wordFamily.exact(rest, 0, 0)%postings.Endings
}

// head returns the first five letters without one of them.
func (c codes) head(without int) codes {
	return c.first(without) | c.first(headLetters).after(without+1).moved(without)
}

func headStem(head codes) postings.Term {
	return headFamily.stem(uint32(head), 0, 0) | postings.HeadingBit
}

// tailTerm ends in a word's length.
func tailTerm(letters []rune, length int) postings.Term {
	tail := codesOf(letters[len(letters)-tailLetters:])
	return tailFamily.stem(uint32(tail), 0, 0) | postings.HeadingBit | postings.Term(min(length, postings.Endings-1))
}

// wordKey tells apart the words whose entries differ.
type wordKey struct {
	codes codes
	tail  postings.Term
}

// Entries calls enter with the dictionary's entries for the words of the last
// resource that Terms was given, but not twice for the same word.
func (x *Indexer) Entries(enter func(heading postings.Term, entry postings.Place)) {
	if x.entered == nil {
		x.entered = map[wordKey]struct{}{}
	}
	for _, s := range x.text.words {
		letters := x.text.word(s)
		if len(letters) < oneTypoFrom-1 {
			continue
		}
		c := codesOf(letters)
		key := wordKey{c, tailTerm(letters, len(letters))}
		if _, done := x.entered[key]; done {
			continue
		}
		x.entered[key] = struct{}{}
		for without := range headLetters {
			// The ending says which letter was left out, and the entry begins with it.
			if head := c.head(without); head.len() == headLetters-1 {
				entry := c.after(without).first(1) | c.after(headLetters).moved(1)
				enter(headStem(head)+postings.Term(without), postings.Place(entry))
			}
		}
		if len(letters) >= twoTyposFrom-2 {
			enter(key.tail, postings.Place(c.first(entryLetters)))
		}
	}
}

// Dictionary reads the dictionary of a generation.
type Dictionary interface {
	// Headings returns those from first to last, which are valid until the next call.
	Headings(first, last postings.Term) []Heading
}

// Heading is some entries of the dictionary.
type Heading struct {
	Term    postings.Term
	Entries postings.List
}

// needsDictionary reports whether looking the word up reads the dictionary.
func (w *Word) needsDictionary() bool {
	return len(w.letters) >= headLetters && (w.typos > 0 || w.unfinished)
}

// speller judges the dictionary's entries for one typed word.
type speller struct {
	// coded is the word, with codes for its letters.
	coded Word
	typed codes
	// judged remembers most of the words that have been.
	judged [61]codes
}

// consult adds the term of each word of the dictionary that w may match.
func (w *Word) consult(query *TermQuery, dictionary Dictionary) {
	var buffer [32]rune
	letters := buffer[:0]
	for _, r := range w.letters {
		letters = append(letters, rune(codeOf(r)))
	}
	s := speller{coded: Word{letters: letters, typos: w.typos, unfinished: w.unfinished}, typed: codesOf(w.letters)}
	// With no typo, both words lose their fifth letter.
	earliest := headLetters - 1
	if w.typos > 0 {
		earliest = 0
	}
	for without := earliest; without < headLetters; without++ {
		head := s.typed.head(without)
		stem := headStem(head)
		for _, heading := range dictionary.Headings(stem+postings.Term(earliest), stem+headLetters-1) {
			s.readHead(query, head, int(heading.Term-stem), heading.Entries)
		}
	}
	if w.typos < 2 {
		return
	}
	for _, heading := range dictionary.Headings(tailTerm(w.letters, len(letters)-2), tailTerm(w.letters, len(letters)+2)) {
		for longer := -2; longer <= 2; longer++ {
			if heading.Term == tailTerm(w.letters, len(letters)+longer) {
				s.readTail(query, longer, heading.Entries)
			}
		}
	}
}

func (s *speller) readHead(query *TermQuery, head codes, without int, entries postings.List) {
	around := head.first(without) | head.after(without).moved(without+1)
	compared := min(s.typed.len(), knownLetters-2)
	for entry := range entries.All() {
		stored := around | codes(entry).first(1).moved(without) | codes(entry).after(1).moved(headLetters)
		if s.coded.typos == 2 && mayBeTwoTypos(s.typed, stored, compared) || s.coded.typos < 2 && mayBeOneTypo(s.typed, stored, compared) {
			s.judge(query, stored)
		}
	}
}

// readTail reads the entries of the words that are some letters longer than the
// typed one. Those that the heads miss have the typed letters from the seventh on.
func (s *speller) readTail(query *TermQuery, longer int, entries postings.List) {
	const rightFrom = headLetters + 1
	var rest codes
	for i, code := range s.coded.letters[rightFrom:min(len(s.coded.letters), knownLetters-longer)] {
		rest |= codes(code).moved(rightFrom + longer + i)
	}
	for entry := range entries.All() {
		stored := codes(entry).first(rightFrom+longer) | rest
		if stored.first(entryLetters) == codes(entry) && mayBeTwoTypos(s.typed, stored, rightFrom) {
			s.judge(query, stored)
		}
	}
}

// judge adds the term of a word that may match.
func (s *speller) judge(query *TermQuery, stored codes) {
	// A word is under several of the headings that are read.
	judged := &s.judged[stored%codes(len(s.judged))]
	if *judged == stored {
		return
	}
	*judged = stored
	var buffer [knownLetters + 1]rune
	letters := stored.appendTo(buffer[:0])
	penalty := s.coded.matchLetters(letters)
	// A word that was cut short may go on just as the typed one does.
	for typos := 0; len(letters) >= knownLetters && typos <= s.coded.typos && float64(typos*Typo) < penalty; typos++ {
		if withinTypos(letters, s.coded.letters, typos, true) {
			penalty = float64(typos * Typo)
		}
	}
	if penalty != noMatch {
		query.addTerm(stored.term(), penalty)
	}
}

// mayBeOneTypo is withinTypos for the first few typed letters, and a beginning of stored.
func mayBeOneTypo(typed, stored codes, compared int) bool {
	same := min(compared, bits.TrailingZeros64(uint64(typed^stored))/codeBits)
	typed = typed.after(same)
	stored = stored.after(same)
	mask := (^codes(0)).first(compared - same)
	return ((typed^stored)&mask).after(1) == 0 || (typed.after(1)^stored)&mask.after(1) == 0 ||
		(typed^stored.after(1))&mask == 0 || (typed^stored.swapped())&mask == 0
}

// mayBeTwoTypos is mayBeOneTypo for two.
func mayBeTwoTypos(typed, stored codes, compared int) bool {
	if strays(typed, stored, compared) > 2 {
		return false
	}
	same := bits.TrailingZeros64(uint64(typed^stored)) / codeBits
	left := compared - same
	if left <= 2 {
		return true
	}
	typed = typed.after(same)
	stored = stored.after(same)
	return mayBeOneTypo(typed.after(1), stored.after(1), left-1) ||
		mayBeOneTypo(typed.after(1), stored, left-1) ||
		mayBeOneTypo(typed, stored.after(1), left) ||
		typed.first(2) == stored.swapped().first(2) && mayBeOneTypo(typed.after(2), stored.after(2), left-2)
}

// strays counts those of the first few typed letters that stored does not have within two places.
func strays(typed, stored codes, compared int) int {
	const (
		lowest  = (1<<(knownLetters*codeBits) - 1) / codeMask // the lowest bit of each letter
		highest = lowest << (codeBits - 1)
		others  = highest - lowest
	)
	// unlike sets the highest bit of each letter that differs.
	unlike := func(shifted codes) codes {
		difference := typed ^ shifted
		return difference&others + others | difference
	}
	all := unlike(stored) & unlike(stored.after(1)) & unlike(stored.after(2)) & unlike(stored.moved(1)) & unlike(stored.moved(2))
	return bits.OnesCount64(uint64((all & highest).first(compared)))
}

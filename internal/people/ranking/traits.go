package ranking

import (
	"bytes"
	"cmp"
	"slices"
	"unicode"
	"unicode/utf8"

	"lbs/index/resource"
	"lbs/internal/layout/record"
)

const (
	// A place has at most maxTraits, of which so many may be tags and so many words of its name.
	maxTraits, maxTagTraits, maxNameTraits = 12, 6, 3
	// A shorter word, in bytes, says nothing.
	minWordBytes = 3
	// A value that is longer, or has more digits, is an address or a number that no other place shares.
	maxValueBytes, maxValueDigits = 24, 3
	// maxLikedTraits is how many traits and chains a person's taste holds.
	maxLikedTraits = 96
)

// Traits say what a place is, whether or not anyone has chosen it.
type Traits struct {
	// Chain is a hash of its brand, or else of its name without the branch. It is 0 if it has neither.
	Chain uint32
	// Marks are hashes of its tags, of words of its name and of its attributes. Unused ones, at the end, are 0.
	Marks [maxTraits]uint16
}

// TraitsOf reads a resource's traits. Private attributes are none of them, or the order of results would give them away.
func TraitsOf(r record.Record, private resource.Private) (t Traits) {
	count := 0
	add := func(hash uint32) {
		if mark := uint16(hash>>16^hash) | 1; count < maxTraits && !slices.Contains(t.Marks[:count], mark) {
			t.Marks[count] = mark
			count++
		}
	}
	r.AnyTag(func(tag []byte) bool {
		add(hashText(hashStart, tag))
		return count == maxTagTraits
	})
	chain := withoutBranch(r.Name())
	// Names end with what the place is, as in "Blue Bottle Coffee" or 海底捞火锅.
	for rest, words := chain, 0; len(rest) > 0 && words < maxNameTraits; {
		var word []byte
		rest, word = cutLastWord(rest)
		if len(word) >= minWordBytes {
			add(hashText(hashStart, word))
			words++
		}
	}
	r.AnyAttribute(func(name, value []byte) bool {
		if private.Has(string(name)) {
			return false
		}
		if string(name) == "brand" && len(value) > 0 {
			chain = value
		} else if describes(name, value) {
			add(hashText(hashText(hashStart, name), value))
		}
		return false
	})
	if len(chain) > 0 {
		t.Chain = hashText(hashStart, chain) | 1
	}
	return t
}

// withoutBranch cuts a name such as 星巴克(南京路店) at its bracket.
func withoutBranch(name []byte) []byte {
	name, _, _ = bytes.Cut(name, []byte("("))
	name, _, _ = bytes.Cut(name, []byte("（"))
	return bytes.TrimSpace(name)
}

// cutLastWord takes a run of letters off the end, or else one character. Chinese
// has no spaces, so there each pair of neighbours is a word.
func cutLastWord(text []byte) (rest, word []byte) {
	last, size := utf8.DecodeLastRune(text)
	rest = text[:len(text)-size]
	if isIdeograph(last) {
		if before, size := utf8.DecodeLastRune(rest); isIdeograph(before) {
			word = text[len(rest)-size:]
		}
		return rest, word
	}
	if !unicode.IsLetter(last) {
		return rest, nil
	}
	for {
		before, size := utf8.DecodeLastRune(rest)
		if !unicode.IsLetter(before) || isIdeograph(before) {
			return rest, text[len(rest):]
		}
		rest = rest[:len(rest)-size]
	}
}

// isIdeograph covers the main block of Chinese characters, several times faster than unicode.Han.
func isIdeograph(r rune) bool { return '\u4e00' <= r && r <= '\u9fff' }

// describes reports whether an attribute may say what kind of place this is.
func describes(name, value []byte) bool {
	if len(value) > maxValueBytes || bytes.HasPrefix(name, []byte("name")) || bytes.HasPrefix(name, []byte("addr")) {
		return false
	}
	digits := 0
	for _, b := range value {
		if '0' <= b && b <= '9' {
			digits++
		}
	}
	return digits <= maxValueDigits
}

const hashStart = 2166136261

// hashText continues an FNV-1a hash, without regard to ASCII case. The hashes are stored.
func hashText(hash uint32, text []byte) uint32 {
	for _, b := range text {
		if 'A' <= b && b <= 'Z' {
			b += 'a' - 'A'
		}
		hash = (hash ^ uint32(b)) * 16777619
	}
	return hash
}

// Used returns the marks that are set.
func (t *Traits) Used() []uint16 {
	if end := slices.Index(t.Marks[:], 0); end >= 0 {
		return t.Marks[:end]
	}
	return t.Marks[:]
}

// chainKey keeps chains apart from marks in one table.
func (t *Traits) chainKey() uint64 { return uint64(t.Chain) << 16 }

// traitShares has, for a person's commonest marks and chains, the share of their places that bear it.
type traitShares struct {
	byKey  table
	shares []float32
}

func shareTraits(knownPlaces []knownPlace) (liked traitShares) {
	type summed struct {
		key    uint64
		weight float32
	}
	var (
		sums []summed
		seen table
	)
	add := func(key uint64, weight float32) {
		if sums == nil {
			seen.reset(len(knownPlaces) * (maxTraits + 1))
		}
		i, added := seen.add(key, len(sums))
		if added {
			sums = append(sums, summed{key: key})
		}
		sums[i].weight += weight
	}
	// The root keeps a home or an office from deciding everything.
	total := float32(1)
	for i := range knownPlaces {
		h := &knownPlaces[i]
		weight := sqrt(h.season)
		total += weight
		for _, mark := range h.Used() {
			add(uint64(mark), weight)
		}
		if h.Chain != 0 {
			add(h.chainKey(), weight)
		}
	}
	slices.SortStableFunc(sums, func(a, b summed) int { return cmp.Compare(b.weight, a.weight) })
	liked.shares = make([]float32, min(len(sums), maxLikedTraits))
	liked.byKey.reset(len(liked.shares))
	for i := range liked.shares {
		liked.byKey.add(sums[i].key, i)
		liked.shares[i] = sums[i].weight / total
	}
	return liked
}

func (s *traitShares) share(key uint64) float32 {
	if i := s.byKey.get(key); i >= 0 {
		return s.shares[i]
	}
	return 0
}

// of returns the sum of the shares of a place's marks, and the share of its chain.
func (s *traitShares) of(t *Traits) (marks, chain float32) {
	for _, mark := range t.Used() {
		marks += s.share(uint64(mark))
	}
	return marks, s.share(t.chainKey())
}

package words

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/mozillazg/go-pinyin"
	"golang.org/x/text/unicode/norm"
)

// syllable numbers the toneless syllables of pinyin in alphabetical order, so
// those that begin alike are a range:
//
//	bits 10-6  the first letter, from a
//	bits 5-0   the rank among the syllables with that letter
type syllable uint16

const rankBits = 6

func (s syllable) initial() uint32 { return uint32(s >> rankBits) }
func (s syllable) rank() uint32    { return uint32(s) & (1<<rankBits - 1) }

// maxReadings is more than any character has.
const maxReadings = 12

// readings are the syllables that a character can be read as, the usual one first.
type readings struct {
	count uint8
	// initials has a bit for the first letter of each.
	initials  uint32
	syllables [maxReadings]syllable
}

func (r *readings) all() []syllable { return r.syllables[:r.count] }

// learn adds the readings of a character.
func (r *readings) learn(character rune) {
	for _, spelled := range toneless(pinyin.PinyinDict[int(character)]) {
		s := syllabary().find(spelled).first
		if r.count < maxReadings && !slices.Contains(r.all(), s) {
			r.syllables[r.count] = s
			r.count++
			r.initials |= 1 << s.initial()
		}
	}
}

// within reports whether any reading lies from first to last.
func (r *readings) within(first, last syllable) bool {
	for _, s := range r.all() {
		if s-first <= last-first {
			return true
		}
	}
	return false
}

// toneless spells readings such as "lǜ,lù" as a keyboard does, where ü is v or u.
func toneless(marked string) []string {
	var spellings []string
	for reading := range strings.SplitSeq(norm.NFD.String(marked), ",") {
		plain := strings.Map(keepASCII, reading)
		// Hums such as "ng" would only add ways to misread other words.
		if !strings.ContainsAny(plain, "aeiou") {
			continue
		}
		spellings = append(spellings, plain)
		if strings.Contains(reading, "u\u0308") {
			spellings = append(spellings, strings.Replace(plain, "u", "v", 1))
		}
	}
	return spellings
}

func keepASCII(r rune) rune {
	if r < 'a' || r > 'z' {
		return -1
	}
	return r
}

const alphabet = 26

// onset is some letters that syllables begin with: a node of a tree of letters.
type onset struct {
	// first and last are the range of those syllables.
	first, last syllable
	// whole means that the letters are a syllable themselves, which is then the first.
	whole bool
	next  [alphabet]*onset
}

// then returns the onset that is one letter longer, or nil if there is none.
func (o *onset) then(r rune) *onset {
	if r < 'a' || r > 'z' {
		return nil
	}
	return o.next[r-'a']
}

func (o *onset) find(letters string) *onset {
	for _, r := range letters {
		o = o.then(r)
	}
	return o
}

// syllables is all that pinyin has.
type syllables struct {
	// onset is that of no letters.
	onset
	spelled map[syllable]string
}

var syllabary = sync.OnceValue(func() *syllables {
	marked := map[string]bool{}
	for _, list := range pinyin.PinyinDict {
		for reading := range strings.SplitSeq(list, ",") {
			marked[reading] = true
		}
	}
	spellings := toneless(strings.Join(slices.Collect(maps.Keys(marked)), ","))
	slices.Sort(spellings)
	root := &syllables{spelled: map[syllable]string{}}
	var ranks [alphabet]syllable
	for _, spelled := range slices.Compact(spellings) {
		initial := spelled[0] - 'a'
		s := syllable(initial)<<rankBits | ranks[initial]
		root.add(spelled, s)
		root.spelled[s] = spelled
		ranks[initial]++
	}
	return root
})

// add takes syllables in alphabetical order.
func (o *onset) add(spelled string, s syllable) {
	for _, r := range spelled {
		if o.next[r-'a'] == nil {
			o.next[r-'a'] = &onset{first: s}
		}
		o = o.next[r-'a']
		o.last = s
	}
	o.whole = true
}

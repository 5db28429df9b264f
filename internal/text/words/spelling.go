package words

import (
	"math/bits"
	"slices"
)

// maxSpelled is the longest word that is read as pinyin: its offsets fit in one word of bits.
const maxSpelled = 63

// spelling is all the ways to cut a typed word into sounds of some kinds. Each
// way is a path of sounds from offset 0 to the word's length: xian is xian, or xi and an.
type spelling struct {
	// sounds are ordered by where they start, and each lies on a path.
	sounds  []sound
	length  int
	penalty float64
	// anywhereFrom is the fewest characters that match inside a field. Fewer
	// must be its first, or nearly every name would match.
	anywhereFrom int
}

// sound is the part of a typed word that stands for one character.
type sound struct {
	// character is set if it was typed as one.
	character *glyph
	// The character has a reading from first to last.
	first, last syllable
	start, end  uint8
	kinds       soundKinds
}

type soundKinds uint8

const (
	wholeSyllable soundKinds = 1 << iota
	// unfinishedSyllable is the beginning of one, at the end of the query.
	unfinishedSyllable
	// initialOnly is a syllable's first letter, or zh, ch or sh.
	initialOnly
	anySound = wholeSyllable | unfinishedSyllable | initialOnly
)

// spell returns the spellings of a word that has letters, cheapest first.
func spell(glyphs []*glyph, unfinished bool) []spelling {
	if len(glyphs) > maxSpelled {
		return nil
	}
	var buffer [64]sound
	sounds := appendSounds(buffer[:0], glyphs, unfinished)
	var spellings []spelling
	loose := anySound
	if full := onPaths(sounds, wholeSyllable|unfinishedSyllable, len(glyphs)); full != nil {
		spellings = append(spellings, spelling{sounds: full, length: len(glyphs), penalty: Pinyin, anywhereFrom: 2})
		// Whoever types shanghai does not mean s, han, g and hai.
		loose = initialOnly
	}
	if short := onPaths(sounds, loose, len(glyphs)); short != nil {
		spellings = append(spellings, spelling{sounds: short, length: len(glyphs), penalty: Initials, anywhereFrom: 3})
	}
	return spellings
}

// appendSounds appends every part of a word that could stand for a character.
func appendSounds(sounds []sound, glyphs []*glyph, unfinished bool) []sound {
	root := &syllabary().onset
	for start, g := range glyphs {
		if g.class == character {
			usual := g.syllables[0]
			if g.count > 0 {
				sounds = append(sounds, sound{character: g, first: usual, last: usual, start: uint8(start), end: uint8(start + 1), kinds: anySound})
			}
			continue
		}
		o := root
		for end := start + 1; end <= len(glyphs); end++ {
			if o = o.then(glyphs[end-1].folded); o == nil {
				break
			}
			s := sound{first: o.first, last: o.last, start: uint8(start), end: uint8(end)}
			if end == start+1 || end == start+2 && glyphs[start+1].folded == 'h' {
				s.kinds |= initialOnly
			}
			if unfinished && end == len(glyphs) {
				s.kinds |= unfinishedSyllable
			}
			if s.kinds != 0 {
				sounds = append(sounds, s)
			}
			if o.whole && s.kinds&unfinishedSyllable == 0 {
				s.last = s.first
				s.kinds = wholeSyllable
				sounds = append(sounds, s)
			}
		}
	}
	return sounds
}

// onPaths returns the sounds of some kinds that lie on a path through the whole word, or nil.
func onPaths(sounds []sound, kinds soundKinds, length int) []sound {
	finishing := uint64(1) << length
	for _, s := range slices.Backward(sounds) {
		if s.kinds&kinds != 0 && finishing>>s.end&1 != 0 {
			finishing |= 1 << s.start
		}
	}
	if finishing&1 == 0 {
		return nil
	}
	kept := make([]sound, 0, 2*bits.OnesCount64(finishing))
	reached := uint64(1)
	for _, s := range sounds {
		if s.kinds&kinds != 0 && reached>>s.start&1 != 0 && finishing>>s.end&1 != 0 {
			reached |= 1 << s.end
			kept = append(kept, s)
		}
	}
	return kept
}

func (s *sound) matches(stored *glyph) bool {
	if s.character != nil {
		return s.character.folded == stored.folded
	}
	return stored.within(s.first, s.last)
}

// find returns the first characters, side by side, that some path stands for. Its end is 0 if there are none.
func (s *spelling) find(stored []*glyph) span {
	// A field break comes first, so no match starts at 0.
	for start := 1; start < len(stored); start++ {
		offsets := uint64(1)
		for at := start; at < len(stored) && offsets != 0; at++ {
			offsets = s.advance(offsets, stored[at])
			if offsets>>s.length != 0 && (at-start+1 >= s.anywhereFrom || stored[start-1] == fieldBreak) {
				return span{start, at + 1}
			}
		}
	}
	return span{}
}

// advance returns the offsets, as bits, that one more character leads to from some others.
func (s *spelling) advance(offsets uint64, stored *glyph) (next uint64) {
	for i := range s.sounds {
		sound := &s.sounds[i]
		ahead := offsets >> sound.start
		if ahead == 0 {
			break
		}
		if ahead&1 != 0 && sound.matches(stored) {
			next |= 1 << sound.end
		}
	}
	return next
}

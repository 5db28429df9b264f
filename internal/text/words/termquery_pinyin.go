package words

import "lbs/internal/layout/postings"

// A word that is read as pinyin is cut into sounds, each of which stands for one
// character. There can be several ways to cut it (xian, or xi and an), and a
// spelling holds them all. However it is cut, just one sound covers any given
// letter. So a clause for that letter has, for each sound that may cover it,
// the terms of that sound together with those that may come next.

// addPinyin adds clauses for some of the letters of a spelling.
func (q *TermQuery) addPinyin(s *spelling) {
	for offset := 0; offset < s.length; offset = s.nextOffset(offset) {
		// Syllables say more than initials, unless the second is only begun. Then both are needed.
		q.addClauseAt(s, offset, false)
		if s.penalty == Initials {
			q.addClauseAt(s, offset, true)
		}
	}
	// A word may mix letters with characters, as 星ba does. A match has those very characters.
	for _, sound := range s.sounds {
		if sound.character != nil {
			q.require(characterTerm(sound.character.folded), s.penalty)
		}
	}
}

// nextOffset returns the next letter that is worth a clause: one past all the sounds that cover this one.
func (s *spelling) nextOffset(offset int) int {
	next := offset + stride(s.length)
	for _, sound := range s.sounds {
		if sound.covers(offset) {
			next = max(next, int(sound.end))
		}
	}
	return next
}

func (s *sound) covers(offset int) bool { return int(s.start) <= offset && offset < int(s.end) }

// isOneSyllable is false of an initial or an unfinished syllable, which can stand for several.
func (s *sound) isOneSyllable() bool { return s.first == s.last }

// after returns the sounds that can follow one.
func (s *spelling) after(before *sound) []sound {
	first := 0
	for first < len(s.sounds) && s.sounds[first].start < before.end {
		first++
	}
	end := first
	for end < len(s.sounds) && s.sounds[end].start == before.end {
		end++
	}
	return s.sounds[first:end]
}

// addClauseAt adds the clause for the letter at an offset. If some way to cut
// the word has no term there, it adds none: the clause would lose that way's matches.
func (q *TermQuery) addClauseAt(s *spelling, offset int, preferInitials bool) {
	for i := range s.sounds {
		if s.sounds[i].covers(offset) && !q.addTermsFrom(s, &s.sounds[i], preferInitials) {
			q.dropClause()
			return
		}
	}
	q.endClause()
}

// addTermsFrom adds the terms of a sound with each that may follow it. It reports
// false if the word can end too soon for a term: that takes a whole syllable and one
// more sound, or three initials. Only the start of a field has terms for less.
func (q *TermQuery) addTermsFrom(s *spelling, this *sound, preferInitials bool) bool {
	startsWord := this.start == 0
	following := s.after(this)
	if len(following) == 0 {
		if startsWord {
			q.addLoneSound(s, this)
		}
		return startsWord
	}
	for i := range following {
		next := &following[i]
		endsWord := int(next.end) == s.length
		switch {
		case this.isOneSyllable() && (endsWord || !preferInitials || next.isOneSyllable()):
			q.addRange(syllablesTerm(this.first, next.first), syllablesTerm(this.first, next.last), s.penalty)
		case !endsWord:
			q.addInitials(s, this, next)
		case startsWord:
			q.addRange(firstTwoTerm(this.first, next.first), firstTwoTerm(this.first, next.last), s.penalty)
		default:
			return false
		}
	}
	return true
}

// addLoneSound adds the terms of a sound that is the whole word. It matches only the first character of a field.
func (q *TermQuery) addLoneSound(s *spelling, only *sound) {
	if s.length == 1 {
		q.addTerm(firstInitialFamily.exact(only.first.initial(), 0, 0), s.penalty)
	} else {
		q.addRange(firstSyllableTerm(only.first), firstSyllableTerm(only.last), s.penalty)
	}
}

// addInitials adds the terms of four initials that start with two sounds. Where the word has only three, any fourth will do.
func (q *TermQuery) addInitials(s *spelling, first, second *sound) {
	thirds := s.after(second)
	for i := range thirds {
		stem := initialsFamily.stem(first.first.initial(), second.first.initial(), thirds[i].first.initial())
		// Sounds that start at one offset start with one letter.
		if fourths := s.after(&thirds[i]); len(fourths) > 0 {
			q.addTerm(stem+postings.Term(fourths[0].first.initial()), s.penalty)
		} else {
			q.addRange(stem, stem+noInitial, s.penalty)
		}
	}
}

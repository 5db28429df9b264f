package words

// matchCharacters returns the penalty of a word that is all characters.
func (w *Word) matchCharacters(stored []*glyph) float64 {
	switch typed := w.characters; {
	case find(typed, stored) >= 0:
		return 0
	case w.exact:
	case w.keystrokes != nil && w.findHalfTyped(stored) >= 0:
		return Unfinished
	case len(typed) == 2:
		// 工行 is short for 工商银行.
		if first := find(typed[:1], stored); first >= 0 && find(typed[1:], stored[first+1:]) >= 0 {
			return Abbreviation
		}
	case len(typed) > 2 && inPieces(typed, stored):
		return Gap
	}
	return noMatch
}

// find returns where some characters first stand side by side, or -1.
func find(typed []rune, stored []*glyph) int {
	for start := 0; start+len(typed) <= len(stored); start++ {
		same := 0
		for same < len(typed) && stored[start+same].folded == typed[same] {
			same++
		}
		if same == len(typed) {
			return start
		}
	}
	return -1
}

// inPieces reports whether typed can be cut into pieces that stored has in the
// same order. Every piece but the last has two characters or more.
func inPieces(typed []rune, stored []*glyph) bool {
	// ends[n] is the earliest that the first n characters can end in stored, or
	// 0 if they cannot. Any longer piece is made of pieces of two and three.
	var buffer [32]int
	ends := append(buffer[:0], make([]int, len(typed)+1)...)
	for done := range typed {
		if done > 0 && ends[done] == 0 {
			continue
		}
		for next := min(done+2, len(typed)); next <= min(done+3, len(typed)); next++ {
			at := find(typed[done:next], stored[ends[done]:])
			end := ends[done] + at + next - done
			if at >= 0 && (ends[next] == 0 || end < ends[next]) {
				ends[next] = end
			}
		}
	}
	return ends[len(typed)] > 0
}

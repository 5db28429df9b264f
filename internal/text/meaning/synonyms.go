package meaning

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"lbs/internal/text/lexicon"
	"lbs/internal/text/words"
)

// Limits on a file of synonyms.
const (
	MaxSynonymsBytes = 1 << 20
	// maxSynonyms is for one term, and bounds what a query can cost.
	maxSynonyms      = 16
	maxSynonymLength = 64
)

// Synonyms is an operator's terms that mean the same. Nil has none.
type Synonyms struct {
	file  string
	terms map[words.Key]*synonym
}

// synonym is what else a term means.
type synonym struct {
	others []string
	// kinds and brand are what the lexicon makes of the others.
	kinds lexicon.Kinds
	brand *lexicon.Brand
}

// ParseSynonyms reads a file in which each line has terms that mean the same, or
// terms that also mean those after =>. An error names the line at fault.
//
//	kopi, coffee
//	大裤衩 => 中央电视台总部大楼
func ParseSynonyms(file string) (*Synonyms, error) {
	if len(file) > MaxSynonymsBytes {
		return nil, fmt.Errorf("is %d bytes long; the limit is %d", len(file), MaxSynonymsBytes)
	}
	s := &Synonyms{file: file, terms: map[words.Key]*synonym{}}
	file = strings.NewReplacer("\ufeff", "", "\r\n", "\n", "\r", "\n").Replace(file)
	for i, line := range strings.Split(file, "\n") {
		if err := s.addLine(strings.TrimSpace(line)); err != nil {
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		}
	}
	return s, nil
}

func (s *Synonyms) addLine(line string) error {
	if !utf8.ValidString(line) || strings.ContainsRune(line, 0) {
		return errors.New("is not UTF-8; save the file as that")
	}
	if strings.Trim(line, separators) == "" || line[0] == '#' {
		return nil
	}
	left, right, isOneWay := strings.Cut(line, "=>")
	if !isOneWay {
		right = left
	}
	typed, err := termsOf(left)
	if err != nil {
		return err
	}
	meant, err := termsOf(right)
	if err != nil {
		return err
	}
	if !isOneWay && len(typed) < 2 {
		return fmt.Errorf("has one term, %q; part two or more with commas", typed[0])
	}
	for _, term := range typed {
		if err := s.add(term, meant); err != nil {
			return err
		}
	}
	return nil
}

const separators = ",，、;；\t="

// termsOf allows the quotes and the trailing commas that a spreadsheet writes.
func termsOf(list string) (terms []string, err error) {
	list = strings.Map(func(r rune) rune {
		if strings.ContainsRune(separators, r) {
			return ','
		}
		return r
	}, list)
	for term := range strings.SplitSeq(strings.TrimRight(strings.TrimSpace(list), ", "), ",") {
		term = strings.TrimSpace(term)
		switch {
		case strings.Count(term, `"`)%2 != 0:
			return nil, fmt.Errorf("%q has a quote that is not closed; a term cannot hold a comma", term)
		case strings.HasPrefix(term, ">"):
			return nil, errors.New("has => more than once")
		case words.IsBlank(term):
			return nil, errors.New("has a term with no letters, digits or characters")
		case utf8.RuneCountInString(term) > maxSynonymLength:
			return nil, fmt.Errorf("has a term of %d characters; the limit is %d", utf8.RuneCountInString(term), maxSynonymLength)
		case len(terms) > maxSynonyms:
			return nil, fmt.Errorf("has too many terms; one may have %d synonyms", maxSynonyms)
		}
		terms = append(terms, strings.Trim(term, `"`))
	}
	return terms, nil
}

func (s *Synonyms) add(term string, meant []string) error {
	var t words.Tokens
	t.Read([]byte(term))
	key := words.KeyOf(t.Folded(0, len(t.List)))
	if s.terms[key] == nil {
		s.terms[key] = new(synonym)
	}
	entry := s.terms[key]
	for _, other := range meant {
		if other == term || slices.Contains(entry.others, other) {
			continue
		}
		entry.others = append(entry.others, other)
		t.Read([]byte(other))
		kinds := lexicon.KindsTyped(&t, 0, len(t.List))
		entry.kinds = entry.kinds.Or(kinds)
		if entry.brand == nil && kinds.IsEmpty() {
			entry.brand = lexicon.BrandTyped(&t, 0, len(t.List))
		}
	}
	if len(entry.others) > maxSynonyms {
		return fmt.Errorf("gives %q %d synonyms; the limit is %d", term, len(entry.others), maxSynonyms)
	}
	return nil
}

// File returns the text that they were read from.
func (s *Synonyms) File() string { return s.file }

// Len returns how many terms have synonyms.
func (s *Synonyms) Len() int {
	if s == nil {
		return 0
	}
	return len(s.terms)
}

// of returns what else some tokens mean, or nil.
func (s *Synonyms) of(t *words.Tokens, part span) *synonym {
	if s.Len() == 0 {
		return nil
	}
	return s.terms[words.KeyOf(t.Folded(part.first, part.end))]
}

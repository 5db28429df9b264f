package synthetic

import (
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"unicode"

	"lbs/grid"
	"lbs/index/resource"
)

// Search is what someone types to find one place.
type Search struct {
	// Kind is how they type it, such as "pinyin" or "typo".
	Kind string
	Text string
	From grid.Point
	ID   string
}

// searchReachM is how far someone may be from the place that they look for.
const searchReachM = 2000

// typist is one way to type a place. It returns nothing for a place that it does not suit.
type typist struct {
	kind  string
	write func(random *rand.Rand, r *resource.Resource) string
}

var typists = []typist{
	{"chinese-whole", chinese(func(_ *rand.Rand, name []rune) string { return string(name) })},
	{"chinese-start", chinese(func(_ *rand.Rand, name []rune) string { return string(name[:(2*len(name)+2)/3]) })},
	{"chinese-inner", chinese(typeInner)},
	{"chinese-gap", chinese(typeWithGap)},
	{"traditional", chinese(typeTraditional)},
	{"pinyin", chinese(func(_ *rand.Rand, name []rune) string { return strings.Join(syllables(string(name)), "") })},
	{"pinyin-initials", chinese(typeInitials)},
	{"other-language", func(_ *rand.Rand, r *resource.Resource) string { return strings.ToLower(r.Attributes["name_en"]) }},
	{"latin-whole", latin(func(_ *rand.Rand, words []string) string { return strings.Join(words, " ") })},
	{"latin-start", latin(typeStart)},
	{"latin-reordered", latin(typeReordered)},
	{"no-accents", latin(typeWithoutAccents)},
	{"typo", latin(typeWithTypo)},
}

// Search makes up a search for one of the first so many resources. Each kind of
// typing is as common as the others, if the resources suit it.
func (c *Country) Search(random *rand.Rand, resources int) Search {
	for {
		if search, ok := c.searchAs(random, resources, pick(random, typists), searchReachM); ok {
			return search
		}
	}
}

// searchAs tries resources until one suits a typist, who is up to some metres from it.
func (c *Country) searchAs(random *rand.Rand, resources int, t typist, fromM float64) (Search, bool) {
	const tries = 500
	for range min(resources, tries) {
		r := c.Resource(random.IntN(resources))
		if text := t.write(random, &r); text != "" {
			from := r.Position.Move(360*random.Float64(), fromM*random.Float64())
			return Search{Kind: t.kind, Text: text, From: rounded(from), ID: r.ID}, true
		}
	}
	return Search{}, false
}

// Keystrokes yields what the search box holds after each character but a space. The last is the whole text.
func (s Search) Keystrokes() iter.Seq[string] {
	return func(yield func(string) bool) {
		for at, character := range s.Text {
			if character != ' ' && !yield(s.Text[:at]+string(character)) {
				return
			}
		}
	}
}

func isChinese(character rune) bool { return unicode.Is(unicode.Han, character) }

// withoutBranch returns a name as people know it.
func withoutBranch(name string) string {
	name, _, _ = strings.Cut(name, "(")
	return name
}

// chinese suits names that are all in Chinese characters.
func chinese(write func(*rand.Rand, []rune) string) func(*rand.Rand, *resource.Resource) string {
	return func(random *rand.Rand, r *resource.Resource) string {
		name := []rune(withoutBranch(r.Name))
		if slices.ContainsFunc(name, func(character rune) bool { return !isChinese(character) }) {
			return ""
		}
		return write(random, name)
	}
}

// latin suits names with no Chinese character, and gives their words in lower case.
func latin(write func(*rand.Rand, []string) string) func(*rand.Rand, *resource.Resource) string {
	return func(random *rand.Rand, r *resource.Resource) string {
		name := withoutBranch(r.Name)
		if strings.ContainsFunc(name, isChinese) {
			return ""
		}
		return write(random, strings.Fields(strings.ToLower(strings.ReplaceAll(name, "&", ""))))
	}
}

func typeInner(random *rand.Rand, name []rune) string {
	const length = 4
	if len(name) < length+2 {
		return ""
	}
	start := 1 + random.IntN(len(name)-length-1)
	return string(name[start : start+length])
}

func typeWithGap(random *rand.Rand, name []rune) string {
	const head = 2
	tail := 2 + random.IntN(2)
	if len(name) <= head+tail {
		return ""
	}
	return string(name[:head]) + string(name[len(name)-tail:])
}

var toTraditional = strings.NewReplacer(strings.Split(traditionalPairs, "")...)

func typeTraditional(_ *rand.Rand, name []rune) string {
	return ifChanged(string(name), toTraditional.Replace(string(name)))
}

func typeInitials(_ *rand.Rand, name []rune) (initials string) {
	for _, syllable := range syllables(string(name)) {
		initials += syllable[:1]
	}
	return initials
}

func typeStart(_ *rand.Rand, words []string) string {
	const typedShare = 0.7
	letters := []rune(strings.Join(words, " "))
	return strings.TrimSpace(string(letters[:int(math.Ceil(typedShare*float64(len(letters))))]))
}

func typeReordered(_ *rand.Rand, words []string) string {
	inOrder := strings.Join(words, " ")
	slices.Reverse(words)
	return ifChanged(inOrder, strings.Join(words, " "))
}

func typeWithoutAccents(_ *rand.Rand, words []string) string {
	name := strings.Join(words, " ")
	plain := strings.NewReplacer("â", "a", "ä", "a").Replace(name)
	for _, accent := range accents {
		plain = strings.ReplaceAll(plain, accent[1], accent[0])
	}
	return ifChanged(name, plain)
}

// typeWithTypo drops, doubles, changes or swaps a letter inside the first word, if that is long.
func typeWithTypo(random *rand.Rand, words []string) string {
	const shortest = 6
	name := strings.Join(words, " ")
	letters := []rune(words[0])
	if len(letters) < shortest {
		return ""
	}
	at := 1 + random.IntN(len(letters)-2)
	switch random.IntN(4) {
	case 0:
		letters = slices.Delete(letters, at, at+1)
	case 1:
		letters = slices.Insert(letters, at, letters[at])
	case 2:
		letters[at] = 'a' + random.Int32N(26)
	default:
		letters[at], letters[at+1] = letters[at+1], letters[at]
	}
	words[0] = string(letters)
	return ifChanged(name, strings.Join(words, " "))
}

func ifChanged(before, after string) string {
	if before == after {
		return ""
	}
	return after
}

package traits

import (
	"bytes"
	"slices"
	"strings"

	"lbs/internal/layout/postings"
	"lbs/internal/layout/record"
	"lbs/internal/text/words"
)

// anyName calls test with each name of a resource until it returns true, and reports whether it did.
func anyName(r record.Record, test func(name []byte) bool) bool {
	return test(r.Name()) || r.AnyAttribute(func(attribute, value []byte) bool {
		if !words.IsName(attribute) {
			return false
		}
		// OpenStreetMap lists names with semicolons.
		for name := range bytes.SplitSeq(value[:min(len(value), maxNameBytes)], []byte(";")) {
			if test(name) {
				return true
			}
		}
		return false
	})
}

// maxNameBytes holds all the code points of a field that are searched.
const maxNameBytes = 4 * words.MaxLength

// CutBranch cuts off what tells one branch or gate from another, as in 星巴克(南京路店) and Sheetz #12.
func CutBranch(name []byte) []byte {
	name = name[:min(len(name), maxNameBytes)]
	for at, r := range string(name) {
		switch r {
		case '(', '（', '[', '【', '#', '|':
			if at > 0 {
				return name[:at]
			}
		case '-':
			if at > 1 && name[at-1] == ' ' && at+1 < len(name) && name[at+1] == ' ' {
				return name[:at-1]
			}
		}
	}
	return name
}

// WithoutBranch is CutBranch for a string.
func WithoutBranch(name string) string { return string(bytes.TrimSpace(CutBranch([]byte(name)))) }

// Names returns those of a resource, without their branches.
func Names(r record.Record) (names []string) {
	anyName(r, func(name []byte) bool {
		if name = bytes.TrimSpace(CutBranch(name)); len(name) > 0 {
			names = append(names, string(name))
		}
		return false
	})
	return names
}

var (
	wordThe, wordAnd     = words.KeyOf([]rune("the")), words.KeyOf([]rune("and"))
	wordSaint, wordMount = words.KeyOf([]rune("saint")), words.KeyOf([]rune("mount"))
)

// NameKey returns the key of the tokens from first up to end, as a name. The Hill and Stone has that of Hill & Stone.
func NameKey(t *words.Tokens, first, end int) (key words.Key) {
	for i := first; i < end; i++ {
		folded := t.Folded(i, i+1)
		if t.List[i].Character {
			key = key.With(folded...)
			continue
		}
		switch word := words.KeyOf(folded); {
		case word == wordThe && i == first && end-first > 1:
		case word == wordAnd && end-first > 1:
		case word == wordSaint:
			key = key.With('s', 't')
		case word == wordMount:
			key = key.With('m', 't')
		default:
			key = key.With(folded...)
		}
	}
	return key
}

// KeyOfName is NameKey for a text.
func KeyOfName(name string) words.Key {
	t := tokenPool.Get().(*words.Tokens)
	defer tokenPool.Put(t)
	t.Read([]byte(name))
	return NameKey(t, 0, len(t.List))
}

// appendKeys appends the keys of a name. The first is of all of it, and any other of a name that it qualifies.
func appendKeys(keys []words.Key, t *words.Tokens, name []byte) []words.Key {
	t.Read(name)
	count := len(t.List)
	keys = append(keys, NameKey(t, 0, count))
	if short := CutBranch(name); len(short) < len(name) {
		t.Read(short)
		count = len(t.List)
		keys = append(keys, NameKey(t, 0, count))
	}
	if isCity(t) {
		keys = append(keys, NameKey(t, 0, count-1))
	}
	// One field may hold a name in two scripts, as 星巴克 Starbucks does.
	second := slices.IndexFunc(t.List, func(token words.Token) bool { return token.Character != t.List[0].Character })
	if second > 0 && t.List[second].Spaced && !t.List[second].Digits && !t.List[0].Digits {
		keys = append(keys, NameKey(t, 0, second), NameKey(t, second, count))
	}
	return keys
}

// isCity reports whether a name ends as 上海市 and New York City do, which people leave off.
func isCity(t *words.Tokens) bool {
	count := len(t.List)
	if count < 2 {
		return false
	}
	last := t.Folded(count-1, count)
	return count > 2 && strings.ContainsRune("市县区镇", last[0]) || string(last) == "city"
}

// Likeness is how a resource has a name.
type Likeness int

// The likenesses, from least to most.
const (
	Unlike Likeness = iota
	// Qualified is with something added, as 豫园(北门) has 豫园.
	Qualified
	Identical
)

// LikenessOf returns how a resource has the name with a key.
func LikenessOf(r record.Record, key words.Key) (best Likeness) {
	t := tokenPool.Get().(*words.Tokens)
	defer tokenPool.Put(t)
	var buffer [5]words.Key
	anyName(r, func(name []byte) bool {
		switch at := slices.Index(appendKeys(buffer[:0], t, name), key); {
		case at == 0:
			best = Identical
		case at > 0:
			best = Qualified
		}
		return best == Identical
	})
	return best
}

// NameTerm returns the term of the resources that have a name, in either likeness.
func NameTerm(key words.Key) postings.Term { return nameFamily.term(key) }

// Famous is the trait of a famous resource that has a name.
func Famous(key words.Key) *words.Trait {
	return newTrait(func(r record.Record) bool { return Reach(r) > 1 && LikenessOf(r, key) != Unlike }, famousFamily.term(key))
}

// Translated is the trait of a resource that has a name, and some other name too.
func Translated(key words.Key) *words.Trait {
	return newTrait(func(r record.Record) bool { return HasOtherName(r) && LikenessOf(r, key) != Unlike }, translatedFamily.term(key))
}

// HasOtherName reports whether some attribute gives a resource a name unlike its own.
func HasOtherName(r record.Record) bool {
	return anyName(r, func(name []byte) bool { return len(name) > 0 && !bytes.Equal(name, r.Name()) })
}

func (x *Indexer) addNames(r record.Record) {
	x.keys = x.keys[:0]
	anyName(r, func(name []byte) bool {
		x.keys = appendKeys(x.keys, &x.tokens, name)
		return false
	})
	slices.Sort(x.keys)
	isFamous, isTranslated := mayBeFamous(r), HasOtherName(r)
	for _, key := range slices.Compact(x.keys) {
		if key == 0 {
			continue // It has no letters, digits or characters.
		}
		x.terms = append(x.terms, NameTerm(key))
		if isFamous {
			x.terms = append(x.terms, famousFamily.term(key))
		}
		if isTranslated {
			x.terms = append(x.terms, translatedFamily.term(key))
		}
	}
}

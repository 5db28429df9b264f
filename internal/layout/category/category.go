// Package category says by which names a category is found.
//
// Many suppliers give a path, such as "Dining > Restaurant > Bistro" or
// 餐饮服务;中餐厅;川菜. A resource is stored under its whole category alone, and a
// query for a part of a path searches each category that has that part.
package category

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"lbs/internal/base/fold"
)

const (
	separators = ";>|；＞"
	// Chinese has no spaces or slashes within a name, as "Coffee Shop" and
	// "Entire home/apt" have. So these separate only beside a Chinese character.
	chineseSeparators = " \u3000:：/、,，"
)

// Names yields the category itself and, if it is a path, each of its parts and
// each of its beginnings: a;b;c is also a, b, c and a;b. A name may come twice.
func Names(category string) iter.Seq[string] {
	return func(yield func(string) bool) {
		if !yield(category) || !IsPath(category) {
			return
		}
		for start := 0; start < len(category); {
			end, next := nextSeparator(category, start)
			part := strings.TrimSpace(category[start:end])
			if part != "" && (!yield(part) || !yield(strings.TrimSpace(category[:end]))) {
				return
			}
			start = next
		}
	}
}

// Set is some names of categories, each folded by fold.Key.
type Set []string

// Has reports whether one of them finds a folded category.
func (s Set) Has(category string) bool {
	// Most categories are ruled out without being split.
	if !slices.ContainsFunc(s, func(name string) bool { return strings.Contains(category, name) }) {
		return false
	}
	for name := range Names(category) {
		if slices.Contains(s, name) {
			return true
		}
	}
	return false
}

// Finds is Has for a category as it was written.
func (s Set) Finds(category []byte) bool {
	var buffer [fold.ShortBytes]byte
	return len(s) > 0 && s.Has(string(fold.AppendKey(buffer[:0], category)))
}

// IsPath reports whether a category has parts.
func IsPath(category string) bool {
	end, _ := nextSeparator(category, 0)
	return end < len(category)
}

// nextSeparator returns where the first separator from an offset on starts and ends. With none, both are the text's length.
func nextSeparator(text string, from int) (start, end int) {
	for i, r := range text[from:] {
		start = from + i
		end = start + utf8.RuneLen(r)
		if strings.ContainsRune(separators, r) || strings.ContainsRune(chineseSeparators, r) && isBesideChinese(text[:start], text[end:]) {
			return start, end
		}
	}
	return len(text), len(text)
}

func isBesideChinese(before, after string) bool {
	previous, _ := utf8.DecodeLastRuneInString(before)
	next, _ := utf8.DecodeRuneInString(after)
	return unicode.Is(unicode.Han, previous) || unicode.Is(unicode.Han, next)
}

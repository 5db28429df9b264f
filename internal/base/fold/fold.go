// Package fold is the one way that lbs compares text without regard to letter
// case, or to whether an accent is written apart from its letter. Accents
// themselves count: "café" is "CAFÉ", and is not "cafe".
//
// Folded text names stored tilings, so a change here is a change of format.
package fold

import (
	"bytes"
	"strings"
	"sync"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"
)

// ShortBytes is a buffer in which Append can fold most text without allocating.
const ShortBytes = 128

// Key returns the form that a word, such as a category or a tag, is known by: trimmed and folded.
func Key(word string) string {
	word = strings.TrimSpace(word)
	if !strings.ContainsFunc(word, func(r rune) bool { return foldAlone(r) != r }) {
		return word
	}
	var buffer [ShortBytes]byte
	return string(Append(buffer[:0], []byte(word)))
}

// AppendKey is Key for bytes.
func AppendKey(dst, word []byte) []byte { return Append(dst, bytes.TrimSpace(word)) }

// Append appends the folded form of text. It does not trim.
func Append(dst, text []byte) []byte { return AppendCounting(dst, text, new(int)) }

// A step of work, as the limit on a query counts them, folds the first shortText
// bytes, or bytesPerStep more. Text with marks that combine is far slower.
const (
	shortText           = 32
	bytesPerStep        = 8
	stepsPerComplexByte = 3
)

// AppendCounting is Append, and adds its work to steps.
func AppendCounting(dst, text []byte, steps *int) []byte {
	*steps += 1 + max(0, len(text)-shortText)/bytesPerStep
	start := len(dst)
	for i := 0; i < len(text); {
		if c := text[i]; c < utf8.RuneSelf {
			if isCapital(rune(c)) {
				c += 'a' - 'A'
			}
			dst = append(dst, c)
			i++
			continue
		}
		r, size := utf8.DecodeRune(text[i:])
		folded := foldAlone(r)
		if folded == needsContext {
			*steps += len(text) * stepsPerComplexByte
			return appendUnicode(dst[:start], text)
		}
		dst = utf8.AppendRune(dst, folded)
		i += size
	}
	return dst
}

// needsContext stands for a character that may combine with the one before it, or that folds to several.
const needsContext = -1

// alone remembers the results of foldAlone. Zero is not yet known.
var alone [1 << 16]atomic.Int32

// foldAlone returns what a character folds to wherever it stands, or needsContext.
func foldAlone(r rune) rune {
	if int(r) >= len(alone) || r == 0 || r == utf8.RuneError {
		return needsContext
	}
	if known := alone[r].Load(); known != 0 {
		return known
	}
	text := utf8.AppendRune(nil, r)
	result := appendUnicode(nil, text)
	folded, size := utf8.DecodeRune(result)
	if size < len(result) || !norm.NFC.Properties(text).BoundaryBefore() || !norm.NFC.Properties(result).BoundaryBefore() {
		folded = needsContext
	}
	alone[r].Store(folded)
	return folded
}

func isCapital(r rune) bool { return 'A' <= r && r <= 'Z' }

// scratch is two buffers for the steps of appendUnicode to pass text between.
type scratch struct{ a, b []byte }

var (
	scratches = sync.Pool{New: func() any { return new(scratch) }}
	// The folder has no state, so goroutines may share it.
	folder transform.Transformer = cases.Fold()
)

func appendUnicode(dst, text []byte) []byte {
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	// Lowering comes first, so that İ and i are one.
	s.b = s.b[:0]
	for rest := compose(&s.a, text); len(rest) > 0; {
		r, size := utf8.DecodeRune(rest)
		s.b = utf8.AppendRune(s.b, unicode.ToLower(r))
		rest = rest[size:]
	}
	s.a, _, _ = transform.Append(folder, s.a[:0], s.b) // It fails only on a broken character, and those are replaced by now.
	return append(dst, compose(&s.b, s.a)...)
}

// compose returns text in Unicode's normal form C, using a buffer if it is not already.
func compose(buffer *[]byte, text []byte) []byte {
	if norm.NFC.QuickSpan(text) == len(text) {
		return text
	}
	*buffer = norm.NFC.Append((*buffer)[:0], text...)
	return *buffer
}

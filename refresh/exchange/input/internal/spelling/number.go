// Package spelling reads numbers, angles, times and lists as people write
// them. Where text can be read in several ways it returns them all, and the
// caller chooses.
package spelling

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// Readings holds a value as it is read under each of up to three conventions.
type Readings[T any] struct {
	Possible uint8 // bit i is set if Under[i] is valid
	Under    [3]T
}

// Add records the value under one convention.
func (r *Readings[T]) Add(convention int, value T) {
	r.Possible |= 1 << convention
	r.Under[convention] = value
}

// The conventions for numbers.
const (
	DecimalPoint = iota
	DecimalComma
)

// Number reads text with each decimal mark: 1,234 has two readings, 1,5 has
// one, and $$$ has none.
func Number(text string) (readings Readings[float64]) {
	if value, ok := Plain(text); ok {
		readings.Add(DecimalPoint, value)
		point := strings.IndexByte(text, '.')
		if point < 0 {
			readings.Add(DecimalComma, value)
		}
		if point < 0 || len(text)-point != len(".234") {
			return readings
		}
	}
	text = narrow(text)
	for convention, mark := range [...]string{DecimalPoint: ".", DecimalComma: ","} {
		if value, ok := withMark(text, mark); ok {
			readings.Add(convention, value)
		}
	}
	return readings
}

// Plain reads a finite decimal number as a program writes it.
func Plain(text string) (float64, bool) {
	if value, ok := shortDecimal(text); ok {
		return value, true
	}
	for i := range len(text) {
		if c := text[i]; !isDigit(c) && c != '.' && c != '-' && c != '+' && c != 'e' && c != 'E' {
			return 0, false
		}
	}
	value, err := strconv.ParseFloat(text, 64)
	return value, err == nil && !math.IsInf(value, 0)
}

// shortDecimal reads most numbers in one pass. With at most 15 digits, both
// sides of the division are exact, so it rounds as strconv does.
func shortDecimal(text string) (float64, bool) {
	if text == "" || len(text) > 15 || text == "." {
		return 0, false
	}
	var digits, scale int64
	for i := range len(text) {
		switch c := text[i]; {
		case isDigit(c):
			digits, scale = digits*10+int64(c-'0'), scale*10
		case c == '.' && scale == 0:
			scale = 1
		default:
			return 0, false
		}
	}
	return float64(digits) / float64(max(scale, 1)), true
}

func withMark(text, mark string) (float64, bool) {
	mantissa, _, _ := strings.Cut(text, "e") // WithoutUnit writes 1,200k as 1,200e3
	exponent := text[len(mantissa):]
	whole, fraction, marked := strings.Cut(mantissa, mark)
	if at := strings.IndexAny(whole, ".,' "); at >= 0 {
		lead := strings.TrimLeft(whole[:at], "+-")
		if lead == "" || len(lead) > 3 || lead[0] == '0' || (len(whole)-at)%4 != 0 {
			return 0, false
		}
		digits := whole[:at]
		for group := range strings.SplitSeq(whole[at+1:], whole[at:at+1]) {
			if len(group) != 3 || !allDigits(group) || len(digits) > 30 {
				return 0, false
			}
			digits += group
		}
		whole = digits
	} else if mark == "." {
		return Plain(text)
	}
	if marked {
		whole += "." + fraction
	}
	return Plain(whole + exponent)
}

// What may stand around a number and leave it as it is. Any other word, as in
// "under 20" or "5折", may not.
const (
	currency    = `(?:[A-Z]{0,3}\p{Sc}|[A-Z]{3}|Rs\.?|kr\.?|zł|元|円|원)`
	beforeValue = `(?:` + currency + `|(?i:from|scored|rated)|人均|消费|均价|价格|门票|评分|约|[:(\s])*`
	afterValue  = `(?:` + currency + `|(?i:(?:/|per) ?(?:night|person)|reviews?|ratings?|stars?|(?:/|out of) ?5)|/?[人晚位]|[分星条个起)\s]|评论|评价|点评)*`
)

var (
	amongUnits  = regexp.MustCompile(`^` + beforeValue + `([-+.,' \d]*\d)([万kK]?)` + afterValue + `$`)
	multipliers = map[string]string{"万": "e4", "k": "e3", "K": "e3"}
)

// WithoutUnit returns the number in a price (人均 ¥328), a rating (4.7分, 4.7/5) or a count (1.2万条点评).
func WithoutUnit(text string) string {
	if _, plain := Plain(text); plain {
		return text
	}
	if parts := amongUnits.FindStringSubmatch(narrow(text)); parts != nil {
		return parts[1] + multipliers[parts[2]]
	}
	return text
}

// IsNothing is true of what people put in place of a number, a time or a yes or no.
func IsNothing(text string) bool {
	if text != "" && isDigit(text[0]) {
		return text == "0000-00-00" || text == "0000-00-00 00:00:00" // MySQL
	}
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "", "-", "--", "—", "–", "/", "?", "[]", `\n`, "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "none", "nil", "无", "暂无", "未知":
		return true
	}
	return false
}

// Bool reads a yes or a no.
func Bool(text string) (value, ok bool) {
	switch strings.ToLower(narrow(text)) {
	case "true", "t", "yes", "y", "1", "1.0", "on", "available", "是", "有", "真", "可用", "在售", "可订", "可售", "有房":
		return true, true
	case "false", "f", "no", "n", "0", "0.0", "off", "unavailable", "sold out", "否", "无", "假", "不可用", "售罄", "不可订", "不可售", "满房", "无房":
		return false, true
	}
	return false, false
}

// narrow turns full-width forms, and typographers' signs and spaces, into ASCII.
func narrow(text string) string {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			text = strings.Map(plainSign, width.Fold.String(text))
			break
		}
	}
	return strings.TrimSpace(text)
}

func plainSign(r rune) rune {
	switch {
	case r == '−' || r == '–':
		return '-'
	case r == '’' || r == '′':
		return '\''
	case r == '”' || r == '″':
		return '"'
	case unicode.IsSpace(r):
		return ' '
	}
	return r
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func allDigits(text string) bool { return text != "" && leadingDigits(text) == len(text) }

func leadingDigits(text string) (n int) {
	for n < len(text) && isDigit(text[n]) {
		n++
	}
	return n
}

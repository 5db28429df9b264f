package spelling

import (
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

type datePart struct{ value, digits int }

// timeParts is a written time, cut up but not yet placed in the calendar.
type timeParts struct {
	date      [3]datePart // in the order written
	dateParts int
	month     datePart // if it is given by name
	yearFirst bool

	hasClock                         bool
	hour, minute, second, nanosecond int
	morning, afternoon, night        bool

	hasOffset bool
	offset    int    // seconds east
	zoneName  string // such as CST
}

// scan reports whether all of text is parts of a time.
func (p *timeParts) scan(text string) (ok bool) {
	for text != "" {
		switch c := text[0]; {
		case isDigit(c):
			text, ok = p.number(text)
		case (c == '+' || c == '-') && p.hasClock && p.offset == 0:
			text, ok = p.zoneOffset(text)
		case strings.IndexByte(" -/.,:_[]()", c) >= 0:
			text, ok = text[1:], true
		default:
			text, ok = p.word(text)
		}
		if !ok {
			return false
		}
	}
	if p.afternoon && p.hour < 12 {
		p.hour += 12
	} else if p.morning && p.hour == 12 {
		p.hour = 0
	}
	endOfDay := p.hour == 24 && p.minute == 0 && p.second == 0
	return (p.hour < 24 || endOfDay) && p.minute < 60 && p.second <= 60
}

func (p *timeParts) hasDate() bool { return p.dateParts == 3 || p.dateParts == 2 && p.month.value != 0 }

func (p *timeParts) number(text string) (rest string, ok bool) {
	n := leadingDigits(text)
	rest = text[n:]
	switch {
	case n <= 2 && !p.hasClock && (strings.HasPrefix(rest, ":") || p.hasDate()):
		return p.clock(text)
	case (n == 4 || n == 6) && !p.hasClock && p.hasDate():
		p.hasClock, p.hour, p.minute, p.second = true, atoi(text[:2]), atoi(text[2:4]), atoi(text[4:n])
		return p.fraction(rest), true
	case n == 8 && p.dateParts == 0:
		p.date, p.dateParts = [3]datePart{{atoi(text[:4]), 4}, {atoi(text[4:6]), 2}, {atoi(text[6:8]), 2}}, 3
		return rest, true
	case n <= 4 && p.dateParts < 3:
		p.date[p.dateParts] = datePart{atoi(text[:n]), n}
		p.dateParts++
		return rest, true
	}
	return "", false
}

// clock reads 5:55, 05:55:10.5, 05.55.10 or 5时55分10秒.
func (p *timeParts) clock(text string) (rest string, ok bool) {
	p.hasClock = true
	for i, part := range [...]*int{&p.hour, &p.minute, &p.second} {
		n := leadingDigits(text)
		if n > 2 {
			return "", false
		}
		*part, text = atoi(text[:n]), text[n:]
		mark, size := utf8.DecodeRuneInString(text)
		if i == 2 || !strings.ContainsRune(":.时点分", mark) || leadingDigits(text[size:]) == 0 {
			break
		}
		text = text[size:]
	}
	return p.fraction(text), true
}

func (p *timeParts) fraction(text string) (rest string) {
	if len(text) < 2 || text[0] != '.' && text[0] != ',' {
		return text
	}
	end := 1 + leadingDigits(text[1:])
	p.nanosecond = nanoseconds(text[1:end])
	return text[end:]
}

// zoneOffset reads +8, +08, +0800 or +08:00.
func (p *timeParts) zoneOffset(text string) (rest string, ok bool) {
	n := leadingDigits(text[1:])
	hours, minutes, rest := text[1:1+n], "", text[1+n:]
	if n == 4 {
		hours, minutes = hours[:2], hours[2:]
	} else if strings.HasPrefix(rest, ":") && leadingDigits(rest[1:]) == 2 {
		minutes, rest = rest[1:3], rest[3:]
	}
	p.hasOffset, p.offset = true, atoi(hours)*3600+atoi(minutes)*60
	if text[0] == '-' {
		p.offset = -p.offset
	}
	return rest, hours != "" && len(hours) <= 2 && atoi(hours) <= 18 && atoi(minutes) < 60
}

func (p *timeParts) word(text string) (rest string, ok bool) {
	for _, mark := range [...]string{"年", "月", "日", "号", "时", "点", "分", "秒", "上午", "凌晨", "下午", "晚上"} {
		if rest, ok := strings.CutPrefix(text, mark); ok {
			p.yearFirst = p.yearFirst || mark == "年"
			p.morning = p.morning || mark == "上午" || mark == "凌晨"
			p.afternoon = p.afternoon || mark == "下午" || mark == "晚上"
			p.night = p.night || mark == "晚上"
			return rest, true
		}
	}
	rest = strings.TrimLeftFunc(text, unicode.IsLetter)
	word := text[:len(text)-len(rest)]
	is := func(name string) bool { return strings.EqualFold(word, name) }
	abbreviates := func(name string) bool { return len(word) >= 3 && is(name[:min(len(word), len(name))]) }
	switch {
	case is("T"), is("at"), is("st"), is("nd"), is("rd"), is("th"):
		return rest, true
	case is("Z"), is("UTC"), is("GMT"):
		p.hasOffset = true
		return rest, true
	case is("AM"), is("PM"):
		p.morning, p.afternoon = is("AM"), is("PM")
		return rest, true
	}
	for month := time.January; month <= time.December; month++ {
		// After two numbers it would end a range, as in 1-14 Feb.
		if abbreviates(month.String()) && p.month.value == 0 && p.dateParts < 2 {
			p.month = datePart{int(month), 2}
			return rest, true
		}
	}
	for day := time.Sunday; day <= time.Saturday; day++ {
		if abbreviates(day.String()) {
			return rest, true
		}
	}
	p.zoneName = word
	return rest, p.hasClock && 3 <= len(word) && len(word) <= 5 && word == strings.ToUpper(word)
}

func atoi(digits string) (value int) {
	for i := range len(digits) {
		value = value*10 + int(digits[i]-'0')
	}
	return value
}

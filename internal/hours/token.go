package hours

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// kind is what a token stands for. OpenStreetMap's words and Chinese ones give the same kinds.
type kind int

const (
	kindEnd kind = iota
	// kindFiller is a word that says nothing of the hours. It makes no token.
	kindFiller

	kindClock   // its value is minutes after midnight
	kindNumber  // any whole number
	kindWeekday // its value is a time.Weekday
	kindMonth   // its value is a time.Month
	kindDayPart // such as 下午; its value is the earliest minute that it can mean
	kindNextDay
	kindEndedNextDay // a remark after a span
	kindAllDay
	kindHoliday // its value is a class of holidayClass
	kindWeekend // 周末, which the lexer turns into other kinds
	kindExceptHolidays
	kindHolidaysAsUsual
	kindEaster
	kindWeek
	kindDays

	kindOpen
	kindOff
	kindUnknown
	kindComment

	kindDash
	kindPlus
	kindColon
	kindSlash
	kindLeft
	kindRight

	// The marks between clauses, weakest first. kindSpace makes no token.
	kindSpace
	kindBreak // a line break or a bracket
	kindComma
	kindSemicolon
	kindFallback
)

type token struct {
	kind  kind
	value int
	// at is the offset in the text at which it begins.
	at int
}

const hourAndMinute = `(\d\d?)(?:[:.](\d\d)(?::00)?)?\pZ*`

var (
	clockPattern      = regexp.MustCompile(`^(\d\d?)(?::(\d\d|0\b)(?::00)?|[点时](?:(半)|(\d\d?)分|(\d\d))?)`)
	dottedClock       = regexp.MustCompile(`^(\d\d?)\.(00|15|30|45)\b`) // other minutes could be a month
	twelveHourPattern = regexp.MustCompile(`^(?:` + hourAndMinute + `(?:[-–—~]|to)\pZ*)?` + hourAndMinute + `([ap])\.?m\b\.?`)
	numberPattern     = regexp.MustCompile(`^\d{1,4}`)
	chineseDate       = regexp.MustCompile(`^(?:(\d{4})[年/-])?(?:(\d\d?)月(?:(\d\d?)[日号])?|(\d\d)[/-](\d\d)\b)`)
	lastEntryNotice   = regexp.MustCompile(`^(?:\d\d?:\d\d ?停止(?:入[场园馆]|售票|检票|点[餐单])|最晚(?:进入|入[场园馆])(?:时间)?:? ?\d\d?:\d\d)`)
	comments          = regexp.MustCompile(`"[^"]*"`)
)

// isChinese reports whether a text is written as Amap and Dianping write, and not in OpenStreetMap's syntax.
func isChinese(text string) bool {
	return strings.ContainsFunc(comments.ReplaceAllString(text, ""), func(r rune) bool {
		return unicode.Is(unicode.Han, r) || width.LookupRune(r).Kind() == width.EastAsianFullwidth
	})
}

// lexer cuts a text into tokens.
type lexer struct {
	// text is in lower case, with no full-width letters, digits or marks.
	text    string
	chinese bool
	at      int
	tokens  []token
}

var (
	listMarks     = strings.NewReplacer("[", " ", "]", " ", "{", " ", "}", " ", `"`, " ", "'", " ")
	unicodeEscape = regexp.MustCompile(`\\u[[:xdigit:]]{4}`)
)

// unwrap makes plain text of a list or an object, in JSON or as Python prints it. Google and Yelp give a week so.
func unwrap(text string) string {
	if !strings.HasPrefix(text, "[") && !strings.HasPrefix(text, "{") {
		return text
	}
	return unicodeEscape.ReplaceAllStringFunc(listMarks.Replace(text), func(escape string) string {
		r, _, _, _ := strconv.UnquoteChar(escape, 0) // half a surrogate pair is not understood either way
		return string(r)
	})
}

func newLexer(text string) *lexer {
	text = unwrap(text)
	return &lexer{text: strings.ToLower(width.Fold.String(text)), chinese: isChinese(text)}
}

// run ends the tokens with one of kindEnd.
func (l *lexer) run() error {
	for l.at < len(l.text) {
		rest := l.text[l.at:]
		taken := 0
		for _, read := range [...]func(*lexer, string) int{(*lexer).blank, (*lexer).word, (*lexer).shortWeekday, (*lexer).comment, (*lexer).twelveHours, (*lexer).digits} {
			if taken == 0 {
				taken = read(l, rest)
			}
		}
		if taken == 0 {
			return l.faultAt(l.at)
		}
		l.at += taken
	}
	l.emit(kindEnd, 0)
	return nil
}

func (l *lexer) faultAt(at int) error {
	if at == len(l.text) {
		return errors.New("it ends too soon")
	}
	return fmt.Errorf("%.20q is not understood", l.text[at:])
}

func (l *lexer) emit(k kind, value int) {
	if k != kindFiller {
		l.tokens = append(l.tokens, token{k, value, l.at})
	}
}

// Each method below reads the start of rest if it can, and returns how many bytes that took.

// blank passes over a space, or a notice such as 16:30停止入场.
func (l *lexer) blank(rest string) int {
	if r, size := utf8.DecodeRuneInString(rest); r != '\n' && unicode.IsSpace(r) {
		return size
	}
	if l.chinese {
		return len(lastEntryNotice.FindString(rest))
	}
	return 0
}

// word takes the longest that is known.
func (l *lexer) word(rest string) int {
	isLetter := func(at int) bool { return at < len(rest) && rest[at] >= 'a' && rest[at] <= 'z' }
	for size := min(len(rest), longestWordBytes); size > 0; size-- {
		tokens, known := words()[rest[:size]]
		if known && (!isLetter(size-1) || !isLetter(size)) {
			l.emitAll(tokens)
			return size
		}
	}
	return 0
}

func (l *lexer) emitAll(tokens []token) {
	for _, t := range tokens {
		switch {
		case t.kind != kindWeekend:
			l.emit(t.kind, t.value)
		case strings.Contains(l.text, "工作日"):
			// Set against working days, the weekend is all the others.
			l.emit(kindHoliday, restDays)
		default:
			l.emitAll(saturdayToSunday)
		}
	}
}

// shortWeekday takes the last day of 周一至五, 周六、日 or 周六日.
func (l *lexer) shortWeekday(rest string) int {
	_, size := utf8.DecodeRuneInString(rest)
	tokens, known := words()["周"+rest[:size]]
	last := len(l.tokens) - 1
	if last > 0 && (l.tokens[last].kind == kindDash || l.tokens[last].kind == kindComma) {
		last--
	}
	if !known || tokens[0].kind != kindWeekday || last < 0 || l.tokens[last].kind != kindWeekday {
		return 0
	}
	l.emit(kindWeekday, tokens[0].value)
	return size
}

func (l *lexer) comment(rest string) int {
	if rest[0] != '"' {
		return 0
	}
	size := len(comments.FindString(rest))
	l.emit(kindComment, 0)
	return size
}

// number is 0 for a group that did not match.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

// twelveHours takes a time with AM or PM, or a span that has it only at its end.
// That start is in the same half of the day if it can be: "5:00-10:00 PM", but "9-5pm".
func (l *lexer) twelveHours(rest string) int {
	groups := twelveHourPattern.FindStringSubmatch(rest)
	if groups == nil || number(groups[2]) >= 60 || number(groups[4]) >= 60 {
		return 0
	}
	start := 60*number(groups[1]) + number(groups[2])
	end := 60*number(groups[3]) + number(groups[4])
	half := 0
	if groups[5] == "p" {
		half = halfADay
	}
	if end >= half+halfADay+60 {
		return 0
	}
	if groups[1] != "" {
		switch {
		case groups[1][0] == '0' || number(groups[1]) > 12:
			// It is on a clock of 24 hours.
		case start%halfADay < end%halfADay:
			l.emit(kindDayPart, half)
		default:
			l.emit(kindDayPart, halfADay-half)
		}
		l.emit(kindClock, start)
		l.emit(kindDash, 0)
	}
	l.emit(kindDayPart, half)
	l.emit(kindClock, end)
	return len(groups[0])
}

func (l *lexer) digits(rest string) int {
	if groups := clockPattern.FindStringSubmatch(rest); groups != nil {
		minutes := number(groups[2] + groups[4] + groups[5])
		if groups[3] != "" {
			minutes = 30
		}
		if minutes >= 60 {
			return 0
		}
		l.emit(kindClock, 60*number(groups[1])+minutes)
		return len(groups[0])
	}
	if groups := dottedClock.FindStringSubmatch(rest); !l.chinese && groups != nil {
		l.emit(kindClock, 60*number(groups[1])+number(groups[2]))
		return len(groups[0])
	}
	if groups := chineseDate.FindStringSubmatch(rest); l.chinese && groups != nil {
		if groups[1] != "" {
			l.emit(kindNumber, number(groups[1]))
		}
		l.emit(kindMonth, number(groups[2]+groups[4]))
		if dayOfMonth := groups[3] + groups[5]; dayOfMonth != "" {
			l.emit(kindNumber, number(dayOfMonth))
		}
		return len(groups[0])
	}
	digits := numberPattern.FindString(rest)
	l.emit(kindNumber, number(digits))
	return len(digits)
}

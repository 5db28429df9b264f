// Package filter compiles an aip.dev/160 expression into a test of a record.
package filter

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"go.einride.tech/aip/filtering"
	"golang.org/x/text/width"
	expr "google.golang.org/genproto/googleapis/api/expr/v1alpha1"

	"lbs/internal/layout/record"
)

// Limits on an expression.
const (
	MaxBytes = 2048
	MaxDepth = 16 // of parentheses
)

// Filter reports whether a record matches, and adds the work of folding its texts to steps.
// It is safe for concurrent use.
type Filter func(r record.Record, steps *int) bool

// Compile checks and compiles an expression.
func Compile(text string) (Compiled, error) {
	if len(text) > MaxBytes {
		return Compiled{}, fmt.Errorf("is %d bytes long; the limit is %d", len(text), MaxBytes)
	}
	if text = strings.TrimSpace(text); text == "" {
		return Compiled{}, nil
	}
	e, from, err := parse(text)
	if err != nil {
		return Compiled{}, explain(text, err)
	}
	compiled, err := from.compile(e)
	if err != nil {
		return Compiled{}, explain(text, err)
	}
	return compiled, nil
}

// These find the common slips, which the parser would blame on something else.
var (
	// unquotedName is a comparison of an attribute whose name, such as addr:street, has signs of the syntax in it.
	unquotedName = regexp.MustCompile(`attributes\.([^\s"'()<>=!:-]+[:-][^\s"'()<>=!]+)\s*[<>=!:]`)
	// numberWithComma is a comparison with a number such as 1,000 or 4,5.
	numberWithComma = regexp.MustCompile(`[<>=]\s*(-?\d+(?:[,，]\d+)+)`)
	// wideSign is what an input method for Chinese or Japanese types in the place of a sign or a digit.
	wideSign = regexp.MustCompile(`[＜＞＝！：（），．０-９]+`)
	quoted   = regexp.MustCompile(`"[^"]*"|'[^']*'`)
)

// explain replaces the error of an expression that has one of those slips.
func explain(text string, err error) error {
	if found := unquotedName.FindStringSubmatch(text); found != nil {
		return fmt.Errorf("a name with a colon or a hyphen needs quotes: write attributes.%q", found[1])
	}
	bare := quoted.ReplaceAllString(text, `""`)
	if found := numberWithComma.FindStringSubmatch(bare); found != nil {
		return fmt.Errorf("%s has a comma: write numbers without one, as in 1000 or 4.5", found[1])
	}
	if found := wideSign.FindString(bare); found != "" {
		return fmt.Errorf("%s is full-width: write %s, or quote it if it is text", found, width.Narrow.String(found))
	}
	return err
}

// source is the text that the parser read, and the offset in it of each part of the expression, by its id.
type source struct {
	text    string
	offsets map[int64]int32
}

var leadingNumber = regexp.MustCompile(`^-?(?:0x[[:xdigit:]]+|\d*\.?\d*)`)

// spelling returns a number as it was written. The parser keeps only its value, and as text 1.10 is not 1.1.
func (s source) spelling(number *expr.Expr) []byte {
	return []byte(leadingNumber.FindString(s.text[s.offsets[number.GetId()]:]))
}

func parse(text string) (*expr.Expr, source, error) {
	if err := checkTokens(text); err != nil {
		return nil, source{}, err
	}
	text = listsAsCalls(text)
	var parser filtering.Parser
	parser.Init(text)
	parsed, err := parser.Parse()
	if err != nil {
		return nil, source{}, syntaxError(err)
	}
	return parsed.GetExpr(), source{text, parsed.GetSourceInfo().GetPositions()}, nil
}

// checkTokens refuses what the parser would recurse on too deeply, or misread.
func checkTokens(text string) error {
	var (
		lexer    filtering.Lexer
		previous filtering.TokenType
		depth    int
	)
	lexer.Init(text)
	for {
		token, err := lexer.Lex()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return syntaxError(err)
		case token.Type == filtering.TokenTypeLeftParen:
			depth++
			if depth > MaxDepth {
				return fmt.Errorf("nests deeper than the limit of %d", MaxDepth)
			}
		case token.Type == filtering.TokenTypeRightParen:
			depth--
		case token.Type == filtering.TokenTypeText && strings.ContainsAny(token.Value, "“”‘’「」"):
			return fmt.Errorf(`%s has curly quotes; use plain ones, as in name:"如家"`, token.Value)
		case token.Type == filtering.TokenTypeNumber && previous != filtering.TokenTypeDot && len(token.Value) > 1 && token.Value[0] == '0':
			// The parser would take it for octal.
			return fmt.Errorf("%s starts with a zero: drop the zero for a number, or write %q for text", token.Value, token.Value)
		case token.Type == filtering.TokenTypeNumber && previous != filtering.TokenTypeDot && !fitsInt64(token.Value):
			return fmt.Errorf("%s is too large for a number: write %q to compare it as text", token.Value, token.Value)
		}
		previous = token.Type
	}
}

func fitsInt64(digits string) bool {
	_, err := strconv.ParseInt(digits, 10, 64)
	return !errors.Is(err, strconv.ErrRange)
}

// syntaxError keeps the innermost of the parser's nested messages.
func syntaxError(err error) error {
	const example = `as in price < 300 AND tags:wifi AND attributes.view = "sea"`
	type located interface {
		Position() filtering.Position
		Message() string
	}
	var innermost located
	for cause := err; cause != nil; cause = errors.Unwrap(cause) {
		if at, ok := cause.(located); ok {
			innermost = at
		}
	}
	if errors.Is(err, io.EOF) || innermost == nil {
		return errors.New("ends too soon; write comparisons " + example)
	}
	return fmt.Errorf("column %d: %s; write comparisons %s", innermost.Position().Column, innermost.Message(), example)
}

func (s source) compile(e *expr.Expr) (Compiled, error) {
	call := e.GetCallExpr()
	if call == nil {
		word, _ := path(e)
		return Compiled{}, fmt.Errorf("%q is not a comparison; quote text that has spaces, and write AND, OR, NOT and IN in capitals", word)
	}
	switch function, args := call.GetFunction(), call.GetArgs(); {
	case function == filtering.FunctionNot && len(args) == 1:
		inner, err := s.compile(args[0])
		return not(inner), err
	case len(args) != 2:
	case function == filtering.FunctionAnd, function == filtering.FunctionFuzzyAnd, function == filtering.FunctionOr:
		left, leftErr := s.compile(args[0])
		right, rightErr := s.compile(args[1])
		if function == filtering.FunctionOr {
			return or(left, right), cmp.Or(leftErr, rightErr)
		}
		return and(left, right), cmp.Or(leftErr, rightErr)
	case operators[function] != 0:
		return s.restriction(function, args[0], args[1])
	}
	return Compiled{}, fmt.Errorf("there is no function %s", call.GetFunction())
}

// path returns a name such as attributes.view, and whether e is one.
func path(e *expr.Expr) (string, bool) {
	if member := e.GetSelectExpr(); member != nil {
		parent, ok := path(member.GetOperand())
		return parent + "." + member.GetField(), ok
	}
	if name := e.GetIdentExpr(); name != nil {
		return name.GetName(), true
	}
	return e.GetConstExpr().GetStringValue(), false
}

package filter

import (
	"errors"
	"regexp"

	expr "google.golang.org/genproto/googleapis/api/expr/v1alpha1"

	"lbs/index/internal/field"
)

// The parser knows no lists, so `id IN (1, 2)` reaches it as `id = IN(1, 2)`, and NOT IN as `!= IN`.
const listFunction = "IN"

// quotedOrList matches quoted text first, so that an IN within it is passed over.
var quotedOrList = regexp.MustCompile(`"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\s(NOT\s+)?(IN)\s*\(`)

func listsAsCalls(text string) string {
	return quotedOrList.ReplaceAllStringFunc(text, func(found string) string {
		switch groups := quotedOrList.FindStringSubmatch(found); {
		case groups[2] == "":
			return found
		case groups[1] != "":
			return "!=" + listFunction + "("
		}
		return "=" + listFunction + "("
	})
}

// inList compiles "equal to any of the values", or with != "unequal to each".
func (s source) inList(name, operator string, values []*expr.Expr) (list Compiled, err error) {
	f, err := field.Parse(name)
	switch {
	case err != nil:
		return list, err
	case len(values) == 0 || operator != "=" && operator != "!=":
		return list, errors.New(`write a list as id IN ("a", "b"), with at least one value`)
	case f.Kind == field.Tags && operator == "!=":
		list, err = s.inList(name, "=", values)
		return not(list), err
	}
	join := or
	if f.Kind == field.Tags {
		operator = has
	} else if operator == "!=" {
		join = and
	}
	for i, e := range values {
		value, err := s.parseLiteral(e)
		if err != nil {
			return list, err
		}
		one, err := comparison(&f, operator, value)
		if err != nil {
			return list, err
		}
		if i > 0 {
			one = join(list, one)
		}
		list = one
	}
	return list, nil
}

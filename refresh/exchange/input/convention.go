package input

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"
	"strings"
	"time"

	"lbs/index/resource"
	"lbs/refresh/exchange/input/internal/spelling"
)

// The conventions for a position in one column.
const (
	latFirst = iota
	lonFirst
)

// question is something about a column that one value may leave open.
type question struct {
	option  string
	answers []string // indexed by convention
	about   string
}

var (
	pairOrder   = &question{"Options.PairOrder", []string{latFirst: "lat,lon", lonFirst: "lon,lat"}, "the order of latitude and longitude"}
	dateOrder   = &question{"Options.DateOrder", []string{spelling.DayFirst: "dmy", spelling.MonthFirst: "mdy", spelling.YearFirst: "ymd"}, "the order of day and month"}
	decimalMark = &question{"Options.Decimal", []string{spelling.DecimalPoint: "point", spelling.DecimalComma: "comma"}, "the decimal mark"}
)

// convention is what is known of one column's answer to a question.
type convention struct {
	*question
	possible  uint8 // a bit for each answer that fits every value so far
	given     bool  // by an option
	reliedOn  bool  // to read a value that was in doubt
	surveyed  bool
	witness   string // the last value to rule an answer out
	witnessAt int
}

type conventions [fieldCount]convention

func givenConventions(o Options) (all conventions, err error) {
	pairs, pairErr := pairOrder.start(o.PairOrder)
	dates, dateErr := dateOrder.start(o.DateOrder)
	decimals, decimalErr := decimalMark.start(o.Decimal)
	for f := range all {
		all[f] = decimals
	}
	all[fieldPosition] = pairs
	all[fieldTime], all[fieldDate] = dates, dates
	for _, s := range storedFields {
		if _, isTime := s.In(new(resource.Resource)).(*time.Time); isTime {
			all[s.field] = dates
		}
	}
	return all, cmp.Or(pairErr, dateErr, decimalErr)
}

func (q *question) start(answer string) (convention, error) {
	if answer == "" {
		return convention{question: q, possible: 1<<len(q.answers) - 1}, nil
	}
	folded := strings.Replace(fold(answer), "lng", "lon", 1)
	i := slices.IndexFunc(q.answers, func(a string) bool { return fold(a) == folded })
	if i < 0 {
		return convention{}, fmt.Errorf("%s %q is unknown: use %s", q.option, answer, strings.Join(q.answers, " or "))
	}
	return convention{question: q, possible: 1 << i, given: true}, nil
}

// advice names the option for each answer in a set.
func (q *question) advice(set uint8) string {
	var options []string
	for i, answer := range q.answers {
		if set&(1<<i) != 0 {
			options = append(options, q.option+" "+answer)
		}
	}
	return strings.Join(options, " or ")
}

// doubt is a fault of a whole column, which skipping a row cannot mend.
type doubt struct{ error }

func (d *doubt) Unwrap() error { return d.error }

// choose picks the reading of a field's text that the rest of its column bears out.
func choose[V comparable](r *row, f field, text string, readings *spelling.Readings[V]) (value V, err error) {
	c := &r.conventions[f]
	fits := readings.Possible & c.possible
	switch {
	case fits == 0 && c.given && c.question != decimalMark:
		return value, r.invalid(f, "%.60q does not fit %s", text, c.advice(c.possible))
	case fits == 0 && !r.scouting && (c.reliedOn || c.question == pairOrder):
		return value, r.disagreement(f, text)
	case fits != c.possible && !c.given && (fits != 0 || !r.scouting):
		c.possible = fits
		if fits != 0 {
			c.witness = text
			c.witnessAt = r.line
		}
	}
	if value, sure := agreed(readings, readings.Possible); sure || r.scouting {
		return value, nil
	}
	return settle(r, f, text, *readings)
}

// settle is choose for a value that is in doubt by itself.
func settle[V comparable](r *row, f field, text string, readings spelling.Readings[V]) (value V, err error) {
	c := &r.conventions[f]
	settled := func() bool {
		_, sure := agreed(&readings, readings.Possible&c.possible)
		return sure
	}
	if !settled() && !c.surveyed && r.lookAhead != nil {
		r.lookAhead(settled)
		c.surveyed = !settled()
	}
	coordinates := r.conventions[fieldLat].possible
	if !settled() && c.question == decimalMark && c.possible&coordinates != 0 {
		c.possible &= coordinates // a column that never shows its mark follows the coordinates
	}
	fits := readings.Possible & c.possible
	if fits == 0 {
		return value, r.disagreement(f, text)
	}
	value, sure := agreed(&readings, fits)
	if !sure {
		return value, &doubt{r.invalid(f, "%.60q leaves %s in doubt, and no other row settles it: give %s", text, c.about, c.advice(fits))}
	}
	c.reliedOn = true
	return value, nil
}

// agreed returns the first of a set of readings, and whether the rest are the same.
func agreed[V comparable](readings *spelling.Readings[V], set uint8) (value V, sure bool) {
	if set == 0 {
		return value, false
	}
	value = readings.Under[bits.TrailingZeros8(set)]
	for i, other := range readings.Under {
		if set&(1<<i) != 0 && other != value {
			return value, false
		}
	}
	return value, true
}

func (r *row) disagreement(f field, text string) error {
	c := &r.conventions[f]
	other := "the coordinates"
	if c.witness != "" {
		other = fmt.Sprintf("%.60q on line %d", c.witness, c.witnessAt)
	}
	return &doubt{r.invalid(f, "the column is not of one mind on %s (%.60q here, and %s): mend the rows, or give %s",
		c.about, text, other, c.advice(0xff))}
}

package collect

import (
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"strings"

	"lbs/grid"
	"lbs/index/internal/field"
	"lbs/index/internal/match"
	"lbs/internal/layout/record"
	"lbs/internal/layout/summary"
	"lbs/internal/layout/tile"
)

// ByField orders by a field: numbers, then texts, then resources with no value.
//
// The cost is only a number's record.Level, which is what totals
// can bound. The exact value, the distance and the id follow as its tie.
type ByField struct {
	field      field.Field
	descending bool
	// inTotals is true if the directory's totals speak of the values that candidates have.
	inTotals bool
	source   *summary.Source
}

// Costs lie on either side of that of zero, and those that are not of numbers come after them all.
const (
	zeroCost   = 1 << 16
	textCost   = 2 << 16
	absentCost = 3 << 16
)

// maxTieTextBytes of a text decide its order, which keeps page tokens small.
const maxTieTextBytes = 64

// tieSteps is the work of making a tie and comparing it, beyond folding a text.
const tieSteps = 2

// ParseOrder reads a field's name, with "asc" or "desc" after it or not.
func ParseOrder(text string) (*ByField, error) {
	name, order := strings.TrimSpace(text), new(ByField)
	if space := strings.LastIndexByte(name, ' '); space >= 0 {
		direction := strings.ToLower(name[space+1:])
		if direction != "asc" && direction != "desc" {
			return nil, fmt.Errorf("%.60q is not one field with asc or desc after it, as in rating desc", text)
		}
		name = strings.TrimSpace(name[:space])
		order.descending = direction == "desc"
	}
	if strings.Contains(name, ",") {
		return nil, fmt.Errorf("%.60q is more than one field; ties go by distance", text)
	}
	var err error
	if order.field, err = field.Parse(name); err != nil {
		return nil, err
	}
	if order.field.Kind == field.Tags {
		return nil, fmt.Errorf("%s is a list; use a field with one value, such as price", name)
	}
	order.inTotals = name == field.Price || name == field.Rating
	order.source = summary.NewSource("order by "+text, name, func(row *summary.Row) {
		row.Add(uint32(order.of(row.Record)), nil)
	})
	return order, nil
}

// ForStay makes an order by price one by the mean price of a stay. Its column holds for every date.
func (m *ByField) ForStay() {
	if m.field.Name != field.Price {
		return
	}
	m.inTotals = false
	m.source = summary.NewSource("order by nights, descending: "+strconv.FormatBool(m.descending), "", func(row *summary.Row) {
		if row.Calendar != nil {
			row.Add(uint32(m.leastWithin(match.NightPrices(row.Record, row.Calendar))), nil)
		}
	})
	m.source.ReadsCalendars = true
}

// Source implements Measure.
func (m *ByField) Source() *summary.Source { return m.source }

// Of implements Measure.
func (m *ByField) Of(c *match.Candidate) float64 { return m.of(c.Record) }

func (m *ByField) of(r record.Record) float64 {
	switch number := m.field.Number(r); {
	case number >= 0:
		return m.costOf(float64(record.LevelOf(number)))
	case number < 0:
		return m.costOf(-float64(record.LevelOf(-number)))
	case len(m.field.Text(r)) > 0:
		return textCost
	}
	return absentCost
}

func (m *ByField) costOf(level float64) float64 {
	if m.descending {
		return zeroCost - level
	}
	return zeroCost + level
}

// LeastIn implements Measure.
func (m *ByField) LeastIn(_ grid.Prefix, totals *tile.Totals) float64 {
	if !m.inTotals || totals == nil {
		return 0
	}
	if m.field.Name == field.Price {
		return m.leastWithin(totals.Price)
	}
	return m.leastWithin(totals.Rating)
}

// leastWithin bounds the measure of a value that is in a span, or absent.
func (m *ByField) leastWithin(span tile.Span) float64 {
	if span.Empty() {
		return absentCost
	}
	return min(m.costOf(float64(span.Least)), m.costOf(float64(span.Greatest)))
}

// AppendTie implements Measure.
func (m *ByField) AppendTie(dst []byte, c *match.Candidate) []byte {
	dst = appendSortable(m.appendValue(dst, c), c.Distance)
	return append(dst, c.Record.ID()...)
}

// appendValue appends bytes that order the values of one cost.
func (m *ByField) appendValue(dst []byte, c *match.Candidate) []byte {
	c.Steps += tieSteps
	start := len(dst)
	if number := m.field.Number(c.Record); !math.IsNaN(number) {
		dst = appendSortable(dst, number)
	} else {
		dst = m.field.AppendKey(dst, m.field.Text(c.Record), &c.Steps)
		// Texts are padded to one length, so that a short one sorts before those that begin with it.
		dst = append(dst, make([]byte, maxTieTextBytes)...)[:start+maxTieTextBytes]
	}
	for i := start; m.descending && i < len(dst); i++ {
		dst[i] = ^dst[i]
	}
	return dst
}

// appendSortable appends bytes that sort as the numbers do.
func appendSortable(dst []byte, number float64) []byte {
	if number < 0 {
		return binary.BigEndian.AppendUint64(dst, ^math.Float64bits(number))
	}
	return binary.BigEndian.AppendUint64(dst, math.Float64bits(number)|1<<63)
}

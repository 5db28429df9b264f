package input

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"lbs/index/event"
	"lbs/index/resource"
	"lbs/refresh/exchange/input/internal/format"
	"lbs/refresh/exchange/input/internal/spelling"
)

// kind is a kind of record: its fields, and how they make a value.
type kind[T any] struct {
	fields     []field
	vocabulary vocabulary
	dialects   []dialect
	keepsRest  bool // as attributes: it is a resource
	// lacks says what a record needs and a layout has no column for.
	lacks func(*layout, *Options) string
	build func(*row) (T, error)
}

// Mapper turns named values into a resource or an event, by the same headings
// and spellings as a Reader. Each record stands alone: what it leaves in doubt
// must be settled by the Options. It is not safe for concurrent use.
type Mapper[T any] struct {
	kind *kind[T]
	row
	naming *naming
	recent [8]*layout // JSON and logs change between a few sets of names

	given conventions // by the options
	flat  format.Flattener

	// scan shows visit the file's records from the start, while it returns true. It is nil if there is no file.
	scan func(visit func(*format.Record) bool)
}

// NewResourceMapper returns a Mapper for a stream, whose resources are valid and
// have ids. It guesses no id from a heading's parts, since nothing could check
// the guess against the rest of the stream, or against the ids already stored.
func NewResourceMapper(options Options) (*Mapper[resource.Resource], error) {
	m, err := newMapper(resources, options)
	if err == nil {
		m.stream = true
	}
	return m, err
}

// NewTableMapper returns a Mapper that reads resources just as a file's are read.
func NewTableMapper(options Options) (*Mapper[resource.Resource], error) {
	return newMapper(resources, options)
}

// NewEventMapper returns a Mapper whose events are valid.
func NewEventMapper(options Options) (*Mapper[event.Event], error) {
	return newMapper(events, options)
}

func newMapper[T any](k *kind[T], options Options) (*Mapper[T], error) {
	naming, mapErr := newNaming(k.fields, k.vocabulary, k.dialects, options.Map)
	zone, zoneErr := parseZone(options.Timezone)
	given, conventionErr := givenConventions(options)
	eventTypes, typeErr := givenEventTypes(options.EventType)
	if err := cmp.Or(mapErr, zoneErr, conventionErr, typeErr, CheckSource(options.Source)); err != nil {
		return nil, err
	}
	return &Mapper[T]{kind: k, naming: naming, given: given, row: row{
		options: options, calendar: spelling.Calendar{Zone: zone}, conventions: new(given), eventTypes: eventTypes,
		report: &Report{OthersKept: k.keepsRest},
	}}, nil
}

// Convert reads one record, given a value for each name. A null is "". Values
// are taken as a program writes them, so 1.234 is never a thousand. Tags may be
// a JSON array, attributes a JSON object, and a position WKT or hexadecimal WKB.
func (m *Mapper[T]) Convert(names, values []string) (T, error) {
	record := &format.Record{Names: names, Values: make([]format.Value, len(names))}
	for i := range record.Values {
		record.Values[i].Text = values[i]
		if _, plain := spelling.Plain(values[i]); plain && m.options.Decimal == "" {
			record.Values[i].Kind = format.Number
		}
	}
	*m.conventions = m.given
	return m.convert(record)
}

// ConvertJSON reads one JSON object, as if it were a line of a JSON Lines file.
func (m *Mapper[T]) ConvertJSON(object []byte) (value T, err error) {
	record, err := m.flat.Flatten(object)
	if err != nil {
		return value, err
	}
	if record == nil {
		return value, errors.New("the OpenStreetMap element has no tags")
	}
	*m.conventions = m.given
	return m.convert(record)
}

// Notes describes the last record that was converted.
func (m *Mapper[T]) Notes() Notes { return m.notes }

// Report returns the mapping and the warnings so far. The caller may fill in the rest.
func (m *Mapper[T]) Report() *Report { return m.report }

// Field returns the name of the field that a column holds, given all of a
// record's names. It is empty for a column that holds none.
func (m *Mapper[T]) Field(names []string, column int) string {
	return m.Fields(names)[column]
}

func (m *Mapper[T]) convert(record *format.Record) (value T, err error) {
	m.line = record.Line
	m.values = record.Values
	m.notes = Notes{}
	if at := slices.IndexFunc(m.recent[:], func(l *layout) bool { return l != nil && slices.Equal(l.names, record.Names) }); at >= 0 {
		m.layout = m.recent[at]
	} else {
		m.adopt(record.Names)
	}
	if m.layout.lack != nil {
		return value, m.layout.lack
	}
	if err := m.checkFormulas(); err != nil {
		return value, err
	}
	return m.kind.build(&m.row)
}

// adopt lays out the names of the records to come.
func (m *Mapper[T]) adopt(names []string) {
	m.layout = m.layOut(names)
	copy(m.recent[1:], m.recent[:])
	m.recent[0] = m.layout
	if lack := m.kind.lacks(m.layout, &m.options); lack != "" {
		m.layout.lack = fmt.Errorf("%s; the columns are %s", lack, listNames(names))
		return
	}
	for _, f := range m.kind.fields {
		if m.layout.has(f) && (f != fieldCategory || !m.overridesCategory()) {
			m.report.noteMapped(f.String(), names[m.layout.columns[f]])
		}
	}
	if m.kind.keepsRest && m.options.Category != "" {
		m.report.noteMapped(fieldCategory.String(), "Options.Category "+m.options.Category)
	}
	if m.kind.keepsRest {
		m.layout.former = m.naming.formerLayout(m.layout)
	}
	for _, doubt := range m.layout.doubts {
		m.report.warnOnce(doubt)
	}
	m.warnOfDatum()
	for _, other := range m.layout.others {
		if names[other.column] != "" {
			m.report.noteOther(other.name)
		}
	}
}

func (m *Mapper[T]) recognise(names []string) format.Recognition {
	l := m.naming.layOut(names)
	found := format.Recognition{Enough: m.kind.lacks(l, &m.options) == "", Named: !m.kind.keepsRest || l.has(fieldID) || l.has(fieldName)}
	for f, column := range l.columns {
		if column >= 0 && !slices.Contains(l.columns[:f], column) {
			found.Known++
		}
	}
	return found
}

// checkHeader refuses a table in which no row could be good.
func (m *Mapper[T]) checkHeader(names []string) error {
	m.adopt(names)
	for _, f := range m.kind.fields {
		if column := m.naming.mapped[f]; column != "" && !m.layout.has(f) {
			return fmt.Errorf("Options.Map %s=%s: there is no such column; the columns are %s", f, column, listNames(names))
		}
	}
	if twin := m.layout.twin; twin >= 0 {
		f := m.layout.twinField
		return fmt.Errorf("columns %d and %d are both %q: rename one, or choose with Options.Map %s=COLUMN", m.layout.columns[f]+1, twin+1, names[twin], f)
	}
	if m.layout.lack != nil && len(m.layout.others) == len(names) && m.options.Columns == nil {
		return fmt.Errorf("%w (if that is no header, name the columns with Options.Columns)", m.layout.lack)
	}
	return m.layout.lack
}

// checkOutcome refuses a file that only its end shows to be misread.
func (m *Mapper[T]) checkOutcome() error {
	report := m.report
	if report.Rows == 0 && report.Skipped > 0 {
		first := report.FirstSkipped[0]
		return fmt.Errorf("every row is bad; line %d: %w", first.Line, first.Err)
	}
	if report.Rows == 0 {
		report.warn(0, "the file has no rows", "")
		return nil
	}
	m.warnOfNameless()
	for _, f := range m.kind.fields {
		if column := m.naming.mapped[f]; column != "" && !report.maps(f) {
			return fmt.Errorf("Options.Map %s=%s: no record has that name; the unmapped ones are %s", f, column, listNames(report.Others))
		}
	}
	return nil
}

// warnOfNameless speaks up once every column is known, if nothing tells one resource from another.
func (m *Mapper[T]) warnOfNameless() {
	if !m.kind.keepsRest || m.report.maps(fieldName) {
		return
	}
	if !m.report.maps(fieldID) {
		m.report.warnOnce("no column is known as a name or an id, so the resources are nameless and their ids are made up: " +
			"choose columns with Options.Map name=COLUMN,id=COLUMN")
		return
	}
	_, chosen := m.naming.mapped[fieldName]
	at := slices.IndexFunc(m.report.Others, func(column string) bool { return strings.Contains(fold(column), "name") })
	if at >= 0 && !chosen && !m.options.Merge {
		m.report.warnOnce(fmt.Sprintf("no column is known as the name: if it is %.40q, say so with Options.Map name=COLUMN", m.report.Others[at]))
	}
}

// scout returns a Mapper that shares what m learns, and reports nothing.
func (m *Mapper[T]) scout() *Mapper[T] {
	return &Mapper[T]{kind: m.kind, naming: m.naming, row: row{
		options: m.options, calendar: m.calendar, conventions: m.conventions, eventTypes: m.eventTypes, report: &Report{}, scouting: true,
	}}
}

func listNames(names []string) string {
	return strings.Trim(fmt.Sprintf("%.40q", names[:min(len(names), 2*maxListed)]), "[]")
}

package input

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"lbs/grid/datum"
	"lbs/index/event"
	"lbs/index/resource"
	"lbs/refresh/exchange/input/internal/format"
	"lbs/refresh/exchange/input/internal/spelling"
)

// kind is a kind of record: its fields, and how they make a value.
type kind[T any] struct {
	fields    []field
	dialects  []dialect
	keepsRest bool // as attributes: it is a resource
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

	seen  map[string]bool // the columns of Options.Map that some record has had
	given conventions     // by the options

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
	naming, mapErr := newNaming(k.fields, k.dialects, options.Map)
	zone, zoneErr := Zone(options.Timezone)
	given, conventionErr := givenConventions(options)
	eventTypes, typeErr := givenEventTypes(options.EventType)
	if err := cmp.Or(mapErr, zoneErr, conventionErr, typeErr, checkSource(options.Source)); err != nil {
		return nil, err
	}
	return &Mapper[T]{kind: k, naming: naming, seen: map[string]bool{}, given: given, row: row{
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

// Time reads a time that stands beside a record, in the zone of the options.
func (m *Mapper[T]) Time(text string) (time.Time, error) {
	moment, err := m.calendar.Time(text)
	if err != nil {
		return time.Time{}, fmt.Errorf("%.40q %w", text, err)
	}
	read, sure := agreed(&moment.Readings, moment.Possible)
	if !sure {
		return time.Time{}, fmt.Errorf("%.40q could be several days: write the year first", text)
	}
	return read, nil
}

// Notes describes the last record that was converted.
func (m *Mapper[T]) Notes() Notes { return m.notes }

// Report returns the mapping and the warnings so far. The caller may fill in the rest.
func (m *Mapper[T]) Report() *Report { return m.report }

func (m *Mapper[T]) convert(record *format.Record) (value T, err error) {
	m.line = record.Line
	m.notes = Notes{}
	m.setRecord(record)
	if len(m.layout.packed) > 0 {
		m.setRecord(m.unpack(record))
	}
	if m.layout.lack != nil {
		return value, m.layout.lack
	}
	if err := m.checkCells(m.kind.keepsRest); err != nil {
		return value, err
	}
	return m.kind.build(&m.row)
}

func (m *Mapper[T]) setRecord(record *format.Record) {
	m.values = record.Values
	if at := slices.IndexFunc(m.recent[:], func(l *layout) bool { return l != nil && slices.Equal(l.names, record.Names) }); at >= 0 {
		m.layout = m.recent[at]
	} else {
		m.adopt(record.Names)
	}
}

// packedHeadings are the objects in which map vendors keep fields. A table that was made from their JSON has each in one cell.
var packedHeadings = []string{"biz_ext", "business", "detail_info", "location"}

// unpack returns a record with a column more for each member of those objects.
func (m *Mapper[T]) unpack(record *format.Record) *format.Record {
	unpacked := *record
	for _, column := range m.layout.packed {
		text := record.Values[column].Text
		if !strings.HasPrefix(text, "{") || strings.Contains(text, "coordinates") { // GeoJSON is read whole
			continue
		}
		if members, err := new(format.Flattener).Flatten(fmt.Appendf(nil, "{%q:%s}", record.Names[column], spelling.AsJSON(text))); err == nil && !slices.Contains(members.Names, record.Names[column]) {
			unpacked.Names = slices.Concat(unpacked.Names, members.Names)
			unpacked.Values = slices.Concat(unpacked.Values, members.Values)
		}
	}
	return &unpacked
}

// adopt lays out the names of the records to come.
func (m *Mapper[T]) adopt(names []string) {
	m.layout = m.layOut(names)
	copy(m.recent[1:], m.recent[:])
	m.recent[0] = m.layout
	for _, column := range m.options.Map {
		if column = strings.TrimSpace(column); m.layout.find(column) >= 0 {
			m.seen[column] = true
		}
	}
	if lack := m.kind.lacks(m.layout, &m.options); lack != "" {
		m.layout.lack = fmt.Errorf("%s; the columns are %s", lack, listNames(names))
		return
	}
	for _, f := range m.kind.fields {
		if m.layout.has(f) && f != fieldArea && (f != fieldCategory || !m.overridesCategory()) {
			m.report.noteMapped(f.String(), names[m.layout.columns[f]])
		}
	}
	if m.layout.ranks[fieldCategory] == rankCompound && !m.overridesCategory() {
		for _, column := range m.layout.levels {
			m.report.noteMapped(fieldCategory.String(), names[column])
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
	m.layout.mayBeShifted = m.options.Datum == datum.WGS84 && !m.layout.positionMatches(unshiftedHeading)
	m.checkDatumByHeadings()
	for _, other := range m.layout.others {
		if other.mapped {
			m.report.noteMapped(attributePrefix+other.name, names[other.column])
		} else if names[other.column] != "" {
			m.report.noteOther(other.name)
		}
	}
}

func (m *Mapper[T]) recognise(names []string) format.Recognition {
	l := m.naming.layOut(names)
	found := format.Recognition{Enough: m.kind.lacks(l, &m.options) == "" && !l.hasOnlyArea(), Named: !m.kind.keepsRest || l.has(fieldID) || l.has(fieldName)}
	for f, column := range l.columns {
		if column >= 0 && !slices.Contains(l.columns[:f], column) {
			found.Known++
		}
	}
	return found
}

// scout returns a Mapper that shares what m learns, and reports nothing.
func (m *Mapper[T]) scout() *Mapper[T] {
	return &Mapper[T]{kind: m.kind, naming: m.naming, seen: m.seen, row: row{
		options: m.options, calendar: m.calendar, conventions: m.conventions, eventTypes: m.eventTypes, report: &Report{}, scouting: true,
	}}
}

func listNames(names []string) string {
	return strings.Trim(fmt.Sprintf("%.40q", names[:min(len(names), 2*maxListed)]), "[]")
}

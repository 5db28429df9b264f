package input

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Closure stands among Fields for a column that can take a place off sale, but never puts it back.
const Closure = "date_closed"

// Fields returns what each column sets, as a mask names it, or "" if that is only an attribute of the column's own name.
func (m *Mapper[T]) Fields(names []string) []string {
	l := m.layOut(names)
	fields := make([]string, len(names))
	for _, other := range l.others {
		if other.mapped {
			fields[other.column] = attributePrefix + "`" + other.name + "`"
		}
	}
	if l.geometry >= 0 && fields[l.geometry] == "" && m.kind.keepsRest && !l.barred[fieldArea] {
		fields[l.geometry] = fieldArea.String()
	}
	for f, column := range l.columns {
		switch f := field(f); {
		case column < 0, f == noField:
		case !f.isAttribute():
			fields[column] = f.String()
		case f == fieldClosed:
			fields[column] = Closure
		case f == fieldHours && names[column] != f.String():
			fields[column] = attributePrefix + f.String()
		}
	}
	return fields
}

// CheckNames refuses columns under which no record could be good, or that lack one that Options.Map names.
func (m *Mapper[T]) CheckNames(names []string) error {
	err := m.checkHeader(names)
	if err == nil {
		m.warnOfMissed()
	}
	return err
}

// checkHeader refuses a table in which no row could be good.
func (m *Mapper[T]) checkHeader(names []string) error {
	m.adopt(names)
	if unmet := m.unmetMapping(); unmet != "" {
		return fmt.Errorf("Options.Map %s: there is no such column; the columns are %s", unmet, listNames(names))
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
	m.warnOfMissed()
	if unmet := m.unmetMapping(); unmet != "" {
		return fmt.Errorf("Options.Map %s: no record has that name; the unmapped ones are %s", unmet, listNames(report.Others))
	}
	return nil
}

// unmetMapping returns an item of Options.Map whose column has not been seen, if there is one.
func (m *Mapper[T]) unmetMapping() string {
	for _, name := range slices.Sorted(maps.Keys(m.options.Map)) {
		column := strings.TrimSpace(m.options.Map[name])
		if column != "" && !m.seen[column] {
			return name + "=" + column
		}
	}
	return ""
}

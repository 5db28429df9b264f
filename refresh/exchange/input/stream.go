package input

import (
	"fmt"
	"time"
)

// Fields returns the field that each column holds, or "" for none.
func (m *Mapper[T]) Fields(names []string) []string {
	fields := make([]string, len(names))
	for f, column := range m.layOut(names).columns {
		if column >= 0 && field(f) != noField {
			fields[column] = field(f).String()
		}
	}
	return fields
}

// Time reads a time that stands beside a record, in the zone of the options.
func (m *Mapper[T]) Time(text string) (time.Time, error) {
	moment, err := m.calendar.Time(text)
	if err != nil {
		return time.Time{}, fmt.Errorf("%.40q %w", text, err)
	}
	var read time.Time
	for order, t := range moment.Under {
		if moment.Possible&(1<<order) == 0 {
			continue
		}
		if !read.IsZero() && !read.Equal(t) {
			return time.Time{}, fmt.Errorf("%.40q could be several days: write the year first", text)
		}
		read = t
	}
	return read, nil
}

// CheckNames refuses columns under which no record could be good, or that lack one that Options.Map names.
func (m *Mapper[T]) CheckNames(names []string) error {
	err := m.checkHeader(names)
	if err == nil {
		m.warnOfNameless()
	}
	return err
}

// Zone reads a time zone as Options.Timezone is read.
func Zone(name string) (*time.Location, error) { return parseZone(name) }

// Package message turns Kafka records into edits of resources, and into events.
package message

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"lbs/refresh/exchange/input"
	"lbs/refresh/exchange/kafka/internal/debezium"
)

// Limits on a message's row.
const (
	maxColumns   = 2000
	maxNameBytes = 1000
)

// columns is a row as a mapper takes it. fields says what each column holds,
// and is empty for one that becomes an attribute.
type columns struct{ names, values, fields []string }

// holding returns the column of a field, or -1.
func (c *columns) holding(field string) int { return slices.Index(c.fields, field) }

func (c *columns) placed() bool { return slices.ContainsFunc(c.fields, isPosition) }

func isPosition(field string) bool { return field == "lat" || field == "lon" || field == "position" }

// add gives the members of nested objects dotted names, as files do.
func (c *columns) add(prefix string, row debezium.Row) (err error) {
	for _, name := range slices.Sorted(maps.Keys(row)) {
		if len(c.names) == maxColumns || len(prefix)+len(name) > maxNameBytes {
			return fmt.Errorf("the message has more than %d fields, or a name longer than %d bytes", maxColumns, maxNameBytes)
		}
		value := row[name]
		if debezium.IsUnavailable(value) {
			value = debezium.Unavailable
		}
		if object, ok := value.(debezium.Row); ok {
			if value, err = debezium.Structure(object); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
		if object, ok := value.(debezium.Row); ok && prefix+name != "attributes" && !isGeoJSON(object) {
			if err := c.add(prefix+name+".", object); err != nil {
				return err
			}
			continue
		}
		c.names = append(c.names, prefix+name)
		c.values = append(c.values, text(value))
	}
	return nil
}

func isGeoJSON(object debezium.Row) bool {
	return object["type"] != nil && object["coordinates"] != nil
}

func text(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case string:
		return value
	case json.Number:
		return string(value)
	case []any:
		if len(value) == 0 {
			return ""
		}
	}
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // What was parsed from JSON encodes.
	return strings.TrimSpace(encoded.String())
}

// table lays rows out for a mapper, and remembers what it found their columns to hold.
type table[T any] struct {
	mapper *input.Mapper[T]
	known  map[string][]string
}

// Report says how columns have been mapped, and what looked doubtful.
func (t *table[T]) Report() *input.Report { return t.mapper.Report() }

// remapped returns options that take some fields from other columns.
func remapped(options input.Options, fields map[string]string) input.Options {
	options.Map = maps.Collect(maps.All(options.Map))
	maps.Copy(options.Map, fields)
	return options
}

const maxLayouts = 256

func (t *table[T]) columns(row debezium.Row) (c columns, err error) {
	if err := c.add("", row); err != nil {
		return c, err
	}
	layout := fmt.Sprintf("%q", c.names)
	c.fields = t.known[layout]
	if c.fields != nil {
		return c, nil
	}
	c.fields = t.mapper.Fields(c.names)
	if t.known == nil || len(t.known) == maxLayouts {
		t.known = map[string][]string{}
	}
	t.known[layout] = c.fields
	return c, nil
}

// settledColumns returns a row as the mapper is to read it. The values that the database did not send are empty.
func (t *table[T]) settledColumns(row debezium.Row, decoded *debezium.Record) (columns, error) {
	c, err := t.columns(row)
	if err != nil {
		return c, err
	}
	if err := t.settle(&c, decoded); err != nil {
		return c, err
	}
	for i, value := range c.values {
		if value == debezium.Unavailable {
			c.values[i] = ""
		}
	}
	return c, nil
}

// maxDayCount is above the days from 1970 to the year 10000, and below any recent time in seconds.
const maxDayCount = 3_000_000

// settle rewrites the values that a file's reader would misread, or refuses them.
func (t *table[T]) settle(c *columns, decoded *debezium.Record) (err error) {
	for i, field := range c.fields {
		switch field {
		case "lat", "lon", "price", "rating", "rating_count", "reach_m", "amount":
			err = checkDecimal(c.values[i], decoded)
		case "expires_at", "time", "date":
			c.values[i], err = t.settleCount(c.values[i], decoded)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", c.names[i], err)
		}
		if field == "expires_at" {
			c.values[i] = finiteExpiry(c.values[i])
		}
	}
	return nil
}

// checkDecimal refuses a decimal in base64. A word such as "free" is base64
// too, so a message that shows no sign of a database must have the padding.
func checkDecimal(value string, decoded *debezium.Record) error {
	if _, err := strconv.ParseFloat(value, 64); err == nil || value == "" || !decoded.Untyped {
		return nil
	}
	_, err := base64.StdEncoding.DecodeString(value)
	if err == nil && (decoded.FromTable || strings.HasSuffix(value, "=")) {
		return fmt.Errorf("%.40q is a decimal whose scale is in the missing schema: "+
			"set decimal.handling.mode=string or value.converter.schemas.enable=true", value)
	}
	return nil
}

// settleCount reads a DATE that came without its schema, as days since 1970.
// A file's reader would take it for a spreadsheet's count, from 1900.
func (t *table[T]) settleCount(value string, decoded *debezium.Record) (string, error) {
	count, err := strconv.ParseInt(value, 10, 64)
	switch {
	case err != nil || !decoded.Untyped:
		return value, nil //nolint:nilerr // It is no count.
	case debezium.Infinity(count) != "":
		return debezium.Infinity(count), nil
	case count >= minMilliCount && decoded.FromTable:
		return t.settleDateTime(value)
	case count <= 0 || count >= maxDayCount:
		return value, nil
	case decoded.FromTable:
		return debezium.Day(count), nil
	}
	return "", fmt.Errorf("%d could count days from 1970 or from 1900: write a date, or set value.converter.schemas.enable=true", count)
}

// minMilliCount is 1973 in milliseconds, and above any time in seconds.
const minMilliCount = 100_000_000_000

// settleDateTime reads a DATETIME that came without its schema. It counts
// milliseconds or less as if its clock were UTC's, and is in the reader's zone.
func (t *table[T]) settleDateTime(count string) (string, error) {
	instant, err := t.mapper.Time(count)
	if err != nil {
		return "", err
	}
	clock := debezium.WallClock(instant)
	zoned, err := t.mapper.Time(clock)
	if err != nil || zoned.Equal(instant) {
		return count, err
	}
	// Programs keep Unix milliseconds in a BIGINT, and most DATETIMEs have whole seconds or count microseconds.
	if instant.Nanosecond() != 0 && count == strconv.FormatInt(instant.UnixMilli(), 10) {
		return "", fmt.Errorf("%s could be Unix milliseconds or a DATETIME(3) in Options.Timezone: set value.converter.schemas.enable=true", count)
	}
	return clock, nil
}

// finiteExpiry replaces PostgreSQL's endless times by never and by long ago.
func finiteExpiry(value string) string {
	switch value {
	case "infinity":
		return ""
	case "-infinity":
		return "1970-01-02T00:00:00Z"
	}
	return value
}

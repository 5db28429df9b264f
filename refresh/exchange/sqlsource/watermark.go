package sqlsource

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"time"
)

// mark is the highest value of a watermark column. One of its fields is set, or none.
type mark struct {
	Time   *time.Time `json:"time,omitempty"`
	Number *int64     `json:"number,omitempty"`
	Bytes  []byte     `json:"bytes,omitempty"` // a rowversion
}

// maxAhead allows for any zone. A row dated later than that would hide every
// change until its date, so it does not move the mark.
const maxAhead = 15 * time.Hour

func (m *mark) raise(value any, sqlType string) error {
	switch value := value.(type) {
	case nil:
		return nil
	case time.Time:
		if time.Until(value) < maxAhead && (m.Time == nil || value.After(*m.Time)) {
			m.Time = &value
		}
		return nil
	case []byte:
		if sqlType != "BINARY" {
			return m.raise(string(value), sqlType)
		}
		if bytes.Compare(value, m.Bytes) > 0 {
			m.Bytes = value
		}
		return nil
	}
	number, err := strconv.ParseInt(fmt.Sprint(value), 10, 64)
	if err != nil {
		return fmt.Errorf("a watermark must be a time, a whole number or a rowversion, and this is %s", sqlType)
	}
	if m.Number == nil || number > *m.Number {
		m.Number = &number
	}
	return nil
}

// floor returns the least value to read again, or nil to read everything.
func (m *mark) floor(overlap time.Duration) any {
	switch {
	case m.Time != nil:
		return m.Time.Add(-overlap)
	case m.Number != nil:
		return *m.Number
	case m.Bytes != nil:
		return m.Bytes
	}
	return nil
}

func (m *mark) String() string {
	encoded, _ := json.Marshal(m) // Only a year past 9999 fails, and raise takes none.
	return string(encoded)
}

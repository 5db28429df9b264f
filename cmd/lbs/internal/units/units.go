// Package units reads flags that are a number and a unit.
package units

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// Metres is a distance, written as in 500, 500m or 2km.
type Metres float64

// UnmarshalText reads a distance.
func (m *Metres) UnmarshalText(text []byte) error {
	value, ok := parse(string(text), map[string]float64{"": 1, "m": 1, "km": 1000})
	*m = Metres(value)
	if !ok {
		return fmt.Errorf("%q is not a distance such as 500m or 2km", text)
	}
	return nil
}

// Bytes is a size, written as in 512MiB or 2GB.
type Bytes int64

// UnmarshalText reads a size.
func (b *Bytes) UnmarshalText(text []byte) error {
	value, ok := parse(string(text), map[string]float64{
		"b": 1, "kb": 1e3, "mb": 1e6, "gb": 1e9, "kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30, "k": 1 << 10, "m": 1 << 20, "g": 1 << 30,
	})
	if !ok || math.Abs(value) > 1<<62 {
		return fmt.Errorf("%q is not a size such as 512MiB or 2GB", text)
	}
	*b = Bytes(value)
	return nil
}

// Duration is a time.Duration that may also be written in days, as in 90d.
type Duration time.Duration

// UnmarshalText reads a duration.
func (d *Duration) UnmarshalText(text []byte) error {
	if nanoseconds, ok := parse(string(text), map[string]float64{"d": float64(24 * time.Hour)}); ok && math.Abs(nanoseconds) < math.MaxInt64 {
		*d = Duration(nanoseconds)
		return nil
	}
	value, err := time.ParseDuration(string(text))
	*d = Duration(value)
	if err != nil {
		return fmt.Errorf("%q is not a duration such as 36h or 90d", text)
	}
	return nil
}

func parse(text string, units map[string]float64) (float64, bool) {
	text = strings.ToLower(strings.TrimSpace(text))
	digits := strings.TrimRightFunc(text, unicode.IsLetter)
	number, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	unit, known := units[text[len(digits):]]
	return number * unit, err == nil && known && !math.IsInf(number*unit, 0)
}

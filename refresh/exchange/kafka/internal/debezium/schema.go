package debezium

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"lbs/grid/geometry"
)

// schema is Kafka Connect's description of a value. Nil describes nothing.
type schema struct {
	Type, Name, Field string
	Parameters        map[string]any
	Fields            []*schema
	Items             *schema
}

// wallClock has no zone, as a DATETIME has none: the reader's --timezone applies.
const wallClock = "2006-01-02 15:04:05.999999999"

// counts are the types that count from 1970 or from midnight.
var counts = map[string]func(int64) string{
	"Date":           Day,
	"Timestamp":      func(n int64) string { return WallClock(time.UnixMilli(n)) },
	"MicroTimestamp": func(n int64) string { return WallClock(time.UnixMicro(n)) },
	"NanoTimestamp":  func(n int64) string { return WallClock(time.Unix(0, n)) },
	"Time":           func(n int64) string { return time.UnixMilli(n).UTC().Format(time.TimeOnly) },
	"MicroTime":      func(n int64) string { return time.UnixMicro(n).UTC().Format(time.TimeOnly) },
	"NanoTime":       func(n int64) string { return time.Unix(0, n).UTC().Format(time.TimeOnly) },
}

// infinities are the counts that stand for PostgreSQL's endless times and dates.
var infinities = map[int64]string{
	math.MaxInt64: "infinity", math.MinInt64: "-infinity",
	// Debezium's manual gives these for a timestamp.
	9223372036825200000: "infinity", -9223372036832400000: "-infinity",
	// Days, which have overflowed.
	2146033979: "infinity", -2147472691: "-infinity",
}

// Infinity returns "infinity" or "-infinity" if a count stands for one, and otherwise "".
func Infinity(count int64) string { return infinities[count] }

// Day returns the date that is some days after 1970 began.
func Day(days int64) string { return time.Unix(days*24*60*60, 0).UTC().Format(time.DateOnly) }

// WallClock writes a time as a DATETIME has it, in no zone.
func WallClock(t time.Time) string { return t.UTC().Format(wallClock) }

// decode replaces the values that only the schema explains.
func (s *schema) decode(value any) (_ any, err error) {
	if s == nil {
		return value, nil
	}
	name := s.Name[strings.LastIndexByte(s.Name, '.')+1:]
	switch value := value.(type) {
	case json.Number:
		if format := counts[name]; format != nil {
			count, err := value.Int64()
			if word := Infinity(count); word != "" {
				return word, nil
			}
			return format(count), err
		}
	case string:
		if s.Type == "bytes" {
			return s.decodeBytes(name, value)
		}
	case []any:
		for i := 0; i < len(value) && err == nil; i++ {
			value[i], err = s.Items.decode(value[i])
		}
	case Row:
		if name == "VariableScaleDecimal" || strings.HasPrefix(s.Name, "io.debezium.data.geometry.") {
			return Structure(value)
		}
		for _, field := range s.Fields {
			if field == nil || value[field.Field] == nil {
				continue
			}
			if value[field.Field], err = field.decode(value[field.Field]); err != nil {
				return nil, fmt.Errorf("%.40s: %w", field.Field, err)
			}
		}
	}
	return value, err
}

func (s *schema) decodeBytes(name, text string) (any, error) {
	raw, err := base64.StdEncoding.DecodeString(text)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%.40q is not base64", text)
	case string(raw) == Unavailable:
		return Unavailable, nil
	case name == "Decimal":
		return decimal(raw, fmt.Sprint(s.Parameters["scale"]))
	case name == "Bits":
		slices.Reverse(raw)
		return decimal(append([]byte{0}, raw...), "0")
	}
	return hex.EncodeToString(raw), nil
}

// Structure decodes the two objects that explain themselves: a decimal with
// its scale, and a geometry, as hexadecimal WKB. It returns any other as it is.
func Structure(object Row) (any, error) {
	if wkb, ok := object["wkb"].(string); ok {
		return extendedWKB(wkb, object["srid"])
	}
	scale, hasScale := object["scale"].(json.Number)
	if unscaled, ok := object["value"].(string); ok && hasScale && len(object) == 2 {
		return (&schema{Parameters: Row{"scale": scale}}).decodeBytes("Decimal", unscaled)
	}
	return object, nil
}

// extendedWKB keeps the SRID that MySQL's connector gives apart, for the reader to check.
func extendedWKB(text string, srid any) (any, error) {
	wkb, err := base64.StdEncoding.DecodeString(text)
	code, noCode := strconv.ParseUint(fmt.Sprint(srid), 10, 32)
	if err != nil || noCode != nil || string(wkb) == Unavailable {
		return new(schema).decodeBytes("", text)
	}
	return hex.EncodeToString(geometry.WithSRID(wkb, uint32(code))), nil
}

const maxDigits = 1000

// decimal reads a big-endian two's complement integer, and moves its point.
func decimal(raw []byte, scaleText string) (any, error) {
	scale, err := strconv.Atoi(scaleText)
	if err != nil || scale < -maxDigits || scale > maxDigits || len(raw) > maxDigits {
		return nil, fmt.Errorf("a decimal of %d bytes with scale %.20s is out of range", len(raw), scaleText)
	}
	unscaled := new(big.Int).SetBytes(raw)
	if len(raw) > 0 && raw[0] >= 0x80 {
		unscaled.Sub(unscaled, new(big.Int).Lsh(big.NewInt(1), uint(8*len(raw))))
	}
	number, _ := new(big.Rat).SetString(fmt.Sprintf("%se%d", unscaled, -scale))
	return json.Number(number.FloatString(max(scale, 0))), nil
}

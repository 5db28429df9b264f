package format

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/parquet-go/parquet-go"
	parquetformat "github.com/parquet-go/parquet-go/format"
)

// parquetScalar spells a value as its logical type says.
func parquetScalar(v parquet.Value, logicalType parquetformat.LogicalTypeValue) Value {
	if v.IsNull() {
		return Value{}
	}
	switch logical := logicalType.(type) {
	case *parquetformat.TimestampType:
		return timestampValue(v.Int64(), logical)
	case *parquetformat.TimeType:
		return clockValue(v, logical)
	case *parquetformat.Float16Type:
		if b := v.ByteArray(); len(b) == 2 {
			return Value{Text: strconv.FormatFloat(halfFloat(binary.LittleEndian.Uint16(b)), 'f', -1, 32), Kind: Number}
		}
	case *parquetformat.JsonType:
		return jsonValue(v.ByteArray())
	case *parquetformat.DateType:
		return Value{Text: time.Unix(int64(v.Int32())*86400, 0).UTC().Format(time.DateOnly)}
	case *parquetformat.DecimalType:
		return decimalValue(v, logical.Scale)
	case *parquetformat.UUIDType:
		if b := v.ByteArray(); len(b) == 16 {
			return Value{Text: fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])}
		}
	case *parquetformat.IntType:
		if !logical.IsSigned && v.Kind() == parquet.Int32 {
			return Value{Text: strconv.FormatUint(uint64(v.Uint32()), 10), Kind: Number}
		} else if !logical.IsSigned {
			return Value{Text: strconv.FormatUint(v.Uint64(), 10), Kind: Number}
		}
	}
	switch v.Kind() {
	case parquet.Boolean:
		return Value{Text: strconv.FormatBool(v.Boolean())}
	case parquet.Int32, parquet.Int64:
		return Value{Text: v.String(), Kind: Number}
	case parquet.Float:
		return Value{Text: strconv.FormatFloat(float64(v.Float()), 'f', -1, 32), Kind: Number}
	case parquet.Double:
		return Value{Text: strconv.FormatFloat(v.Double(), 'f', -1, 64), Kind: Number}
	case parquet.Int96: // Hive's and Spark's timestamp: nanoseconds into a Julian day
		const unixEpochDay = 2440588
		parts := v.Int96()
		t := time.Unix((int64(parts[2])-unixEpochDay)*86400, int64(parts[1])<<32|int64(parts[0]))
		return Value{Text: t.UTC().Format(time.RFC3339Nano)}
	}
	b := v.ByteArray()
	_, isText := logicalType.(*parquetformat.StringType)
	if len(b) > 0 && b[0] <= 1 || !isText && !utf8.Valid(b) { // GeoParquet's WKB starts with 0 or 1
		return Value{Text: hex.EncodeToString(b)}
	}
	return textValue(b)
}

// textValue never spells text in hexadecimal, which would pass for a name.
func textValue(text []byte) Value {
	if !utf8.Valid(text) {
		return Value{Text: string(text), Kind: Garbled}
	}
	return Value{Text: string(text)}
}

func timestampValue(count int64, logical *parquetformat.TimestampType) Value {
	t := time.Unix(0, count)
	switch logical.Unit.Value.(type) {
	case *parquetformat.MilliSeconds:
		t = time.UnixMilli(count)
	case *parquetformat.MicroSeconds:
		t = time.UnixMicro(count)
	}
	text := t.UTC().Format(time.RFC3339Nano)
	if !logical.IsAdjustedToUTC {
		text = strings.TrimSuffix(text, "Z") // a local time, for Options.Timezone to place
	}
	return Value{Text: text}
}

// clockValue spells a time of day.
func clockValue(v parquet.Value, logical *parquetformat.TimeType) Value {
	sinceMidnight := time.Duration(v.Int64())
	switch logical.Unit.Value.(type) {
	case *parquetformat.MilliSeconds:
		sinceMidnight = time.Duration(v.Int32()) * time.Millisecond
	case *parquetformat.MicroSeconds:
		sinceMidnight = time.Duration(v.Int64()) * time.Microsecond
	}
	text := time.Time{}.Add(sinceMidnight).Format("15:04:05.999999999")
	if logical.IsAdjustedToUTC {
		text += "Z"
	}
	return Value{Text: text}
}

// halfFloat reads a sign, 5 bits of exponent and 10 of fraction.
func halfFloat(bits uint16) float64 {
	exponent, fraction := int(bits>>10&0x1f), float64(bits&0x3ff)
	value := math.Ldexp(1024+fraction, exponent-25)
	switch exponent {
	case 0:
		value = math.Ldexp(fraction, -24)
	case 0x1f:
		return math.NaN()
	}
	if bits>>15 == 1 {
		return -value
	}
	return value
}

func jsonValue(text []byte) Value {
	if jsontext.Value(text).IsValid() && (text[0] == '[' || text[0] == '{') {
		return Value{Text: string(text), Kind: JSON}
	}
	return textValue(text)
}

func decimalValue(v parquet.Value, scale int32) Value {
	unscaled := new(big.Int)
	switch v.Kind() {
	case parquet.Int32:
		unscaled.SetInt64(int64(v.Int32()))
	case parquet.Int64:
		unscaled.SetInt64(v.Int64())
	default:
		b := v.ByteArray()
		unscaled.SetBytes(b)
		if len(b) > 0 && b[0] >= 0x80 { // two's complement
			unscaled.Sub(unscaled, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
		}
	}
	scale = max(0, min(scale, 400)) // past any float64
	divisor := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
	return Value{Text: new(big.Rat).SetFrac(unscaled, divisor).FloatString(int(scale)), Kind: Number}
}

package httpjson

import (
	"encoding/base64"
	"math"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"lbs/api/convert"
)

func wireTypeOf(kind protoreflect.Kind) protowire.Type {
	switch kind {
	case protoreflect.StringKind, protoreflect.BytesKind, protoreflect.MessageKind:
		return protowire.BytesType
	case protoreflect.DoubleKind:
		return protowire.Fixed64Type
	case protoreflect.FloatKind:
		return protowire.Fixed32Type
	}
	return protowire.VarintType
}

// scalarWriter's result writes the zero value when it is given no bytes.
func scalarWriter(d protoreflect.FieldDescriptor) valueWriter {
	switch d.Kind() {
	case protoreflect.StringKind:
		return func(dst, value []byte) ([]byte, error) {
			dst, _ = jsontext.AppendQuote(dst, value) // It reports bad UTF-8, which it has replaced.
			return dst, nil
		}
	case protoreflect.BytesKind:
		return func(dst, value []byte) ([]byte, error) {
			return append(base64.StdEncoding.AppendEncode(append(dst, '"'), value), '"'), nil
		}
	case protoreflect.DoubleKind:
		return func(dst, value []byte) ([]byte, error) {
			bits, _ := protowire.ConsumeFixed64(value)
			return appendFloat(dst, math.Float64frombits(bits), 64), nil
		}
	case protoreflect.FloatKind:
		return func(dst, value []byte) ([]byte, error) {
			bits, _ := protowire.ConsumeFixed32(value)
			return appendFloat(dst, float64(math.Float32frombits(bits)), 32), nil
		}
	}
	write := varintWriter(d)
	return func(dst, value []byte) ([]byte, error) {
		n, _ := protowire.ConsumeVarint(value)
		return write(dst, n), nil
	}
}

func varintWriter(d protoreflect.FieldDescriptor) func(dst []byte, n uint64) []byte {
	switch d.Kind() {
	case protoreflect.BoolKind:
		return func(dst []byte, n uint64) []byte { return strconv.AppendBool(dst, n != 0) }
	case protoreflect.Int32Kind:
		return func(dst []byte, n uint64) []byte { return strconv.AppendInt(dst, int64(int32(n)), 10) }
	case protoreflect.Uint32Kind:
		return func(dst []byte, n uint64) []byte { return strconv.AppendUint(dst, uint64(uint32(n)), 10) }
	case protoreflect.Int64Kind:
		return func(dst []byte, n uint64) []byte {
			return append(strconv.AppendInt(append(dst, '"'), int64(n), 10), '"')
		}
	case protoreflect.Uint64Kind:
		return func(dst []byte, n uint64) []byte { return append(strconv.AppendUint(append(dst, '"'), n, 10), '"') }
	case protoreflect.EnumKind:
		values := d.Enum().Values()
		return func(dst []byte, n uint64) []byte {
			if value := values.ByNumber(protoreflect.EnumNumber(n)); value != nil {
				return strconv.AppendQuote(dst, string(value.Name()))
			}
			return strconv.AppendInt(dst, int64(int32(n)), 10)
		}
	}
	// Writers are made as a server starts, so any test of a new field meets this.
	panic("httpjson cannot write " + d.FullName() + ": add its kind to scalarWriter")
}

func appendFloat(dst []byte, f float64, bits int) []byte {
	// As in JavaScript, only numbers outside this range have an exponent.
	const least, greatest = 1e-6, 1e21
	size := math.Abs(f)
	switch {
	case f == 0 || size >= least && size < greatest:
		return strconv.AppendFloat(dst, f, 'f', -1, bits)
	case math.IsNaN(f):
		return append(dst, `"NaN"`...)
	case math.IsInf(f, 1):
		return append(dst, `"Infinity"`...)
	case math.IsInf(f, -1):
		return append(dst, `"-Infinity"`...)
	}
	return strconv.AppendFloat(dst, f, 'e', -1, bits)
}

// wellKnownWriter leaves times and their like, which have forms of their own, to protojson.
func wellKnownWriter(d protoreflect.MessageDescriptor) valueWriter {
	messageType, typeErr := protoregistry.GlobalTypes.FindMessageByName(d.FullName())
	return func(dst, value []byte) ([]byte, error) {
		if typeErr != nil {
			return nil, typeErr
		}
		message := messageType.New().Interface()
		if err := proto.Unmarshal(value, message); err != nil {
			return nil, err
		}
		return convert.JSON.MarshalAppend(dst, message)
	}
}

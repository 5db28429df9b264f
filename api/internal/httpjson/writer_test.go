package httpjson

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"lbs/api/convert"
	"lbs/api/lbsv1"
	"lbs/internal/testkit/seed"
)

var (
	awkwardText = []string{
		"", "a", `"`, `\`, `\u0041`, "/", "</script>", "&", "\x00", "\x1f", "\x7f", "\n", "\t", "\u2028", "\ufffd", "\ufeff",
		"外滩", "😀", "e\u0301", `","id":"`, "}", ",", strings.Repeat("long", 40),
	}
	awkwardNumbers = []float64{
		0, math.Copysign(0, -1), 1, -1, 1e-6, 9.9e-7, 1e21, 9.9e20, 121.4737, 0.1 + 0.2,
		math.MaxFloat64, math.SmallestNonzeroFloat64, math.NaN(), math.Inf(1), math.Inf(-1),
	}
)

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

func fill(random *rand.Rand, message protoreflect.Message) {
	switch m := message.Interface().(type) {
	case *timestamppb.Timestamp:
		m.Seconds, m.Nanos = random.Int64N(1<<33)-1<<30, pick(random, []int32{0, 5e8, 1e3, 1})
		return
	case *durationpb.Duration:
		m.Seconds, m.Nanos = random.Int64N(1<<20), pick(random, []int32{0, 5e8, 1})
		return
	}
	fields := message.Descriptor().Fields()
	for i := range fields.Len() {
		field := fields.Get(i)
		for range random.IntN(3) {
			switch {
			case field.IsMap():
				entries := message.Mutable(field).Map()
				entries.Set(draw(random, field.MapKey(), nil).MapKey(), draw(random, field.MapValue(), entries.NewValue))
			case field.IsList():
				list := message.Mutable(field).List()
				list.Append(draw(random, field, list.NewElement))
			default:
				message.Set(field, draw(random, field, func() protoreflect.Value { return message.NewField(field) }))
			}
		}
	}
}

func draw(random *rand.Rand, field protoreflect.FieldDescriptor, empty func() protoreflect.Value) protoreflect.Value {
	integer := random.Uint64() >> random.IntN(65)
	number := pick(random, []float64{pick(random, awkwardNumbers), math.Float64frombits(random.Uint64()), 1000 * random.NormFloat64()})
	text := pick(random, awkwardText) + pick(random, awkwardText)
	if field.Message() != nil {
		value := empty()
		fill(random, value.Message())
		return value
	}
	return protoreflect.ValueOf(map[protoreflect.Kind]any{
		protoreflect.BoolKind: integer%2 == 0, protoreflect.EnumKind: protoreflect.EnumNumber(integer % 8),
		protoreflect.Int32Kind: int32(integer), protoreflect.Uint32Kind: uint32(integer),
		protoreflect.Int64Kind: -int64(integer), protoreflect.Uint64Kind: integer,
		protoreflect.DoubleKind: number, protoreflect.FloatKind: float32(number),
		protoreflect.StringKind: text, protoreflect.BytesKind: []byte(text),
	}[field.Kind()])
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func parsed(t *testing.T, text []byte) (value any) {
	t.Helper()
	if err := json.Unmarshal(text, &value); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return value
}

// answerTypes returns the answer of every RPC, so that a new field is tested without a word here.
func answerTypes() (types []protoreflect.MessageType) {
	protoregistry.GlobalFiles.RangeFilesByPackage("lbs.v1", func(file protoreflect.FileDescriptor) bool {
		for i := range file.Services().Len() {
			methods := file.Services().Get(i).Methods()
			for j := range methods.Len() {
				types = append(types, must(protoregistry.GlobalTypes.FindMessageByName(methods.Get(j).Output().FullName())))
			}
		}
		return true
	})
	return types
}

func TestWriterAgreesWithProtojson(t *testing.T) {
	random := seed.Rand(t)
	types := answerTypes()
	if len(types) < 20 {
		t.Fatalf("found only %d types", len(types))
	}
	for _, messageType := range types {
		writer := NewWriter(messageType.Descriptor())
		for round := range 60 {
			// Two encodings in a row are one message, with its fields out of order and repeated.
			var encoded []byte
			for range 1 + round%2 {
				part := messageType.New()
				fill(random, part)
				encoded = must(proto.MarshalOptions{}.MarshalAppend(encoded, part.Interface()))
			}
			message := messageType.New().Interface()
			if err := proto.Unmarshal(encoded, message); err != nil {
				t.Fatal(err)
			}
			got, want := must(writer.Append(nil, encoded)), must(convert.JSON.Marshal(message))
			if !reflect.DeepEqual(parsed(t, got), parsed(t, want)) {
				t.Fatalf("%s:\n got %s\nwant %s", messageType.Descriptor().Name(), got, want)
			}
		}
	}
}

// A record from a damaged store must not make a panic, or text that is not JSON.
func FuzzWriter(f *testing.F) {
	f.Add(must(proto.Marshal(&lbsv1.NearbyResponse{Results: []*lbsv1.Result{{Resource: &lbsv1.Resource{Name: "a", Attributes: map[string]string{"b": "c"}}}}})))
	f.Add([]byte("\x0a\x05\x0a\x03\x62\x01\xff"))
	f.Add([]byte("\x0a\x05\x0a"))
	writer := NewWriter(new(lbsv1.NearbyResponse).ProtoReflect().Descriptor())
	f.Fuzz(func(t *testing.T, encoded []byte) {
		if text, err := writer.Append(nil, encoded); err == nil && !json.Valid(text) {
			t.Errorf("%s", text)
		}
	})
}

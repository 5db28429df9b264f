package httpjson

import (
	"errors"
	"slices"
	"strconv"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"
)

var errMalformed = errors.New("an answer is not well-formed protobuf")

// Writer turns the protobuf encoding of one type of message into the JSON that
// convert.JSON gives for it, without building the message. Stored records are
// protobuf, so they go from the cache to JSON in one pass, and a new field
// needs no code here. It is safe for concurrent use.
type Writer struct {
	fields []field
	// byNumber holds, for each field number, one more than its index in fields.
	byNumber []int
}

// field is how one field is written.
type field struct {
	number   protowire.Number
	wireType protowire.Type
	name     string // as in "id":
	// absent is written for a field that is not in the message, unless it is empty.
	absent string
	// open and shut surround a list or a map. They are zero for a single value.
	open, shut byte
	// merged says that the parts of a message that comes twice are joined.
	merged bool
	write  valueWriter
}

// valueWriter appends the JSON of a value, given without its tag and length.
type valueWriter func(dst, value []byte) ([]byte, error)

// NewWriter returns the writer of a type.
// Within the types that are sparse, it leaves zero values out.
func NewWriter(message protoreflect.MessageDescriptor, sparse ...protoreflect.FullName) *Writer {
	return writers{map[protoreflect.FullName]*Writer{}, sparse}.of(message)
}

type writers struct {
	// byName has those made so far, since a type may contain itself.
	byName map[protoreflect.FullName]*Writer
	sparse []protoreflect.FullName
}

func (made writers) of(message protoreflect.MessageDescriptor) *Writer {
	if w := made.byName[message.FullName()]; w != nil {
		return w
	}
	w := new(Writer)
	made.byName[message.FullName()] = w
	for i := range message.Fields().Len() {
		f := made.field(message.Fields().Get(i))
		if slices.Contains(made.sparse, message.FullName()) {
			f.absent = ""
		}
		w.fields = append(w.fields, f)
		for len(w.byNumber) <= int(f.number) {
			w.byNumber = append(w.byNumber, 0)
		}
		w.byNumber[f.number] = i + 1
	}
	return w
}

func (made writers) field(d protoreflect.FieldDescriptor) field {
	f := field{number: d.Number(), wireType: wireTypeOf(d.Kind()), name: strconv.Quote(d.TextName()) + ":"}
	switch {
	case d.IsMap():
		f.open, f.shut = '{', '}'
		f.absent = "{}"
		f.write = entryWriter(made.field(d.MapKey()), made.field(d.MapValue()))
		return f
	case d.Message() == nil:
		f.write = scalarWriter(d)
	case d.Message().ParentFile().Package() == "google.protobuf":
		f.write = wellKnownWriter(d.Message())
	default:
		f.write = made.of(d.Message()).Append
	}
	switch {
	case d.IsList():
		f.open, f.shut = '[', ']'
		f.absent = "[]"
	case d.Message() != nil:
		f.merged = true
	case !d.HasPresence():
		zero, _ := f.write(nil, nil) // A scalar cannot fail.
		f.absent = string(zero)
	}
	return f
}

// found is where a field is in a message.
type found struct {
	count int32
	// first and end span all of its occurrences, and last is where the last one's value begins.
	first, last, end int32
}

// usualFields is how many fields a message may have and need no allocation.
const usualFields = 16

// Append appends the JSON of an encoded message. Its fields may come in any
// order, and the last of a single field's values counts.
func (w *Writer) Append(dst, message []byte) (_ []byte, err error) {
	places := append(make([]found, 0, usualFields), make([]found, len(w.fields))...)
	for at := 0; at < len(message); {
		number, _, value, size := nextField(message[at:])
		if size < 0 {
			return nil, errMalformed
		}
		if int(number) < len(w.byNumber) && w.byNumber[number] > 0 {
			place := &places[w.byNumber[number]-1]
			if place.count == 0 {
				place.first = int32(at)
			}
			place.count++
			place.end = int32(at + size)
			place.last = place.end - int32(len(value))
		}
		at += size
	}
	dst = append(dst, '{')
	for i := range w.fields {
		f, place := &w.fields[i], places[i]
		if place.count == 0 && f.absent == "" {
			continue
		}
		dst = append(dst, f.name...)
		switch {
		case place.count == 0:
			dst = append(dst, f.absent...)
		case f.open != 0:
			dst, err = f.appendAll(dst, message[place.first:place.end])
		case f.merged && place.count > 1:
			dst, err = f.write(dst, f.joined(message[place.first:place.end]))
		default:
			dst, err = f.write(dst, message[place.last:place.end])
		}
		if err != nil {
			return nil, err
		}
		dst = append(dst, ',')
	}
	return shut(dst, '}'), nil
}

// shut ends a list or an object, over the comma after its last member.
func shut(dst []byte, bracket byte) []byte {
	if dst[len(dst)-1] == ',' {
		dst = dst[:len(dst)-1]
	}
	return append(dst, bracket)
}

// appendAll writes a list or a map from well-formed fields, among which are its items.
func (f *field) appendAll(dst, fields []byte) (_ []byte, err error) {
	dst = append(dst, f.open)
	for len(fields) > 0 {
		number, wireType, value, size := nextField(fields)
		fields = fields[size:]
		switch {
		case number != f.number:
		case wireType == f.wireType:
			dst, err = f.write(dst, value)
			dst = append(dst, ',')
		default:
			dst, err = f.appendPacked(dst, value)
		}
		if err != nil {
			return nil, err
		}
	}
	return shut(dst, f.shut), nil
}

func (f *field) appendPacked(dst, values []byte) (_ []byte, err error) {
	for len(values) > 0 && err == nil {
		size := protowire.ConsumeFieldValue(f.number, f.wireType, values)
		if size < 0 {
			return nil, errMalformed
		}
		dst, err = f.write(dst, values[:size])
		dst = append(dst, ',')
		values = values[size:]
	}
	return dst, err
}

func (f *field) joined(fields []byte) (whole []byte) {
	for len(fields) > 0 {
		number, _, value, size := nextField(fields)
		fields = fields[size:]
		if number == f.number {
			whole = append(whole, value...)
		}
	}
	return whole
}

// entryWriter writes an entry of a map. lbs's maps all have text for keys.
func entryWriter(key, value field) valueWriter {
	return func(dst, entry []byte) ([]byte, error) {
		keyBytes, valueBytes, err := firstTwo(entry)
		if err == nil {
			dst, err = key.write(dst, keyBytes)
		}
		if err != nil {
			return nil, err
		}
		return value.write(append(dst, ':'), valueBytes)
	}
}

// firstTwo returns the values of a message's fields 1 and 2, or nil for one that is absent.
func firstTwo(message []byte) (first, second []byte, err error) {
	for len(message) > 0 {
		number, _, value, size := nextField(message)
		switch {
		case size < 0:
			return nil, nil, errMalformed
		case number == 1:
			first = value
		case number == 2:
			second = value
		}
		message = message[size:]
	}
	return first, second, nil
}

// nextField splits off a message's first field. size is negative if it is malformed.
func nextField(message []byte) (number protowire.Number, wireType protowire.Type, value []byte, size int) {
	number, wireType, tagSize := protowire.ConsumeTag(message)
	if tagSize < 0 {
		return 0, 0, nil, tagSize
	}
	rest := message[tagSize:]
	if wireType == protowire.BytesType {
		value, size = protowire.ConsumeBytes(rest)
	} else {
		size = protowire.ConsumeFieldValue(number, wireType, rest)
		value = rest[:max(size, 0)]
	}
	if size < 0 {
		return 0, 0, nil, size
	}
	return number, wireType, value, tagSize + size
}

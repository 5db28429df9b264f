package httpjson

import (
	"bytes"
	"encoding/json"
	"fmt"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// ParseBody reads a JSON body, which may be empty. An unknown field is an
// error. It takes a number or a boolean where the API has text, as in
// {"id": 17, "attributes": {"stars": 4}}, exactly as it is written.
func ParseBody(body []byte, message proto.Message) error {
	if len(bytes.TrimSpace(body)) == 0 {
		return nil
	}
	err := protojson.Unmarshal(body, message)
	if err != nil && !utf8.Valid(body) {
		return fmt.Errorf("the JSON is not UTF-8 at byte %d; convert it from its own encoding, such as GBK or UTF-16", validBytes(body)+1)
	}
	// Unlike json.Valid, this refuses a name given twice, of which quoteScalars would keep the last.
	if err == nil || !jsontext.Value(body).IsValid() {
		return err
	}
	return protojson.Unmarshal(quoteScalars(body, message.ProtoReflect().Descriptor()), message)
}

// validBytes returns how much of a text is UTF-8 from its start.
func validBytes(text []byte) (count int) {
	for {
		r, size := utf8.DecodeRune(text[count:])
		if r == utf8.RuneError && size <= 1 {
			return count
		}
		count += size
	}
}

// quoteScalars rewrites an object for a message. It leaves what does not fit, for the decoder to report.
func quoteScalars(object json.RawMessage, message protoreflect.MessageDescriptor) json.RawMessage {
	return eachMember(object, func(name string, value json.RawMessage) json.RawMessage {
		field := fieldNamed(message, name)
		var items []json.RawMessage
		switch {
		case field == nil:
			return value
		case field.IsMap():
			return eachMember(value, func(_ string, entry json.RawMessage) json.RawMessage { return quoteValue(entry, field.MapValue()) })
		case field.IsList() && json.Unmarshal(value, &items) == nil:
			for i := range items {
				items[i] = quoteValue(items[i], field)
			}
			return encodeOr(items, value)
		}
		return quoteValue(value, field)
	})
}

func quoteValue(value json.RawMessage, field protoreflect.FieldDescriptor) json.RawMessage {
	switch {
	case field.Kind() == protoreflect.MessageKind:
		return quoteScalars(value, field.Message())
	case field.Kind() == protoreflect.StringKind && !bytes.ContainsAny(value[:1], `"[{n`):
		return encodeOr(string(value), value)
	}
	return value
}

func eachMember(object json.RawMessage, rewrite func(name string, value json.RawMessage) json.RawMessage) json.RawMessage {
	var members map[string]json.RawMessage
	if json.Unmarshal(object, &members) != nil {
		return object
	}
	for name, value := range members {
		members[name] = rewrite(name, value)
	}
	return encodeOr(members, object)
}

func encodeOr(value any, otherwise json.RawMessage) json.RawMessage {
	if encoded, err := json.Marshal(value); err == nil {
		return encoded
	}
	return otherwise
}

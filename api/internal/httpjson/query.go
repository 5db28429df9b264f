package httpjson

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"lbs/api/convert"
)

// ParseQuery reads the parameters of a URL. It takes an empty one as absent,
// an enum in any case, and a dotted name as a path. It refuses an unknown one,
// since radius=500 would otherwise mean no limit.
func ParseQuery(query string, message proto.Message) error {
	seen := make([]protoreflect.FieldDescriptor, 0, 16)
	for pair := range strings.SplitSeq(query, "&") {
		name, value, err := unescape(pair)
		if err != nil {
			return err
		}
		// Browsers' libraries add _ to defeat caches.
		if pair == "" || name == "_" {
			continue
		}
		field, err := resolve(message.ProtoReflect().Descriptor(), name)
		switch {
		case err != nil:
			return err
		case value == "":
			continue
		case slices.Contains(seen, field):
			return fmt.Errorf("%s: is given twice", name)
		case !field.IsList():
			seen = append(seen, field)
		}
		if err := set(message, name, field, value); err != nil {
			return err
		}
	}
	return nil
}

func unescape(pair string) (name, value string, err error) {
	name, value, _ = strings.Cut(pair, "=")
	name, err = url.QueryUnescape(name)
	if err != nil {
		return "", "", err
	}
	value, err = url.QueryUnescape(value)
	if err != nil || !utf8.ValidString(name) || !utf8.ValidString(value) {
		return "", "", fmt.Errorf("%.100s: is not percent-encoded UTF-8", name)
	}
	return name, value, nil
}

// resolve returns the field that a name such as days.from stands for.
func resolve(message protoreflect.MessageDescriptor, name string) (protoreflect.FieldDescriptor, error) {
	for rest := name; ; {
		part, deeper, dotted := strings.Cut(rest, ".")
		field := fieldNamed(message, part)
		if field == nil || dotted && (field.Message() == nil || field.Cardinality() == protoreflect.Repeated) {
			return nil, fmt.Errorf("%.100s: there is no such parameter; use %s", name, fieldNames(message.Fields()))
		}
		if !dotted {
			return field, nil
		}
		message = field.Message()
		rest = deeper
	}
}

func set(message proto.Message, path string, field protoreflect.FieldDescriptor, value string) error {
	values := []string{value}
	switch {
	case field.Kind() == protoreflect.EnumKind:
		values[0] = strings.ToUpper(value)
	case field.IsList() && field.Name() == "category":
		values = convert.Categories(values)
	case field.IsList() && field.Kind() == protoreflect.Int32Kind:
		values = strings.Split(strings.ReplaceAll(value, " ", ""), ",")
	case field.Kind() == protoreflect.MessageKind:
		// The + of a time zone arrives as a space unless the caller escapes it.
		values[0] = strings.ReplaceAll(value, " ", "+")
	}
	for _, value := range values {
		if err := runtime.PopulateFieldFromPath(message, path, value); err != nil {
			return err
		}
	}
	return nil
}

func fieldNamed(message protoreflect.MessageDescriptor, name string) protoreflect.FieldDescriptor {
	if field := message.Fields().ByTextName(name); field != nil {
		return field
	}
	return message.Fields().ByJSONName(name)
}

func fieldNames(fields protoreflect.FieldDescriptors) string {
	names := make([]string, fields.Len())
	for i := range names {
		names[i] = fields.Get(i).TextName()
	}
	return strings.Join(names, ", ")
}

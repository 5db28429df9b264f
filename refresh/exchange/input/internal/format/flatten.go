package format

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"lbs/grid/geometry"
)

// Flattener turns JSON objects into records. The members of a nested object
// get dotted names, such as location.lat. Its zero value is ready for use.
type Flattener struct {
	record, rebuilt Record
	nameBytes       int

	input   bytes.Buffer
	decoder jsontext.Decoder
}

// Flatten reads one object, which may be a GeoJSON or Esri feature, or an Overpass
// element. It returns nil for an element that only gives shape to another.
func (f *Flattener) Flatten(object []byte) (*Record, error) {
	f.record.reset(0)
	f.nameBytes = 0
	if len(object) > MaxRowBytes {
		return nil, errLongRow
	}
	if bytes.Count(object, []byte("["))+bytes.Count(object, []byte("{")) > MaxDepth {
		if _, err := valueLength(object, true); errors.Is(err, errDeep) {
			return nil, err
		}
	}
	f.input = *bytes.NewBuffer(object)
	f.decoder.Reset(&f.input)
	if f.decoder.PeekKind() != '{' {
		return nil, fmt.Errorf("%.40q is not a JSON object with named fields", object)
	}
	err := f.members("")
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		near := object[min(int(syntax.ByteOffset), len(object)):]
		if bytes.HasPrefix(near, []byte("NaN")) {
			if mended := withoutNaN(object); len(mended) != len(object) {
				return f.Flatten(mended)
			}
		}
		return nil, fmt.Errorf("the JSON is invalid at %.30q: %w", near, syntax.Err)
	} else if err != nil {
		return nil, err
	}
	if _, err := f.decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, errors.New("there is more after the JSON object: put one on each line")
	}
	switch kind := f.record.Get("type").Text; {
	case strings.EqualFold(kind, "Feature") || f.record.looksLikeFeature():
		return &f.rebuilt, rebuildFeature(&f.rebuilt, &f.record)
	case (kind == "node" || kind == "way" || kind == "relation") && f.record.Get("id").Kind == Number:
		return rebuildElement(&f.rebuilt, &f.record)
	case f.record.looksLikeEsriFeature():
		return &f.rebuilt, rebuildEsriFeature(&f.rebuilt, &f.record)
	}
	return &f.record, nil
}

func (f *Flattener) members(prefix string) error {
	if _, err := f.decoder.ReadToken(); err != nil {
		return err
	}
	for f.decoder.PeekKind() != '}' {
		token, err := f.decoder.ReadToken()
		if err != nil {
			return err
		}
		name := prefix + token.String()
		if f.nameBytes += len(name); f.nameBytes > MaxRowBytes {
			return errLongRow
		}
		if len(f.record.Names) == MaxColumns {
			return errWideRow
		}
		if err := f.member(name); err != nil {
			return err
		}
	}
	_, err := f.decoder.ReadToken()
	return err
}

func (f *Flattener) member(name string) error {
	kind := f.decoder.PeekKind()
	if kind == '{' && !staysWhole(name) {
		first := len(f.record.Names)
		err := f.members(name + ".")
		f.record.joinGeometry(name, first)
		return err
	}
	if kind == '{' || kind == '[' {
		raw, err := f.decoder.ReadValue()
		value := Value{Kind: JSON}
		if err == nil && len(bytes.Trim(raw[1:len(raw)-1], jsonSpace)) > 0 { // Amap writes [] for nothing
			compact := raw.Clone()
			err = compact.Compact()
			value.Text = string(compact)
		}
		f.record.add(name, value)
		return err
	}
	token, err := f.decoder.ReadToken()
	switch {
	case err != nil:
		return err
	case kind == 'n':
		f.record.add(name, Value{})
	case kind == '0':
		f.record.add(name, Value{Text: token.String(), Kind: Number})
	default:
		f.record.add(name, Value{Text: token.String()})
	}
	return nil
}

var stringOrNaN = regexp.MustCompile(`(?s)"(?:[^"\\]|\\.)*"?|NaN`)

// withoutNaN puts null for the NaN that Python writes for a missing number.
func withoutNaN(object []byte) []byte {
	return stringOrNaN.ReplaceAllFunc(object, func(match []byte) []byte {
		if match[0] == 'N' {
			return []byte("null")
		}
		return match
	})
}

// staysWhole is true of the object that holds a resource's attributes.
func staysWhole(name string) bool {
	return strings.EqualFold(strings.TrimPrefix(name, "properties."), "attributes")
}

// joinGeometry makes one value again of the members from first on, if they are
// those of a GeoJSON geometry, whose type says how to read its coordinates.
func (r *Record) joinGeometry(name string, first int) {
	object := Record{Names: r.Names[first:], Values: r.Values[first:]}
	kind := object.Get(name + ".type").Text
	member := "coordinates"
	if kind == "GeometryCollection" {
		member = "geometries"
	}
	content := object.Get(name + "." + member)
	if kind == "" || name != "geometry" && (content.Kind != JSON || !geometry.IsGeoJSONType(kind)) {
		return
	}
	if content.Kind != JSON {
		content.Text = ""
	}
	text := `{"type":` + quote(kind) + `,"` + member + `":` + cmp.Or(content.Text, "null")
	if crs := object.Get(name + ".crs.properties.name").Text; crs != "" {
		text += `,"crs":` + quote(crs)
	}
	r.truncate(first)
	r.add(name, Value{Text: text + "}", Kind: JSON})
}

func quote(text string) string {
	quoted, _ := jsontext.AppendQuote(nil, text) // what is not UTF-8 is replaced
	return string(quoted)
}

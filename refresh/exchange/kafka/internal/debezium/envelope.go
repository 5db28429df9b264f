// Package debezium reads a Kafka record of JSON: one of Debezium's change
// events, or a plain object, either with or without Kafka Connect's schema.
package debezium

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// Op is what a record says about its row.
type Op int

// The operations.
const (
	// Put gives the whole row.
	Put Op = iota
	// Patch gives only the columns that changed.
	Patch
	// Delete may give some of the old row.
	Delete
	// Tombstone is a record with no value.
	Tombstone
	// Nothing names no row.
	Nothing
)

// Row is columns by name. Values are as encoding/json gives them, with
// json.Number for numbers, and with decimals, times and geometries decoded.
type Row = map[string]any

// Record is a decoded Kafka record.
type Record struct {
	Op  Op
	Row Row
	// Key is the primary key. One that is not an object has the name "".
	Key Row
	// Source is nil for a plain object.
	Source *Source
	// FromTable is set for a database's row: a change event, or a plain object
	// that shows signs of having been flattened by ExtractNewRecordState.
	FromTable bool
	// Untyped is set for a row that came without a schema to explain its numbers.
	Untyped bool
}

// Removes reports whether the record says that its row is gone.
func (r *Record) Removes() bool { return r.Op == Delete || r.Op == Tombstone }

// HasNamedKey reports whether the key is an object, as Kafka Connect writes it.
func (r *Record) HasNamedKey() bool { return len(r.Key) > 0 && r.Key[""] == nil }

// Decoder remembers the schemas that it has met. Its zero value is ready, and
// it is not safe for concurrent use.
type Decoder struct{ schemas map[string]*schema }

const maxSchemas = 64

var errNotObject = errors.New("the message is not a JSON object")

// Decode reads one record.
func (d *Decoder) Decode(key, value []byte) (Record, error) {
	record := Record{Op: Tombstone, Key: d.key(key), Untyped: true}
	record.FromTable = record.HasNamedKey()
	if len(value) == 0 {
		return record, nil
	}
	payload, typed, err := d.unwrap(value)
	if err != nil || payload == nil {
		return record, err
	}
	object, ok := payload.(Row)
	if !ok {
		return record, errNotObject
	}
	op, _ := object["op"].(string)
	source, _ := object["source"].(Row)
	_, hasBefore := object["before"]
	_, hasAfter := object["after"]
	if op == "" || !hasBefore && !hasAfter && source["connector"] == nil {
		record.Op = Put
		record.Row = object
		record.FromTable = record.FromTable || object["__deleted"] != nil || object["__op"] != nil
		record.Untyped = !typed
		return record, nil
	}
	record.Source = readSource(source, op == "r")
	record.FromTable = true
	record.Untyped = !typed && record.Source.Connector != mongoDB
	return record, record.readEnvelope(op, object)
}

func (r *Record) readEnvelope(op string, envelope Row) (err error) {
	if r.Source.Connector == mongoDB {
		r.Key = documentKey(r.Key)
	}
	switch op {
	case "c", "r", "u":
		r.Op = Put
		r.Row, err = image(envelope["after"])
		if err != nil || r.Row != nil {
			return err
		}
		if description, ok := envelope["updateDescription"].(Row); ok {
			r.Op = Patch
			r.Row, err = updatedFields(description)
			return err
		}
		return fmt.Errorf("the change %q has no \"after\"", op)
	case "d":
		r.Op = Delete
		r.Row, err = image(envelope["before"])
		return err
	case "m":
		r.Op = Nothing
		return nil
	case "t":
		r.Op = Nothing
		r.Source.Boundary = Truncate
		return nil
	}
	return fmt.Errorf("%.20q is not an operation of Debezium's", op)
}

// image reads "before" or "after", which for MongoDB is JSON within a string.
func image(value any) (Row, error) {
	if text, ok := value.(string); ok {
		document, err := parse([]byte(text))
		if err != nil {
			return nil, err
		}
		value = plainDocument(document)
	}
	row, ok := value.(Row)
	if !ok && value != nil {
		return nil, errors.New("the changed row is not a JSON object")
	}
	return row, nil
}

// key takes what is not JSON as text.
func (d *Decoder) key(key []byte) Row {
	if len(key) == 0 {
		return nil
	}
	value, _, err := d.unwrap(key)
	if row, ok := value.(Row); ok {
		return row
	}
	if err != nil || value == nil {
		value = string(key)
	}
	return Row{"": value}
}

// unwrap parses a key or a value, and applies its schema if it has one.
func (d *Decoder) unwrap(data []byte) (value any, typed bool, err error) {
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	if len(data) > 0 && data[0] == 0 {
		return nil, false, errors.New("the message looks like Avro or Protobuf: set Kafka Connect's converters to JsonConverter")
	}
	if !utf8.Valid(data) {
		return nil, false, errors.New("the message is not UTF-8")
	}
	var wrapper map[string]json.RawMessage
	if !bytes.Contains(data, []byte(`"payload"`)) || json.Unmarshal(data, &wrapper) != nil || !isWrapper(wrapper) {
		value, err = parse(data)
		return value, false, err
	}
	s, err := d.schema(wrapper["schema"])
	if err != nil {
		return nil, false, err
	}
	if value, err = parse(wrapper["payload"]); err != nil {
		return nil, false, err
	}
	value, err = s.decode(value)
	return value, s != nil, err
}

func isWrapper(object map[string]json.RawMessage) bool {
	return object["payload"] != nil && (len(object) == 1 || len(object) == 2 && object["schema"] != nil)
}

func (d *Decoder) schema(text []byte) (*schema, error) {
	s, known := d.schemas[string(text)]
	if known || text == nil {
		return s, nil
	}
	if err := json.Unmarshal(text, &s); err != nil {
		return nil, fmt.Errorf("the schema is invalid: %w", err)
	}
	if d.schemas == nil || len(d.schemas) == maxSchemas {
		d.schemas = map[string]*schema{}
	}
	d.schemas[string(text)] = s
	return s, nil
}

// parse keeps every digit of a number, since ids go beyond 2^53.
func parse(data []byte) (value any, err error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		return nil, fmt.Errorf("the JSON is invalid: %w", err)
	}
	if strings.TrimSpace(string(data[decoder.InputOffset():])) != "" {
		return nil, errors.New("there is more after the JSON object: send one in each message")
	}
	return value, nil
}

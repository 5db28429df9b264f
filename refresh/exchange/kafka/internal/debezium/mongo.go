package debezium

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// plainDocument replaces the wrappers of MongoDB's extended JSON by their values.
func plainDocument(value any) any {
	switch value := value.(type) {
	case []any:
		for i := range value {
			value[i] = plainDocument(value[i])
		}
	case Row:
		for name, member := range value {
			value[name] = plainDocument(member)
		}
		return unwrapped(value)
	}
	return value
}

func unwrapped(object Row) any {
	for name, member := range object {
		switch name {
		case "$oid", "$uuid", "$symbol":
			return member
		case "$numberInt", "$numberLong", "$numberDouble", "$numberDecimal":
			if number, err := parse([]byte(fmt.Sprint(member))); err == nil {
				return number
			}
			return member // NaN or Infinity
		case "$date":
			if millis, err := strconv.ParseInt(fmt.Sprint(member), 10, 64); err == nil {
				return time.UnixMilli(millis).UTC().Format(time.RFC3339Nano)
			}
			return member
		case "$binary":
			if inner, ok := member.(Row); ok {
				member = inner["base64"]
			}
			if raw, err := base64.StdEncoding.DecodeString(fmt.Sprint(member)); err == nil {
				return hex.EncodeToString(raw)
			}
		}
	}
	return object
}

// documentKey reads a key whose "id" is the document's _id, as JSON within a string.
func documentKey(key Row) Row {
	text, _ := key["id"].(string)
	id, err := parse([]byte(text))
	if err != nil {
		return key
	}
	return Row{"_id": plainDocument(id)}
}

// DocumentID undoes the wrapping of an id in a tombstone's key, which does not
// say that it is MongoDB's. It returns any other text as it is.
func DocumentID(key Row) Row {
	if text, _ := key["id"].(string); len(key) == 1 && json.Valid([]byte(text)) && strings.ContainsAny(text[:1], `{"`) {
		return documentKey(key)
	}
	return key
}

// updatedFields reads an update that came without the whole document.
func updatedFields(description Row) (Row, error) {
	row, err := image(description["updatedFields"])
	if err != nil {
		return nil, err
	}
	if row == nil {
		row = Row{}
	}
	removed, _ := description["removedFields"].([]any)
	for _, name := range removed {
		row[fmt.Sprint(name)] = nil
	}
	truncated, _ := description["truncatedArrays"].([]any)
	nested := len(truncated) > 0
	for name := range row {
		nested = nested || strings.Contains(name, ".")
	}
	if nested {
		return nil, errors.New("the update changes part of a field and lacks the document: set capture.mode=change_streams_update_full")
	}
	return row, nil
}

package debezium

import (
	"encoding/base64"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

// Unavailable stands for a large value that an update left alone, and that
// PostgreSQL therefore did not send.
const Unavailable = "__debezium_unavailable_value"

// unavailableUUID is the UUID that Debezium derives from that name.
const unavailableUUID = "b68a35a7-17ad-35b3-af2a-ae46edb4545a"

var unavailableBase64 = base64.StdEncoding.EncodeToString([]byte(Unavailable))

// IsUnavailable recognises that placeholder in the type of any column: text,
// bytes, an array of those, of UUIDs or of integers, or an hstore.
func IsUnavailable(value any) bool {
	switch value := value.(type) {
	case string:
		if strings.HasPrefix(value, `{"`+Unavailable) {
			hstore, err := parse([]byte(value))
			return err == nil && IsUnavailable(hstore)
		}
		return value == Unavailable || value == unavailableBase64 || value == unavailableUUID
	case Row:
		return len(value) == 1 && value[Unavailable] == Unavailable
	case []any:
		if len(value) == 1 {
			return IsUnavailable(value[0])
		}
		return slices.EqualFunc(value, []byte(Unavailable), func(element any, letter byte) bool {
			return element == json.Number(strconv.Itoa(int(letter)))
		})
	}
	return false
}

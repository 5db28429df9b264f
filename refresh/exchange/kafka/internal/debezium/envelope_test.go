package debezium

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

func decode(t *testing.T, key, value string) Record {
	t.Helper()
	record, err := new(Decoder).Decode([]byte(key), []byte(value))
	if err != nil {
		t.Fatalf("%s: %v", value, err)
	}
	return record
}

func TestOperations(t *testing.T) {
	const mongo = `"source":{"connector":"mongodb"}`
	for _, c := range []struct {
		key, value string
		op         Op
		row        string
		fromTable  bool
	}{
		{"7", `{"id":9007199254740993}`, Put, "map[id:9007199254740993]", false},
		{"7", "\ufeff" + `{"op":"a plain column"}`, Put, "map[op:a plain column]", false},
		{`{"id":7}`, `{"id":7}`, Put, "map[id:7]", true},
		{"7", `{"id":7,"__deleted":"false"}`, Put, "map[__deleted:false id:7]", true},
		{"7", "", Tombstone, "map[]", false},
		{"7", `{"schema":null,"payload":null}`, Tombstone, "map[]", false},
		{"", `{"op":"u","before":{"id":1},"after":{"id":2}}`, Put, "map[id:2]", true},
		{"", `{"op":"d","before":{"id":1},"after":null}`, Delete, "map[id:1]", true},
		{"", `{"op":"t","source":{"connector":"postgresql"}}`, Nothing, "map[]", true},
		{"", `{"op":"m","source":{"connector":"postgresql"}}`, Nothing, "map[]", true},
		{"", `{"op":"c","after":"{\"_id\":{\"$oid\":\"ab\"},\"at\":{\"$date\":1000}}",` + mongo + `}`, Put, "map[_id:ab at:1970-01-01T00:00:01Z]", true},
		{"", `{"op":"u","updateDescription":{"updatedFields":"{\"a\":1}","removedFields":["b"]},` + mongo + `}`, Patch, "map[a:1 b:<nil>]", true},
	} {
		got := decode(t, c.key, c.value)
		if got.Op != c.op || fmt.Sprint(got.Row) != c.row || got.FromTable != c.fromTable {
			t.Errorf("%s is %+v", c.value, got)
		}
	}
}

func TestRefusals(t *testing.T) {
	for value, want := range map[string]string{
		"\x00\x00\x00\x00\x01":    "Avro",
		"{\"a\":\"\xff\"}":        "UTF-8",
		`{"a":1}{"a":2}`:          "one in each message",
		`[1]`:                     "not a JSON object",
		`{"op":"u","after":null}`: `no "after"`,
		`{"op":"x","after":{}}`:   "not an operation",
		`{"op":"u","after":null,"updateDescription":{"updatedFields":"{\"a.b\":1}"}}`:                 "capture.mode",
		`{"schema":{"type":"bytes","name":"Decimal","parameters":{"scale":"9999"}},"payload":"AQ=="}`: "out of range",
	} {
		if _, err := new(Decoder).Decode(nil, []byte(value)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", value, err, want)
		}
	}
}

func TestValuesThatASchemaExplains(t *testing.T) {
	for _, c := range []struct{ schema, value, want string }{
		{`"type":"bytes","name":"org.apache.kafka.connect.data.Decimal","parameters":{"scale":"2"}`, `"/zg="`, "-2.00"},
		{`"type":"struct","name":"io.debezium.data.VariableScaleDecimal"`, `{"scale":3,"value":"BNI="}`, "1.234"},
		{`"name":"io.debezium.time.Date"`, "21915", "2030-01-01"},
		{`"name":"io.debezium.time.Date"`, "2146033979", "infinity"},
		{`"name":"io.debezium.time.MicroTimestamp"`, "1893456000000001", "2030-01-01 00:00:00.000001"},
		{`"type":"array","items":{"name":"io.debezium.time.Time"}`, "[60000]", "[00:01:00]"},
		{`"type":"bytes","name":"io.debezium.data.Bits"`, `"AAE="`, "256"},
		{`"type":"bytes"`, `"` + unavailableBase64 + `"`, Unavailable},
		{`"type":"int32","optional":true,"default":100`, "null", "<nil>"},
	} {
		got := decode(t, "", fmt.Sprintf(`{"schema":{"fields":[{"field":"v",%s}]},"payload":{"v":%s}}`, c.schema, c.value))
		if fmt.Sprint(got.Row["v"]) != c.want || got.Untyped {
			t.Errorf("%s as {%s} is %+v, want %s", c.value, c.schema, got, c.want)
		}
	}
}

func TestPlaceholders(t *testing.T) {
	for text, want := range map[string]bool{
		`"` + Unavailable + `"`: true, `["` + unavailableUUID + `"]`: true, fmt.Sprintf(`{%q:%[1]q}`, Unavailable): true,
		`"about ` + Unavailable + `"`: false, `[]`: false, `null`: false,
	} {
		var value any
		if err := json.Unmarshal([]byte(text), &value); err != nil || IsUnavailable(value) != want {
			t.Errorf("%s: want %v; %v", text, want, err)
		}
	}
}

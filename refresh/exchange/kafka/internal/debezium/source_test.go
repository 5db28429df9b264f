package debezium

import "testing"

func sourceOf(t *testing.T, op, members string) *Source {
	t.Helper()
	return decode(t, "", `{"op":"`+op+`","after":{},"source":{`+members+`}}`).Source
}

func TestPositionsRiseWithTheLog(t *testing.T) {
	for _, log := range [][]string{
		{`"lsn":255`, `"lsn":256`, `"lsn":70000`},
		{`"file":"b.999999","pos":8,"row":2`, `"file":"b.999999","pos":9,"row":1`, `"file":"b.1000000","pos":4`},
		{`"commit_lsn":"0a"`, `"commit_lsn":"0a","change_lsn":"09","event_serial_no":1`, `"commit_lsn":"0b","change_lsn":"01"`},
		{`"connector":"mongodb","ts_ms":1000,"ord":300`, `"connector":"mongodb","ts_ms":2000,"ord":1`},
	} {
		last := ""
		for _, members := range log {
			source := sourceOf(t, "u", members)
			if source.Position <= last || source.Ceiling < source.Position {
				t.Errorf("%s is at %x, after %x", members, source.Position, last)
			}
			last = source.Position
		}
	}
	if source := sourceOf(t, "r", `"snapshot":"incremental","lsn":5`); source.Position != "" {
		t.Errorf("an incremental snapshot's row is at %x", source.Position)
	}
}

func TestBoundaries(t *testing.T) {
	for marker, want := range map[string]Boundary{
		"first": SnapshotStart, "first_in_data_collection": SnapshotStart, "last": SnapshotEnd, "last_in_data_collection": SnapshotEnd,
		"true": NoBoundary, "incremental": NoBoundary,
	} {
		if got := sourceOf(t, "r", `"snapshot":"`+marker+`"`).Boundary; got != want {
			t.Errorf("%s is boundary %d, want %d", marker, got, want)
		}
	}
	truncate := sourceOf(t, "t", `"db":"shard1","table":"hotel"`)
	if truncate.Boundary != Truncate || truncate.Table == sourceOf(t, "c", `"db":"shard2","table":"hotel"`).Table {
		t.Errorf("a TRUNCATE is %+v", truncate)
	}
}

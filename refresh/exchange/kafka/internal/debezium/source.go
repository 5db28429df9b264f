package debezium

import (
	"encoding/binary"
	"encoding/json"
	"math"
	"strconv"
	"strings"
)

// The connectors that get special treatment.
const (
	PostgreSQL = "postgresql"
	mongoDB    = "mongodb"
)

// Source is where in its database's log a change stands.
type Source struct {
	Connector string
	// Position is compared as bytes. It is empty if the connector gives none.
	Position string
	// Ceiling is the highest position that an earlier change to the row may
	// have. It can be above Position, since positions do not always rise.
	Ceiling string
	// Millis is the Unix time of the change in the database.
	Millis   int64
	Snapshot bool
	// Table tells apart those that are routed to one topic.
	Table    string
	Boundary Boundary
}

// Boundary is what a change event says of its whole table. Stores hold these numbers.
type Boundary int

// The boundaries. A snapshot of one row has only an end.
const (
	NoBoundary Boundary = iota
	SnapshotStart
	SnapshotEnd
	Truncate
)

// snapshotMarkers has none for an incremental snapshot, whose rows do not say where it ends.
var snapshotMarkers = map[string]Boundary{
	"first": SnapshotStart, "first_in_data_collection": SnapshotStart,
	"last": SnapshotEnd, "last_in_data_collection": SnapshotEnd,
}

// sourceBlock is the "source" member of a change event.
type sourceBlock Row

func (b sourceBlock) number(name string) int64 {
	text, _ := b[name].(json.Number)
	n, _ := text.Int64()
	return n
}

func (b sourceBlock) text(name string) string {
	s, _ := b[name].(string)
	return s
}

// previousCommit returns the lsn at which the transaction before this one
// committed, or 0. PostgreSQL's connector writes `["COMMIT","LSN"]` in a string.
func (b sourceBlock) previousCommit() int64 {
	var sequence []json.Number
	if json.Unmarshal([]byte(b.text("sequence")), &sequence) != nil || len(sequence) == 0 {
		return 0
	}
	lsn, _ := sequence[0].Int64()
	return lsn
}

func readSource(block sourceBlock, snapshot bool) *Source {
	s := &Source{Connector: block.text("connector"), Millis: block.number("ts_ms"), Snapshot: snapshot}
	s.Table = strings.Join([]string{block.text("db"), block.text("schema"), block.text("table"), block.text("collection")}, ".")
	s.Boundary = snapshotMarkers[block.text("snapshot")]
	switch {
	case block.text("snapshot") == "incremental":
		// Its position is the stream's at some moment, and says nothing of the row.
	case block.number("lsn") > 0:
		// An insert is logged before it waits for the transaction that deletes
		// its key. It has the lower lsn, though it commits later.
		s.Position = ordered(block.number("lsn"))
		s.Ceiling = ordered(block.previousCommit())
	case block.text("file") != "" && block.number("pos") > 0:
		// The statements of a compressed transaction share a pos, and each counts its rows from 0.
		file := binlogNumber(block.text("file"))
		s.Position = ordered(file, block.number("pos"), block.number("row"))
		s.Ceiling = ordered(file, block.number("pos"), math.MaxInt64)
	case block.text("commit_lsn") != "":
		// Both are hexadecimal of a fixed width. A snapshot has no change_lsn.
		s.Position = block.text("commit_lsn") + block.text("change_lsn") + ordered(block.number("event_serial_no"))
	case s.Connector == mongoDB && !snapshot && s.Millis > 0:
		s.Position = ordered(s.Millis/1000, block.number("ord"))
	}
	s.Ceiling = max(s.Ceiling, s.Position)
	return s
}

// binlogNumber reads the number in a name such as binlog.999999, which outgrows its zeros.
func binlogNumber(file string) int64 {
	number, _ := strconv.ParseInt(file[strings.LastIndexByte(file, '.')+1:], 10, 64)
	return number
}

func ordered(numbers ...int64) string {
	var position []byte
	for _, n := range numbers {
		position = binary.BigEndian.AppendUint64(position, uint64(max(n, 0)))
	}
	return string(position)
}

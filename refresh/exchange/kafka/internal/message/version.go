package message

import (
	"encoding/binary"

	"lbs/internal/base/wire"
)

// version is what the index keeps of an id's last message, to know a replay or a stale change.
//
//	partition(4) | offset | sent | source(4) | changed | digest(4) | provisional(1) | position | owner(4) | table(4) | base
//
// In format 2 it ends after the position.
type version struct {
	// Where the message is in Kafka, and its timestamp in milliseconds.
	partition    uint32 // a hash, of the topic too
	offset, sent int64

	// Where the change is in its source's own order, and when it was made there.
	source   uint32 // a hash of the kind of position
	position string // empty if no message has had one
	changed  int64
	// digest tells two changes apart that share a position. It is 0 if the last
	// message had no position, and the one here is an earlier message's.
	digest uint32
	// provisional marks a row of PostgreSQL's snapshot. A transaction that was
	// open as it began commits after it, with a lower position.
	provisional bool

	// owner and table are hashes of the topic and the table that last gave the whole row, or 0.
	owner, table uint32
	// base is the owner's last version, if another topic has changed some fields since.
	base string
}

// arrival is a message's version, and how far its position can be trusted.
type arrival struct {
	version
	// ceiling is the highest position that an earlier change to the row may have.
	ceiling string
	// rough marks a position that a later change may have lower by any amount,
	// such as the time at which its transaction began.
	rough bool
	// A patch changes some fields. A message that claims its id gives or deletes a whole row.
	removes, patch, claims bool
}

// verdict says whether a message is to be applied.
type verdict int

const (
	stale verdict = iota
	news
	// newsIfGone is for a message that looks old, but may begin a deleted id's second life.
	newsIfGone
)

func newsIf(condition bool) verdict {
	if condition {
		return news
	}
	return stale
}

// clockSlack is the milliseconds by which a source's times may be out of order.
const clockSlack = 5000

// judge returns the version to store if the message is applied, and whether it should be.
func (a arrival) judge(stored string) (string, verdict) {
	last, ok := decodeVersion(stored)
	if !ok {
		return a.encode(), news
	}
	samePartition := a.partition == last.partition
	switch {
	case samePartition && a.offset <= last.offset && a.sent <= last.sent:
		// The time matters: a topic that was made anew starts its offsets again, but not its clock.
		return stored, stale
	case a.removes && a.claims && !samePartition && a.isTiedWith(last):
		// A new primary key is a delete and an insert at one position, and the insert stands.
		return stored, stale
	case a.position == "":
		return a.inherit(last).encode(), newsIf(samePartition || a.sent >= last.sent)
	case a.source != last.source || a.position > last.position:
		return a.encode(), news
	case a.position == last.position:
		return a.encode(), newsIf(a.digest != last.digest)
	case last.provisional && !a.provisional:
		return a.encode(), newsIf(a.changed > last.changed-clockSlack)
	case samePartition:
		return a.encode(), a.judgeLaterOffset(last)
	}
	// A lower position at a later time is a log that began again, after a failover or a restore.
	return a.encode(), newsIf(a.changed > last.changed+clockSlack)
}

func (a arrival) isTiedWith(last version) bool {
	if a.position == "" {
		return a.sent == last.sent && a.owner == last.owner
	}
	return a.source == last.source && a.position == last.position && a.owner == last.owner
}

// judgeLaterOffset is for a message with a lower position than the one before
// it in its partition. Kafka's order wins unless all else says that the message
// was sent again. To apply a repeat does brief harm, since the messages after
// it are repeated too, but to drop news loses it for good.
func (a arrival) judgeLaterOffset(last version) verdict {
	switch {
	case a.rough || a.ceiling >= last.position || a.changed > last.changed:
		return news
	case last.digest == 0:
		return newsIfGone
	}
	return stale
}

// inherit keeps the last known position for a message that has none.
func (v version) inherit(last version) version {
	last.partition = v.partition
	last.offset = v.offset
	last.sent = v.sent
	last.digest = 0
	last.owner = v.owner
	last.table = v.table
	last.base = v.base
	return last
}

func (v version) encode() string {
	data := binary.LittleEndian.AppendUint32(nil, v.partition)
	data = binary.AppendUvarint(data, uint64(v.offset))
	data = binary.AppendUvarint(data, uint64(v.sent))
	data = binary.LittleEndian.AppendUint32(data, v.source)
	data = binary.AppendUvarint(data, uint64(v.changed))
	data = binary.LittleEndian.AppendUint32(data, v.digest)
	data = wire.AppendBool(data, v.provisional)
	data = wire.AppendBytes(data, v.position)
	data = binary.LittleEndian.AppendUint32(data, v.owner)
	data = binary.LittleEndian.AppendUint32(data, v.table)
	return string(wire.AppendBytes(data, v.base))
}

func decodeVersion(stored string) (version, bool) {
	r := wire.NewReader([]byte(stored))
	v := version{
		partition: r.Uint32(), offset: int64(r.Uvarint()), sent: int64(r.Uvarint()),
		source: r.Uint32(), changed: int64(r.Uvarint()), digest: r.Uint32(), provisional: r.Bool(), position: r.Text(),
	}
	if r.More() {
		v.owner = r.Uint32()
		v.table = r.Uint32()
		v.base = r.Text()
	}
	return v, r.Err() == nil
}

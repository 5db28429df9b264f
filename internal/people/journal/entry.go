package journal

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"lbs/grid"
	"lbs/index/event"
	"lbs/index/store"
	"lbs/internal/base/wire"
	"lbs/internal/people/ranking"
)

// Entry is a stored event or tag. Its slices alias the bytes it was read from.
//
//	length | key(8) | kinds of id present(1) | flags(1) | time | ids… |
//	an event's  resource | page | event id | request id | [ spot(8) ] | [ amount(8) ] | [ time of receipt ]
//	or a tag's  dimension | label | weight(8) | time of import
type Entry struct {
	// Raw is the whole of that.
	Raw []byte
	// Key is the same for two entries that count as one.
	Key uint64
	// Micros is the Unix time in microseconds; 0 for a tag with no date.
	Micros int64
	// IDs has nil for the kinds that are absent.
	IDs [event.Kinds][]byte

	Strength           ranking.Strength
	Resource, Page     []byte
	EventID, RequestID []byte
	// Received is when an event with a guest's id reached lbs. For any other, it is Micros.
	Received int64
	Spot     grid.Spot
	Located  bool
	// Amount is an order's cost or a tag's weight, and NaN if there is none.
	Amount float64

	IsTag            bool
	Dimension, Label []byte
	Imported         int64
}

// The low two bits of the flags are those of the strength.
const (
	flagLocated = 4 << iota
	flagAmount
	flagTag
	flagFeedback // the strength's third bit
	flagReceived

	strengthMask = 3
	// flagsAt is where the flags are after the length.
	flagsAt = 9
)

var strengths = map[event.Type]ranking.Strength{
	event.View: ranking.Viewed, event.Click: ranking.Clicked, event.Visit: ranking.Visited, event.Order: ranking.Ordered,
	event.Save: ranking.Saved, event.Dislike: ranking.Disliked, event.Cancel: ranking.Cancelled,
}

func appendHead(body []byte, ids []event.ID, flags byte, micros int64) []byte {
	var kinds byte
	for _, id := range ids {
		kinds |= 1 << id.Kind
	}
	body = binary.AppendUvarint(append(body, kinds, flags), uint64(micros))
	for _, id := range ids {
		body = wire.AppendBytes(body, id.Value)
	}
	return body
}

func appendEntry(dst []byte, key uint64, body []byte) []byte {
	return append(binary.LittleEndian.AppendUint64(binary.AppendUvarint(dst, uint64(8+len(body))), key), body...)
}

// appendEvent encodes a valid event that has the given ids, at least one.
func appendEvent(dst []byte, e *event.Event, ids []event.ID) []byte {
	strength := strengths[e.Action()]
	flags := byte(strength & strengthMask)
	if strength > strengthMask {
		flags |= flagFeedback
	}
	if e.Position != nil {
		flags |= flagLocated
	}
	if e.Amount != nil {
		flags |= flagAmount
	}
	var buffer [256]byte
	body := appendHead(buffer[:0], ids, flags, e.Time.UnixMicro())
	resourceID, eventID := e.ResourceID, e.EventID
	if event.IsPlaceholder(resourceID) {
		resourceID = ""
	}
	if event.IsPlaceholder(eventID) {
		eventID = ""
	}
	for _, text := range []string{resourceID, e.Page, eventID, e.RequestID} {
		body = wire.AppendBytes(body, text)
	}
	if e.Position != nil {
		body = binary.LittleEndian.AppendUint64(body, uint64(e.Position.Spot()))
	}
	if e.Amount != nil {
		body = wire.AppendFloat64(body, *e.Amount)
	}
	if eventID == "" {
		return appendEntry(dst, xxhash.Sum64(body), body)
	}
	// Two people's apps may well number their events alike, and a cancel may bear its order's id.
	name := ids[0].String() + "\x00" + eventID
	if strength == ranking.Cancelled {
		name += "\x00cancel"
	}
	return appendEntry(dst, xxhash.Sum64String(name), body)
}

// receivedAt returns the bytes of an event that has no time of receipt, with one. Its key stays the same.
func (e *Entry) receivedAt(now time.Time) []byte {
	_, lengthBytes := binary.Uvarint(e.Raw)
	rest := binary.AppendUvarint(slices.Clone(e.Raw[lengthBytes:]), uint64(now.UnixMicro()))
	rest[flagsAt] |= flagReceived
	return wire.AppendBytes(nil, rest)
}

func appendTag(dst []byte, t *event.Tag, user event.ID, imported time.Time) []byte {
	var micros int64
	if !t.Date.IsZero() {
		micros = t.Date.UnixMicro()
	}
	body := appendHead(nil, []event.ID{user}, flagTag, micros)
	body = wire.AppendFloat64(wire.AppendBytes(wire.AppendBytes(body, t.Group()), strings.TrimSpace(t.Label)), t.Weight)
	key := xxhash.Sum64(body)
	return appendEntry(dst, key, binary.AppendUvarint(body, uint64(imported.UnixMicro())))
}

// Read decodes the first entry of a segment into e, and returns the rest.
func (e *Entry) Read(segment []byte) (rest []byte, err error) {
	size, n := binary.Uvarint(segment)
	if n <= 0 || size > uint64(len(segment)-n) {
		return nil, wire.ErrCorrupt
	}
	end := n + int(size)
	r := wire.NewReader(segment[n:end])
	*e = Entry{Raw: segment[:end:end], Key: r.Uint64(), Amount: math.NaN()}
	kinds, flags := r.Byte(), r.Byte()
	e.Micros = int64(r.Uvarint())
	e.Received = e.Micros
	if kinds == 0 || kinds >= 1<<event.Kinds || e.Micros < 0 {
		r.Fail()
	}
	for kind := range e.IDs {
		if kinds&(1<<kind) != 0 {
			e.IDs[kind] = r.Bytes()
		}
	}
	e.IsTag = flags&flagTag != 0
	if e.IsTag {
		e.Dimension, e.Label, e.Amount, e.Imported = r.Bytes(), r.Bytes(), r.Float64(), int64(r.Uvarint())
		return segment[end:], r.Err()
	}
	e.Strength = ranking.Strength(flags & strengthMask)
	if flags&flagFeedback != 0 {
		e.Strength += strengthMask + 1
	}
	e.Resource, e.Page, e.EventID, e.RequestID = r.Bytes(), r.Bytes(), r.Bytes(), r.Bytes()
	e.Located = flags&flagLocated != 0
	if e.Located {
		e.Spot = grid.Spot(r.Uint64())
	}
	if flags&flagAmount != 0 {
		e.Amount = r.Float64()
	}
	if flags&flagReceived != 0 {
		e.Received = int64(r.Uvarint())
	}
	return segment[end:], r.Err()
}

// date is an entry's time, or for a tag with none, that of its import.
func (e *Entry) date() int64 {
	if e.IsTag && e.Micros == 0 {
		return e.Imported
	}
	return e.Micros
}

// Event returns the event that an entry stores. Its position is within a centimetre of the one given.
func (e *Entry) Event() event.Event {
	told := event.Event{
		Time: time.UnixMicro(e.Micros).UTC(), ResourceID: string(e.Resource), Page: string(e.Page),
		EventID: string(e.EventID), RequestID: string(e.RequestID),
	}
	for kind, id := range e.IDs {
		*told.Field(event.Kind(kind)) = string(id)
	}
	for name, strength := range strengths {
		if strength == e.Strength {
			told.Type = name
		}
	}
	if e.Located {
		told.Position = new(e.Spot.Point())
	}
	if !math.IsNaN(e.Amount) {
		told.Amount = new(e.Amount)
	}
	return told
}

// Tag returns the tag that an entry stores.
func (e *Entry) Tag() event.Tag {
	tag := event.Tag{UserID: string(e.IDs[event.User]), Dimension: string(e.Dimension), Label: string(e.Label), Weight: e.Amount}
	if e.Micros != 0 {
		tag.Date = time.UnixMicro(e.Micros).UTC()
	}
	return tag
}

// Each calls visit with each entry of a segment. visit must not keep the pointer.
func Each(segment []byte, visit func(*Entry) error) (err error) {
	var e Entry
	for len(segment) > 0 && err == nil {
		if segment, err = e.Read(segment); err == nil {
			err = visit(&e)
		}
	}
	return err
}

// eachInRow is Each for every segment of a row.
func eachInRow(row store.Row, visit func(*Entry) error) error {
	for _, column := range row.Columns {
		if err := Each(column.Value, visit); err != nil {
			return err
		}
	}
	return nil
}

// AppendKeys appends the keys of e's ids, in order of kind.
func (e *Entry) AppendKeys(keys []Key) []Key {
	for kind, id := range e.IDs {
		if id != nil {
			keys = append(keys, KeyOf(event.Kind(kind), id))
		}
	}
	return keys
}

// FirstKey returns the key of e's strongest id, under which it is filed.
func (e *Entry) FirstKey() Key {
	kind := slices.IndexFunc(e.IDs[:], func(id []byte) bool { return id != nil })
	return KeyOf(event.Kind(kind), e.IDs[kind])
}

// Compare orders entries by time, and those of one time always alike.
func (e *Entry) Compare(other *Entry) int {
	return cmp.Or(cmp.Compare(e.Micros, other.Micros), e.Strength.Compare(other.Strength), cmp.Compare(e.Key, other.Key))
}

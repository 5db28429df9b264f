package derived

import (
	"context"
	"encoding/binary"
	"math"
	"slices"
	"strings"
	"time"

	"lbs/index/store"
	"lbs/internal/base/wire"
	"lbs/internal/people/journal"
	"lbs/internal/people/ranking"
)

const (
	// MaxFollowed is how many of a person's ids a server reads live events for.
	MaxFollowed = 16
	// MaxPaired is how many links between a person's accounts a server knows.
	MaxPaired = 64
)

// History is what a server needs to rank for a person.
type History struct {
	// Followed are the ids most likely to be used again, accounts first.
	Followed []journal.Key
	Likings  []Liking
	// Choices are the latest, in time order.
	Choices []Choice
	// Paired are accounts that came in one event, and so are one human's. Others may only have shared a device.
	Paired []journal.Pair
	// List is stored in columns of its own.
	List []ranking.Entry
}

// Liking is an imported label that names a category.
type Liking struct {
	ranking.Liking
	// Day is what its weight fades from. It is 0 if that does not fade.
	Day uint32
}

// LikingsAt returns the likings with their weights faded to a time, and kept between 0 and 1.
func (h *History) LikingsAt(now time.Time) []ranking.Liking {
	likings := make([]ranking.Liking, len(h.Likings))
	for i, liking := range h.Likings {
		dated := Labels{Day: liking.Day}
		weight := liking.Weight * float32(dated.FadeBy(DayOf(max(0, now.UnixMicro()))))
		likings[i] = ranking.Liking{Category: liking.Category, Weight: max(0, min(1, weight))}
	}
	return likings
}

// Choice is an event at a numbered place.
type Choice struct {
	// Key is the low half of the entry's, to tell whether a live event is this one.
	Key      uint32
	Time     int64 // Unix seconds
	Place    int32
	Strength ranking.Strength
	// Author is the event's strongest id.
	Author journal.Key
}

// The columns of a person's row of kindRanking, after their id.
const (
	columnGuest   = "g"
	columnHistory = "h"
	columnList    = "l"
)

// History writes all but the list.
func (w *Writer) History(ctx context.Context, person PersonID, h *History) error {
	return w.add(ctx, personKey(w.run, kindRanking, person), personColumn(person)+columnHistory, h.encode())
}

// GuestHistory writes what one of a person's guest ids did, which is all that a query under that id may know.
func (w *Writer) GuestHistory(ctx context.Context, person PersonID, guest journal.Key, choices []Choice) error {
	return w.add(ctx, personKey(w.run, kindRanking, person), guestColumn(person, guest), (&History{Choices: choices}).encode())
}

func guestColumn(person PersonID, guest journal.Key) string {
	return personColumn(person) + columnGuest + string(guest[:])
}

// encode gives the following, where each [ ] starts with its count.
//
//	[ followed key(12) ] | [ category(4) weight(4) ] | [ key(4) seconds since the last, place << 3 | strength ] |
//	[ author's key(12) ] | each choice's author, by number | [ paired key(12) ] | each liking's day
func (h *History) encode() []byte {
	data := appendKeys(make([]byte, 0, 64+len(h.Followed)*keyBytes+11*len(h.Choices)), h.Followed)
	data = binary.AppendUvarint(data, uint64(len(h.Likings)))
	for _, liking := range h.Likings {
		data = wire.AppendFloat32(binary.LittleEndian.AppendUint32(data, uint32(liking.Category)), liking.Weight)
	}
	data = binary.AppendUvarint(data, uint64(len(h.Choices)))
	var (
		last    int64
		authors []journal.Key
		numbers []byte
	)
	numberOf := map[journal.Key]int{}
	for _, c := range h.Choices {
		data = binary.LittleEndian.AppendUint32(data, c.Key)
		data = binary.AppendUvarint(data, uint64(c.Time-last))
		data = binary.AppendUvarint(data, uint64(c.Place)<<ranking.StrengthBits|uint64(c.Strength))
		last = c.Time
		if _, known := numberOf[c.Author]; !known {
			numberOf[c.Author] = len(authors)
			authors = append(authors, c.Author)
		}
		numbers = binary.AppendUvarint(numbers, uint64(numberOf[c.Author]))
	}
	data = append(appendKeys(data, authors), numbers...)
	var paired []journal.Key
	for _, pair := range h.Paired {
		paired = append(paired, pair[:]...)
	}
	data = appendKeys(data, paired)
	for _, liking := range h.Likings {
		data = binary.AppendUvarint(data, uint64(liking.Day))
	}
	return data
}

func appendKeys(dst []byte, keys []journal.Key) []byte {
	dst = binary.AppendUvarint(dst, uint64(len(keys)))
	for _, key := range keys {
		dst = append(dst, key[:]...)
	}
	return dst
}

func readKeys(r *wire.Reader) []journal.Key {
	keys := make([]journal.Key, r.Count(keyBytes))
	for i := range keys {
		keys[i] = readKey(r)
	}
	return keys
}

func readKey(r *wire.Reader) (key journal.Key) {
	binary.LittleEndian.PutUint64(key[:], r.Uint64())
	binary.LittleEndian.PutUint32(key[8:], r.Uint32())
	return key
}

func (h *History) decode(data []byte) error {
	r := wire.NewReader(data)
	h.Followed = readKeys(&r)
	h.Likings = make([]Liking, r.Count(8))
	for i := range h.Likings {
		h.Likings[i].Liking = ranking.Liking{Category: ranking.Category(r.Uint32()), Weight: r.Float32()}
	}
	h.Choices = make([]Choice, r.Count(6))
	var last int64
	for i := range h.Choices {
		key, since, packed := r.Uint32(), r.Uvarint(), r.Uvarint()
		last += int64(since & math.MaxUint32)
		h.Choices[i] = Choice{
			Key: key, Time: last, Place: int32(packed >> ranking.StrengthBits & math.MaxInt32),
			Strength: ranking.Strength(packed & (1<<ranking.StrengthBits - 1)),
		}
	}
	authors := readKeys(&r)
	for i := range h.Choices {
		number := readBelow(&r, len(authors))
		if len(authors) > 0 {
			h.Choices[i].Author = authors[number]
		}
	}
	for paired := readKeys(&r); len(paired) >= 2; paired = paired[2:] {
		h.Paired = append(h.Paired, journal.Pair(paired))
	}
	for i := range h.Likings {
		h.Likings[i].Day = uint32(r.Uvarint())
	}
	return r.Err()
}

// ranksPerColumn trades the cost of a cell against that of reading a top ten.
const ranksPerColumn = 100

// List writes a person's list as columns that sort by rank.
func (w *Writer) List(ctx context.Context, person PersonID, list []ranking.Entry) error {
	rank := uint16(1)
	for run := range slices.Chunk(list, ranksPerColumn) {
		column := binary.BigEndian.AppendUint16([]byte(personColumn(person)+columnList), rank)
		if err := w.add(ctx, personKey(w.run, kindRanking, person), string(column), appendEntries(nil, run)); err != nil {
			return err
		}
		rank += ranksPerColumn
	}
	return nil
}

// entryBytes is the least that an entry takes.
const entryBytes = 5

// appendEntries writes  count | [ place, category(2) first(1) second(1) ].
func appendEntries(dst []byte, entries []ranking.Entry) []byte {
	dst = binary.AppendUvarint(dst, uint64(len(entries)))
	for _, e := range entries {
		dst = binary.LittleEndian.AppendUint16(binary.AppendUvarint(dst, uint64(e.Place)), e.Category)
		dst = append(dst, byte(e.First), byte(e.Second))
	}
	return dst
}

func readEntries(r *wire.Reader) []ranking.Entry {
	entries := make([]ranking.Entry, r.Count(entryBytes))
	for i := range entries {
		place, rest := r.Uvarint(), r.Uint32()
		entries[i] = ranking.Entry{
			Place: int32(place & math.MaxInt32), Category: uint16(rest), First: ranking.Level(rest >> 16), Second: ranking.Level(rest >> 24),
		}
	}
	return entries
}

// History reads a person's history and list. Both are empty for someone unknown.
func (p Person) History(ctx context.Context) (History, error) {
	prefix := personColumn(p.ID)
	return p.history(ctx, store.Range{Start: prefix + columnHistory, End: store.Prefix(prefix + columnList).End})
}

// GuestHistory reads what Writer.GuestHistory wrote, if anything.
func (p Person) GuestHistory(ctx context.Context, guest journal.Key) (History, error) {
	return p.history(ctx, store.Only(guestColumn(p.ID, guest)))
}

func (p Person) history(ctx context.Context, columns store.Range) (h History, err error) {
	row, err := p.Layer.store.Get(ctx, store.People, personKey(p.Layer.Run, kindRanking, p.ID), columns)
	for _, column := range row.Columns {
		if err != nil {
			break
		}
		if !strings.HasPrefix(column.Name, personColumn(p.ID)+columnList) {
			err = h.decode(column.Value)
			continue
		}
		list := wire.NewReader(column.Value)
		h.List = append(h.List, readEntries(&list)...)
		err = list.Err()
	}
	return h, err
}

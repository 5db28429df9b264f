package derived

import (
	"context"
	"encoding/binary"
	"slices"
	"time"

	"lbs/index/event"
	"lbs/internal/base/wire"
	"lbs/internal/people/journal"
)

// Identity is a person's ids, and why they are one person.
type Identity struct {
	Person PersonID
	// IDs are in order of kind and then of first use.
	IDs   []event.ID
	Links []Link
	// Buckets are the journal's that hold entries of theirs under a shared id.
	Buckets []int
}

// Link says that two ids, given by their places in IDs, came in one event.
type Link struct {
	A, B   int
	First  time.Time
	Events int
}

// Identity writes  [ kind(1) value ] | [ a b microseconds events ] | [ bucket ].
func (w *Writer) Identity(ctx context.Context, person PersonID, ids *IDSet, links []Link, buckets []int) error {
	parts := [][]byte{binary.AppendUvarint(nil, uint64(ids.Before(event.Kinds)))}
	for kind := range ids {
		parts = append(parts, ids[kind].encoded)
	}
	tail := binary.AppendUvarint(nil, uint64(len(links)))
	for _, link := range links {
		tail = appendNumbers(tail, int64(link.A), int64(link.B), link.First.UnixMicro(), int64(link.Events))
	}
	tail = binary.AppendUvarint(tail, uint64(len(buckets)))
	for _, bucket := range buckets {
		tail = binary.AppendUvarint(tail, uint64(bucket))
	}
	return w.addParts(ctx, personKey(w.run, kindIdentity, person), personColumn(person), slices.Concat(append(parts, tail)...))
}

func appendNumbers(dst []byte, numbers ...int64) []byte {
	for _, n := range numbers {
		dst = binary.AppendUvarint(dst, uint64(n))
	}
	return dst
}

func appendID(dst []byte, id event.ID) []byte {
	return wire.AppendBytes(append(dst, byte(id.Kind)), id.Value)
}

func readID(r *wire.Reader) event.ID {
	return event.ID{Kind: event.Kind(readBelow(r, event.Kinds)), Value: r.Text()}
}

// readBelow reads a number that must be less than limit.
func readBelow(r *wire.Reader, limit int) int {
	n := r.Uvarint()
	if n >= uint64(limit) {
		r.Fail()
		return 0
	}
	return int(n)
}

func readTime(r *wire.Reader) time.Time { return time.UnixMicro(int64(r.Uvarint())).UTC() }

func decodeIdentity(person PersonID, data []byte) (*Identity, error) {
	r := wire.NewReader(data)
	identity := &Identity{Person: person, IDs: make([]event.ID, r.Count(2))}
	for i := range identity.IDs {
		identity.IDs[i] = readID(&r)
	}
	identity.Links = make([]Link, r.Count(4))
	for i := range identity.Links {
		identity.Links[i] = Link{readBelow(&r, len(identity.IDs)), readBelow(&r, len(identity.IDs)), readTime(&r), int(r.Uvarint())}
	}
	identity.Buckets = make([]int, r.Count(1))
	for i := range identity.Buckets {
		identity.Buckets[i] = readBelow(&r, journal.Buckets)
	}
	return identity, r.Err()
}

// Identity reads a person's identity, which is nil for someone unknown.
func (p Person) Identity(ctx context.Context) (*Identity, error) {
	return readValue(ctx, p, kindIdentity, decodeIdentity)
}

// EachIdentity calls visit with everyone, in order of person id.
func (r *Reader) EachIdentity(ctx context.Context, visit func(*Identity) error) error {
	return eachValue(ctx, r, kindIdentity, decodeIdentity, visit)
}

// SharedID is an id that links nobody, because it touches too many accounts.
type SharedID struct {
	ID       event.ID
	Accounts int
}

// SharedIDs writes  [ kind(1) value accounts ].
func (w *Writer) SharedIDs(ctx context.Context, shared []SharedID) error {
	var data []byte
	for _, s := range shared {
		data = binary.AppendUvarint(appendID(data, s.ID), uint64(s.Accounts))
	}
	return w.blob(ctx, kindShared, 0, data)
}

func decodeSharedIDs(data []byte) (shared []SharedID, err error) {
	r := wire.NewReader(data)
	for r.More() {
		shared = append(shared, SharedID{readID(&r), int(r.Uvarint())})
	}
	return shared, r.Err()
}

// SharedIDs reads the ids that link nobody.
func (r *Reader) SharedIDs(ctx context.Context) ([]SharedID, error) {
	if r.Run == 0 {
		return nil, nil
	}
	data, err := r.blob(ctx, r.Run, kindShared, 0)
	if err != nil {
		return nil, err
	}
	return decodeSharedIDs(data)
}

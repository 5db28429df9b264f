package derived

import (
	"context"
	"encoding/binary"
	"math"
	"time"

	"lbs/index/event"
	"lbs/index/store"
	"lbs/internal/base/wire"
	"lbs/internal/people/journal"
)

// Contribution is what a linked group adds to the totals, so that a later refresh can subtract
// that and work on them again. A linked group is one person, or several whom only cuts keep apart.
type Contribution struct {
	People []PersonID
	Counts Counts
	// Newest is the time of their latest event.
	Newest time.Time
	// IDs have these people as their owners.
	IDs     []journal.Key
	Buckets []BucketRef
	// Regions hold their excerpts.
	Regions []int
	// SharedLinks has an element for each of their accounts that each shared id touches.
	SharedLinks []SharedLink
}

// BucketRef says that a bucket of the journal has entries whose first id that is not shared is this one.
type BucketRef struct {
	Bucket int
	ID     journal.Key
}

// SharedLink is a shared id, and the kind of an account.
type SharedLink struct {
	Shared journal.Key
	Kind   event.Kind
}

// Encode gives the following.
//
//	[ person(8) ] | counts | microseconds | [ key(12) ] | [ bucket key(12) ] | [ region ] | [ key(12) kind(1) ]
func (s *Contribution) Encode() []byte {
	data := binary.AppendUvarint(make([]byte, 0, 64+keyBytes*(len(s.IDs)+len(s.Buckets))), uint64(len(s.People)))
	for _, person := range s.People {
		data = binary.LittleEndian.AppendUint64(data, uint64(person))
	}
	for _, count := range s.Counts.fields() {
		data = appendNumbers(data, int64(*count))
	}
	data = appendKeys(appendNumbers(data, s.Newest.UnixMicro()), s.IDs)
	data = binary.AppendUvarint(data, uint64(len(s.Buckets)))
	for _, bucketRef := range s.Buckets {
		data = append(appendNumbers(data, int64(bucketRef.Bucket)), bucketRef.ID[:]...)
	}
	data = binary.AppendUvarint(data, uint64(len(s.Regions)))
	for _, region := range s.Regions {
		data = appendNumbers(data, int64(region))
	}
	data = binary.AppendUvarint(data, uint64(len(s.SharedLinks)))
	for _, touch := range s.SharedLinks {
		data = append(append(data, touch.Shared[:]...), byte(touch.Kind))
	}
	return data
}

// DecodeContribution reverses Encode.
func DecodeContribution(data []byte) (*Contribution, error) {
	r := wire.NewReader(data)
	s := &Contribution{People: make([]PersonID, r.Count(8))}
	for i := range s.People {
		s.People[i] = PersonID(r.Uint64())
	}
	for _, count := range s.Counts.fields() {
		*count = readBelow(&r, math.MaxInt)
	}
	s.Newest = readTime(&r)
	s.IDs = readKeys(&r)
	for range r.Count(keyBytes) {
		s.Buckets = append(s.Buckets, BucketRef{readBelow(&r, journal.Buckets), readKey(&r)})
	}
	for range r.Count(1) {
		s.Regions = append(s.Regions, readBelow(&r, math.MaxInt32))
	}
	for range r.Count(keyBytes) {
		s.SharedLinks = append(s.SharedLinks, SharedLink{readKey(&r), event.Kind(readBelow(&r, accountKinds))})
	}
	if len(s.People) == 0 {
		r.Fail()
	}
	return s, r.Err()
}

// Contribution writes a contribution under each of its people.
func (w *Writer) Contribution(ctx context.Context, s *Contribution) error {
	data := s.Encode()
	for _, person := range s.People {
		if err := w.addParts(ctx, personKey(w.run, kindContribution, person), personColumn(person), data); err != nil {
			return err
		}
	}
	return nil
}

// Contribution reads that of a person's group. It is nil once Forget has removed it.
func (p Person) Contribution(ctx context.Context) (*Contribution, error) {
	return readValue(ctx, p, kindContribution, func(_ PersonID, data []byte) (*Contribution, error) { return DecodeContribution(data) })
}

func retiredColumn(person PersonID, run uint32) string {
	return string(binary.BigEndian.AppendUint32([]byte(personColumn(person)), run))
}

// Retire supersedes all that an earlier run wrote of a group, but for the owners of its ids.
func (w *Writer) Retire(ctx context.Context, run uint32, s *Contribution) error {
	for _, person := range s.People {
		keys := []string{personKey(w.run, kindRetired, person)}
		for _, region := range s.Regions {
			keys = append(keys, excerptKey(w.run, region, person.Cohort()))
		}
		for _, key := range keys {
			if err := w.add(ctx, key, retiredColumn(person, run), []byte{}); err != nil {
				return err
			}
		}
	}
	return nil
}

// Retired reports whether a layer supersedes a person's rows in theirs.
func (r *Reader) Retired(ctx context.Context, p Person) (bool, error) {
	for _, layer := range r.Stack {
		if layer.Run == p.Layer.Run {
			break
		}
		row, err := r.store.Get(ctx, store.People, personKey(layer.Run, kindRetired, p.ID), store.Only(retiredColumn(p.ID, p.Layer.Run)))
		if err != nil || len(row.Columns) > 0 {
			return err == nil, err
		}
	}
	return false, nil
}

// erasedKey spreads people over few rows, since each refresh reads them all.
func erasedKey(run uint32, cohort int) string {
	return rowKey(saltOf(run), run, kindErased, uint32(cohort))
}

// markErased removes a person's excerpts. It leaves their contribution, which holds only hashes and counts, for the next refresh to take back.
func (p Person) markErased(ctx context.Context) error {
	contribution, err := p.Contribution(ctx)
	if err != nil || contribution == nil {
		return err
	}
	note := store.Row{Key: erasedKey(p.Layer.Run, p.ID.Cohort()), Columns: []store.Column{{Name: personColumn(p.ID), Value: []byte{}}}}
	if err := p.Layer.store.Put(ctx, store.People, note); err != nil {
		return err
	}
	for _, region := range contribution.Regions {
		if err := p.Layer.store.DeleteColumns(ctx, store.People, excerptKey(p.Layer.Run, region, p.ID.Cohort()), personColumn(p.ID)); err != nil {
			return err
		}
	}
	return nil
}

// EachErased calls visit with the people of some cohorts whom erasures have touched, in any layer.
func (r *Reader) EachErased(ctx context.Context, from, to int, visit func(Person) error) error {
	for _, layer := range r.Stack {
		err := r.store.Scan(ctx, store.People, store.Range{Start: erasedKey(layer.Run, from), End: erasedKey(layer.Run, to)}, func(row store.Row) error {
			for _, column := range row.Columns {
				if len(column.Name) != len(personColumn(0)) {
					return wire.ErrCorrupt
				}
				if err := visit(Person{PersonID(binary.BigEndian.Uint64([]byte(column.Name))), layer}); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Forget removes the last trace of an erased person who has since been retired.
func (p Person) Forget(ctx context.Context) error {
	if err := p.eraseColumns(ctx, kindContribution); err != nil {
		return err
	}
	return p.Layer.store.DeleteColumns(ctx, store.People, erasedKey(p.Layer.Run, p.ID.Cohort()), personColumn(p.ID))
}

package journal

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"maps"
	"slices"
	"time"

	"lbs/index/event"
	"lbs/index/store"
)

// erasuresRow has a column for each erasure that some generation may not reflect:
//
//	a random name → the keys of the ids(12 each)
const erasuresRow = "people.erasures"

// Subject is someone to erase.
type Subject struct {
	// IDs are theirs. Purge adds those that their events show to be theirs too.
	IDs map[Key]bool
	// Accounts are those of IDs that are accounts.
	Accounts []event.ID
	// Buckets hold entries of theirs that are filed under a shared id.
	Buckets []int
	// Free reports whether an id that came with one of theirs is nobody else's.
	Free func(ctx context.Context, id Key) (bool, error)
	// only, if set, spares the entries that it does not block.
	only Tombstones
	// rounds has the ids in the order in which surveys found them, and inRounds says which it has.
	rounds   [][]Key
	inRounds map[Key]bool
}

// Add makes an id the subject's.
func (s *Subject) Add(id event.ID) {
	key := KeyOf(id.Kind, id.Value)
	if !s.IDs[key] && id.Kind.Account() {
		s.Accounts = append(s.Accounts, id)
	}
	s.IDs[key] = true
}

// addRound makes a round of the ids that are in none, and reports whether there were any.
func (s *Subject) addRound() bool {
	ids := slices.DeleteFunc(slices.Collect(maps.Keys(s.IDs)), func(id Key) bool { return s.inRounds[id] })
	if len(ids) == 0 {
		return false
	}
	s.rounds = append(s.rounds, ids)
	s.inRounds = maps.Clone(s.IDs)
	return true
}

// owns reports whether an entry with those ids is the subject's: it names
// them, and it does not name another's account first.
func (s *Subject) owns(ids []Key) bool {
	if ids[0].Kind().Account() {
		return s.IDs[ids[0]]
	}
	return slices.ContainsFunc(ids, func(id Key) bool { return s.IDs[id] })
}

// Survey finds a subject's other ids as Purge does, and counts their entries. It writes nothing.
func (j *Journal) Survey(ctx context.Context, subject *Subject) (int, error) {
	p, err := j.survey(ctx, subject)
	return p.count(), err
}

func (j *Journal) survey(ctx context.Context, subject *Subject) (*purge, error) {
	p := &purge{journal: j, subject: subject, entries: map[int]map[uint64]bool{}, segments: map[[2]string][]byte{}, asked: map[Key]bool{}, copies: map[Key][]uint64{}}
	// Each round may find ids that the one before did not look for.
	for round := 0; round < len(subject.rounds) || subject.addRound(); round++ {
		ids := subject.rounds[round]
		buckets := slices.Clone(subject.Buckets)
		for _, id := range ids {
			buckets = append(buckets, id.Bucket())
		}
		slices.Sort(buckets)
		if err := p.find(ctx, ids, slices.Compact(buckets)); err != nil {
			return p, err
		}
	}
	return p, nil
}

// Purge removes a subject's entries, and returns how many there were. It keeps
// hashes of those and of the ids, so that neither a running refresh nor a replay
// of old logs brings them back.
func (j *Journal) Purge(ctx context.Context, subject *Subject) (int, error) {
	p, err := j.survey(ctx, subject)
	if err != nil {
		return 0, err
	}
	until := max(time.Now().UnixMicro(), p.latest)
	tombstones := Tombstones{}
	for id := range subject.IDs {
		tombstones[id] = until
	}
	if err := j.PutTombstones(ctx, tombstones); err != nil {
		return 0, err
	}
	return p.count(), p.remove(ctx)
}

// PurgeBlocked removes the entries that some tombstones would have kept out. It reads the whole journal.
func (j *Journal) PurgeBlocked(ctx context.Context, tombstones Tombstones) error {
	subject := &Subject{IDs: map[Key]bool{}, only: tombstones, Free: func(context.Context, Key) (bool, error) { return false, nil }}
	for id := range tombstones {
		subject.IDs[id] = true
	}
	for bucket := range Buckets {
		subject.Buckets = append(subject.Buckets, bucket)
	}
	p, err := j.survey(ctx, subject)
	if err != nil {
		return err
	}
	return p.remove(ctx)
}

// remove marks the entries that were found as erased, and then deletes them.
func (p *purge) remove(ctx context.Context) error {
	j := p.journal
	marks := batch{store: j.store}
	for bucket, keys := range p.entries {
		for some := range slices.Chunk(slices.Sorted(maps.Keys(keys)), segmentBytes/8) {
			var value []byte
			for _, key := range some {
				value = binary.LittleEndian.AppendUint64(value, key)
			}
			if err := marks.add(ctx, rowKey(bucket, rowErased, nil), string(contentName(value)), value); err != nil {
				return err
			}
		}
	}
	if err := marks.flush(ctx); err != nil {
		return err
	}
	for at, segment := range p.segments {
		keys := p.entries[bucketOf(at[0])]
		if err := j.filter(ctx, at[0], store.Column{Name: at[1], Value: segment}, func(e *Entry) bool { return keys[e.Key] }); err != nil {
			return err
		}
	}
	return p.deleteCopies(ctx)
}

// deleteCopies starts with the rows that were found last, so that whatever led to a row is still there if it fails.
func (p *purge) deleteCopies(ctx context.Context) error {
	others := slices.DeleteFunc(slices.Collect(maps.Keys(p.copies)), func(id Key) bool { return p.subject.IDs[id] })
	for _, ids := range slices.Backward(append(p.subject.rounds, others)) {
		copies := liveCopies{}
		for _, id := range ids {
			for _, entry := range p.copies[id] {
				copies.add(id, entry)
			}
		}
		if err := copies.delete(ctx, p.journal.store); err != nil {
			return err
		}
	}
	return nil
}

type purge struct {
	journal *Journal
	subject *Subject
	asked   map[Key]bool
	// entries has the subject's keys by bucket, and segments what holds them, by row and column.
	entries  map[int]map[uint64]bool
	segments map[[2]string][]byte
	// copies has the live columns to delete, by the id of their row.
	copies map[Key][]uint64
	// latest is the time of the newest entry, which may be ahead of the clock.
	latest int64
}

func (p *purge) count() (entries int) {
	for _, keys := range p.entries {
		entries += len(keys)
	}
	return entries
}

func (p *purge) find(ctx context.Context, ids []Key, buckets []int) error {
	live, err := p.journal.Live(ctx, ids)
	for _, e := range slices.Concat(live...) {
		if err != nil {
			return err
		}
		var owned bool
		if owned, err = p.consider(ctx, &e); owned {
			for _, id := range e.AppendKeys(nil) {
				p.copies[id] = append(p.copies[id], e.Key)
			}
		}
	}
	for _, bucket := range buckets {
		if err != nil {
			return err
		}
		stored := store.Range{Start: rowKey(bucket, rowImported, nil), End: rowKey(bucket, rowArchived+1, nil)}
		err = p.journal.store.Scan(ctx, store.Events, stored, func(row store.Row) error {
			for _, column := range row.Columns {
				err := Each(column.Value, func(e *Entry) error {
					owned, err := p.consider(ctx, e)
					if owned {
						p.segments[[2]string{row.Key, column.Name}] = column.Value
					}
					return err
				})
				if err != nil {
					return err
				}
			}
			return nil
		})
	}
	return err
}

func (p *purge) consider(ctx context.Context, e *Entry) (owned bool, err error) {
	var buffer [event.Kinds]Key
	ids := e.AppendKeys(buffer[:0])
	if !p.subject.owns(ids) || p.subject.only != nil && !p.subject.only.blocks(e) {
		return false, nil
	}
	bucket := ids[0].Bucket()
	if p.entries[bucket] == nil {
		p.entries[bucket] = map[uint64]bool{}
	}
	p.entries[bucket][e.Key] = true
	p.latest = max(p.latest, e.Micros)
	for _, id := range ids {
		if p.subject.IDs[id] || p.asked[id] {
			continue
		}
		p.asked[id] = true
		free, err := p.subject.Free(ctx, id)
		if err != nil {
			return true, err
		}
		if free {
			p.subject.Add(event.ID{Kind: id.Kind(), Value: string(e.IDs[id.Kind()])})
		}
	}
	return true, nil
}

// NoteErasure tells every server and refresh that these ids are purged, and forgets their cuts.
func (j *Journal) NoteErasure(ctx context.Context, ids []Key) error {
	notes := store.Row{Key: erasuresRow}
	for some := range slices.Chunk(ids, segmentBytes/len(Key{})) {
		notes.Columns = []store.Column{{Name: rand.Text(), Value: joinKeys(some)}}
		if err := j.store.Put(ctx, store.Meta, notes); err != nil {
			return err
		}
	}
	if err := j.forgetCuts(ctx, ids); err != nil {
		return err
	}
	return j.announce(ctx, append([]uint32{noticeErasure}, stripesOf(ids)...))
}

// Erasures returns the ids of each noted erasure, by its name.
func (j *Journal) Erasures(ctx context.Context) (map[string][]Key, error) {
	row, err := j.store.Get(ctx, store.Meta, erasuresRow, store.Range{})
	erasures := make(map[string][]Key, len(row.Columns))
	for _, column := range row.Columns {
		ids, err := splitKeys(column.Value)
		if err != nil {
			return nil, err
		}
		erasures[column.Name] = ids
	}
	return erasures, err
}

// ForgetErasures removes the notes of erasures that the current generation reflects.
func (j *Journal) ForgetErasures(ctx context.Context, names []string) error {
	return j.store.DeleteColumns(ctx, store.Meta, erasuresRow, names...)
}

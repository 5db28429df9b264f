package journal

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"lbs/index/event"
	"lbs/index/store"
)

// importBytes is how much an import sorts into buckets at a time.
const importBytes = 64 << 20

// Import gathers events and tags in a temporary file, so that nothing reaches
// the store unless all of them are good. They count from the next refresh.
type Import struct {
	// Added counts what Commit will store, and Anonymous the events with no id but placeholders.
	Added, Anonymous int

	journal *Journal
	file    *os.File
	spool   *bufio.Writer
	began   time.Time
	entry   []byte
	ids     []event.ID
	// guests says whether any event has a guest's id.
	guests bool
}

// NewImport starts an import, which the caller must close.
func (j *Journal) NewImport() (*Import, error) {
	file, err := os.CreateTemp("", "lbs-events-")
	if err != nil {
		return nil, err
	}
	// With no name, the file goes even if the process is killed.
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &Import{journal: j, file: file, spool: bufio.NewWriterSize(file, 1<<20), began: time.Now()}, nil
}

// AddEvent checks an event and adds it.
func (m *Import) AddEvent(e *event.Event) error {
	if err := e.Validate(); err != nil {
		return err
	}
	m.ids = e.AppendIDs(m.ids[:0])
	if len(m.ids) == 0 {
		m.Anonymous++
		return nil
	}
	m.guests = m.guests || slices.ContainsFunc(m.ids, IsGuest)
	m.entry = appendEvent(append(m.entry[:0], 0, 0, 0, 0), e, m.ids)
	return m.write(m.ids[0])
}

// AddTag checks a tag and adds it.
func (m *Import) AddTag(t *event.Tag) error {
	if err := t.Validate(); err != nil {
		return err
	}
	user := event.ID{Kind: event.User, Value: strings.TrimSpace(t.UserID)}
	m.entry = appendTag(append(m.entry[:0], 0, 0, 0, 0), t, user, m.began)
	return m.write(user)
}

// write spools m.entry, whose first four bytes are left for its bucket and its length.
func (m *Import) write(first event.ID) error {
	binary.LittleEndian.PutUint16(m.entry, uint16(KeyOf(first.Kind, first.Value).Bucket()))
	binary.LittleEndian.PutUint16(m.entry[2:], uint16(len(m.entry)-4))
	m.Added++
	if _, err := m.spool.Write(m.entry); err != nil {
		return fmt.Errorf("hold the import in a temporary file: %w", err)
	}
	return nil
}

// Commit stores what was added, but for what is dated before an erasure of its ids. If it fails, importing the same again completes it.
func (m *Import) Commit(ctx context.Context) error {
	if err := m.spool.Flush(); err != nil || m.Added == 0 {
		return err
	}
	if _, err := m.file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	erased, err := m.journal.Tombstones(ctx)
	if err != nil {
		return err
	}
	spooled := bufio.NewReaderSize(m.file, 1<<20)
	segments := segmenter{rows: batch{store: m.journal.store}}
	var e Entry
	for range m.Added {
		bucket, raw, err := m.next(spooled)
		if err != nil {
			return err
		}
		if m.guests || len(erased) > 0 {
			if _, err := e.Read(raw); err != nil {
				return err
			}
			if erased.blocks(&e) {
				continue
			}
			if e.Guests() {
				raw = e.receivedAt(m.began)
			}
		}
		if err := segments.add(ctx, bucket, raw); err != nil {
			return err
		}
	}
	return cmp.Or(segments.flush(ctx), m.journal.announce(ctx, []uint32{noticeOther}))
}

// next reads what write spooled. The entry is valid until the next call.
func (m *Import) next(spooled io.Reader) (bucket int, entry []byte, err error) {
	prefix := m.entry[:4]
	if _, err := io.ReadFull(spooled, prefix); err != nil {
		return 0, nil, err
	}
	bucket = int(binary.LittleEndian.Uint16(prefix))
	size := int(binary.LittleEndian.Uint16(prefix[2:]))
	m.entry = slices.Grow(m.entry[:0], size)[:size]
	_, err = io.ReadFull(spooled, m.entry)
	return bucket, m.entry, err
}

// Close discards the temporary file.
func (m *Import) Close() error { return m.file.Close() }

// segmenter sorts entries into imported segments.
type segmenter struct {
	rows     batch
	segments [Buckets][]byte
	held     int
	// arrivals has the names of the segments that refresh has yet to be told of.
	arrivals [Buckets][]string
}

func (s *segmenter) add(ctx context.Context, bucket int, entry []byte) error {
	s.segments[bucket] = append(s.segments[bucket], entry...)
	s.held += len(entry)
	switch {
	case s.held >= importBytes:
		return s.flush(ctx)
	case len(s.segments[bucket]) >= segmentBytes:
		return s.seal(ctx, bucket)
	}
	return nil
}

func (s *segmenter) seal(ctx context.Context, bucket int) error {
	segment := s.segments[bucket]
	if len(segment) == 0 {
		return nil
	}
	s.segments[bucket] = nil
	s.held -= len(segment)
	name := contentName(segment)
	s.arrivals[bucket] = append(s.arrivals[bucket], string(name))
	return s.rows.add(ctx, rowKey(bucket, rowImported, name), "v", segment)
}

func (s *segmenter) flush(ctx context.Context) error {
	for bucket := range Buckets {
		if err := s.seal(ctx, bucket); err != nil {
			return err
		}
	}
	// An arrival follows its segment, so a refresh that signs it has read that.
	if err := s.rows.flush(ctx); err != nil {
		return err
	}
	for bucket, names := range s.arrivals {
		for _, name := range names {
			if err := s.rows.add(ctx, rowKey(bucket, rowArrivals, nil), name, []byte{}); err != nil {
				return err
			}
		}
		s.arrivals[bucket] = nil
	}
	return s.rows.flush(ctx)
}

// batch puts columns into the events table a few megabytes at a time.
type batch struct {
	store store.Store
	rows  []store.Row
	added map[[2]string]bool
	size  int
}

func (b *batch) add(ctx context.Context, key, column string, value []byte) error {
	if b.added[[2]string{key, column}] {
		return nil
	}
	if b.added == nil {
		b.added = map[[2]string]bool{}
	}
	b.added[[2]string{key, column}] = true
	b.rows = append(b.rows, store.Row{Key: key, Columns: []store.Column{{Name: column, Value: value}}})
	b.size += len(key) + len(column) + len(value)
	if b.size >= store.MaxRowBytes/2 {
		return b.flush(ctx)
	}
	return nil
}

func (b *batch) flush(ctx context.Context) error {
	rows := b.rows
	b.rows, b.size = nil, 0
	clear(b.added)
	if len(rows) == 0 {
		return nil
	}
	return b.store.Put(ctx, store.Events, rows...)
}

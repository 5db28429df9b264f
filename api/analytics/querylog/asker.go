package querylog

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"log/slog"
	"strings"
	"time"

	"lbs/index/event"
	"lbs/index/store"
	"lbs/internal/people/journal"
)

const (
	// secretColumn keys the hashes of askers, so that a copy of the log alone cannot be searched for an id.
	secretColumn = "secret"
	// scrubbedColumn has a digest of the erasures that the stored entries reflect.
	scrubbedColumn = "scrubbed"

	// A server looks this often whether anyone has been erased.
	scrubEvery       = time.Hour
	secretRetryEvery = 10 * time.Second
)

func (l *Log) setting(ctx context.Context, column string) ([]byte, error) {
	row, err := l.store.Get(ctx, store.Meta, settingsRow, store.Only(column))
	return row.Value(column), err
}

// NameAskers makes Asker work. It gives the store a secret if it has none.
func (l *Log) NameAskers(ctx context.Context) error {
	if l.secret.Load() != nil {
		return nil
	}
	for {
		secret, err := l.setting(ctx, secretColumn)
		if err != nil {
			return err
		}
		if secret != nil {
			l.secret.Store(&secret)
			return nil
		}
		if _, err := l.store.Swap(ctx, store.Meta, settingsRow, secretColumn, nil, []byte(rand.Text())); err != nil {
			return err
		}
	}
}

// Asker returns the hash under which an id's requests are logged, or 0 for none.
func (l *Log) Asker(id event.ID) uint64 {
	secret := l.secret.Load()
	if secret == nil || event.IsPlaceholder(id.Value) {
		return 0
	}
	return askerOf(*secret, journal.KeyOf(id.Kind, strings.TrimSpace(id.Value)))
}

func askerOf(secret []byte, id journal.Key) uint64 {
	var buffer [64]byte
	sum := sha256.Sum256(append(append(buffer[:0], secret...), id[:]...))
	return binary.LittleEndian.Uint64(sum[:])
}

// erasures has, by asker, the Unix time in microseconds up to which their entries are blank.
type erasures map[uint64]int64

// erasures goes by the journal, so it holds however a person was erased.
func (l *Log) erasures(ctx context.Context) (erasures, error) {
	secret, err := l.setting(ctx, secretColumn)
	if err != nil || secret == nil {
		return nil, err
	}
	tombstones, err := journal.New(l.store).Tombstones(ctx)
	erased := make(erasures, len(tombstones))
	for id, until := range tombstones {
		erased[askerOf(secret, id)] = until
	}
	return erased, err
}

// blank takes out of an erased person's entry who and where they were, and what they were shown. It reports whether it did.
func (erased erasures) blank(e *Entry, results [][]byte) bool {
	if until, found := erased[e.Asker]; !found || e.ID.Time().UnixMicro() > until {
		return false
	}
	*e = Entry{
		ID: e.ID, Generation: e.Generation, Asked: e.Asked, Served: e.Served, Cohort: e.Cohort,
		Stale: e.Stale, LaterPage: e.LaterPage, Variant: e.Variant, Category: e.Category, Erased: true,
	}
	clear(results)
	return true
}

func (erased erasures) digest() []byte {
	var sum uint64
	for asker, until := range erased {
		sum += asker ^ uint64(until)
	}
	return binary.LittleEndian.AppendUint64(nil, sum)
}

// Scrub blanks in the store the entries that reading blanks at once. It
// reads the whole log, but only if someone has been erased since it last did.
func (l *Log) Scrub(ctx context.Context) error {
	erased, err := l.erasures(ctx)
	if err != nil || len(erased) == 0 {
		return err
	}
	digest := erased.digest()
	if done, err := l.setting(ctx, scrubbedColumn); err != nil || string(done) == string(digest) {
		return err
	}
	// An entry lives by the retention that it was written under, which may have been longer.
	now := time.Now()
	err = l.eachPeriod(ctx, now.Add(-max(l.retention, maxScrubSpan)), now.Add(periodLength), func(p period, _ string) error {
		return l.store.Scan(ctx, store.Queries, store.Prefix(p.key(rowSegment)), func(row store.Row) error { return l.scrubRow(ctx, row, erased) })
	})
	if err != nil {
		return err
	}
	return l.store.Put(ctx, store.Meta, store.Row{Key: settingsRow, Columns: []store.Column{{Name: scrubbedColumn, Value: digest}}})
}

const maxScrubSpan = 366 * 24 * time.Hour

func (l *Log) scrubRow(ctx context.Context, row store.Row, erased erasures) error {
	segment := []byte{segmentFormat}
	changed := false
	err := eachEntry(row.Value(valueColumn), func(e *Entry, results [][]byte) error {
		changed = erased.blank(e, results) || changed
		segment = e.append(segment, len(results), func(rank int) []byte { return results[rank] })
		return nil
	})
	if err != nil || !changed {
		return err
	}
	row.Columns = []store.Column{{Name: valueColumn, Value: segment}}
	return l.store.Put(ctx, store.Queries, row)
}

// Maintain scrubs until ctx ends. It also names askers, if a full disk kept the store from getting its secret.
func (l *Log) Maintain(ctx context.Context) {
	secrets, scrubs := time.Tick(secretRetryEvery), time.Tick(scrubEvery)
	for {
		var err error
		select {
		case <-ctx.Done():
			return
		case <-secrets:
			err = l.NameAskers(ctx)
		case <-scrubs:
			err = l.Scrub(ctx)
		}
		if err != nil && ctx.Err() == nil && !errors.Is(err, store.ErrUnavailable) {
			slog.Warn("cannot maintain the query log; trying again", "error", err)
		}
	}
}

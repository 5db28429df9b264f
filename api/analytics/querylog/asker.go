package querylog

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"log/slog"
	"strings"
	"time"

	"lbs/index/event"
	"lbs/index/store"
	"lbs/internal/people/journal"
	"lbs/internal/people/queryentry"
)

const (
	// scrubbedColumn has a digest of the erasures that the stored entries reflect.
	scrubbedColumn = "scrubbed"

	// A server looks this often whether anyone has been erased, and first so soon that restarts do not put that off.
	scrubEvery, firstScrub = time.Hour, time.Minute
	secretRetryEvery       = 10 * time.Second
)

// NameAskers makes Asker work. It gives the store a secret if it has none.
func (l *Log) NameAskers(ctx context.Context) error {
	if l.secret.Load() != nil {
		return nil
	}
	for {
		secret, err := l.setting(ctx, queryentry.SecretColumn)
		if err != nil {
			return err
		}
		if secret != nil {
			l.secret.Store(&secret)
			return nil
		}
		if _, err := l.store.Swap(ctx, store.Meta, settingsRow, queryentry.SecretColumn, nil, []byte(rand.Text())); err != nil {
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
	return queryentry.Asker(*secret, journal.KeyOf(id.Kind, strings.TrimSpace(id.Value)))
}

func digestOf(erased queryentry.Erased) []byte {
	var sum uint64
	for asker, until := range erased {
		sum += asker ^ uint64(until)
	}
	return binary.LittleEndian.AppendUint64(nil, sum)
}

// Scrub blanks in the store the entries that reading blanks at once. It
// reads the whole log, but only if someone has been erased since it last did.
func (l *Log) Scrub(ctx context.Context) error {
	erased, err := queryentry.LoadErased(ctx, l.store, nil)
	if err != nil || len(erased) == 0 {
		return err
	}
	digest := digestOf(erased)
	if done, err := l.setting(ctx, scrubbedColumn); err != nil || string(done) == string(digest) {
		return err
	}
	// An entry lives by the retention that it was written under, which may have been longer.
	now := time.Now()
	err = l.eachPeriod(ctx, now.Add(-max(l.retention, maxScrubSpan)), now.Add(periodLength), func(p period, _ string) error {
		return l.store.Scan(ctx, store.Queries, store.Prefix(p.key(rowSegment)), func(row store.Row) error {
			if changed, err := erased.BlankRow(&row); !changed {
				return err
			}
			return l.store.Put(ctx, store.Queries, row)
		})
	})
	if err != nil {
		return err
	}
	return l.putSetting(ctx, scrubbedColumn, digest)
}

const maxScrubSpan = 366 * 24 * time.Hour

// Maintain scrubs until ctx ends. It also names askers, if a full disk kept the store from getting its secret.
func (l *Log) Maintain(ctx context.Context) {
	secrets, scrubs := time.Tick(secretRetryEvery), time.After(firstScrub)
	for {
		var err error
		select {
		case <-ctx.Done():
			return
		case <-secrets:
			err = l.NameAskers(ctx)
		case <-scrubs:
			err = l.Scrub(ctx)
			scrubs = time.After(scrubEvery)
		}
		if err != nil && ctx.Err() == nil && !errors.Is(err, store.ErrUnavailable) {
			slog.Warn("cannot maintain the query log; trying again", "error", err)
		}
	}
}

// Package check looks for damage in a store.
package check

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"lbs/index/store"
	"lbs/internal/base/wire"
	"lbs/internal/layout/blob"
	"lbs/internal/layout/changelog"
	"lbs/internal/layout/crossing"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/head"
	"lbs/internal/layout/history"
	"lbs/internal/layout/movelog"
	"lbs/internal/layout/verdict"
)

// Report says what was read, and what was found wrong.
type Report struct {
	Rows int
	// Generation is the current one, with its Resources. Changes await a refresh.
	Generation         uint32
	Resources, Changes int
	// Problems is empty if the store is whole. It lists the first hundred.
	Problems []string
}

const maxProblems = 100

// ErrOvertaken means that what seemed to be missing may only have been collected.
var ErrOvertaken = errors.New("the store was refreshed during the check, which found problems that may not be real; run it again")

type checker struct {
	store  store.Store
	report Report
	// failed is the first error that was not damage.
	failed error
}

// Store checks a whole store.
func Store(ctx context.Context, s store.Store) (Report, error) {
	c := &checker{store: s}
	if local, ok := s.(store.Local); ok {
		c.note("the files", local.Verify(ctx))
	}
	for _, table := range store.Tables() {
		c.note("table "+string(table), s.Scan(ctx, table, store.Range{}, func(store.Row) error {
			c.report.Rows++
			return nil
		}))
	}
	h, err := head.Load(ctx, s)
	if !c.note("the head", err) {
		return c.report, c.failed
	}
	if err := head.Require(h.Format, "a check"); err != nil {
		if len(c.report.Problems) > 0 {
			return c.report, c.failed
		}
		return c.report, err
	}
	c.report.Generation = h.Current.ID
	c.note("the head", c.checkHead(ctx, h))
	c.note("the change log", c.checkLog(ctx, h.Current.Absorbed))
	c.note("the positions", checkPositions(ctx, s))
	c.note("the fences", crossing.Check(ctx, s))
	c.note("the history", checkHistory(ctx, s))
	_, err = verdict.All(ctx, s)
	c.note("the verdicts", err)
	c.note("the events", checkJournal(ctx, s))
	manifest, err := generation.Load(ctx, s, h.Current.ID)
	if c.note("the manifest", err) {
		c.report.Resources = manifest.ResourceCount()
		c.checkGeneration(ctx, generation.NewReader(s, manifest, 0, 0))
		c.note("the people", checkPeople(ctx, s, manifest.People))
	}
	if len(c.report.Problems) > 0 && c.failed == nil {
		if now, err := head.Load(ctx, s); err == nil && now.Current.ID != h.Current.ID {
			return Report{}, ErrOvertaken
		}
	}
	return c.report, c.failed
}

// damage is the errors that are problems of the store, and not failures of the check.
var damage = []error{store.ErrDamaged, wire.ErrCorrupt, blob.ErrMissing, head.ErrPartialCopy}

// note records an error, and reports whether there was none.
func (c *checker) note(where string, err error) bool {
	switch {
	case err == nil:
		return true
	case slices.ContainsFunc(damage, func(kind error) bool { return errors.Is(err, kind) }):
		for line := range strings.Lines(err.Error()) {
			c.problem("%s: %s", where, strings.TrimSpace(line))
		}
	case c.failed == nil:
		c.failed = fmt.Errorf("check %s: %w", where, err)
	}
	return false
}

func (c *checker) problem(format string, args ...any) {
	problem := fmt.Sprintf(format, args...)
	if len(c.report.Problems) < maxProblems && !slices.Contains(c.report.Problems, problem) {
		c.report.Problems = append(c.report.Problems, problem)
	}
}

// firstRow returns the key of the first row in a range, or "".
func (c *checker) firstRow(ctx context.Context, table store.Table, keys store.Range) (key string, err error) {
	found := errors.New("found a row")
	err = c.store.Scan(ctx, table, keys, func(row store.Row) error {
		key = row.Key
		return found
	})
	if errors.Is(err, found) {
		return key, nil
	}
	return "", err
}

// checkHead tells a store that has lost its head from a new one.
func (c *checker) checkHead(ctx context.Context, h head.Head) error {
	if h.Revision > 0 {
		return nil
	}
	tile, err := c.firstRow(ctx, store.Tiles, store.Range{})
	if tile != "" {
		return fmt.Errorf("%w, though there are tiles", blob.ErrMissing)
	}
	return err
}

func checkHistory(ctx context.Context, s store.Store) error {
	entries, err := history.List(ctx, s)
	for _, entry := range entries {
		err = errors.Join(err, entry.Each(ctx, s, func(*history.Revision) error { return nil }))
	}
	return err
}

// checkPositions reads every batch that no snapshot has replaced.
func checkPositions(ctx context.Context, s store.Store) error {
	cursor, err := movelog.Replaced(ctx, s)
	if err != nil {
		return err
	}
	return movelog.Read(ctx, s, cursor, func(b *movelog.Batch) error {
		if b.Number != cursor[b.Log]+1 {
			// A snapshot may have replaced them since the check began.
			replaced, err := movelog.Replaced(ctx, s)
			if err != nil {
				return err
			}
			if b.Number > replaced[b.Log]+1 {
				return fmt.Errorf("batch %d of log %016x: %w", b.Number-1, b.Log, blob.ErrMissing)
			}
		}
		return b.Each(func(*movelog.Position) {})
	})
}

func (c *checker) checkLog(ctx context.Context, absorbed uint64) error {
	entries, err := changelog.Read(ctx, c.store, absorbed)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		c.report.Changes += len(entry.Changes)
	}
	// Read stops at a gap. What follows is either new, or cut off by one.
	end := absorbed + uint64(len(entries))
	next, err := c.firstRow(ctx, store.Meta, changelog.After(end))
	if err != nil || next == "" {
		return err
	}
	newer, err := changelog.Read(ctx, c.store, end)
	if err == nil && len(newer) == 0 {
		return fmt.Errorf("entry %d: %w", end+1, blob.ErrMissing)
	}
	return err
}

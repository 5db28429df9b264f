package refresh

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"strings"

	"lbs/index/store"
	"lbs/index/store/hbasestore"
	"lbs/index/store/pebblestore"
	"lbs/internal/layout/head"
	"lbs/internal/people"
	"lbs/internal/people/erasurelog"
	"lbs/internal/people/journal"
)

// Any copy may turn out to be a backup, and hold people who were erased later.
// So its head names the store that it came from, and calls it unused. Until it
// has taken in that store's erasures it is not put into service.

// NoErasures is the CopyOptions.Erasures which says that nobody was erased after the source was made.
const NoErasures = "none"

// ErrErasuresNotFound is wrapped by the error of a restore that cannot tell who was erased after its backup.
var ErrErasuresNotFound = errors.New("cannot find who has been erased since this copy was made")

// PutIntoService readies a copy that is about to be served or written for the
// first time: it erases those whom its original has erased since. On any other
// store it does nothing. Maintain calls it.
func PutIntoService(ctx context.Context, s store.Store) error {
	h, err := head.Load(ctx, s)
	if err != nil || !h.Origin.Unused {
		return err
	}
	erased, err := findErasures(ctx, h, s)
	if errors.Is(err, ErrErasuresNotFound) {
		return fmt.Errorf("%w; restore it into a new store with lbs copy, which can be told", err)
	} else if err != nil {
		return err
	}
	if err := eraseAgain(ctx, s, erased); err != nil {
		return err
	}
	return markInService(ctx, s)
}

func markInService(ctx context.Context, s store.Store) error {
	if err := erasurelog.Update(ctx, s); err != nil {
		return err
	}
	_, err := head.Update(ctx, s, func(h *head.Head) bool {
		h.Origin.Unused = false
		return true
	})
	return err
}

func eraseAgain(ctx context.Context, s store.Store, erased journal.Tombstones) error {
	if len(erased) == 0 {
		return nil
	}
	if _, err := Upgrade(ctx, s, Options{}); err != nil {
		return err
	}
	ids, err := people.New(s, 0).EraseAgain(ctx, erased)
	if ids > 0 {
		slog.Info("applied the erasures made since the copy", "ids", ids)
	}
	return err
}

// laterErasures returns those that a copy of from must apply. h is from's head.
func laterErasures(ctx context.Context, h head.Head, from, to store.Store, named string) (journal.Tombstones, error) {
	switch {
	case named == NoErasures:
		return nil, nil
	case named != "":
		return readErasures(ctx, named)
	// A directory of an earlier format does not say whether it is a backup.
	case h.Origin.Unused, h.Format < head.Format && !from.Shared():
		erased, err := findErasures(ctx, h, to)
		if errors.Is(err, ErrErasuresNotFound) {
			err = fmt.Errorf("%w; give CopyOptions.Erasures the original store or its lbs-erasures file, or %q if nobody has been", err, NoErasures)
		}
		return erased, err
	case h.Origin.Location != "":
		// A copy that has been written to has its own erasures. It may still be a backup, so any others count too.
		erased, err := findErasures(ctx, h, to)
		if errors.Is(err, ErrErasuresNotFound) {
			return nil, nil
		}
		return erased, err
	}
	return nil, nil
}

// findErasures reads the logs of a copy's lineage beside its original and beside the store that it is to become.
func findErasures(ctx context.Context, copied head.Head, to store.Store) (journal.Tombstones, error) {
	erased := journal.Tombstones{}
	found := false
	include := func(log erasurelog.Log) error {
		logged, err := log.Read(ctx)
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		found = true
		erased.Include(logged)
		return err
	}
	if copied.Lineage == "" {
		return nil, ErrErasuresNotFound
	}
	if err := include(erasurelog.Beside(to, copied.Lineage)); err != nil {
		return nil, err
	}
	var err error
	origin := copied.Origin.Location
	switch {
	case !strings.HasPrefix(origin, hbasestore.Scheme):
		err = include(erasurelog.BesideDirectory(origin, copied.Lineage))
	case found && to.Shared() && clusterOf(to.Location()) == clusterOf(origin): // That was the original's log too.
	default:
		original, openErr := hbasestore.Open(ctx, origin)
		if openErr != nil {
			return nil, fmt.Errorf("%w: %w", ErrErasuresNotFound, openErr)
		}
		err = errors.Join(include(erasurelog.Beside(original, copied.Lineage)), original.Close())
	}
	if err == nil && !found {
		err = ErrErasuresNotFound
	}
	return erased, err
}

// clusterOf returns the hosts of a store's URL.
func clusterOf(url string) string {
	hosts, _, _ := strings.Cut(strings.TrimPrefix(url, hbasestore.Scheme), "/")
	return hosts
}

// readErasures reads a log's file, or the journal of a store.
func readErasures(ctx context.Context, location string) (journal.Tombstones, error) {
	open := hbasestore.Open
	if !strings.HasPrefix(location, hbasestore.Scheme) {
		info, err := os.Stat(location)
		if err != nil {
			return nil, fmt.Errorf("CopyOptions.Erasures: %w", err)
		}
		if !info.IsDir() {
			return erasurelog.File(location).Read(ctx)
		}
		open = func(_ context.Context, dir string) (store.Store, error) { return pebblestore.Open(dir) }
	}
	s, err := open(ctx, location)
	if err != nil {
		return nil, fmt.Errorf("CopyOptions.Erasures: %w", err)
	}
	// A mistyped name opens as an empty store, which would seem to have erased nobody.
	if empty, err := isEmpty(ctx, s); empty || err != nil {
		return nil, errors.Join(fmt.Errorf("CopyOptions.Erasures: %w", cmp.Or(err, head.ErrEmpty)), s.Close())
	}
	erased, err := journal.New(s).Tombstones(ctx)
	return erased, errors.Join(err, s.Close())
}

package refresh_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"lbs/api/analytics/querylog"
	"lbs/index"
	"lbs/index/event"
	"lbs/index/resource"
	"lbs/index/store"
	"lbs/index/store/pebblestore"
	"lbs/internal/testkit/modeltest"
	"lbs/refresh"
)

func openDir(t *testing.T, dir string) store.Store {
	s, err := pebblestore.Open(dir)
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

// addAnnAndBob gives each of them a device, learned and live events, and a logged query.
func addAnnAndBob(t *testing.T, s store.Store) {
	ctx := t.Context()
	modeltest.Import(t, s, resource.Resource{ID: "h1"})
	ix := modeltest.Open(t, s, index.Options{})
	defer ix.Close()
	log, err := querylog.Open(ctx, s, 0)
	must(t, errors.Join(err, log.NameAskers(ctx)))
	buffer := querylog.NewBuffer(log.Save)
	for _, name := range []string{"ann", "bob"} {
		_, err := ix.RecordEvents(ctx, []event.Event{
			{Time: annAsks, UserID: "user-" + name, DeviceID: "phone-" + name, ResourceID: "h1"},
			{Time: annAsks, DeviceID: "phone-" + name, Page: "page-" + name},
		})
		must(t, err)
		_, err = refresh.Run(ctx, s, refresh.Options{})
		must(t, err)
		_, err = ix.RecordEvents(ctx, []event.Event{{Time: annAsks.Add(time.Hour), UserID: "user-" + name, Page: "live-" + name}})
		must(t, err)
		buffer.Add(&querylog.Entry{ID: querylog.NewID(), Asker: log.Asker(event.ID{Value: "user-" + name}), Typed: "typed-" + name}, 0, nil)
	}
	must(t, buffer.Flush(ctx))
}

func eraseAnn(t *testing.T, s store.Store) {
	ix := modeltest.Open(t, s, index.Options{})
	defer ix.Close()
	_, err := ix.Erase(t.Context(), event.ID{Kind: event.User, Value: "user-ann"})
	must(t, err)
}

// expectBobAlone looks at every stored byte, after a stream has sent one of ann's events again.
func expectBobAlone(t *testing.T, s store.Store) {
	t.Helper()
	ix := modeltest.Open(t, s, index.Options{})
	defer ix.Close()
	_, err := ix.RecordEvents(t.Context(), []event.Event{{Time: annAsks, UserID: "user-ann", Page: "page-ann"}})
	must(t, err)
	var stored strings.Builder
	for _, table := range store.Tables() {
		must(t, s.Scan(t.Context(), table, store.Range{}, func(row store.Row) error {
			for _, column := range row.Columns {
				stored.Write(column.Value)
			}
			return nil
		}))
	}
	for _, kind := range []string{"user-", "phone-", "page-", "live-", "typed-"} {
		if hasAnn, hasBob := strings.Contains(stored.String(), kind+"ann"), strings.Contains(stored.String(), kind+"bob"); hasAnn || !hasBob {
			t.Errorf("%sann is stored: %v; %sbob: %v", kind, hasAnn, kind, hasBob)
		}
	}
}

func copyOf(t *testing.T, from, to store.Store) store.Store {
	t.Helper()
	_, err := refresh.Copy(t.Context(), from, to, refresh.CopyOptions{})
	must(t, err)
	return to
}

// backupBeforeErasure returns a backup, and the directory of its store, which is closed.
func backupBeforeErasure(t *testing.T) (backup store.Store, dir string) {
	dir = filepath.Join(t.TempDir(), "lbs-data")
	s, err := pebblestore.Open(dir)
	must(t, err)
	addAnnAndBob(t, s)
	backup = copyOf(t, s, openDir(t, filepath.Join(t.TempDir(), "backup")))
	eraseAnn(t, s)
	must(t, s.Close())
	return backup, dir
}

func TestABackupJustAfterAnErasureHoldsNothingOfThem(t *testing.T) {
	s := modeltest.Memory(t)
	addAnnAndBob(t, s)
	eraseAnn(t, s)
	expectBobAlone(t, copyOf(t, s, modeltest.Memory(t)))
}

func TestARestoreRevivesNobody(t *testing.T) {
	backup, dir := backupBeforeErasure(t)
	must(t, os.RemoveAll(dir))
	restored := copyOf(t, backup, openDir(t, dir))
	expectBobAlone(t, restored)
	_, err := refresh.Run(t.Context(), restored, refresh.Options{})
	must(t, err)
	expectBobAlone(t, restored)
	expectBobAlone(t, copyOf(t, backup, openDir(t, filepath.Join(t.TempDir(), "elsewhere"))))
}

func TestARestoreStopsIfItCannotFindTheErasures(t *testing.T) {
	backup, dir := backupBeforeErasure(t)
	// A copy of a backup is no fresher than it was.
	offsite := copyOf(t, backup, modeltest.Memory(t))
	must(t, os.RemoveAll(filepath.Dir(dir)))
	for _, source := range []store.Store{backup, offsite, oldStore(t, "format2")} {
		to := modeltest.Memory(t)
		if _, err := refresh.Copy(t.Context(), source, to, refresh.CopyOptions{}); !errors.Is(err, refresh.ErrErasuresNotFound) || len(keysOf(t, to, store.Events)) > 0 {
			t.Errorf("the restore went on: %v", err)
		}
	}
}

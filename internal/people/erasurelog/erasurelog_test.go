package erasurelog

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"lbs/index/event"
	"lbs/internal/people/journal"
)

func TestAFileKeepsEachIDsLatestErasureAndRefusesDamage(t *testing.T) {
	log, ctx := File(filepath.Join(t.TempDir(), "log")), t.Context()
	if _, err := log.Read(ctx); !errors.Is(err, fs.ErrNotExist) {
		t.Fatalf("a missing log gave %v", err)
	}
	ann, bob := journal.KeyOf(event.User, "ann"), journal.KeyOf(event.Device, "bob")
	for _, erased := range []journal.Tombstones{{}, {ann: 7, bob: 1}, {ann: 5, bob: 2}} {
		if err := log.add(ctx, erased); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := log.Read(ctx); err != nil || !maps.Equal(got, journal.Tombstones{ann: 7, bob: 2}) {
		t.Errorf("got %v, %v", got, err)
	}
	if info, err := os.Stat(string(log)); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("got %v, %v", info, err)
	}
	if err := os.Truncate(string(log), 10); err != nil {
		t.Fatal(err)
	}
	if _, err := log.Read(ctx); err == nil || !strings.Contains(err.Error(), "line 3") {
		t.Errorf("a line that is cut short gave %v", err)
	}
}

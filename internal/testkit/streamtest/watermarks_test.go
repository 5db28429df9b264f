//go:build integration

package streamtest

import (
	"errors"
	"strings"
	"testing"
	"time"
)

const stampedTable = `CREATE TABLE spot (id int PRIMARY KEY, lat float, lon float, price int, version int, stamped timestamp NULL);
	INSERT INTO spot VALUES (1, 31, 121, 100, 1, '2024-10-27 01:00:00'), (2, 31, 121, 100, 2, '2024-10-27 02:50:00')`

// newPoll returns a database with that table, and the arguments that import from it into a new store.
func newPoll(t *testing.T, server string, flags ...string) (d *database, args []string) {
	d = newDatabase(t, server)
	d.exec(t, stampedTable)
	return d, append([]string{"import", "resources", "--store", t.TempDir(), "--sql", d.String(), "--query", "SELECT * FROM spot"}, flags...)
}

func wantOneUpdate(t *testing.T, args []string) {
	t.Helper()
	if said := lbs(t, args...); !strings.Contains(said, "0 added, 1 updated") {
		t.Errorf("%q missed a row: %s", args[5:], said)
	}
}

func TestSyncInTheRepeatedHour(t *testing.T) {
	for server := range hotelTables {
		for _, zone := range []string{"Europe/Berlin", ""} {
			d, args := newPoll(t, server, "--watermark=stamped", "--timezone="+zone)
			lbs(t, args...)
			d.exec(t, "UPDATE spot SET price = 5, stamped = '2024-10-27 02:10:00' WHERE id = 1")
			wantOneUpdate(t, args)
		}
	}
}

func TestSyncOfALateCommit(t *testing.T) {
	for server := range hotelTables {
		// With no overlap, only the database's word on its open transactions is left.
		for _, overlap := range []string{"1m", "0s"} {
			d, args := newPoll(t, server, "--watermark=version", "--overlap="+overlap)
			if server == "MARIADB" {
				// The session's clock is behind that of any system.
				args = append(args, "--sql="+d.String()+"?time_zone='-12:59'")
			}
			late, err := d.db.BeginTx(t.Context(), nil)
			must(t, err)
			_, err = late.ExecContext(t.Context(), "UPDATE spot SET price = 5, version = 3 WHERE id = 1")
			must(t, err)
			d.exec(t, "UPDATE spot SET version = 4 WHERE id = 2")
			lbs(t, args...)
			lbs(t, args...)
			must(t, late.Commit())
			wantOneUpdate(t, args)
		}
	}
}

// SQL Server, by default, gives each row as it is when the scan reaches it. So does this function.
const rowNow = `CREATE FUNCTION row_now(wanted int) RETURNS SETOF spot VOLATILE LANGUAGE plpgsql AS $$ BEGIN
	IF wanted = 2 THEN PERFORM pg_advisory_xact_lock(7); END IF;
	RETURN QUERY SELECT * FROM spot WHERE id = wanted;
END $$`

func TestSyncOfRowsThatChangeDuringALongScan(t *testing.T) {
	d, args := newPoll(t, "POSTGRES", "--watermark=stamped", "--overlap=100ms", "--timezone=UTC", "--query=SELECT spot.* FROM generate_series(1, 2) n, row_now(n) spot")
	d.exec(t, rowNow)
	barrier, err := d.db.Conn(t.Context())
	must(t, err)
	_, err = barrier.ExecContext(t.Context(), "SELECT pg_advisory_lock(7)")
	must(t, err)
	scan := start(t, variable(t, "BINARY"), args...)
	eventually(t, func() error {
		return d.db.QueryRowContext(t.Context(), "SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND NOT granted").Scan(new(int))
	})
	d.exec(t, "UPDATE spot SET price = 5, stamped = now() AT TIME ZONE 'UTC' WHERE id = 1")
	time.Sleep(time.Second)
	d.exec(t, "UPDATE spot SET stamped = now() AT TIME ZONE 'UTC' WHERE id = 2")
	_, err = barrier.ExecContext(t.Context(), "SELECT pg_advisory_unlock(7)")
	must(t, errors.Join(err, barrier.Close(), scan.Wait()))
	wantOneUpdate(t, args)
}

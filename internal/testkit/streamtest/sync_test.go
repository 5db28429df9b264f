//go:build integration

package streamtest

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"
)

func TestCatalogueSync(t *testing.T) {
	for name, table := range hotelTables {
		t.Run(name, func(t *testing.T) {
			d := newDatabase(t, name)
			d.exec(t, table)
			// One goes straight to a store, and the other through a server.
			target := "--store=" + t.TempDir()
			if name == "MARIADB" {
				target = "--server=" + serve(t, target).grpc
			}
			sync := func(want string, flags ...string) {
				t.Helper()
				stdout, err := run(variable(t, "BINARY"), append([]string{"import", "resources", target, "--sql", d.String(),
					"--query", "SELECT * FROM hotel;", "--watermark", "updated_at", "--timezone", "Asia/Shanghai"}, flags...)...)
				if err != nil {
					stdout = err.Error()
				}
				if !strings.Contains(stdout, want) {
					t.Fatalf("got %q, want %q", stdout, want)
				}
			}
			sync("3 added")
			wantSame(t, export(t, target), hotels(t))
			sync("Rows read: 1.\nNothing changed")

			// It was stamped before the watermark, and committed after.
			d.exec(t, "UPDATE hotel SET available = false, updated_at = '2024-05-01 08:29:30' WHERE id = 2")
			sync("0 added, 1 updated")
			d.exec(t, "UPDATE hotel SET updated_at = '2099-01-01' WHERE id = 3")
			sync("1 updated")
			d.exec(t, "UPDATE hotel SET price = 5, updated_at = '2024-06-01' WHERE id = 2")
			sync("1 updated")

			d.exec(t, "UPDATE hotel SET price = -1, updated_at = '2024-07-01' WHERE id = 2")
			sync(`id "2": price`)
			d.exec(t, "DELETE FROM hotel WHERE id = 2")
			sync("1 removed", "--replace")
			d.exec(t, "DELETE FROM hotel")
			sync("would wreck 2 of 2", "--replace")
			sync("2 removed", "--replace", "--force")
			sync("no such column", "--watermark", "changed")
		})
	}
}

func TestCalendarSync(t *testing.T) {
	for name, table := range hotelTables {
		t.Run(name, func(t *testing.T) {
			d := newDatabase(t, name)
			d.exec(t, table)
			date := time.Now().AddDate(0, 0, 10).Format(time.DateOnly)
			d.exec(t, "CREATE TABLE night (id INT, hotel_id INT, stay_date DATE, price DECIMAL(8, 2), rooms_left INT, version INT)")
			d.exec(t, fmt.Sprintf("INSERT INTO night VALUES (7, 3, '%s', 1200.50, 3, 1), (8, 2, '%[1]s', 85, 2, 2)", date))
			// One goes straight to a store, and the other through a server.
			target := "--store=" + t.TempDir()
			if name == "MARIADB" {
				target = "--server=" + serve(t, target).grpc
			}
			says := func(want string, arguments ...string) error {
				if stdout, err := run(variable(t, "BINARY"), append(arguments, target)...); err != nil || !strings.Contains(stdout, want) {
					return errors.Join(fmt.Errorf("%q gave %q; want %q", arguments, stdout, want), err)
				}
				return nil
			}
			lbs := func(want string, arguments ...string) {
				t.Helper()
				must(t, says(want, arguments...))
			}
			lbs("3 added", "import", "resources", "--source=shop", "--sql", d.String(), "--query", "SELECT * FROM hotel")
			sync := []string{"import", "calendar", "--source=shop", "--sql", d.String(), "--query", "SELECT * FROM night", "--watermark", "version", "--overlap=0s"}
			lbs("2 nights set", sync...)
			// A count is trusted only after a reading that no earlier transaction can outlast.
			lbs("Rows read: 2.", sync...)
			eventually(t, func() error { return says("Rows read: 1.", sync...) })
			d.exec(t, "UPDATE night SET rooms_left = 0, version = 3 WHERE hotel_id = 2")
			lbs("Rows read: 1.", sync...)
			lbs("shop:3,"+date+",1200.5,3", "export", "calendar", "--output=csv")
			lbs("shop:2,"+date+",85,0", "export", "calendar", "--output=csv")
		})
	}
}

func TestPasswordsStayOutOfTheOutput(t *testing.T) {
	const password = "s3cret/@#?word"
	for name, table := range hotelTables {
		d, user := newDatabase(t, name), unique("reader")
		d.exec(t, table)
		d.exec(t, map[string]string{
			"POSTGRES": "CREATE USER " + user + " PASSWORD '" + password + "'; GRANT SELECT ON hotel TO " + user,
			"MARIADB":  "GRANT SELECT ON hotel TO " + user + "@localhost IDENTIFIED BY '" + password + "'",
		}[name])
		for _, c := range []struct{ user, query, want string }{
			{user, "SELECT * FROM hotel", "3 added"}, {user, "SELECT * FROM motel", "motel"}, {"stranger", "SELECT 1", "stranger"},
		} {
			d.User = url.UserPassword(c.user, password)
			p := start(t, variable(t, "BINARY"), "import", "resources", "--log-level=debug", "--store", t.TempDir(), "--sql", d.String(), "--query", c.query)
			failed := p.Wait() != nil
			if strings.Contains(p.log(), "s3cret") || !strings.Contains(p.log(), c.want) || failed == (c.want == "3 added") {
				t.Errorf("%s, %s as %s: %s", name, c.query, c.user, p.log())
			}
		}
	}
}

package sqlsource

import (
	"errors"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgtype"
)

func TestErrorsHoldNoPassword(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close() //nolint:errcheck // The test is over.
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_ = conn.Close()
		}
	}()
	for _, scheme := range []string{"postgres", "mysql", "sqlserver", "oracle"} {
		for _, rest := range []string{
			"u:hunter2@HOST/db", "u:hunter2%40@HOST/db?sslmode=wrong&tls=wrong&encrypt=wrong", "u@HOST/db?password=hunter2",
			"u:hunter2%zz@HOST/db", "u:1/hunter2@HOST/db", "u:1?hunter2@HOST/db", "u:1#hunter2@HOST/db", "u:hunter2@tcp(HOST)/db",
		} {
			source, err := New(Options{URL: scheme + "://" + strings.Replace(rest, "HOST", listener.Addr().String(), 1), Query: "SELECT 1"})
			if err == nil {
				err = errors.Join(source.Read(t.Context(), "", nil), errors.New(source.Report().String()))
			}
			if strings.Contains(err.Error(), "hunter2") {
				t.Errorf("%s://%s: %v", scheme, rest, err)
			}
		}
	}
}

// These are the values that its driver gives. No SQL Server takes part.
func TestSQLServerValues(t *testing.T) {
	spell, moment := speller{sqlServer, pgtype.NewMap()}, time.Date(2030, 1, 2, 3, 4, 5, 0, time.FixedZone("", 8*3600))
	for _, c := range []struct {
		value         any
		sqlType, want string
	}{
		{[]byte("31.240100"), "DECIMAL", "31.240100"},
		{float64(float32(4.6)), "REAL", "4.6"},
		{true, "BIT", "true"},
		{moment, "DATETIME2", "2030-01-02 03:04:05"},
		{moment, "DATETIMEOFFSET", "2030-01-01T19:04:05Z"},
		{[]byte{4, 3, 2, 1, 6, 5, 8, 7, 9, 10, 11, 12, 13, 14, 15, 16}, "UNIQUEIDENTIFIER", "01020304-0506-0708-090A-0B0C0D0E0F10"},
	} {
		if got, err := spell.text(c.value, c.sqlType); got != c.want || err != nil {
			t.Errorf("%s: got %q, %v", c.sqlType, got, err)
		}
	}
	source, _ := New(Options{URL: "sqlserver://host/db", Query: "SELECT * FROM t;", Watermark: "row]version"})
	for _, version := range []byte{7, 9, 8} {
		if err := source.from.raise([]byte{0, version}, "BINARY"); err != nil {
			t.Fatal(err)
		}
	}
	if query, arguments := source.statement(); !strings.Contains(query, "FROM t\n) AS lbs_source WHERE [row]]version] >= @p1") || arguments[0].([]byte)[1] != 9 {
		t.Errorf("got %q, %v", query, arguments)
	}
}

func FuzzAddress(f *testing.F) {
	f.Add("mysql://u:p@host:1/db?tls=true")
	f.Fuzz(func(t *testing.T, text string) {
		if address, _, err := parseAddress(text); err == nil && strings.Contains(address.Host+address.Path, "@") {
			t.Fatalf("%q would be shown", address.Host+address.Path)
		}
	})
}

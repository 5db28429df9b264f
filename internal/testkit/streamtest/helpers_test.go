//go:build integration

// Package streamtest runs the lbs binary against real Kafka, Debezium, Spark,
// HBase, PostgreSQL and MariaDB. .ci/integration/20-streams.sh starts them.
package streamtest

import (
	"bytes"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	_ "github.com/go-sql-driver/mysql"
	_ "github.com/jackc/pgx/v5/stdlib"
	"github.com/twmb/franz-go/pkg/kgo"
	"google.golang.org/grpc"

	"lbs/api"
	"lbs/api/client"
	"lbs/api/lbsv1"
	"lbs/internal/testkit/hbasetest"
	"lbs/internal/testkit/modeltest"
)

var (
	must       = modeltest.Must
	eventually = hbasetest.Eventually
)

func variable(t testing.TB, name string) string {
	t.Helper()
	value := os.Getenv("LBS_TEST_" + name)
	if value == "" {
		t.Fatalf("LBS_TEST_%s is not set: see .ci/integration/20-streams.sh", name)
	}
	return value
}

// unique names a topic, a table or a user.
func unique(prefix string) string { return prefix + strings.ToLower(rand.Text()[:8]) }

func newHBase(t *testing.T) string {
	return hbasetest.URL(hbasetest.Quorum(t), hbasetest.NewPrefix(), 1)
}

func writeFile(t *testing.T, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// run returns a program's standard output. Its error has the standard error.
func run(program string, args ...string) (string, error) {
	var stderr bytes.Buffer
	command := exec.Command(program, args...)
	command.Stderr = &stderr
	stdout, err := command.Output()
	if err != nil {
		err = fmt.Errorf("%w\n%s", err, &stderr)
	}
	return string(stdout), err
}

func lbs(t *testing.T, args ...string) string {
	t.Helper()
	stdout, err := run(variable(t, "BINARY"), args...)
	must(t, err)
	return stdout
}

func deploy(t *testing.T, script string, args ...string) {
	t.Helper()
	_, err := run("../../../deploy/"+script, args...)
	must(t, err)
}

func export(t *testing.T, args ...string) []string {
	t.Helper()
	return slices.Sorted(strings.Lines(lbs(t, append([]string{"export", "resources"}, args...)...)))
}

// process runs until it is killed or the test ends.
type process struct {
	*exec.Cmd
	logFile string
}

func start(t *testing.T, program string, args ...string) *process {
	log, err := os.CreateTemp(t.TempDir(), "log")
	must(t, err)
	p := &process{exec.Command(program, args...), log.Name()}
	p.Stdout, p.Stderr = log, log
	must(t, errors.Join(p.Start(), log.Close()))
	t.Cleanup(func() {
		p.kill()
		if t.Failed() {
			t.Logf("%s said:\n%.6000s", args[0], p.log())
		}
	})
	return p
}

func (p *process) log() string {
	said, _ := os.ReadFile(p.logFile)
	return string(said)
}

// kill is kill -9. Its errors only say that the process has ended.
func (p *process) kill() {
	_ = p.Process.Kill()
	_ = p.Wait()
}

// stop lets the process end in good order.
func (p *process) stop(t *testing.T) {
	t.Helper()
	must(t, errors.Join(p.Process.Signal(syscall.SIGTERM), p.Wait()))
}

type server struct {
	*process
	lbsv1.SearchClient
	conn       *grpc.ClientConn
	grpc, http string
}

func serve(t *testing.T, args ...string) *server {
	s := &server{process: start(t, variable(t, "BINARY"), append([]string{"serve", "--grpc=127.0.0.1:0", "--http=127.0.0.1:0"}, args...)...)}
	addresses := s.waitForLog(t, `msg=serving grpc=(\S+) http=(\S+)`)
	s.grpc = addresses[1]
	s.http = addresses[2]
	var err error
	s.conn, err = client.Dial(s.grpc, client.Credentials{}, grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(api.MaxResponseBytes)))
	must(t, err)
	t.Cleanup(func() { must(t, s.conn.Close()) })
	s.SearchClient = lbsv1.NewSearchClient(s.conn)
	return s
}

// consume runs lbs consume with a metrics port. The server that it returns answers no query.
func consume(t *testing.T, args ...string) *server {
	s := &server{process: start(t, variable(t, "BINARY"), append([]string{"consume", "--metrics=127.0.0.1:0"}, args...)...)}
	s.http = s.waitForLog(t, `msg="serving metrics" http=(\S+)`)[1]
	return s
}

// waitForLog returns a pattern's match and its groups.
func (p *process) waitForLog(t *testing.T, pattern string) (match []string) {
	t.Helper()
	eventually(t, func() error {
		match = regexp.MustCompile(pattern).FindStringSubmatch(p.log())
		if match == nil {
			return fmt.Errorf("the log has no %s", pattern)
		}
		return nil
	})
	return match
}

func (s *server) waitForMetric(t *testing.T, name string, want float64) {
	t.Helper()
	eventually(t, func() error {
		if got := s.metric(t, name); got != want {
			return fmt.Errorf("%s is %v, not %v", name, got, want)
		}
		return nil
	})
}

func (s *server) metric(t *testing.T, name string) float64 {
	response, err := http.Get("http://" + s.http + "/metrics")
	must(t, err)
	body, err := io.ReadAll(response.Body)
	must(t, errors.Join(err, response.Body.Close()))
	_, rest, _ := strings.Cut(string(body), "\n"+name+" ")
	text, _, _ := strings.Cut(rest, "\n")
	value, err := strconv.ParseFloat(text, 64)
	must(t, err)
	return value
}

// waitFor waits until the answer near Shanghai is these ids.
func (s *server) waitFor(t *testing.T, want ...string) {
	t.Helper()
	eventually(t, func() error {
		response, err := s.Nearby(t.Context(), &lbsv1.NearbyRequest{Lat: new(31.2), Lon: new(121.4)})
		var got []string
		for _, result := range response.GetResults() {
			got = append(got, result.Resource.Id)
		}
		slices.Sort(got)
		if err == nil && !slices.Equal(got, want) {
			err = fmt.Errorf("the answer is %v, not %v", got, want)
		}
		return err
	})
}

func kafka(t *testing.T, options ...kgo.Opt) *kgo.Client {
	c, err := kgo.NewClient(append(options, kgo.SeedBrokers(strings.Split(variable(t, "KAFKA"), ",")...), kgo.AllowAutoTopicCreation(), kgo.MetadataMinAge(100*time.Millisecond))...)
	must(t, err)
	t.Cleanup(c.Close)
	return c
}

// withKafka returns flags for topics that no other test shares.
func withKafka(t *testing.T, flags ...string) []string {
	return append(flags, "--kafka", variable(t, "KAFKA"), "--queries-topic", unique("queries"))
}

// database is a new, empty one.
type database struct {
	*url.URL
	name string
	db   *sql.DB
}

func newDatabase(t *testing.T, server string) *database {
	address, err := url.Parse(variable(t, server))
	must(t, err)
	d := &database{URL: address, name: unique("shop")}
	connect := func() {
		driver, source := "pgx", address.String()
		if server == "MARIADB" {
			driver, source = "mysql", fmt.Sprintf("%s@tcp(%s)%s?multiStatements=true", address.User, address.Host, address.Path)
		}
		db, err := sql.Open(driver, source)
		must(t, err)
		t.Cleanup(func() { must(t, db.Close()) })
		d.db = db
	}
	connect()
	d.exec(t, "CREATE DATABASE "+d.name)
	address.Path = "/" + d.name
	connect()
	return d
}

func (d *database) exec(t *testing.T, statements string) {
	t.Helper()
	_, err := d.db.ExecContext(t.Context(), statements)
	must(t, err)
}

// hotelTables hold the same three hotels in each database's own types.
var hotelTables = map[string]string{
	"POSTGRES": `CREATE TABLE hotel (id bigint PRIMARY KEY, name text, lat numeric(9,6), lon numeric(9,6), price numeric, rating real,
			available boolean, tags text[], notes text, expires_at timestamptz, updated_at timestamp, opened date);
		ALTER TABLE hotel ALTER notes SET STORAGE EXTERNAL;
		INSERT INTO hotel VALUES
			(9007199254740993, '江边旅馆', 31.2401, 121.4902, 199.9, 4.6, true, '{wifi,"bed, breakfast"}', repeat('quiet.', 2000),
				'2090-01-01 00:00:00+08', '2024-05-01 08:30:00', '2019-03-01'),
			(2, 'Harbour Inn', -33.8688, 151.2093, 1.234, NULL, true, '{}', NULL, NULL, '2024-05-01 08:00:00', NULL),
			(3, 'Closing', 39.9, 116.4, NULL, NULL, true, NULL, NULL, NULL, '2024-05-01 07:00:00', NULL)`,
	"MARIADB": `CREATE TABLE hotel (id bigint PRIMARY KEY, name text, geom point, price decimal(9,3), rating float,
			available tinyint(1), tags text, notes text, expires_at datetime, updated_at datetime(6), opened date);
		INSERT INTO hotel VALUES
			(9007199254740993, '江边旅馆', Point(121.4902, 31.2401), 199.9, 4.6, true, '["wifi","bed, breakfast"]', repeat('quiet.', 2000),
				'2090-01-01 00:00:00', '2024-05-01 08:30:00', '2019-03-01'),
			(2, 'Harbour Inn', Point(151.2093, -33.8688), 1.234, NULL, true, '', NULL, NULL, '2024-05-01 08:00:00', NULL),
			(3, 'Closing', Point(116.4, 39.9), NULL, NULL, true, NULL, NULL, NULL, '2024-05-01 07:00:00', NULL)`,
}

// hotels is what those tables must export as.
func hotels(t *testing.T) []string {
	store := t.TempDir()
	lbs(t, "import", "resources", "--store", store, writeFile(t, "hotels.jsonl", `
		{"id":"9007199254740993","name":"江边旅馆","lat":31.2401,"lon":121.4902,"price":199.9,"rating":4.6,"tags":["wifi","bed, breakfast"],`+
		`"notes":"`+strings.Repeat("quiet.", 2000)+`","expires_at":"2089-12-31T16:00:00Z","updated_at":"2024-05-01 08:30:00","opened":"2019-03-01"}
		{"id":"2","name":"Harbour Inn","lat":-33.8688,"lon":151.2093,"price":1.234,"updated_at":"2024-05-01 08:00:00"}
		{"id":"3","name":"Closing","lat":39.9,"lon":116.4,"updated_at":"2024-05-01 07:00:00"}`))
	return export(t, "--store", store)
}

func wantSame(t *testing.T, got, want []string) {
	t.Helper()
	shorten := strings.NewReplacer(strings.Repeat("quiet.", 2000), "…")
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			t.Fatalf("got  %s\nwant %s", shorten.Replace(got[i]), shorten.Replace(want[i]))
		}
	}
	if len(got) != len(want) || len(want) == 0 {
		t.Fatalf("got %d lines, want %d", len(got), len(want))
	}
}

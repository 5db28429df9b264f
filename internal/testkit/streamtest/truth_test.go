//go:build integration

package streamtest

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

// spotTables are each filled with the ids 1 to spotCount.
var spotTables = []string{"nulled", "reloaded", "emptied", "missed"}

const spotCount = 30

func insertSpots(table string, from, to int) string {
	var rows []string
	for id := from; id <= to; id++ {
		rows = append(rows, fmt.Sprintf("(%d, 31, 121)", id))
	}
	return fmt.Sprintf("INSERT INTO %s (id, lat, lon) VALUES %s", table, strings.Join(rows, ","))
}

// spots gives the ids of a range one value.
func spots(from, to int, value any) map[string]any {
	values := map[string]any{}
	for id := from; id <= to; id++ {
		values[fmt.Sprint(id)] = value
	}
	return values
}

// capture is a database that a connector follows.
type capture struct {
	*database
	schema string
}

func (c capture) topic(table string) string { return c.name + "." + c.schema + "." + table }

// follow serves one of the spotTables, once it has all the rows.
func (c capture) follow(t *testing.T, table string) *server {
	s := serve(t, withKafka(t, "--store", t.TempDir(), "--resources-topic", c.topic(table))...)
	s.waitForValues(t, "price", spots(1, spotCount, 100))
	return s
}

func TestDebeziumEndsWithTheTablesTrueState(t *testing.T) {
	postgres := capture{newDatabase(t, "POSTGRES"), "public"}
	maria := capture{database: newDatabase(t, "MARIADB")}
	maria.schema = maria.name
	for _, c := range []capture{postgres, maria} {
		for _, table := range spotTables {
			c.exec(t, "CREATE TABLE "+table+" (id int PRIMARY KEY, lat float, lon float, price int DEFAULT 100);"+insertSpots(table, 1, spotCount))
		}
	}
	postgres.exec(t, `CREATE TABLE night (hotel_id int, date date, units int, PRIMARY KEY (hotel_id, date));
		INSERT INTO night VALUES (1, current_date + 10, 2), (1, current_date + 11, 2);
		CREATE TABLE offer (seq int PRIMARY KEY, poi_id int, lat float, lon float, expires_at timestamp);
		ALTER TABLE offer REPLICA IDENTITY FULL;
		INSERT INTO offer SELECT n, n, 31, 121, '2090-01-01 08:00:00' FROM generate_series(1, 30) n;
		CREATE PUBLICATION dbz_publication FOR ALL TABLES`)
	const several = "topic.creation.default.partitions=3\n"
	connectors := []string{
		connector(t, "postgres.properties", postgres.database, several+fmt.Sprintf(
			"database.dbname=%s\nslot.name=%[1]s\ntable.include.list=public.(%s|night)", postgres.name, strings.Join(spotTables, "|"))),
		connector(t, "mariadb.properties", maria.database, fmt.Sprintf("database.include.list=%s\ntable.include.list=%[1]s.*\n"+
			"schema.history.internal.store.only.captured.databases.ddl=true\nschema.history.internal.kafka.topic=%[1]s.history\n"+
			"schema.history.internal.kafka.bootstrap.servers=%s", maria.name, variable(t, "KAFKA"))),
	}
	bare := connector(t, "postgres.properties", postgres.database, several+fmt.Sprintf("name=bare\ntopic.prefix=%sbare\ndatabase.dbname=%[1]s\n"+
		"slot.name=%[1]sbare\ntable.include.list=public.offer\nvalue.converter=org.apache.kafka.connect.json.JsonConverter\n"+
		"value.converter.schemas.enable=false", postgres.name))
	dir := t.TempDir()
	startDebezium(t, dir, append(connectors, bare)...)

	together := func(t *testing.T, name string, check func(*testing.T, capture), captures ...capture) {
		for _, c := range captures {
			t.Run(name+"/"+c.Scheme, func(t *testing.T) {
				t.Parallel()
				check(t, c)
			})
		}
	}
	t.Run("streaming", func(t *testing.T) {
		together(t, "null", checkNull, postgres, maria)
		together(t, "reload", checkReload, postgres, maria)
		together(t, "truncate", checkTruncate, postgres, maria)
		together(t, "nights", checkTruncatedNights, postgres)
		together(t, "no schemas", checkBareOffers, postgres)
	})

	// The connectors lose their places, and rows are deleted meanwhile.
	t.Run("a new snapshot", func(t *testing.T) {
		servers := []*server{postgres.follow(t, "missed"), maria.follow(t, "missed")}
		deploy(t, "debezium.sh", "kill", "--dir", dir)
		eventually(t, func() error {
			_, err := postgres.db.ExecContext(t.Context(), "SELECT pg_drop_replication_slot($1)", postgres.name)
			return err
		})
		postgres.exec(t, "DELETE FROM missed WHERE id <= 3")
		maria.exec(t, "DELETE FROM missed WHERE id <= 3")
		startDebezium(t, t.TempDir(), connectors...)
		for _, s := range servers {
			s.waitForValues(t, "price", spots(4, spotCount, 100))
		}
	})
}

func checkNull(t *testing.T, c capture) {
	s := c.follow(t, "nulled")
	c.exec(t, "UPDATE nulled SET price = NULL")
	s.waitForValues(t, "price", spots(1, spotCount, nil))
}

func checkReload(t *testing.T, c capture) {
	s := c.follow(t, "reloaded")
	lbs(t, "import", "calendar", "--server", s.grpc, writeFile(t, "night.jsonl", nightMessage("9", 5, 123)))
	c.exec(t, "TRUNCATE reloaded;"+insertSpots("reloaded", 4, spotCount+1))
	s.waitForValues(t, "price", spots(4, spotCount+1, 100))
	if nights := lbs(t, "export", "calendar", "--server", s.grpc); !strings.Contains(nights, "123") {
		t.Errorf("a row that came back has lost its calendar: %q", nights)
	}
}

func checkTruncate(t *testing.T, c capture) {
	s := c.follow(t, "emptied")
	c.exec(t, "TRUNCATE emptied;"+insertSpots("emptied", spotCount+1, spotCount+1))
	s.waitForStop(t, c.topic("emptied"), "would remove 30 of")
	s.waitForMetric(t, stopped, 1)
	s.waitForValues(t, "price", spots(1, spotCount+1, 100))
	s.resume(t, c.topic("emptied"))
	s.waitForValues(t, "price", spots(spotCount+1, spotCount+1, 100))
}

func checkTruncatedNights(t *testing.T, c capture) {
	s := serve(t, withKafka(t, "--store", t.TempDir(), "--calendar-topic", c.topic("night"), writeFile(t, "hotel.csv", "id,lat,lon\n1,31,121\n"))...)
	s.waitForMetric(t, `lbs_stream_messages_total{kind="calendars"}`, 2)
	c.exec(t, "TRUNCATE night; INSERT INTO night VALUES (1, current_date + 11, 3)")
	s.waitForStop(t, c.topic("night"), "cannot tell which nights")

	// This is the mend that the manual gives.
	closed := strings.NewReplacer(`"units":2`, `"units":0`, `"units":3`, `"units":0`).Replace(lbs(t, "export", "calendar", "--server", s.grpc))
	lbs(t, "import", "calendar", "--server", s.grpc, writeFile(t, "closed.jsonl", closed))
	lbs(t, "import", "calendar", "--server", s.grpc, "--sql", c.String(), "--query", "SELECT * FROM night")
	s.resume(t, c.topic("night"))
	c.exec(t, "INSERT INTO night VALUES (1, current_date + 12, 4)")
	s.waitForMetric(t, `lbs_stream_messages_total{kind="calendars"}`, 5)
	nights := strings.Fields(lbs(t, "export", "calendar", "--server", s.grpc, "--output=csv"))
	if len(nights) != 4 || !strings.HasSuffix(nights[1], ",0,,,") || !strings.HasSuffix(nights[2], ",3,,,") || !strings.HasSuffix(nights[3], ",4,,,") {
		t.Errorf("the nights are %q", nights)
	}
}

// checkBareOffers follows a table whose ids are not its keys, without schemas.
func checkBareOffers(t *testing.T, c capture) {
	topic := &testTopic{name: c.name + "bare.public.offer"}
	args := withKafka(t, "--store", t.TempDir(), "--resources-topic", topic.name, "--timezone", "Asia/Shanghai")
	s := serve(t, args...)
	t.Run("a DATETIME", func(t *testing.T) {
		s.waitForValues(t, "expires_at", spots(1, 30, time.Date(2090, 1, 1, 0, 0, 0, 0, time.UTC).Format(time.RFC3339)))
	})
	s.stop(t)

	// Each change is a delete, a tombstone and an insert. lbs finds them all waiting, and reads one partition after another.
	c.exec(t, "UPDATE offer SET seq = seq + 100")
	topic.readUntil(t, func(r *kgo.Record) bool { return strings.Contains(string(r.Value), `"seq":130`) })
	s = serve(t, args...)
	s.waitForMetric(t, consumed, 90)
	s.waitForValues(t, "lat", spots(1, 30, 31))
}

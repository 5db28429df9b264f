package peers

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/jackc/pgx/v5"

	"lbs/bench/internal/catalogue"
	"lbs/internal/layout/record"
)

// Every table is in geohash order, so that neighbours share pages. The resources have a
// partition for each category. Text and counts name none, and have a table each.
const createSQL = `
	DROP SCHEMA IF EXISTS lbs_bench CASCADE;
	CREATE SCHEMA lbs_bench;
	CREATE TABLE lbs_bench.resources (
		place geography(Point, 4326) NOT NULL GENERATED ALWAYS AS (ST_Point(lon, lat, 4326)::geography) STORED,
		spot geometry(Point) NOT NULL GENERATED ALWAYS AS (ST_Point(lon, lat)) STORED,
		lat float8 NOT NULL, lon float8 NOT NULL, penalty float8 NOT NULL,
		part int NOT NULL, number int NOT NULL, cell int NOT NULL, tag_bits int NOT NULL, value_number int NOT NULL,
		price float8, body bytea NOT NULL
	) PARTITION BY LIST (part);
	CREATE TABLE lbs_bench.staged (number int, part int, terms text[], words text)`

// With the price or the attribute in an index, a filtered search skips most rows unread. The attribute's
// is partial so that the planner does not take it for other searches. Clusters need only the last.
const indexSQL = `
	CREATE INDEX ON %[1]s USING gist (place); CREATE INDEX ON %[1]s USING gist (spot);
	CREATE INDEX ON %[1]s USING gist (place, price);
	CREATE INDEX ON %[1]s USING gist (value_number, place) WHERE value_number > 0;
	CREATE INDEX ON %[1]s USING gist (point(lon, lat)) INCLUDE (lat, lon, cell)`

// Counts read one index alone. With a unit vector for each place, a circle is tested without trigonometry.
const pointsSQL = `
	CREATE TABLE lbs_bench.points AS
		SELECT point(lon, lat) AS at, cosd(lat) * cosd(lon) AS x, cosd(lat) * sind(lon) AS y, sind(lat) AS z, part, tag_bits
		FROM lbs_bench.resources ORDER BY cell;
	CREATE INDEX ON lbs_bench.points USING gist (at) INCLUDE (x, y, z, part, tag_bits)`

const everythingSQL = `
	CREATE TABLE lbs_bench.everything AS
		SELECT place, array_to_tsvector(terms) AS terms, words, body
		FROM lbs_bench.resources JOIN lbs_bench.staged USING (part, number) ORDER BY cell;
	DROP TABLE lbs_bench.staged;
	CREATE INDEX ON lbs_bench.everything USING gin (terms);
	CREATE INDEX ON lbs_bench.everything USING gin (words gin_trgm_ops)`

// The calendar holds only the nights on sale, and its index answers alone.
const (
	createCalendarSQL = `
		DROP TABLE IF EXISTS lbs_bench.calendar;
		CREATE TABLE lbs_bench.calendar (hotel int NOT NULL, night date NOT NULL, cents int NOT NULL, room int NOT NULL)`
	indexCalendarSQL = `CREATE UNIQUE INDEX ON lbs_bench.calendar (hotel, night) INCLUDE (cents) WITH (fillfactor = 100)`
	// With several types, the nights of a stay are still adjacent in the index.
	indexRoomsSQL = `CREATE UNIQUE INDEX ON lbs_bench.calendar (hotel, night, room) INCLUDE (cents) WITH (fillfactor = 100)`
)

// prewarmSQL reads all that queries will into PostgreSQL's own memory. The calendar's rows are not among that.
const prewarmSQL = `SELECT count(pg_prewarm(oid)) FROM pg_class
	WHERE relnamespace = 'lbs_bench'::regnamespace AND relkind IN ('r', 'i') AND relname <> 'calendar' AND ($1 OR relname NOT LIKE 'calendar%')`

// marks returns the fingerprints of the resources and the calendar that the database holds.
func (p *PostGIS) marks(ctx context.Context) (resources, calendar string, err error) {
	err = p.pool.QueryRow(ctx, `SELECT coalesce(obj_description(to_regnamespace('lbs_bench'), 'pg_namespace'), ''),
		coalesce(obj_description(to_regclass('lbs_bench.calendar'), 'pg_class'), '')`).Scan(&resources, &calendar)
	return resources, calendar, err
}

// Loaded implements Peer.
func (p *PostGIS) Loaded(ctx context.Context) (bool, error) {
	resources, calendar, err := p.marks(ctx)
	if err != nil || resources != fingerprint(p.catalogue, true) || p.catalogue.Hotels() != nil && calendar != p.calendarFingerprint() {
		return false, err
	}
	return true, p.prewarm(ctx)
}

func (p *PostGIS) prewarm(ctx context.Context) error {
	_, err := p.pool.Exec(ctx, prewarmSQL, p.catalogue.Hotels() != nil)
	return err
}

// Load implements Peer. It keeps the resources if only the calendar differs.
func (p *PostGIS) Load(ctx context.Context) error {
	resources, _, err := p.marks(ctx)
	if err == nil && resources != fingerprint(p.catalogue, true) {
		err = p.loadResources(ctx)
	}
	if err == nil && p.catalogue.Hotels() != nil {
		err = p.loadCalendar(ctx)
	}
	if err != nil {
		return err
	}
	return p.prewarm(ctx)
}

// run sends each text by itself, since VACUUM cannot share a transaction.
func (p *PostGIS) run(ctx context.Context, texts ...string) error {
	for _, sql := range texts {
		if _, err := p.pool.Exec(ctx, sql); err != nil {
			return err
		}
	}
	return nil
}

func (p *PostGIS) loadResources(ctx context.Context) error {
	if err := p.run(ctx, createSQL); err != nil {
		return err
	}
	for _, g := range p.catalogue.Groups {
		if err := p.loadPartition(ctx, g); err != nil {
			return fmt.Errorf("category %q: %w", g.Name, err)
		}
	}
	if err := p.loadZones(ctx); err != nil {
		return err
	}
	return p.run(ctx, everythingSQL, pointsSQL, `VACUUM (FREEZE, ANALYZE) lbs_bench.everything, lbs_bench.points`,
		`COMMENT ON SCHEMA lbs_bench IS '`+fingerprint(p.catalogue, true)+`'`)
}

func (p *PostGIS) loadPartition(ctx context.Context, g *catalogue.Group) error {
	c := p.catalogue
	table := partition(g).Sanitize()
	if err := p.run(ctx, fmt.Sprintf(`CREATE TABLE %s PARTITION OF lbs_bench.resources FOR VALUES IN (%d)`, table, g.Number)); err != nil {
		return err
	}
	records := inCellOrder(g)
	columns := []string{"lat", "lon", "penalty", "part", "number", "cell", "tag_bits", "value_number", "price", "body"}
	_, err := p.pool.CopyFrom(ctx, partition(g), columns, pgx.CopyFromSlice(len(records), func(i int) ([]any, error) {
		r := records[i]
		at := r.Position()
		return []any{
			at.Lat(), at.Lon(), float64(c.Quality.Penalty(r)), g.Number, i, int32(at.Cell()),
			c.TagBits(r), c.ValueNumber(catalogue.Value(r, c.Attribute)), r.Resource().Price, []byte(r.WithArea(nil)),
		}, nil
	}))
	if err != nil {
		return err
	}
	columns = []string{"number", "part", "terms", "words"}
	_, err = p.pool.CopyFrom(ctx, pgx.Identifier{"lbs_bench", "staged"}, columns, pgx.CopyFromSlice(len(records), func(i int) ([]any, error) {
		all, mistypable := searchTerms(records[i])
		return []any{i, g.Number, lexemes(records[i], all), strings.Join(mistypable, " ")}, nil
	}))
	if err != nil {
		return err
	}
	return p.run(ctx, fmt.Sprintf(indexSQL, table), `VACUUM (FREEZE, ANALYZE) `+table)
}

// lexemes adds to a resource's words their first few starts, which are too
// common to be searched for as prefixes, and the town that it is in.
func lexemes(r record.Record, words []string) []string {
	all := append(slices.Clone(words), townLexeme(r.Position().Cell().Prefix(townBits)))
	for _, word := range words {
		for length := range indexedStarts {
			all = append(all, start(word, length+1))
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func (p *PostGIS) calendarFingerprint() string {
	var sum uint64
	var buffer []byte
	for r := range offered(p.catalogue.Hotels()) {
		buffer = append(buffer[:0], r.ID()...)
		for _, room := range p.catalogue.Calendar.Rooms(r.ID()) {
			buffer = append(buffer, room.Name...)
			for night, cents := range room.OnSale() {
				buffer = binary.LittleEndian.AppendUint64(buffer, uint64(night)<<32|uint64(cents))
			}
		}
		sum += xxhash.Sum64(buffer)
	}
	return fmt.Sprintf("%x", sum)
}

func (p *PostGIS) loadCalendar(ctx context.Context) error {
	if err := p.run(ctx, createCalendarSQL); err != nil {
		return err
	}
	hotels := inCellOrder(p.catalogue.Hotels())
	next := 0
	var waiting [][]any
	source := pgx.CopyFromFunc(func() ([]any, error) {
		for ; len(waiting) == 0; next++ {
			if next == len(hotels) {
				return nil, nil
			}
			for number, room := range p.catalogue.Calendar.Rooms(hotels[next].ID()) {
				for night, cents := range room.OnSale() {
					waiting = append(waiting, []any{int32(next), time.Unix(0, 0).UTC().AddDate(0, 0, int(night)), cents, int32(number)})
				}
			}
		}
		row := waiting[0]
		waiting = waiting[1:]
		return row, nil
	})
	if _, err := p.pool.CopyFrom(ctx, pgx.Identifier{"lbs_bench", "calendar"}, []string{"hotel", "night", "cents", "room"}, source); err != nil {
		return err
	}
	index := indexCalendarSQL
	if p.catalogue.Calendar.MostRooms > 1 {
		index = indexRoomsSQL
	}
	return p.run(ctx, index, `VACUUM (FREEZE, ANALYZE) lbs_bench.calendar`,
		`COMMENT ON TABLE lbs_bench.calendar IS '`+p.calendarFingerprint()+`'`)
}

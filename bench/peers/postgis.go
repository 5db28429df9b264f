package peers

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/paulmach/orb/encoding/wkt"

	"lbs/bench/internal/catalogue"
	"lbs/bench/internal/geometry"
	"lbs/bench/internal/system"
	"lbs/bench/internal/verify"
	"lbs/bench/internal/workload"
	"lbs/grid"
)

var postGISKinds = []workload.Kind{
	workload.Nearest, workload.Filtered, workload.Attribute, workload.Best, workload.Text, workload.TextMiss, workload.Cheapest,
	workload.Counts, workload.CityClusters, workload.CountryClusters, workload.District, workload.Route, workload.Stay, workload.Covering,
}

var postGISSettings = map[string]string{
	"plan_cache_mode": "force_generic_plan", "jit": "off", "max_parallel_workers_per_gather": "0", "random_page_cost": "1.1",
	"work_mem": "64MB", "pg_trgm.word_similarity_threshold": "0.5",
}

// PostGIS keeps the catalogue in the schema lbs_bench.
type PostGIS struct {
	pool         *pgxpool.Pool
	catalogue    *catalogue.Catalogue
	version      string
	leastPenalty []float64 // by group
}

// OpenPostGIS connects to the database of a URL.
func OpenPostGIS(ctx context.Context, url string, c *catalogue.Catalogue, connections int) (system.Peer, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, err
	}
	config.MaxConns = int32(connections)
	config.MinConns = int32(connections)
	config.ShouldPing = func(context.Context, pgxpool.ShouldPingParams) bool { return false }
	config.ConnConfig.StatementCacheCapacity = len(postGISKinds) * (1 + len(c.Groups))
	maps.Copy(config.ConnConfig.RuntimeParams, postGISSettings)
	p := &PostGIS{catalogue: c}
	if p.pool, err = pgxpool.NewWithConfig(ctx, config); err != nil {
		return nil, err
	}
	err = p.run(ctx, `CREATE EXTENSION IF NOT EXISTS postgis; CREATE EXTENSION IF NOT EXISTS btree_gist;
		CREATE EXTENSION IF NOT EXISTS pg_trgm; CREATE EXTENSION IF NOT EXISTS pg_prewarm`)
	if err == nil {
		err = p.pool.QueryRow(ctx, `SELECT postgis_lib_version() || ' on PostgreSQL ' || split_part(current_setting('server_version'), ' ', 1)`).Scan(&p.version)
	}
	if err != nil {
		return nil, errors.Join(err, p.Close())
	}
	for _, g := range c.Groups {
		least := math.MaxFloat32
		for r := range offered(g) {
			least = min(least, float64(c.Quality.Penalty(r)))
		}
		p.leastPenalty = append(p.leastPenalty, least)
	}
	return p, nil
}

func partition(g *catalogue.Group) pgx.Identifier {
	return pgx.Identifier{"lbs_bench", "resources_" + strconv.Itoa(g.Number)}
}

// Traits implements System.
func (p *PostGIS) Traits() system.Traits {
	return system.Traits{
		Name: "PostGIS", Version: p.version, Kinds: postGISKinds,
		Connections: int(p.pool.Config().MaxConns), BestRadiusM: bestRadiusM, ToleranceM: 0.01,
	}
}

// fill writes a query's table and k into a statement.
func (p *PostGIS) fill(sql string, q *workload.Query) string {
	if q.Category != "" {
		sql = strings.ReplaceAll(sql, "{table}", partition(groupOf(p.catalogue, q)).Sanitize())
	}
	return strings.ReplaceAll(sql, "{k}", strconv.Itoa(q.K))
}

// Ask implements System.
func (p *PostGIS) Ask(ctx context.Context, q *workload.Query, keep bool) (verify.Answer, error) {
	switch {
	case q.Text != "":
		return system.Listed(p.find(ctx, q))
	case q.Order == workload.AlongRoute:
		return alongRoute(groupOf(p.catalogue, q), q, func(corridor geometry.Polygon) ([]verify.Hit, error) {
			return p.list(ctx, q, corridorSQL, wkt.MarshalString(corridor.Orb()))
		})
	}
	sql, args := p.statement(q)
	rows, err := p.pool.Query(ctx, p.fill(sql, q), args...)
	switch {
	case err != nil:
		return verify.Answer{}, err
	case !keep:
		rows.Close()
		return verify.Answer{}, rows.Err()
	case q.Form == workload.Totals:
		return p.readTotals(rows)
	case q.Form == workload.Clusters:
		return readClusters(rows)
	}
	return system.Listed(readHits(rows, q))
}

func (p *PostGIS) list(ctx context.Context, q *workload.Query, sql string, args ...any) ([]verify.Hit, error) {
	rows, err := p.pool.Query(ctx, p.fill(sql, q), args...)
	if err != nil {
		return nil, err
	}
	return readHits(rows, q)
}

// find looks in the towns around the caller, then everywhere, and only if that finds nothing allows typos.
func (p *PostGIS) find(ctx context.Context, q *workload.Query) ([]verify.Hit, error) {
	sql, args := p.statement(q)
	hits, err := p.list(ctx, q, sql, args...)
	if err != nil || len(hits) == q.K {
		return hits, err
	}
	typed := cut(q.Text)
	hits, err = p.list(ctx, q, textSQL, q.Position.Lat(), q.Position.Lon(), wordsQuery(typed))
	if err != nil || len(hits) > 0 || !mayHoldTypo(typed) {
		return hits, err
	}
	return p.list(ctx, q, typoSQL, q.Position.Lat(), q.Position.Lon(), strings.Join(typed, " "))
}

func readHits(rows pgx.Rows, q *workload.Query) ([]verify.Hit, error) {
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (verify.Hit, error) {
		var body []byte
		var cents int64
		columns := []any{&body, &cents}
		if err := row.Scan(columns[:len(row.RawValues())]...); err != nil {
			return verify.Hit{}, err
		}
		hit, err := decodeHit(q, body)
		if q.Nights > 0 {
			hit.StayPrice = float64(cents) / 100
			hit.Resource.Price = new(hit.StayPrice / float64(q.Nights))
		}
		return hit, err
	})
}

// readTotals adds up a count for each category and set of common tags.
func (p *PostGIS) readTotals(rows pgx.Rows) (verify.Answer, error) {
	answer := verify.Answer{Categories: verify.Facet{Counts: map[string]int{}}, Tags: verify.Facet{Counts: map[string]int{}, Partial: true}}
	var part, tagBits, count int
	_, err := pgx.ForEachRow(rows, []any{&part, &tagBits, &count}, func() error {
		answer.Total += count
		answer.Categories.Counts[p.catalogue.Groups[part].Name] += count
		for bit, tag := range p.catalogue.CommonTags {
			if tagBits&(1<<bit) != 0 {
				answer.Tags.Counts[tag] += count
			}
		}
		return nil
	})
	return answer, err
}

func readClusters(rows pgx.Rows) (verify.Answer, error) {
	clusters, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (cluster verify.Cluster, err error) {
		var lat, lon float64
		if err = row.Scan(&cluster.Count, &lat, &lon); err == nil {
			cluster.Position, err = grid.NewPoint(lat, lon)
		}
		return cluster, err
	})
	return verify.Answer{Clusters: clusters}, err
}

// Explain returns the plan by which the prepared statement of a query runs.
func (p *PostGIS) Explain(ctx context.Context, q *workload.Query) (string, error) {
	conn, err := p.pool.Acquire(ctx)
	if err != nil {
		return "", err
	}
	defer conn.Release()
	sql, args := p.statement(q)
	if _, err := conn.Conn().Prepare(ctx, "explained", p.fill(sql, q)); err != nil {
		return "", err
	}
	placeholders := make([]string, len(args))
	for i := range args {
		placeholders[i] = fmt.Sprint("$", i+1)
	}
	explain := "EXPLAIN (COSTS OFF) EXECUTE explained(" + strings.Join(placeholders, ", ") + ")"
	rows, err := conn.Query(ctx, explain, append([]any{pgx.QueryExecModeSimpleProtocol}, args...)...)
	if err != nil {
		return "", err
	}
	lines, err := pgx.CollectRows(rows, pgx.RowTo[string])
	return strings.Join(lines, "\n"), errors.Join(err, conn.Conn().Deallocate(ctx, "explained"))
}

// Close implements Peer.
func (p *PostGIS) Close() error {
	p.pool.Close()
	return nil
}

package peers

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/paulmach/orb/encoding/wkb"

	"lbs/internal/layout/record"
)

const (
	// Areas stay whole in their rows, so that none has to be unpacked.
	createZonesSQL = `CREATE TABLE lbs_bench.zones (
			place geography(Point, 4326) NOT NULL GENERATED ALWAYS AS (ST_Point(lon, lat, 4326)::geography) STORED,
			lat float8 NOT NULL, lon float8 NOT NULL, body bytea NOT NULL, area geometry NOT NULL
		) WITH (toast_tuple_target = 8160)`
	// One index yields the nearest whose boxes hold the caller, so only those are tested.
	indexZonesSQL = `CREATE INDEX ON lbs_bench.zones USING gist (place, area)`
	coveringSQL   = `SELECT body FROM lbs_bench.zones WHERE ST_Intersects(area, ST_Point($2, $1))` + byNearness
)

// loadZones loads the areas of the category that covering queries ask for.
func (p *PostGIS) loadZones(ctx context.Context) error {
	zones := p.catalogue.Zones()
	if zones == nil {
		return nil
	}
	if err := p.run(ctx, createZonesSQL); err != nil {
		return err
	}
	records := slices.DeleteFunc(inCellOrder(zones), func(r record.Record) bool { return r.Area() == nil })
	rows := pgx.CopyFromSlice(len(records), func(i int) ([]any, error) {
		r := records[i]
		area, err := wkb.Marshal(r.Area().MultiPolygon())
		return []any{r.Position().Lat(), r.Position().Lon(), []byte(r.WithArea(nil)), area}, err
	})
	if _, err := p.pool.CopyFrom(ctx, pgx.Identifier{"lbs_bench", "zones"}, []string{"lat", "lon", "body", "area"}, rows); err != nil {
		return err
	}
	return p.run(ctx, indexZonesSQL, `VACUUM (FREEZE, ANALYZE) lbs_bench.zones`)
}

package peers

import (
	"fmt"
	"strings"

	"github.com/paulmach/orb/encoding/wkt"

	"lbs/bench/internal/geometry"
	"lbs/bench/internal/workload"
	"lbs/grid"
)

// A statement names its category's partition, and has k written in, so that it
// is planned once. $1 and $2 are the caller's position, if it takes one.
const (
	here = `ST_Point($2, $1, 4326)::geography`
	// hereOnce is worked out once, not for each row, which pays when there are many.
	hereOnce   = `(SELECT ` + here + `)`
	inRadius   = `ST_DWithin(place, ` + hereOnce + `, $3, false)`
	byNearness = ` ORDER BY place <-> ` + here + ` LIMIT {k}`

	nearestSQL   = `SELECT body FROM {table}` + byNearness
	filteredSQL  = `SELECT body FROM {table} WHERE price <= $3 AND tag_bits & $4 = $4` + byNearness
	attributeSQL = `SELECT body FROM {table} WHERE value_number = $3 AND value_number > 0` + byNearness
	// Whatever beats the k best among the nearest few is no farther away than
	// their worst cost less the least penalty, $4. That shrinks the circle.
	bestSQL = `SELECT body FROM {table} WHERE ST_DWithin(place, ` + here + `, least($3, (
			SELECT cost - $4 + 0.01 FROM (
				SELECT (place <-> ` + here + `) + penalty AS cost FROM {table}` + byNearness + `
			) AS nearest ORDER BY cost OFFSET {k} - 1 LIMIT 1)), false)
		ORDER BY (place <-> ` + here + `) + penalty LIMIT {k}`
	// The index of place and price yields the cheapest first, as those nearest to a price of 0.
	cheapestSQL = `SELECT body FROM (
			SELECT body, price, place FROM {table} WHERE ` + inRadius + ` ORDER BY price <-> 0 FETCH FIRST {k} ROWS WITH TIES
		) AS cheap ORDER BY price, place <-> ` + hereOnce + ` LIMIT {k}`
	districtSQL = `SELECT body FROM {table} WHERE ST_Intersects($3::geometry, spot) ORDER BY (place <-> ` + hereOnce + `) + penalty LIMIT {k}`
	corridorSQL = `SELECT body FROM {table} WHERE ST_Intersects($1::geometry, spot)`
	staySQL     = `SELECT body, cents FROM {table}, LATERAL (
			SELECT sum(cents) AS cents, count(*) AS nights FROM lbs_bench.calendar WHERE hotel = number AND night >= $4 AND night < $4::date + $5::int
		) AS stay WHERE ` + inRadius + ` AND nights = $5::int ORDER BY cents, place <-> ` + hereOnce + ` LIMIT {k}`
	// roomsSQL is staySQL where hotels have several room types.
	roomsSQL = `SELECT body, cents FROM {table}, LATERAL (
			SELECT sum(cents) AS cents FROM lbs_bench.calendar WHERE hotel = number AND night >= $4 AND night < $4::date + $5::int
			GROUP BY room HAVING count(*) = $5::int ORDER BY 1 LIMIT 1
		) AS stay WHERE ` + inRadius + ` ORDER BY cents, place <-> ` + hereOnce + ` LIMIT {k}`

	// $3 is the radius in degrees.
	countsSQL = `SELECT part, tag_bits, count(*) FROM lbs_bench.points
		WHERE at <@ (SELECT box(point($2 - wide, $1::float8 - $3::float8), point($2 + wide, $1 + $3)) FROM asind(least(1, sind($3) / cosd($1))) AS wide)
		AND x * (SELECT cosd($1) * cosd($2)) + y * (SELECT cosd($1) * sind($2)) + z * (SELECT sind($1)) >= (SELECT cosd($3))
		GROUP BY part, tag_bits`

	cityClustersSQL = `SELECT count(*), avg(lat), avg(lon) FROM {table}
		WHERE point(lon, lat) <@ (SELECT box(point($1, $2), point($3, $4))) GROUP BY cell >> $5`
	// A view of the whole country is quicker without an index.
	countryClustersSQL = `SELECT count(*), avg(lat), avg(lon) FROM {table} WHERE lon BETWEEN $1 AND $3 AND lat BETWEEN $2 AND $4 GROUP BY cell >> $5`

	// Adding to the distance keeps the planner to the index of words.
	textSQL = `SELECT body FROM lbs_bench.everything WHERE terms @@ (SELECT $3::text::tsquery) ORDER BY (place <-> ` + hereOnce + `) + 0 LIMIT {k}`
	typoSQL = `SELECT body FROM lbs_bench.everything WHERE $3 <% words ORDER BY (place <-> ` + hereOnce + `) + 0 LIMIT {k}`
)

// statement returns the first or only one that answers a query, with {table} and {k} still to be filled in.
func (p *PostGIS) statement(q *workload.Query) (sql string, args []any) {
	lat, lon := q.Position.Lat(), q.Position.Lon()
	switch q.Kind {
	case workload.Filtered:
		return filteredSQL, []any{lat, lon, q.Filter.MaxPrice, q.Filter.TagBit}
	case workload.Attribute:
		return attributeSQL, []any{lat, lon, p.catalogue.ValueNumber(q.Filter.Value)}
	case workload.Best:
		return bestSQL, []any{lat, lon, float64(bestRadiusM), p.leastPenalty[groupOf(p.catalogue, q).Number]}
	case workload.Cheapest:
		return cheapestSQL, []any{lat, lon, q.RadiusM}
	case workload.District:
		return districtSQL, []any{lat, lon, wkt.MarshalString(q.Polygon.Orb())}
	case workload.Route:
		return corridorSQL, []any{wkt.MarshalString(q.Route.Corridor(0, firstStretchM, workload.RouteBufferM).Orb())}
	case workload.Stay:
		sql = staySQL
		if p.catalogue.Calendar.MostRooms > 1 {
			sql = roomsSQL
		}
		return sql, []any{lat, lon, q.RadiusM, q.CheckIn.String(), q.Nights}
	case workload.Covering:
		return coveringSQL, []any{lat, lon}
	case workload.Counts:
		return countsSQL, []any{lat, lon, q.RadiusM / geometry.MetresPerDegree}
	case workload.CityClusters:
		return cityClustersSQL, viewArguments(q)
	case workload.CountryClusters:
		return countryClustersSQL, viewArguments(q)
	case workload.Text, workload.TextMiss:
		return textSQL, []any{lat, lon, wordsQuery(cut(q.Text)) + " & " + townsQuery(q.Position)}
	}
	return nearestSQL, []any{lat, lon}
}

func viewArguments(q *workload.Query) []any {
	return []any{q.Box.West, q.Box.South, q.Box.East, q.Box.North, grid.CellBits - q.CellBits()}
}

const (
	// indexedStarts is the length up to which a word's starts are lexemes of their own.
	indexedStarts = 4
	// townBits is the size of a geohash prefix about 5 km across. A text search
	// looks in the nine such towns around the caller first.
	townBits = 25
)

func townLexeme(town grid.Prefix) string { return fmt.Sprintf("@%x", uint32(town)) }

func townsQuery(around grid.Point) string {
	centre := around.Cell().Prefix(townBits)
	query := "('" + townLexeme(centre) + "'"
	for _, town := range centre.Neighbours() {
		query += " | '" + townLexeme(town) + "'"
	}
	return query + ")"
}

// wordsQuery takes each word as the start of one. Words hold only letters and digits, so they need no escaping.
func wordsQuery(typed []string) string {
	parts := make([]string, len(typed))
	for i, word := range typed {
		parts[i] = "'" + word + "'"
		if word != start(word, indexedStarts) {
			parts[i] += ":*"
		}
	}
	return strings.Join(parts, " & ")
}

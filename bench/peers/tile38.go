package peers

import (
	"context"
	"encoding/base64"
	"errors"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"

	"lbs/bench/internal/catalogue"
	"lbs/bench/internal/geometry"
	"lbs/bench/internal/system"
	"lbs/bench/internal/verify"
	"lbs/bench/internal/workload"
	"lbs/internal/layout/record"
)

const (
	tile38Mark = keyPrefix + "loaded"
	// bodyField sorts after the fields that filters read, which are found sooner so.
	bodyField = "whole"
	// valueField holds the number of the attribute's value.
	valueField = "attribute"
	// noPrice stands for an unknown price, since a missing field reads as zero.
	noPrice = 1e300
)

// Tile38 keeps a collection for each category. A point has the fields that
// filters read, and the whole resource in one more, so one call returns it all.
type Tile38 struct {
	respPeer
	version string
}

// OpenTile38 connects to HOST:PORT or a redis:// URL.
func OpenTile38(ctx context.Context, address string, c *catalogue.Catalogue, connections int) (system.Peer, error) {
	peer, err := dialRESP(address, c, connections)
	if err != nil {
		return nil, err
	}
	info, err := peer.client.Do(ctx, "SERVER").Slice()
	if err != nil {
		return nil, errors.Join(err, peer.Close())
	}
	return &Tile38{peer, valueAfter(info, "version")}, nil
}

// valueAfter reads a list of names and values.
func valueAfter(pairs []any, name string) string {
	for pair := range slices.Chunk(pairs, 2) {
		if len(pair) == 2 && pair[0] == name {
			value, _ := pair[1].(string)
			return value
		}
	}
	return ""
}

// Traits implements System.
func (t *Tile38) Traits() system.Traits {
	return system.Traits{
		Name: "Tile38", Version: t.version, Kinds: []workload.Kind{workload.Nearest, workload.Filtered, workload.Attribute, workload.Route, workload.Move, workload.Fence},
		Connections: t.client.Options().PoolSize, ToleranceM: 0.01,
	}
}

// Loaded implements Peer.
func (t *Tile38) Loaded(ctx context.Context) (bool, error) {
	mark, err := t.client.Do(ctx, "GET", tile38Mark, "fingerprint").Text()
	if errors.Is(err, redis.Nil) {
		return false, nil
	}
	return mark == fingerprint(t.catalogue, false), err
}

func tagField(bit int) string { return "tag" + strconv.Itoa(bit) }

// Load implements Peer.
func (t *Tile38) Load(ctx context.Context) error {
	old, err := t.client.Do(ctx, "KEYS", keyPrefix+"*").StringSlice()
	if err != nil {
		return err
	}
	for _, key := range old {
		if err := t.client.Do(ctx, "DROP", key).Err(); err != nil {
			return err
		}
	}
	err = t.fill(ctx, func(pipe redis.Pipeliner, key string, r record.Record) {
		price := r.Price()
		if math.IsNaN(price) {
			price = noPrice
		}
		args := []any{"SET", key, r.ID(), "FIELD", "price", price, "FIELD", bodyField, base64.StdEncoding.EncodeToString(r)}
		args = append(args, "FIELD", valueField, t.catalogue.ValueNumber(catalogue.Value(r, t.catalogue.Attribute)))
		for bits := t.catalogue.TagBits(r); bits != 0; bits &= bits - 1 {
			args = append(args, "FIELD", tagField(bits&-bits), 1)
		}
		pipe.Do(ctx, append(args, "POINT", r.Position().Lat(), r.Position().Lon())...)
	})
	if err != nil {
		return err
	}
	return t.client.Do(ctx, "SET", tile38Mark, "fingerprint", "STRING", fingerprint(t.catalogue, false)).Err()
}

// Ask implements System.
func (t *Tile38) Ask(ctx context.Context, q *workload.Query, keep bool) (verify.Answer, error) {
	if q.Order != workload.AlongRoute {
		return system.Listed(t.list(ctx, q, keep, t.nearby(q)))
	}
	g := groupOf(t.catalogue, q)
	return alongRoute(g, q, func(corridor geometry.Polygon) ([]verify.Hit, error) {
		polygon := `{"type":"Polygon","coordinates":` + jsonOf(corridor.Orb()) + `}`
		return t.list(ctx, q, true, []any{"WITHIN", t.keys[g.Number], "LIMIT", mostInStretch, "HASHES", 1, "OBJECT", polygon})
	})
}

// MoveAll implements Mover.
func (t *Tile38) MoveAll(ctx context.Context, moves []workload.Query) error {
	return t.move(ctx, moves, func(q *workload.Query) []any {
		return []any{"SET", moversKey, q.ID, "POINT", q.Position.Lat(), q.Position.Lon()}
	})
}

// SetFence implements Fencer. Each area is a channel with no subscriber, so no crossing is stored or sent.
func (t *Tile38) SetFence(ctx context.Context, zones *catalogue.Group, _ []string) error {
	pipe := t.client.Pipeline()
	for r := range zones.All() {
		if r.Area() != nil {
			outline := `{"type":"MultiPolygon","coordinates":` + jsonOf(r.Area().MultiPolygon()) + `}`
			pipe.Do(ctx, "SETCHAN", keyPrefix+string(r.ID()), "WITHIN", moversKey, "FENCE", "DETECT", "enter,exit", "OBJECT", outline)
		}
	}
	_, err := pipe.Exec(ctx)
	return err
}

// RemoveFence implements Fencer.
func (t *Tile38) RemoveFence(ctx context.Context, _ []string) error {
	return t.client.Do(ctx, "PDELCHAN", keyPrefix+"*").Err()
}

// AwaitCrossings implements Fencer. Tile38 finds them before it acknowledges.
func (t *Tile38) AwaitCrossings(context.Context) (time.Duration, error) { return 0, nil }

// nearby returns a command. The position is in the resource, so it asks for the cheapest output that carries fields.
func (t *Tile38) nearby(q *workload.Query) []any {
	args := append(make([]any, 0, 20), "NEARBY", t.keys[groupOf(t.catalogue, q).Number], "LIMIT", q.K)
	switch f := q.Filter; {
	case f == nil:
	case f.Attribute != "":
		number := t.catalogue.ValueNumber(f.Value)
		args = append(args, "WHERE", valueField, number, number)
	default:
		if f.TagBit != 0 {
			args = append(args, "WHERE", tagField(f.TagBit), 1, 1)
		}
		args = append(args, "WHERE", "price", 0, f.MaxPrice)
	}
	return append(args, "HASHES", 1, "POINT", q.Position.Lat(), q.Position.Lon())
}

func (t *Tile38) list(ctx context.Context, q *workload.Query, keep bool, command []any) ([]verify.Hit, error) {
	reply, err := t.client.Do(ctx, command...).Slice()
	if err != nil || !keep {
		return nil, err
	}
	var bodies []string
	// The reply is [cursor, [[id, hash, [field, value, ...]], ...]].
	for _, item := range lastList(reply) {
		parts, _ := item.([]any)
		bodies = append(bodies, valueAfter(lastList(parts), bodyField))
	}
	return hitsFromBase64(q, bodies)
}

// lastList returns the last of some values, if it is a list.
func lastList(values []any) []any {
	if len(values) == 0 {
		return nil
	}
	list, _ := values[len(values)-1].([]any)
	return list
}

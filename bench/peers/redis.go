package peers

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/redis/go-redis/v9"

	"lbs/bench/internal/catalogue"
	"lbs/bench/internal/system"
	"lbs/bench/internal/verify"
	"lbs/bench/internal/workload"
	"lbs/internal/layout/record"
)

const (
	redisMark   = keyPrefix + "loaded"
	redisBodies = keyPrefix + "resources"

	// redisRadius is the radius in metres of Redis's own Earth.
	redisRadius = 6372797.560856
	// The first circle has firstRadiusM for ten results from a million resources, and is wider for fewer.
	firstRadiusM = 150
	// Each further circle is meant to hold spare times k, and grows within these limits.
	spare, leastGrowth, mostGrowth = 1.5, 1.5, 3
)

func firstRadius(g *catalogue.Group, k int) float64 {
	return firstRadiusM * math.Sqrt(1e5*float64(k)/float64(g.Len()))
}

// Redis keeps a geo set for each category, and the resources in one hash.
type Redis struct {
	respPeer
	version string
}

// OpenRedis connects to HOST:PORT or a redis:// URL.
func OpenRedis(ctx context.Context, address string, c *catalogue.Catalogue, connections int) (system.Peer, error) {
	peer, err := dialRESP(address, c, connections)
	if err != nil {
		return nil, err
	}
	info := peer.client.InfoMap(ctx, "server")
	if info.Err() != nil {
		return nil, errors.Join(info.Err(), peer.Close())
	}
	return &Redis{peer, info.Item("Server", "redis_version")}, nil
}

// Traits implements System. Redis rounds positions to about half a metre.
func (r *Redis) Traits() system.Traits {
	return system.Traits{Name: "Redis", Version: r.version, Kinds: []workload.Kind{workload.Nearest, workload.Move}, Connections: r.client.Options().PoolSize, ToleranceM: 1}
}

// Loaded implements Peer.
func (r *Redis) Loaded(ctx context.Context) (bool, error) {
	mark, err := r.client.Get(ctx, redisMark).Result()
	if errors.Is(err, redis.Nil) {
		return false, nil
	}
	return mark == fingerprint(r.catalogue, false), err
}

// Load implements Peer.
func (r *Redis) Load(ctx context.Context) error {
	keys := r.client.Scan(ctx, 0, keyPrefix+"*", 1000).Iterator()
	old := slices.AppendSeq([]string{redisMark}, keys.Vals(ctx))
	if err := errors.Join(keys.Err(), r.client.Del(ctx, old...).Err()); err != nil {
		return err
	}
	err := r.fill(ctx, func(pipe redis.Pipeliner, key string, body record.Record) {
		pipe.Do(ctx, "GEOADD", key, body.Position().Lon(), body.Position().Lat(), body.ID())
		pipe.Do(ctx, "HSET", redisBodies, body.ID(), []byte(body))
	})
	if err != nil {
		return err
	}
	return r.client.Set(ctx, redisMark, fingerprint(r.catalogue, false), 0).Err()
}

// Ask implements System.
func (r *Redis) Ask(ctx context.Context, q *workload.Query, keep bool) (verify.Answer, error) {
	answers, err := r.AskAll(ctx, []workload.Query{*q}, keep)
	if err != nil || !keep {
		return verify.Answer{}, err
	}
	return answers[0], nil
}

// AskAll implements Batcher, with one pipeline for each round of searches and one fetch of all the resources.
func (r *Redis) AskAll(ctx context.Context, queries []workload.Query, keep bool) ([]verify.Answer, error) {
	found, err := r.search(ctx, queries)
	if err != nil {
		return nil, err
	}
	var bodies []any
	if ids := slices.Concat(found...); len(ids) > 0 {
		bodies, err = r.client.HMGet(ctx, redisBodies, ids...).Result()
	}
	if err != nil || !keep {
		return nil, err
	}
	answers := make([]verify.Answer, len(queries))
	for i, ids := range found {
		for _, value := range bodies[:len(ids)] {
			body, _ := value.(string) // A missing one fails to decode.
			hit, err := decodeHit(&queries[i], []byte(body))
			if err != nil {
				return nil, err
			}
			answers[i].Hits = append(answers[i].Hits, hit)
		}
		bodies = bodies[len(ids):]
	}
	return answers, nil
}

// MoveAll implements Mover.
func (r *Redis) MoveAll(ctx context.Context, moves []workload.Query) error {
	return r.move(ctx, moves, func(q *workload.Query) []any {
		return []any{"GEOADD", moversKey, q.Position.Lon(), q.Position.Lat(), q.ID}
	})
}

// search returns the ids for each query. Redis reads everything within a radius,
// so each search starts with a small circle and widens it until it holds k.
func (r *Redis) search(ctx context.Context, queries []workload.Query) ([][]string, error) {
	type circle struct {
		number int
		key    string
		search redis.GeoSearchQuery
		reply  *redis.StringSliceCmd
	}
	open := make([]circle, len(queries))
	for i, q := range queries {
		g := groupOf(r.catalogue, &q)
		open[i] = circle{number: i, key: r.keys[g.Number], search: redis.GeoSearchQuery{
			Longitude: q.Position.Lon(), Latitude: q.Position.Lat(), RadiusUnit: "m", Sort: "ASC", Count: q.K,
			Radius: firstRadius(g, q.K),
		}}
	}
	found := make([][]string, len(queries))
	for len(open) > 0 {
		pipe := r.client.Pipeline()
		for i := range open {
			open[i].reply = pipe.GeoSearch(ctx, open[i].key, &open[i].search)
		}
		if _, err := pipe.Exec(ctx); err != nil {
			return nil, err
		}
		var wider []circle
		for _, c := range open {
			ids := c.reply.Val()
			found[c.number] = ids
			if len(ids) < c.search.Count && c.search.Radius <= math.Pi*redisRadius {
				c.search.Radius *= max(leastGrowth, min(mostGrowth, math.Sqrt(spare*float64(c.search.Count)/float64(len(ids)))))
				wider = append(wider, c)
			}
		}
		open = wider
	}
	return found, nil
}

package peers

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"lbs/bench/internal/catalogue"
	"lbs/bench/internal/workload"
	"lbs/internal/layout/record"
)

// keyPrefix begins every key that the harness writes to Redis or Tile38.
const keyPrefix = "lbs-bench:"

const replyPatience = 30 * time.Second

// commandsPerTrip is how many commands a load sends before it reads their replies.
const commandsPerTrip = 2000

// respPeer is what Redis and Tile38 share: their protocol.
type respPeer struct {
	client    *redis.Client
	catalogue *catalogue.Catalogue
	keys      []string // by group
}

// dialRESP takes HOST:PORT, or a redis:// URL.
func dialRESP(address string, c *catalogue.Catalogue, connections int) (respPeer, error) {
	if !strings.Contains(address, "://") {
		address = "redis://" + address
	}
	options, err := redis.ParseURL(address)
	if err != nil {
		return respPeer{}, err
	}
	options.Protocol = 2
	options.DisableIdentity = true
	options.MaxRetries = -1
	options.PoolSize = connections
	options.PoolTimeout = replyPatience
	options.ReadTimeout = replyPatience
	p := respPeer{client: redis.NewClient(options), catalogue: c}
	for _, g := range c.Groups {
		p.keys = append(p.keys, fmt.Sprint(keyPrefix, "places:", g.Number))
	}
	return p, nil
}

// fill pipelines the commands that store each resource.
func (p respPeer) fill(ctx context.Context, store func(pipe redis.Pipeliner, key string, r record.Record)) error {
	pipe := p.client.Pipeline()
	for _, g := range p.catalogue.Groups {
		for r := range offered(g) {
			store(pipe, p.keys[g.Number], r)
			if pipe.Len() < commandsPerTrip {
				continue
			}
			if _, err := pipe.Exec(ctx); err != nil {
				return err
			}
		}
	}
	_, err := pipe.Exec(ctx)
	return err
}

// moversKey is apart from the keys that queries read, which therefore stay as they were loaded.
const moversKey = keyPrefix + "movers"

// move sends a command for each position, all in one pipeline.
func (p respPeer) move(ctx context.Context, moves []workload.Query, command func(*workload.Query) []any) error {
	pipe := p.client.Pipeline()
	for i := range moves {
		pipe.Do(ctx, command(&moves[i])...)
	}
	_, err := pipe.Exec(ctx)
	return err
}

// Close implements Peer.
func (p respPeer) Close() error { return p.client.Close() }

package bench

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"lbs/bench/internal/system"
)

// Peer is another system, and where it listens.
type Peer struct {
	// Name is that of its flag and its driver.
	Name, Address string
	// PIDs are its processes on this machine. Their descendants count too.
	PIDs []int
	// Connections is the size of its pool. Zero gives each caller one.
	Connections int
	// Warmup is how long it is asked the whole mix before anything is measured.
	// A JVM speeds up too gradually for the usual warm-up to notice.
	Warmup time.Duration
}

// openPeers fills those that need it, and enters them as contenders.
func (c *comparison) openPeers(ctx context.Context, drivers map[string]system.Opener) error {
	for _, named := range c.options.Peers {
		peer, err := drivers[named.Name](ctx, named.Address, c.catalogue, cmp.Or(named.Connections, c.Callers))
		if err != nil {
			return fmt.Errorf("--%s: %w", named.Name, err)
		}
		c.peers = append(c.peers, peer)
		if err := fill(ctx, peer); err != nil {
			return fmt.Errorf("--%s: %w", named.Name, err)
		}
		c.enter(peer, named.PIDs)
		if browsable, ok := peer.(system.Browsable); ok && slices.Contains(c.Protocols, protocolJSON) {
			c.enter(browsable.OverHTTP(), named.PIDs)
		}
	}
	return nil
}

func fill(ctx context.Context, peer system.Peer) error {
	if loaded, err := peer.Loaded(ctx); loaded || err != nil {
		return err
	}
	slog.Info("loading", "peer", peer.Traits().Name)
	return peer.Load(ctx)
}

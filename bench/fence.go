package bench

import (
	"context"
	"log/slog"

	"lbs/bench/internal/system"
)

// setFence has a system watch the movers in the zones, until remove is called.
func (s *session) setFence(ctx context.Context, target system.Fencer) (remove func(), err error) {
	return func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanPatience)
		defer cancel()
		if err := target.RemoveFence(ctx, s.Movers); err != nil {
			slog.Warn("the harness's fence is left behind", "error", err)
		}
	}, target.SetFence(ctx, s.catalogue.Zones(), s.Movers)
}

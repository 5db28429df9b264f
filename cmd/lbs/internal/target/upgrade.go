package target

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"lbs/cmd/lbs/internal/present"
	"lbs/index/store"
	"lbs/internal/layout/head"
	"lbs/refresh"
)

// upgradeEmbedded upgrades a store that no older server can be using.
func upgradeEmbedded(ctx context.Context, s store.Store) error {
	if s.Shared() {
		return nil
	}
	report, err := refresh.Upgrade(ctx, s, refresh.Options{Progress: present.StageBars()})
	if errors.Is(err, store.ErrFull) {
		// A server can answer from the old format, and upgrades it when there is room.
		slog.Warn("cannot upgrade the store yet", "error", err)
		return nil
	}
	if err != nil {
		return fmt.Errorf("upgrade the store: %w", err)
	}
	if report.Published {
		slog.Info("upgraded the store", "format", head.Format, "resources", report.Resources)
	}
	return nil
}

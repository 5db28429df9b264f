package storecmd

import (
	"context"
	"fmt"

	"lbs/cmd/lbs/internal/present"
	"lbs/cmd/lbs/internal/refreshcmd"
	"lbs/cmd/lbs/internal/target"
	"lbs/index/store"
	"lbs/internal/base/memory"
	"lbs/internal/layout/head"
	"lbs/refresh"
)

// Upgrade is lbs upgrade.
type Upgrade struct {
	target.StoreFlags
	refreshcmd.DelegateFlags
}

// Run runs the command.
func (c *Upgrade) Run(ctx context.Context) error {
	if err := c.CheckTarget(&target.Flags{StoreFlags: c.StoreFlags}); err != nil {
		return err
	}
	go memory.KeepModerate(ctx)
	return c.WithStoreAsItIs(ctx, false, func(s store.Store) error {
		report, err := refresh.Upgrade(ctx, s, c.StageOptions(present.NewStages()))
		if err != nil {
			return err
		}
		if !report.Published {
			_, err = fmt.Printf("The store is already in format %d.\n", head.Format)
			return err
		}
		_, err = fmt.Printf("The store is now in format %d: generation %d holds %d resources.\n", head.Format, report.Generation, report.Resources)
		return err
	})
}

// Package refreshcmd holds refresh, and what lets a scheduler such as Spark run its tasks.
package refreshcmd

import (
	"context"
	"os"

	"lbs/api/convert"
	"lbs/api/lbsv1"
	"lbs/cmd/lbs/internal/logs"
	"lbs/cmd/lbs/internal/present"
	"lbs/cmd/lbs/internal/target"
	"lbs/cmd/lbs/internal/units"
	"lbs/index/store"
	"lbs/internal/base/memory"
	"lbs/refresh"
)

// QualityFlags set the constants of the best sort, which the store then keeps.
type QualityFlags struct {
	Scale     units.Metres `placeholder:"DISTANCE" help:"Distance over which a best score falls to 1/e (at first 2km)."`
	RatingMax float64      `placeholder:"N" help:"Top of the rating scale (at first 5)."`
}

// Request asks for a refresh with these constants.
func (f *QualityFlags) Request() *lbsv1.RefreshRequest {
	return &lbsv1.RefreshRequest{ScaleM: float64(f.Scale), RatingMax: f.RatingMax}
}

// Refresh is lbs refresh.
type Refresh struct {
	target.Flags
	QualityFlags
	Full bool `help:"Rebuild every tile, not only those that changes reach."`
	DelegateFlags
}

// Run runs the command.
func (c *Refresh) Run(ctx context.Context, log *logs.Flags) error {
	if err := c.CheckTarget(&c.Flags); err != nil {
		return err
	}
	request := c.Request()
	request.Full = c.Full
	if c.Server != "" {
		return c.WithCatalogue(ctx, func(catalogue lbsv1.CatalogueClient) error {
			report, err := catalogue.Refresh(ctx, request)
			if err != nil {
				return err
			}
			return present.Refresh(os.Stdout, report)
		})
	}
	go memory.KeepModerate(ctx)
	c.Writes = true
	return c.WithStore(ctx, false, func(s store.Store) error {
		stages := present.NewStages()
		report, err := refresh.Run(ctx, s, convert.RefreshOptions(request, c.StageOptions(stages)))
		if err != nil {
			return err
		}
		if err := present.Refresh(os.Stdout, convert.ReportMessage(report)); err != nil {
			return err
		}
		return log.ShowTimes(stages)
	})
}

package main

import (
	"context"
	"os"

	"google.golang.org/grpc"

	"lbs/api/convert"
	"lbs/api/lbsv1"
	"lbs/cmd/lbs/internal/present"
	"lbs/cmd/lbs/internal/units"
	"lbs/index/store"
	"lbs/internal/base/memory"
	"lbs/refresh"
)

// qualityFlags set the constants of the best sort, which the store then keeps.
type qualityFlags struct {
	Scale     units.Metres `placeholder:"DISTANCE" help:"Distance over which a best score falls to 1/e (at first 2km)."`
	RatingMax float64      `placeholder:"N" help:"Top of the rating scale (at first 5)."`
}

func (f *qualityFlags) request() *lbsv1.RefreshRequest {
	return &lbsv1.RefreshRequest{ScaleM: float64(f.Scale), RatingMax: f.RatingMax}
}

type refreshCommand struct {
	targetFlags
	qualityFlags
	Full bool `help:"Rebuild every tile, not only those that changes reach."`
	delegateFlags
}

func (c *refreshCommand) Run(ctx context.Context, cli *commands) error {
	if err := c.checkTarget(&c.targetFlags); err != nil {
		return err
	}
	request := c.request()
	request.Full = c.Full
	if c.Server != "" {
		return c.withServices(ctx, func(conn grpc.ClientConnInterface) error {
			report, err := lbsv1.NewCatalogueClient(conn).Refresh(ctx, request)
			if err != nil {
				return err
			}
			return present.Refresh(os.Stdout, report)
		})
	}
	go memory.KeepModerate(ctx)
	return c.withStore(ctx, false, func(s store.Store) error {
		stages := present.NewStages()
		report, err := refresh.Run(ctx, s, convert.RefreshOptions(request, c.stageOptions(stages)))
		if err != nil {
			return err
		}
		if err := present.Refresh(os.Stdout, convert.ReportMessage(report)); err != nil {
			return err
		}
		return cli.showTimes(stages)
	})
}

// showTimes says where a refresh's time went. A table would break a log of JSON lines.
func (f *logFlags) showTimes(stages *present.Stages) error {
	if f.LogJSON {
		stages.LogTimes()
		return nil
	}
	return stages.WriteTimes(os.Stderr)
}

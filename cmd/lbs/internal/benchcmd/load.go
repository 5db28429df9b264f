package benchcmd

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"lbs/bench"
)

type benchLoadCommand struct {
	//nolint:staticcheck // Kong reads a tag that is repeated.
	Flags benchFlags `embed:"" set:"mix=nearest" set:"warmup=5s" set:"duration=10s" set:"step=step" set:"mixHelp=Weights of kinds of query, as in nearest=3,best=1"`

	Rate offeredRate   `group:"Load" placeholder:"N|N%" help:"Queries a second, or a share of the capacity. Default: as many as are answered."`
	Ramp time.Duration `group:"Load" placeholder:"P99" help:"Find the highest rate with a p99 within this, as in 10ms."`

	Writes       float64       `group:"Load" placeholder:"N" help:"Writes a second, to resources of its own, which callers see until it ends."`
	WriteLag     time.Duration `group:"Load" placeholder:"DURATION" help:"How long a write may take to show: 1s if the address leads to several servers."`
	Nights       float64       `group:"Load" placeholder:"N" help:"Nights of --calendar whose units change each second. They are not put back."`
	Positions    float64       `group:"Load" placeholder:"N" help:"Positions of --movers each second. No answer is checked meanwhile."`
	StoreDir     string        `group:"Report" placeholder:"DIR" help:"The server's store, whose size a step of 30 s or more then reports."`
	Walkers      int           `group:"Load" placeholder:"N" help:"People on foot, each with a Track stream."`
	Refresh      string        `group:"Load" enum:"none,incremental,full" default:"none" help:"Keep a refresh running: incremental or full."`
	AgainstQuiet bool          `group:"Load" help:"First run the queries with nothing beside them, and compare the p99s."`
}

func (c *benchLoadCommand) Run(ctx context.Context) error {
	return c.Flags.show(bench.Load(ctx, bench.LoadOptions{
		Options: c.Flags.options(), Rate: c.Rate.perSecond, RateShare: c.Rate.share, RampP99: c.Ramp,
		Writes: c.Writes, WriteLag: c.WriteLag, Nights: c.Nights, Positions: c.Positions, StoreDir: c.StoreDir, Walkers: c.Walkers,
		Refresh: c.Refresh != "none", FullRefresh: c.Refresh == "full", AgainstQuiet: c.AgainstQuiet,
	}))
}

// offeredRate is written as in 5000 or 50%.
type offeredRate struct{ perSecond, share float64 }

func (r *offeredRate) UnmarshalText(text []byte) error {
	digits, percent := strings.CutSuffix(string(text), "%")
	number, err := strconv.ParseFloat(digits, 64)
	if err != nil || !(number > 0) {
		return fmt.Errorf("%q is not a rate such as 5000 or 50%%", text)
	}
	if percent {
		*r = offeredRate{share: number / 100}
	} else {
		*r = offeredRate{perSecond: number}
	}
	return nil
}

package bench

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"golang.org/x/sync/errgroup"

	"lbs/api/lbsv1"
	"lbs/bench/internal/drive"
	"lbs/bench/internal/measure"
	"lbs/bench/internal/report"
	"lbs/bench/internal/system"
	"lbs/bench/internal/traffic"
	"lbs/bench/internal/usage"
	"lbs/bench/internal/workload"
)

const (
	// rampSteps halvings find a rate to within 2% of the capacity.
	rampSteps = 6
	// cleanPatience is how long removing the harness's resources may take, even after an interrupt.
	cleanPatience    = time.Minute
	maxWalkers       = 100_000
	positionsPerCall = 100
)

// LoadOptions say how to load a server. With no rate and no ramp, the loop is closed.
type LoadOptions struct {
	Options
	// Rate is queries a second. RateShare is instead a share of the capacity, which is measured first.
	Rate, RateShare float64
	// RampP99 asks for the highest rate whose p99 is within it.
	RampP99 time.Duration

	// Writes is writes a second, each of which may take WriteLag to show.
	Writes   float64
	WriteLag time.Duration
	// Nights is how many nights of the Calendar have their units changed each second. They are not put back.
	Nights float64
	// Positions is how many the Movers report each second. No answer is checked meanwhile.
	Positions float64
	// StoreDir is the embedded store's folder, whose size is then reported.
	StoreDir string
	// Walkers is how many people move about, each on a Track stream.
	Walkers int
	// Refresh keeps a refresh running, which with FullRefresh rebuilds every tile.
	Refresh, FullRefresh bool
	// AgainstQuiet first runs the same queries with nothing beside them.
	AgainstQuiet bool
}

func (o *LoadOptions) busy() bool {
	return o.Writes > 0 || o.Nights > 0 || o.Positions > 0 || o.Walkers > 0 || o.Refresh
}

func (o *LoadOptions) check() error {
	switch {
	case o.RampP99 < 0 || o.WriteLag < 0:
		return errors.New("--ramp and --write-lag must not be below 0")
	case len(o.Protocols) > 1:
		return errors.New("--protocol takes one here; lbs bench compare takes several")
	case o.Walkers < 0 || o.Walkers > maxWalkers:
		return fmt.Errorf("--walkers must be from 0 to %d", maxWalkers)
	case !(o.RateShare >= 0 && o.RateShare <= 10):
		return errors.New("--rate must be at most 1000%")
	case o.RampP99 > 0 && (o.Rate > 0 || o.RateShare > 0 || o.AgainstQuiet):
		return errors.New("--ramp chooses its own rates: leave out --rate and --against-quiet")
	case o.AgainstQuiet && !o.busy():
		return errors.New("--against-quiet needs something beside the queries, such as --writes, --walkers or --refresh")
	}
	return errors.Join(checkRate("--rate", o.Rate), checkRate("--writes", o.Writes), checkRate("--nights", o.Nights), checkRate("--positions", o.Positions))
}

type load struct {
	*session
	options LoadOptions
	lbs     *system.LBS
	queries *workload.Workload
	client  lbsv1.CatalogueClient
	writer  *traffic.Writer      // nil without writes
	nights  *traffic.NightWriter // nil without changed nights
	moves   *workload.Workload   // nil without positions
	asked   int                  // so that each step goes on to other places
}

// Load measures one server. If it returns an error and a report, the report holds the steps that finished.
func Load(ctx context.Context, o LoadOptions) (_ *Report, err error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	s, err := newSession(ctx, "load", o.Options, true)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, s.close()) }()
	l := &load{session: s, options: o, lbs: s.own[0], client: lbsv1.NewCatalogueClient(s.conns[0])}
	s.report.Systems = []report.System{describe(l.lbs)}
	if l.queries, err = s.workload(s.mix); err != nil {
		return nil, err
	}
	if o.Writes > 0 {
		l.writer = traffic.NewWriter(l.client, s.catalogue, l.queries, o.Seed)
	}
	if o.Nights > 0 {
		if l.nights, err = traffic.NewNightWriter(l.client, s.catalogue); err != nil {
			return nil, err
		}
	}
	if o.Positions > 0 {
		if l.moves, err = s.workload(workload.Mix{{Kind: workload.Move, Weight: 1}}); err != nil {
			return nil, err
		}
	}
	err = l.run(ctx)
	if err == nil && len(o.PIDs) > 0 {
		s.report.Memory = new(report.Memory)
		s.report.Memory.Resident, s.report.Memory.Peak, err = usage.Memory(o.PIDs)
	}
	if l.writer != nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanPatience)
		defer cancel()
		err = errors.Join(err, l.writer.Clean(ctx))
	}
	return s.report, err
}

func (l *load) run(ctx context.Context) (err error) {
	o := &l.options
	if l.mix.Has(workload.Fence) {
		remove, err := l.setFence(ctx, l.own[0])
		defer remove()
		if err != nil {
			return err
		}
	}
	if l.asked, err = l.warm(ctx, l.lbs, l.queries, 0, l.Warmup); err != nil {
		return err
	}
	rate := o.Rate
	if o.RateShare > 0 || o.RampP99 > 0 {
		capacity, err := l.step(ctx, "capacity", 0, false)
		if err != nil || capacity.Answered == 0 {
			return err
		}
		if o.RampP99 > 0 {
			return l.ramp(ctx, capacity.PerSecond)
		}
		rate = o.RateShare * capacity.PerSecond
	}
	if !o.AgainstQuiet {
		_, err := l.step(ctx, "load", rate, true)
		return err
	}
	quiet, err := l.step(ctx, "quiet", rate, false)
	if err != nil {
		return err
	}
	busy, err := l.step(ctx, "busy", rate, true)
	l.report.P99OverQuiet = ratio(busy.P99, quiet.P99)
	return err
}

// ramp bisects between no load and a little above the capacity.
func (l *load) ramp(ctx context.Context, capacity float64) error {
	target := float64(l.options.RampP99) / float64(time.Millisecond)
	low, high := 0.0, 1.1*capacity
	for i := range rampSteps {
		rate := (low + high) / 2
		step, err := l.step(ctx, fmt.Sprint("ramp ", i+1), rate, true)
		if err != nil {
			return err
		}
		if step.P99 <= target && step.Failed == 0 && step.Unsent == 0 {
			low = rate
		} else {
			high = rate
		}
	}
	l.report.Ramp = &report.Ramp{TargetP99: target, Rate: low}
	return nil
}

// step runs the queries for the duration and, if it is busy, all that was asked for beside them.
func (l *load) step(ctx context.Context, name string, rate float64, busy bool) (report.Step, error) {
	slog.Info("measuring", "step", name, "for", l.Duration)
	o := &l.options
	series := l.series(name, l.lbs, l.PIDs, l.queries, rate)
	if l.writer != nil {
		series.Checker.Journal = &l.writer.Journal
		series.Checker.Lag = o.WriteLag
		series.Aim = l.writer.Latest
	}
	var beside report.Beside
	group, running := errgroup.WithContext(ctx)
	if busy && l.moves != nil {
		series.Checks = 0
		group.Go(func() error {
			moves := l.series(name, l.lbs, nil, l.moves, 0)
			moves.Batch = positionsPerCall
			moves.Loop.Rate = o.Positions / positionsPerCall
			err := moves.Round(running, 0)
			beside.Positions = new(moves.Step().Calls)
			return err
		})
	}
	group.Go(func() error { return series.Round(running, l.asked) })
	if l.Duration >= longStep && (len(l.PIDs) > 0 || o.StoreDir != "") {
		group.Go(func() (err error) {
			beside.Footprints, err = watchFootprint(running, l.PIDs, o.StoreDir, l.Duration)
			return err
		})
	}
	if busy && l.writer != nil {
		group.Go(func() error {
			tally := drive.NewTally()
			err := drive.Loop{Rate: o.Writes, Callers: l.Callers, Duration: l.Duration}.Run(running, tally, l.writer.Write)
			beside.Writes = new(measure.Calls(tally, o.Writes, 1))
			return err
		})
	}
	if busy && l.nights != nil {
		group.Go(func() error {
			tally := drive.NewTally()
			loop := drive.Loop{Rate: o.Nights / traffic.NightsPerCall, Callers: l.Callers, Duration: l.Duration}
			err := loop.Run(running, tally, l.nights.Write)
			beside.Nights = new(measure.Calls(tally, loop.Rate, traffic.NightsPerCall))
			return err
		})
	}
	if busy && o.Walkers > 0 {
		group.Go(func() (err error) {
			beside.Moves, err = l.walk(running, series)
			return err
		})
	}
	if busy && o.Refresh {
		group.Go(func() (err error) {
			if beside.RefreshSeconds, err = traffic.KeepRefreshing(running, l.client, o.FullRefresh, time.Now().Add(l.Duration)); err != nil {
				return fmt.Errorf("a refresh failed: %w", err)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return report.Step{}, err
	}
	if err := series.Judge(ctx); err != nil {
		return report.Step{}, err
	}
	if l.nights != nil {
		time.Sleep(o.WriteLag)
		if err := l.nights.Check(ctx); err != nil {
			return report.Step{}, err
		}
	}
	if len(l.report.Steps) == 0 {
		if err := l.seek(ctx, series); err != nil {
			return report.Step{}, err
		}
	}
	step := series.Step()
	step.Beside = beside
	l.asked += step.Answered
	l.report.Steps = append(l.report.Steps, step)
	return step, nil
}

// walk runs the moving users, and has the series check some of their lists.
func (l *load) walk(ctx context.Context, series *measure.Series) (*report.Calls, error) {
	walkers := traffic.NewWalkers(l.conns, l.queries, l.options.Walkers, l.K, l.Seed, series.Keep)
	tally := drive.NewTally()
	err := walkers.Walk(ctx, tally, l.Callers, l.Checks, l.Duration)
	return new(measure.Calls(tally, float64(l.options.Walkers), 1)), err
}

package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime"
	"strings"
	"time"

	"github.com/prometheus/procfs"
	"google.golang.org/grpc"

	"lbs/api"
	"lbs/api/client"
	"lbs/bench/internal/catalogue"
	"lbs/bench/internal/drive"
	"lbs/bench/internal/measure"
	"lbs/bench/internal/report"
	"lbs/bench/internal/system"
	"lbs/bench/internal/usage"
	"lbs/bench/internal/verify"
	"lbs/bench/internal/workload"
	"lbs/index/resource"
	"lbs/internal/layout/quality"
)

const (
	// madeUpPlaces is how many places there are to ask from when no file gives them.
	madeUpPlaces = 200_000

	maxK, maxCallers, maxRate = 1000, 10_000, 10_000_000
	maxBatch                  = 100

	// A system is asked for searchesSought finished searches, unless that takes longer than a step and than leastSeekingTime.
	searchesSought   = 1000
	leastSeekingTime = 5 * time.Second
)

// The protocols by which lbs can be asked.
const (
	protocolGRPC = "grpc"
	protocolJSON = "json"
	protocolGzip = "json-gzip"
)

// Report is what a run measured. Its Err says whether the run passed.
type Report = report.Report

// Options are what a load and a comparison share. Errors name each by its command-line flag.
type Options struct {
	// Server is the address of its gRPC port.
	Server      string
	Credentials client.Credentials
	// Connections to it are used in turn. Zero gives each caller one.
	Connections int
	// Protocols are some of grpc, json and json-gzip. With none, it is grpc.
	Protocols []string
	// HTTP is the address or the URL of the server's JSON port.
	HTTP string
	// PIDs are the server's processes on this machine, if it runs here.
	PIDs []int
	// Data are files that hold the server's resources. Without them, the server exports its own.
	Data []string
	// Queries is a file of places to ask from. Without it, they are made up near the resources.
	Queries string
	// Typed and Calendar are files such as Generate writes, for text and for stays.
	Typed, Calendar string
	// Attribute is the one whose values attribute queries ask for.
	Attribute string
	// Movers are the categories whose resources move. With any, queries ask for no other.
	Movers []string
	// Batch is how many queries each call carries.
	Batch int
	// Mix is the kinds of query, each with an optional weight, as in "nearest=3".
	Mix         []string
	K, Callers  int
	FilterShare float64
	// Checks is how many answers of each step to check.
	Checks           int
	Warmup, Duration time.Duration
	// ScaleM and RatingMax are the store's constants for the best sort. Zero is the default.
	ScaleM, RatingMax float64
	Seed              uint64
}

func (o *Options) check() error {
	switch {
	case o.Connections < 0 || o.Connections > maxCallers:
		return fmt.Errorf("--connections must be from 0 to %d", maxCallers)
	case o.K < 1 || o.K > maxK:
		return fmt.Errorf("-k must be from 1 to %d", maxK)
	case o.Callers < 1 || o.Callers > maxCallers:
		return fmt.Errorf("--callers must be from 1 to %d", maxCallers)
	case o.Batch < 1 || o.Batch > maxBatch:
		return fmt.Errorf("--batch must be from 1 to %d", maxBatch)
	case !(o.FilterShare > 0 && o.FilterShare <= 1):
		return errors.New("--filter-share must be above 0 and at most 1, as in 0.01")
	case o.Duration <= 0 || o.Warmup < 0 || o.Checks < 0:
		return errors.New("--duration must be above 0, and --warmup and --checks not below")
	}
	_, err := usage.CPU(o.PIDs)
	return err
}

func checkRate(flag string, rate float64) error {
	if rate != 0 && !(rate >= 0.001 && rate <= maxRate) {
		return fmt.Errorf("%s must be from 0.001 to %d a second", flag, maxRate)
	}
	return nil
}

// session is a run in progress.
type session struct {
	Options
	conns     []*grpc.ClientConn
	mix       workload.Mix
	catalogue *catalogue.Catalogue
	places    []workload.Place
	typed     []workload.Typed
	// own is lbs, by each of the protocols.
	own    []*system.LBS
	report *Report
}

// newSession reaches the server only if it must: to ask it queries, or for its resources.
func newSession(ctx context.Context, command string, o Options, willAsk bool) (*session, error) {
	err := o.check()
	if err != nil {
		return nil, err
	}
	s := &session{Options: o}
	if s.mix, err = workload.ParseMix(o.Mix); err != nil {
		return nil, fmt.Errorf("--mix: %w", err)
	}
	if s.mix.Moves() && len(s.mix) > 1 {
		return nil, errors.New("--mix: move and fence each go alone, since they outdate what answers are checked against; see --positions")
	}
	for i, name := range s.Movers {
		s.Movers[i] = strings.ToLower(name)
	}
	err = s.dial()
	if err == nil && willAsk {
		err = s.connect(ctx)
	}
	if err == nil {
		err = s.read(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, s.close())
	}
	s.report = &Report{
		Command: command, Time: time.Now().Truncate(time.Second), Machine: machine(), Resources: s.catalogue.Len(), Places: len(s.places),
		K: o.K, FilterShare: o.FilterShare, Callers: o.Callers, Batch: o.Batch, Seed: o.Seed,
	}
	return s, nil
}

func (s *session) dial() error {
	for range cmp.Or(s.Connections, s.Callers) {
		conn, err := client.Dial(s.Server, s.Credentials,
			grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(api.MaxResponseBytes)),
			// Fixed windows spare the connection its bandwidth probes.
			grpc.WithStaticStreamWindowSize(1<<20), grpc.WithStaticConnWindowSize(4<<20))
		if err != nil {
			return fmt.Errorf("--server: %w", err)
		}
		s.conns = append(s.conns, conn)
	}
	return nil
}

func (s *session) close() (err error) {
	for _, conn := range s.conns {
		err = errors.Join(err, conn.Close())
	}
	return err
}

func (s *session) connect(ctx context.Context) error {
	if len(s.Protocols) == 0 {
		s.Protocols = []string{protocolGRPC}
	}
	for _, protocol := range s.Protocols {
		var own *system.LBS
		switch protocol {
		case protocolGRPC:
			own = system.NewLBS(s.conns)
		case protocolJSON, protocolGzip:
			own = system.NewJSONLBS(system.JSONOptions{Address: s.HTTP, Key: s.Credentials.Key, Connections: s.Callers, Gzip: protocol == protocolGzip})
		default:
			return fmt.Errorf("--protocol: %q is not %s, %s or %s", protocol, protocolGRPC, protocolJSON, protocolGzip)
		}
		if _, err := own.Ask(ctx, &workload.Query{K: 1, RadiusM: 1}, true); err != nil {
			return fmt.Errorf("the server does not answer: %s: %w", protocol, err)
		}
		s.own = append(s.own, own)
	}
	return nil
}

// read takes in the catalogue, and the files that queries are made from.
func (s *session) read(ctx context.Context) (err error) {
	if s.Queries != "" {
		if s.places, err = readPlaces(ctx, s.Queries); err != nil {
			return fmt.Errorf("--queries: %w", err)
		}
	}
	if s.Typed != "" {
		if s.typed, err = readTyped(ctx, s.Typed); err != nil {
			return fmt.Errorf("--typed: %w", err)
		}
	}
	slog.Info("reading the catalogue")
	constants := quality.Defaults()
	constants.Scale = cmp.Or(s.ScaleM, constants.Scale)
	constants.RatingMax = cmp.Or(s.RatingMax, constants.RatingMax)
	s.catalogue, err = catalogue.Read(func(add func(*resource.Resource) error) error {
		if len(s.Data) > 0 {
			return readResources(ctx, s.Data, add)
		}
		return client.Export(ctx, s.conns[0], add)
	}, constants, s.Attribute)
	if err != nil {
		return err
	}
	if s.Queries == "" {
		s.places = workload.PlacesNear(s.catalogue, madeUpPlaces, s.Seed)
	}
	if len(s.Movers) > 0 {
		for i := range s.places {
			s.places[i].Category = s.Movers[i%len(s.Movers)]
		}
	}
	if s.Calendar != "" {
		calendar, err := readCalendar(ctx, s.Calendar)
		if err != nil {
			return fmt.Errorf("--calendar: %w", err)
		}
		s.catalogue.SetCalendar(calendar)
	}
	return nil
}

func machine() string {
	model := runtime.GOOS + "/" + runtime.GOARCH
	if proc, err := procfs.NewDefaultFS(); err == nil {
		if cpus, err := proc.CPUInfo(); err == nil && len(cpus) > 0 {
			model = cmp.Or(cpus[0].ModelName, model)
		}
	}
	return fmt.Sprintf("%d cores of %s", runtime.NumCPU(), model)
}

func describe(s system.System) report.System {
	t := s.Traits()
	return report.System{Name: t.Name, Own: t.Own, Version: t.Version, Connections: t.Connections, BestRadiusM: t.BestRadiusM}
}

func (s *session) workload(mix workload.Mix) (*workload.Workload, error) {
	if s.Batch > 1 && (mix.Has(workload.Counts) || mix.Has(workload.CityClusters) || mix.Has(workload.CountryClusters)) {
		return nil, errors.New("--batch is for lists: leave counts and clusters out of --mix")
	}
	return workload.New(s.catalogue, s.places, workload.Options{Mix: mix, K: s.K, FilterShare: s.FilterShare, Typed: s.typed, Movers: s.Movers, Seed: s.Seed})
}

func (s *session) series(name string, target system.System, pids []int, w *workload.Workload, rate float64) *measure.Series {
	return &measure.Series{
		Name: name, System: target, PIDs: pids, Workload: w, Batch: s.Batch, Checks: s.Checks, Checker: verify.Checker{Catalogue: s.catalogue},
		Loop: drive.Loop{Rate: rate / float64(s.Batch), Callers: s.Callers, Duration: s.Duration},
	}
}

// seek has a series of typed queries note how many finished searches find their place.
func (s *session) seek(ctx context.Context, series *measure.Series) error {
	if !series.Workload.Mix().Has(workload.Text) {
		return nil
	}
	return series.Seek(ctx, searchesSought, max(s.Duration, leastSeekingTime))
}

// warm asks in a closed loop for a length of time, from the query with a number, and returns how many queries that was.
func (s *session) warm(ctx context.Context, target system.System, w *workload.Workload, first int, length time.Duration) (int, error) {
	if length <= 0 {
		return 0, nil
	}
	series := s.series("warm-up", target, nil, w, 0)
	series.Checks = 0
	series.Loop.Duration = length
	if err := series.Round(ctx, first); err != nil {
		return 0, err
	}
	step := series.Step()
	if step.Answered == 0 && step.Failed > 0 {
		return 0, fmt.Errorf("%s answers no query: %s", step.System, step.FirstError)
	}
	return step.Answered, nil
}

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

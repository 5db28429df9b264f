// Package servecmd holds the commands that keep running (serve, demo and consume), and key.
package servecmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"runtime/debug"
	"time"

	"lbs/api"
	"lbs/cmd/lbs/internal/importcmd"
	"lbs/cmd/lbs/internal/target"
	"lbs/cmd/lbs/internal/units"
	"lbs/index"
	"lbs/index/store"
	"lbs/internal/base/memory"
)

// cacheOneIn leaves room for people, movers, a refresh and the system's cache of the store's files.
const cacheOneIn = 4

// serverFlags are shared by serve and demo.
type serverFlags struct {
	accessFlags
	traceFlags
	GRPC         string        `default:"127.0.0.1:7070" placeholder:"ADDR" help:"Where to serve gRPC (default ${default})."`
	HTTP         string        `default:"127.0.0.1:8080" placeholder:"ADDR" help:"Where to serve JSON and the map (default ${default})."`
	RefreshEvery time.Duration `default:"10m" help:"Longest time between refreshes. With 0, only a large backlog of changes starts one."`
	Cache        *units.Bytes  `placeholder:"SIZE" help:"Most memory for cached rows (default a quarter of the machine's, the container's or GOMEMLIMIT, whichever is least)."`
	MaxBacklog   int           `default:"200000" help:"Live changes that may await a refresh before writes are refused."`
	MaxMovers    int           `default:"1000000" help:"Resources that may be given positions."`
	MaxWork      int           `default:"2000000" help:"Resources that one query may examine."`

	BaseMap       string `placeholder:"URL" help:"Images to draw the map page on, as in https://tiles.example.com/{z}/{x}/{y}.png."`
	BaseMapCredit string `placeholder:"TEXT" help:"The credit that their provider asks for."`
	// mapUsers are the ids that the map page offers.
	mapUsers []string

	// connected is left zero by demo, whose store is in memory and has no room for a query log.
	connected api.StreamsConfig
}

// Serve is lbs serve.
type Serve struct {
	target.StoreFlags
	serverFlags
	servedStreamFlags
	importcmd.ReaderFlags
	Files []string `arg:"" optional:"" name:"file" help:"Resource files to import first."`
}

// Run runs the command.
func (c *Serve) Run(ctx context.Context) (err error) {
	if c.connected, err = c.streams(c.Options()); err != nil {
		return err
	}
	c.AwaitsUpgrade = true
	return c.WithStore(ctx, true, func(s store.Store) error {
		load := func() error {
			if len(c.Files) == 0 {
				return nil
			}
			return c.ImportFiles(ctx, s, c.Files)
		}
		return c.serve(ctx, s, load, func(string, *api.Server) {})
	})
}

// serve listens, so that a taken port fails early, and loads the store before
// it answers. ready is given the URL of the HTTP port.
func (f *serverFlags) serve(ctx context.Context, s store.Store, load func() error, ready func(url string, server *api.Server)) error {
	if f.Cache == nil {
		f.Cache = new(units.Bytes(memory.Allowed() / cacheOneIn))
	}
	if f.MaxBacklog < 1 || f.MaxMovers < 1 || f.MaxWork < 1 || *f.Cache < 1 || f.RefreshEvery < 0 {
		return errors.New("--cache, --max-backlog, --max-movers and --max-work must be above 0, and --refresh-every not below")
	}
	config, err := f.config()
	if err != nil {
		return err
	}
	stopTraces, err := f.trace(ctx, &config)
	if err != nil {
		return err
	}
	defer stopTraces()
	config.Index = index.Options{CacheBytes: int64(*f.Cache), MaxBacklog: f.MaxBacklog, MaxMovers: f.MaxMovers, MaxWork: f.MaxWork}
	config.RefreshEvery = f.RefreshEvery
	config.Streams = f.connected
	config.Map = api.MapConfig{BaseMap: f.BaseMap, Credit: f.BaseMapCredit, Users: f.mapUsers}
	if err := config.Map.Validate(); err != nil {
		return fmt.Errorf("--base-map: %w", err)
	}
	grpcAddress, grpcErr := permittedAddress(&config, "--grpc", f.GRPC)
	httpAddress, httpErr := permittedAddress(&config, "--http", f.HTTP)
	if err := cmp.Or(grpcErr, httpErr); err != nil {
		return err
	}
	// By default an idle connection is probed every 15 s, which would keep a quiet phone's radio awake.
	listening := net.ListenConfig{KeepAliveConfig: net.KeepAliveConfig{Enable: true, Idle: 4 * time.Minute}}
	grpcListener, err := listening.Listen(ctx, "tcp", grpcAddress.String())
	if err != nil {
		return fmt.Errorf("%w; choose another address with --grpc", err)
	}
	defer closeListener(grpcListener)
	httpListener, err := listening.Listen(ctx, "tcp", httpAddress.String())
	if err != nil {
		return fmt.Errorf("%w; choose another address with --http", err)
	}
	defer closeListener(httpListener)
	if err := load(); err != nil {
		return err
	}
	debug.FreeOSMemory()
	go memory.KeepTight(ctx, int64(*f.Cache))

	server, err := api.New(ctx, s, config)
	if err != nil {
		return err
	}
	keepLoaded(ctx, f.reloadables(server, config.Tokens))
	slog.Info("serving", "grpc", grpcListener.Addr(), "http", httpListener.Addr(), "cache_mib", *f.Cache>>20)
	scheme := "http://"
	if config.TLS != nil {
		scheme = "https://"
	}
	ready(scheme+httpListener.Addr().String(), server)
	return errors.Join(server.Serve(ctx, grpcListener, httpListener), server.Close())
}

// closeListener has no error to report: Serve has usually closed it already.
func closeListener(l net.Listener) { _ = l.Close() }

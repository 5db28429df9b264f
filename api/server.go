// Package api serves lbs over gRPC, and the same services as JSON over HTTP.
package api

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/rs/cors"
	"go.opentelemetry.io/otel/trace"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/test/bufconn"

	"lbs/api/access"
	"lbs/api/client"
	"lbs/api/internal/metrics"
	"lbs/api/internal/rawtcp"
	"lbs/api/internal/tracing"
	"lbs/api/lbsv1"
	"lbs/index"
	"lbs/index/store"
	"lbs/refresh"
)

// Config configures a server. A zero field takes its default.
type Config struct {
	Index index.Options
	// Refresh applies to the refreshes that the server runs. By default they
	// take half of the cores, and leave the rest to queries.
	Refresh refresh.Options
	// RefreshEvery is the longest time between refreshes while serving. With
	// zero, only a large backlog of changes starts one.
	RefreshEvery time.Duration
	Streams      StreamsConfig

	// Keys say who may call. With none, everyone may, and only loopback is served.
	Keys []access.Key
	// Tokens verifies user tokens. Without it, an app key is always anonymous.
	Tokens *access.Tokens
	// TLS, if set, applies to both ports.
	TLS *tls.Config
	// MaxInFlight limits the calls in progress of each role, and MaxStreams
	// its Track streams. The defaults are 1,024 and 10,000.
	MaxInFlight, MaxStreams int
	Limits                  Limits
	// CORSOrigins are the web pages that may call the HTTP port, as in
	// https://app.example.com. With keys, a * stands for any text.
	CORSOrigins []string

	// Collectors are served at /metrics beside the server's own.
	Collectors []prometheus.Collector
	// Traces, if set, gets a span for each call and for its uses of the store.
	Traces trace.TracerProvider
	// Pprof serves /debug/pprof/ to admin keys.
	Pprof bool
	Map   MapConfig
}

// Server is the services over one store.
type Server struct {
	config Config
	store  store.Store
	index  *index.Index

	streams streams
	pacing  *pacing

	gate     *gate
	cors     *cors.Cors // nil with no origins
	metrics  *metrics.Metrics
	health   *health.Server
	draining atomic.Bool
	// maintaining is set once the server may refresh by itself.
	maintaining atomic.Bool
	// closing is closed as a shutdown begins, to end the streams that would never finish.
	closing chan struct{}

	// sockets is read-locked by each WebSocket, since the HTTP server does not wait for those.
	sockets sync.RWMutex

	// inner serves ownerConn, which carries an admin key, from memory.
	inner     *grpc.Server
	ownerConn *grpc.ClientConn
	innerDone sync.WaitGroup
}

const (
	// drainPatience is how long requests may take to finish after a shutdown begins.
	drainPatience = 10 * time.Second

	defaultMaxInFlight = 1024
	defaultMaxStreams  = 10_000
	// inMemoryBytes is the buffer of the connection that Conn returns.
	inMemoryBytes = 256 << 10
)

// New opens the index of a store. The caller closes the server, and then the store.
func New(ctx context.Context, s store.Store, config Config) (*Server, error) {
	if config.Refresh.Workers == 0 {
		config.Refresh.Workers = max(1, runtime.GOMAXPROCS(0)/2)
	}
	config.MaxInFlight = cmp.Or(config.MaxInFlight, defaultMaxInFlight)
	config.MaxStreams = cmp.Or(config.MaxStreams, defaultMaxStreams)
	config.Limits = config.Limits.withDefaults()
	origins, err := newCORS(&config)
	if err != nil {
		return nil, fmt.Errorf("in Config.CORSOrigins, %w", err)
	}
	if config.Index.AdmitLong == nil {
		config.Index.AdmitLong = enterLane
	}
	pacing := &pacing{threads: runtime.GOMAXPROCS(0)}
	if config.Index.CommitGap == nil {
		config.Index.CommitGap = pacing.commitGap
	}
	tracer := tracing.New(config.Traces)
	ix, err := index.Open(ctx, tracer.Store(s), config.Index)
	if err != nil {
		return nil, err
	}
	config.Refresh.Prepare = ix.Prepare
	server := &Server{config: config, store: s, index: ix, pacing: pacing, cors: origins, health: health.NewServer(), closing: make(chan struct{})}
	server.metrics = metrics.New(ix)
	server.metrics.WatchDisk(s)
	server.metrics.MustRegister(config.Collectors...)
	server.gate = newGate(&config, tracer, server.metrics)
	listener := bufconn.Listen(inMemoryBytes)
	err = server.openStreams(ctx)
	if err == nil {
		server.ownerConn, err = dialInMemory(listener, server.gate.accounts.owner.Secret)
	}
	if err != nil {
		ix.Close()
		return nil, err
	}
	server.inner = server.newGRPCServer(nil)
	server.innerDone.Go(func() { _ = server.inner.Serve(listener) }) // It ends only on Close.
	return server, nil
}

func dialInMemory(listener *bufconn.Listener, key string) (*grpc.ClientConn, error) {
	return client.Dial("passthrough:///lbs", client.Credentials{Key: key},
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return listener.DialContext(ctx) }),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(MaxResponseBytes)),
	)
}

// registerServices lists the services, for gRPC and JSON alike.
func (s *Server) registerServices(server grpc.ServiceRegistrar) {
	lbsv1.RegisterSearchServer(server, &searchService{server: s})
	lbsv1.RegisterPeopleServer(server, &peopleService{server: s})
	lbsv1.RegisterTrackingServer(server, &trackingService{server: s})
	lbsv1.RegisterCatalogueServer(server, &catalogueService{server: s})
	lbsv1.RegisterReportsServer(server, &reportService{server: s})
	lbsv1.RegisterBackupsServer(server, &backupService{server: s})
	lbsv1.RegisterWatermarksServer(server, &watermarkService{store: s.store})
	grpc_health_v1.RegisterHealthServer(server, s.health)
}

// Conn returns a connection to the services that needs no network and no key.
func (s *Server) Conn() grpc.ClientConnInterface { return s.ownerConn }

// Serve answers on both listeners and keeps the store refreshed. When ctx ends
// it finishes the requests in progress, closes the listeners, and returns nil.
func (s *Server) Serve(ctx context.Context, grpcListener, httpListener net.Listener) error {
	requests, endRequests := context.WithCancel(context.Background())
	defer endRequests()
	httpServer, err := s.newHTTPServer(requests)
	err = cmp.Or(err, s.config.CheckAddress(grpcListener.Addr()), s.config.CheckAddress(httpListener.Addr()))
	if err != nil {
		return errors.Join(err, grpcListener.Close(), httpListener.Close())
	}
	grpcServer := s.newGRPCServer(s.config.TLS)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return unless(grpc.ErrServerStopped, grpcServer.Serve(rawtcp.Wrap(grpcListener))) })
	group.Go(func() error { return unless(http.ErrServerClosed, serveHTTP(httpServer, rawtcp.Wrap(httpListener))) })
	group.Go(func() error { return s.Maintain(ctx) })
	group.Go(func() error { s.reportHealth(ctx); return nil })
	<-ctx.Done()

	s.draining.Store(true)
	s.health.Shutdown()
	close(s.closing)
	drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainPatience)
	defer cancel()
	context.AfterFunc(drain, grpcServer.Stop)
	context.AfterFunc(drain, endRequests)
	group.Go(func() error { grpcServer.GracefulStop(); return nil })
	if httpServer.Shutdown(drain) != nil {
		group.Go(httpServer.Close)
	}
	s.sockets.Lock()
	return group.Wait()
}

func unless(expected, err error) error {
	if errors.Is(err, expected) {
		return nil
	}
	return err
}

// Close releases the server, after Serve has returned.
func (s *Server) Close() error {
	err := s.ownerConn.Close()
	s.inner.Stop()
	s.innerDone.Wait()
	s.streams.close()
	s.index.Close()
	return err
}

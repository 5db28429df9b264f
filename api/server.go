// Package api serves lbs over gRPC, and the same services as JSON over HTTP.
package api

import (
	"context"
	"fmt"
	"net"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/rs/cors"
	"google.golang.org/grpc"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/test/bufconn"

	"lbs/api/access"
	"lbs/api/client"
	"lbs/api/internal/gate"
	"lbs/api/internal/httpjson"
	"lbs/api/internal/metrics"
	"lbs/api/internal/service"
	"lbs/api/internal/service/fences"
	"lbs/api/internal/tracing"
	"lbs/api/lbsv1"
	"lbs/index"
	"lbs/index/store"
	"lbs/refresh"
)

// Server wires the gate, the services and their transports to one store.
type Server struct {
	config  Config
	store   store.Store
	index   *index.Index
	gate    *gate.Gate
	cors    *cors.Cors // nil with no origins
	metrics *metrics.Metrics
	health  *health.Server
	pacing  *service.Pacing
	streams streams
	fencing fencing

	// maintaining is set once the server may refresh by itself.
	maintaining atomic.Bool
	// closing is closed as a shutdown begins, to end the streams that would never finish.
	closing chan struct{}

	// inner serves ownerConn, which carries an admin key, from memory.
	inner     *grpc.Server
	ownerConn *grpc.ClientConn
	innerDone sync.WaitGroup
}

const (
	// MaxResponseBytes is what a client must accept to read any response: a
	// full page of the largest resources.
	MaxResponseBytes = 128 << 20
	// inMemoryBytes is the buffer of the connection that Conn returns.
	inMemoryBytes = 256 << 10
)

// New opens the index of a store, and upgrades an embedded one if need be. The caller closes the server, and then the store.
func New(ctx context.Context, s store.Store, config Config) (*Server, error) {
	if config.Refresh.Workers == 0 {
		config.Refresh.Workers = max(1, runtime.GOMAXPROCS(0)/2)
	}
	origins, err := httpjson.NewCORS(config.CORSOrigins, len(config.Keys) == 0)
	if err != nil {
		return nil, fmt.Errorf("in Config.CORSOrigins, %w", err)
	}
	if config.Index.AdmitLong == nil {
		config.Index.AdmitLong = gate.AdmitLong
	}
	pacing := service.NewPacing()
	if config.Index.CommitGap == nil {
		config.Index.CommitGap = pacing.CommitGap
	}
	if err := refresh.EnsureFormat(ctx, s, config.Refresh); err != nil {
		return nil, err
	}
	tracer := tracing.New(config.Traces)
	ix, err := index.Open(ctx, tracer.Store(s), config.Index)
	if err != nil {
		return nil, err
	}
	pacing.Backlog = func() float64 { return ix.Status().Backlog }
	config.Refresh.Prepare = ix.Prepare
	server := &Server{config: config, store: s, index: ix, pacing: pacing, cors: origins, health: health.NewServer(), closing: make(chan struct{})}
	server.metrics = metrics.New(ix)
	server.metrics.WatchDisk(s)
	server.metrics.MustRegister(config.Collectors...)
	server.gate = gate.New(config.forGate(), tracer, server.metrics)
	listener := bufconn.Listen(inMemoryBytes)
	err = server.openStreams(ctx)
	if err == nil {
		err = server.openFencing(ctx)
	}
	if err == nil {
		server.ownerConn, err = dialInMemory(listener, server.gate.OwnerKey())
	}
	if err != nil {
		ix.Close()
		return nil, err
	}
	server.inner = server.gate.NewGRPCServer(nil, server.register)
	server.innerDone.Go(func() { _ = server.inner.Serve(listener) }) // It ends only on Close.
	return server, nil
}

func dialInMemory(listener *bufconn.Listener, key string) (*grpc.ClientConn, error) {
	return client.Dial("passthrough:///lbs", client.Credentials{Key: key},
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return listener.DialContext(ctx) }),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(MaxResponseBytes)),
	)
}

// register lists the services, for gRPC and JSON alike.
func (s *Server) register(r grpc.ServiceRegistrar) {
	lbsv1.RegisterSearchServer(r, &service.Search{Index: s.index, Metrics: s.metrics, Pacing: s.pacing, Log: s.streams.log})
	lbsv1.RegisterTrackingServer(r, &service.Tracking{Index: s.index, Metrics: s.metrics, Pacing: s.pacing, Closing: s.closing})
	lbsv1.RegisterCatalogueServer(r, &service.Catalogue{
		Index: s.index, Store: s.store, Pacing: s.pacing, Options: s.config.Refresh, Maintained: &s.maintaining,
	})
	lbsv1.RegisterMovingServer(r, &service.Moving{Index: s.index, Metrics: s.metrics, Closing: s.closing})
	lbsv1.RegisterFencesServer(r, &fences.Service{Store: s.store, Index: s.index, Closing: s.closing})
	lbsv1.RegisterPeopleServer(r, s.people())
	lbsv1.RegisterReportsServer(r, &service.Reports{Log: s.streams.log})
	lbsv1.RegisterBackupsServer(r, &service.Backups{Store: s.store, Pacing: s.pacing})
	lbsv1.RegisterWatermarksServer(r, &service.Watermarks{Store: s.store})
	grpc_health_v1.RegisterHealthServer(r, s.health)
}

func (s *Server) people() *service.People {
	return &service.People{Index: s.index, Store: s.store, Pacing: s.pacing, Log: s.streams.log}
}

// Conn returns a connection to the services that needs no network and no key.
func (s *Server) Conn() grpc.ClientConnInterface { return s.ownerConn }

// SetKeys replaces Config.Keys while the server runs. The streams of a key
// that is gone end at their next message.
func (s *Server) SetKeys(keys []access.Key) error { return s.gate.SetKeys(keys) }

// Close releases the server, after Serve has returned.
func (s *Server) Close() error {
	err := s.ownerConn.Close()
	s.inner.Stop()
	s.innerDone.Wait()
	s.streams.close()
	s.index.Close()
	return err
}

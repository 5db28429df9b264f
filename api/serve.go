package api

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"

	"lbs/api/internal/httpjson"
	"lbs/refresh"
)

// drainPatience is how long requests may take to finish after a shutdown begins.
const drainPatience = 10 * time.Second

// Serve answers on both listeners and keeps the store refreshed. When ctx ends
// it finishes the requests in progress, closes the listeners, and returns nil.
func (s *Server) Serve(ctx context.Context, grpcListener, httpListener net.Listener) error {
	requests, endRequests := context.WithCancel(context.Background())
	defer endRequests()
	web := httpjson.NewServer(requests, s.gate, s.cors, s.config.TLS)
	routes, err := s.routes(web)
	err = cmp.Or(err, s.config.CheckAddress(grpcListener.Addr()), s.config.CheckAddress(httpListener.Addr()))
	if err != nil {
		return errors.Join(err, grpcListener.Close(), httpListener.Close())
	}
	// An export that comes before Maintain has begun must hold its generation too.
	s.maintaining.Store(true)
	grpcServer := s.gate.NewGRPCServer(s.config.TLS, s.register)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return unless(grpc.ErrServerStopped, grpcServer.Serve(grpcListener)) })
	group.Go(func() error { return unless(http.ErrServerClosed, web.Serve(httpListener, routes)) })
	group.Go(func() error { return s.Maintain(ctx) })
	group.Go(func() error { s.reportHealth(ctx); return nil })
	<-ctx.Done()

	s.health.Shutdown()
	close(s.closing)
	drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainPatience)
	defer cancel()
	context.AfterFunc(drain, grpcServer.Stop)
	context.AfterFunc(drain, endRequests)
	group.Go(func() error { grpcServer.GracefulStop(); return nil })
	group.Go(func() error { return web.Shutdown(drain) })
	return group.Wait()
}

// ServeMetrics serves only /metrics, /healthz and /readyz, for a process that
// runs Maintain in place of Serve. When ctx ends it closes the listener and returns nil.
func (s *Server) ServeMetrics(ctx context.Context, listener net.Listener) error {
	if err := s.config.CheckAddress(listener.Addr()); err != nil {
		return errors.Join(err, listener.Close())
	}
	web := httpjson.NewServer(ctx, s.gate, s.cors, s.config.TLS)
	// A scrape that is cut short is made again, so nothing is drained.
	defer context.AfterFunc(ctx, func() { _ = web.Shutdown(ctx) })()
	return unless(http.ErrServerClosed, web.Serve(listener, s.monitoringRoutes(web)))
}

// Maintain does all that Serve does but answer: it keeps the store refreshed,
// watches the fences, applies Kafka's messages and writes the query log, until ctx ends.
func (s *Server) Maintain(ctx context.Context) error {
	s.maintaining.Store(true)
	group, ctx := errgroup.WithContext(ctx)
	schedule := refresh.Schedule{
		Every: s.config.RefreshEvery, KeepExpired: s.config.Streams.KeepExpired,
		Options: s.config.Refresh, Rest: s.pacing.RefreshRest,
	}
	group.Go(func() error { refresh.Maintain(ctx, s.store, s.index, schedule); return nil })
	group.Go(func() error { s.fencing.run(ctx); return nil })
	if s.streams.buffer != nil {
		group.Go(func() error { s.streams.buffer.Run(ctx); return nil })
		group.Go(func() error { s.streams.stored.Maintain(ctx); return nil })
	}
	if s.streams.consumer != nil {
		group.Go(func() error { return s.streams.consumer.Run(ctx) })
	}
	return group.Wait()
}

func unless(expected, err error) error {
	if errors.Is(err, expected) {
		return nil
	}
	return err
}

package api

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"google.golang.org/grpc/health/grpc_health_v1"

	"lbs/internal/base/pace"
)

const healthInterval = 250 * time.Millisecond

// unready returns why the server should get no traffic, or nothing if it should.
func (s *Server) unready(ctx context.Context) string {
	select {
	case <-s.closing:
		return "shutting down"
	default:
	}
	if _, stale := s.index.Snapshot(ctx); stale {
		return "the store is away"
	}
	return ""
}

func (s *Server) serveReadiness(w http.ResponseWriter, r *http.Request) {
	if reason := s.unready(r.Context()); reason != "" {
		http.Error(w, reason, http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ready")
}

func serveLiveness(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") }

// reportHealth keeps the gRPC health service in step with /readyz.
func (s *Server) reportHealth(ctx context.Context) {
	for pace.Sleep(ctx, healthInterval) {
		status := grpc_health_v1.HealthCheckResponse_SERVING
		if s.unready(ctx) != "" {
			status = grpc_health_v1.HealthCheckResponse_NOT_SERVING
		}
		s.health.SetServingStatus("", status)
	}
}

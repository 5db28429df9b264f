// Package httpjson serves the RPCs over HTTP: as JSON, as vector tiles and on
// a WebSocket. Each call passes the gate, as it would over gRPC.
package httpjson

import (
	"context"
	"crypto/tls"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/rs/cors"

	"lbs/api/access"
	"lbs/api/internal/gate"
)

// headerPatience is how long a request's headers may take to arrive.
const headerPatience = 10 * time.Second

// Route is an HTTP pattern, and the role that it needs. That of an RPC needs none here: the gate applies its rule.
type Route struct {
	Pattern string
	Role    access.Role
	Handler http.Handler
}

// Server is the HTTP port.
type Server struct {
	gate *gate.Gate
	cors *cors.Cors // nil with no origins
	http *http.Server
	// sockets is read-locked by each WebSocket, since net/http does not wait for those.
	sockets sync.RWMutex
}

// NewServer returns a server whose requests end with ctx. Both origins and secure may be nil.
func NewServer(ctx context.Context, g *gate.Gate, origins *cors.Cors, secure *tls.Config) *Server {
	patience := g.CallerTimeout()
	return &Server{gate: g, cors: origins, http: &http.Server{
		TLSConfig: secure.Clone(), MaxHeaderBytes: gate.MaxHeaderBytes,
		ReadHeaderTimeout: min(headerPatience, patience), ReadTimeout: patience, IdleTimeout: gate.IdleConnectionLife,
		HTTP2:       &http.HTTP2Config{WriteByteTimeout: patience},
		BaseContext: func(net.Listener) context.Context { return ctx },
		// It logs each failed TLS handshake, with the caller's address.
		ErrorLog: slog.NewLogLogger(slog.Default().Handler(), slog.LevelDebug),
	}}
}

// Serve answers the routes until Shutdown, and then returns http.ErrServerClosed.
func (s *Server) Serve(listener net.Listener, routes []Route) error {
	mux := http.NewServeMux()
	for _, r := range routes {
		if r.Role != access.Anyone {
			r.Handler = s.require(r.Role, r.Handler)
		}
		mux.Handle(r.Pattern, r.Handler)
	}
	s.http.Handler = mux
	if s.gate.Keyless() {
		s.http.Handler = s.onlyLocal(s.http.Handler)
	}
	if s.cors != nil {
		s.http.Handler = s.cors.Handler(s.http.Handler)
	}
	if s.http.TLSConfig != nil {
		return s.http.ServeTLS(listener, "", "")
	}
	return s.http.Serve(listener)
}

// Shutdown lets requests finish until ctx ends, and then cuts them off. It also waits for the WebSockets.
func (s *Server) Shutdown(ctx context.Context) (err error) {
	if s.http.Shutdown(ctx) != nil {
		err = s.http.Close()
	}
	s.sockets.Lock()
	return err
}

// Package apitest runs a real server on loopback. Only tests import it.
package apitest

import (
	"context"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"

	"lbs/api"
	"lbs/api/access"
	"lbs/api/client"
	"lbs/index/store"
	"lbs/internal/testkit/modeltest"
)

// The secrets that Guarded trusts.
const (
	AppKey      = "app-key-for-tests"
	WriterKey   = "writer-key-for-tests"
	BackendKey  = "backend-key-for-tests"
	AdminKey    = "admin-key-for-tests"
	TokenSecret = "a secret for tests, of over 32 bytes"
)

// Guarded returns a configuration with a key of each role, which trusts user tokens.
func Guarded(t testing.TB) api.Config {
	tokens, err := access.NewTokens(access.TokenOptions{Secret: TokenSecret, Rate: 10_000})
	modeltest.Must(t, err)
	return api.Config{Tokens: tokens, Keys: []access.Key{
		{Role: access.App, Secret: AppKey}, {Role: access.Backend, Secret: BackendKey}, {Role: access.Admin, Secret: AdminKey},
		{Role: access.Writer, Secret: WriterKey},
	}}
}

// Token returns a user token that lasts that long, to the second below.
func Token(t testing.TB, secret, subject string, life time.Duration) string {
	claims := jwt.RegisteredClaims{Subject: subject, ExpiresAt: jwt.NewNumericDate(time.Now().Add(life))}
	token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte(secret))
	modeltest.Must(t, err)
	return token
}

// Server is a running server.
type Server struct {
	*api.Server
	GRPC, URL string
	// Stop shuts it down, and waits.
	Stop func()
}

// Start serves a store until the test ends.
func Start(t testing.TB, s store.Store, config api.Config) *Server {
	server, err := api.New(t.Context(), s, config)
	modeltest.Must(t, err)
	grpcListener, err := net.Listen("tcp", "127.0.0.1:0")
	modeltest.Must(t, err)
	httpListener, err := net.Listen("tcp", "127.0.0.1:0")
	modeltest.Must(t, err)
	ctx, cancel := context.WithCancel(context.WithoutCancel(t.Context()))
	served := make(chan error, 1)
	go func() { served <- server.Serve(ctx, grpcListener, httpListener) }()
	stop := sync.OnceFunc(func() {
		cancel()
		modeltest.Must(t, <-served)
		modeltest.Must(t, server.Close())
	})
	t.Cleanup(stop)
	return &Server{Server: server, GRPC: grpcListener.Addr().String(), URL: "http://" + httpListener.Addr().String(), Stop: stop}
}

// Dial connects to the gRPC port until the test ends.
func (s *Server) Dial(t testing.TB, options ...grpc.DialOption) *grpc.ClientConn {
	conn, err := client.Dial(s.GRPC, client.Credentials{}, options...)
	modeltest.Must(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

// Caller is a key and a user token, either of which may be empty.
type Caller struct{ Key, Token string }

// Headers returns the caller's credentials as names and values.
func (c Caller) Headers() (pairs []string) {
	if c.Key != "" {
		pairs = append(pairs, access.KeyHeader, "Bearer "+c.Key)
	}
	if c.Token != "" {
		pairs = append(pairs, access.TokenHeader, c.Token)
	}
	return pairs
}

// Context returns a context whose gRPC calls are the caller's.
func (c Caller) Context(ctx context.Context) context.Context {
	return metadata.AppendToOutgoingContext(ctx, c.Headers()...)
}

// Do sends a request such as "GET /healthz", with headers as names and values.
func (s *Server) Do(t testing.TB, route, body string, headers ...string) (status int, reply string) {
	t.Helper()
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(t.Context(), method, s.URL+path, strings.NewReader(body))
	modeltest.Must(t, err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	modeltest.Must(t, err)
	text, err := io.ReadAll(response.Body)
	modeltest.Must(t, err)
	modeltest.Must(t, response.Body.Close())
	return response.StatusCode, string(text)
}

// Eventually waits for a condition.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// Metric returns the value of a series such as `lbs_shed_total{limit="streams"}`, or "".
func (s *Server) Metric(t testing.TB, series string) string {
	t.Helper()
	_, text := s.Do(t, "GET /metrics", "", Caller{Key: BackendKey}.Headers()...)
	_, rest, _ := strings.Cut(text, "\n"+series+" ")
	value, _, _ := strings.Cut(rest, "\n")
	return value
}

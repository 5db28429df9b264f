package api

import (
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"lbs/api/access"
	"lbs/api/convert"
)

// CheckAddress returns an error if a server with this configuration must not listen at an address.
func (c *Config) CheckAddress(address net.Addr) error {
	if tcp, ok := address.(*net.TCPAddr); ok && len(c.Keys) == 0 && !tcp.IP.IsLoopback() {
		return fmt.Errorf("with no keys, anyone who can reach %s could read and change everything; "+
			"listen on 127.0.0.1, or run `lbs key admin >> keys.txt` and pass --keys keys.txt", address)
	}
	return nil
}

// require guards a route that is no RPC, and bounds its requests in progress.
func (s *Server) require(least access.Role, next http.Handler) http.Handler {
	refused := s.metrics.RPC("http")
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, account, err := s.gate.accounts.authorize(r.Header.Values(access.KeyHeader), least)
		if err == nil && !account.others.Enter() {
			err = s.gate.busy.refuse()
		}
		if err != nil {
			refused.Ended(status.Code(err))
			s.gate.allowForReading(w)
			writeStatus(w, err)
			return
		}
		defer account.others.Leave()
		next.ServeHTTP(w, r)
	})
}

// allowForReading starts the time that a caller has to read its answer.
func (g *gate) allowForReading(w http.ResponseWriter) {
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(g.limits.CallerTimeout)) // It fails only on a closed connection.
}

// timed is allowForReading for a handler that answers at once.
func (g *gate) timed(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		g.allowForReading(w)
		next.ServeHTTP(w, r)
	})
}

// writeStatus answers with an error as the JSON routes do.
func writeStatus(w http.ResponseWriter, err error) {
	s := status.Convert(err)
	if s.Code() == codes.Unauthenticated {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	writeStatusAs(w, runtime.HTTPStatusFromCode(s.Code()), s)
}

func writeStatusAs(w http.ResponseWriter, httpStatus int, s *status.Status) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(httpStatus)
	body, _ := convert.JSON.Marshal(s.Proto()) // A status of ours always encodes.
	fmt.Fprintf(w, "%s\n", body)
}

// onlyLocalPages guards a server that has no keys from the web pages that its
// user visits. A page on another origin can post a form to 127.0.0.1, and one
// whose name is made to resolve there counts as the same origin.
func (s *Server) onlyLocalPages(next http.Handler) http.Handler {
	origins := http.NewCrossOriginProtection()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case !isLocalHost(r.Host):
			writeStatus(w, status.Error(codes.PermissionDenied, "a server with no keys answers only to localhost or a loopback address; start it with --keys to use another name"))
		case origins.Check(r) != nil && !s.listedOrigin(r):
			writeStatus(w, status.Error(codes.PermissionDenied, "a page on another origin may not write to a server with no keys"))
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func isLocalHost(hostPort string) bool {
	host := strings.ToLower((&url.URL{Host: hostPort}).Hostname())
	address, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && address.IsLoopback()
}

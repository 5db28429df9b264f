package httpjson

import (
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"github.com/rs/cors"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"lbs/api/access"
	"lbs/api/convert"
	"lbs/api/internal/gate"
)

// require guards a route that is no RPC, and bounds its requests in progress.
func (s *Server) require(least access.Role, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		leave, err := s.gate.Enter(headersOf(r.Header), least)
		if err != nil {
			s.refuse(w, err)
			return
		}
		defer leave()
		next.ServeHTTP(w, r)
	})
}

// allowForReading starts the time that a caller has to read its answer.
func (s *Server) allowForReading(w http.ResponseWriter) {
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(s.gate.CallerTimeout())) // It fails only on a closed connection.
}

// Timed limits how long a caller may take to read the answer of a handler that answers at once.
func (s *Server) Timed(next http.HandlerFunc) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.allowForReading(w)
		next(w, r)
	})
}

func (s *Server) refuse(w http.ResponseWriter, err error) {
	s.allowForReading(w)
	writeStatus(w, err)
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
	fmt.Fprintf(w, "%s\n", statusJSON(s))
}

func statusJSON(s *status.Status) []byte {
	message := s.Proto()
	// It may quote any bytes of a request, and only UTF-8 encodes.
	message.Message = strings.ToValidUTF8(message.Message, "\ufffd")
	text, _ := convert.JSON.Marshal(message)
	return text
}

// onlyLocal guards a server that has no keys from proxies, and from the web pages
// that its user visits. A page on another origin can post a form to 127.0.0.1,
// and one whose name is made to resolve there counts as the same origin.
func (s *Server) onlyLocal(next http.Handler) http.Handler {
	origins := http.NewCrossOriginProtection()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case gate.Forwarded(r.Header) || isFromBareNginx(r):
			writeStatus(w, gate.ErrForwarded)
		case !isLocalHost(r.Host):
			writeStatus(w, status.Error(codes.PermissionDenied, "a server with no keys answers only to localhost or a loopback address; start it with --keys to use another name"))
		case origins.Check(r) != nil && !s.listedOrigin(r):
			writeStatus(w, status.Error(codes.PermissionDenied, "a page on another origin may not write to a server with no keys"))
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// isFromBareNginx knows how nginx asks if told nothing but proxy_pass: it then adds no header of a proxy.
func isFromBareNginx(r *http.Request) bool {
	return !r.ProtoAtLeast(1, 1) && r.Header.Get("Connection") == "close"
}

func isLocalHost(hostPort string) bool {
	host := strings.ToLower((&url.URL{Host: hostPort}).Hostname())
	address, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && address.IsLoopback()
}

// preflightLife is how long a browser may remember what is allowed. Chrome keeps it no longer.
const preflightLife = 2 * time.Hour

// NewCORS returns what lets the listed origins call, or nil if there are none.
func NewCORS(listed []string, keyless bool) (*cors.Cors, error) {
	if len(listed) == 0 {
		return nil, nil
	}
	var origins []string
	for _, origin := range listed {
		origin = strings.TrimSuffix(origin, "/")
		parsed, err := url.Parse(origin)
		if origin != "*" && (err != nil || parsed.Host == "" || !strings.EqualFold(origin, parsed.Scheme+"://"+parsed.Host)) {
			return nil, fmt.Errorf("the origin %q is not a scheme and a host, as in https://app.example.com", origin)
		}
		if strings.Contains(origin, "*") && keyless {
			return nil, fmt.Errorf("the origin %q needs Config.Keys: without them, any page that it matches could change everything", origin)
		}
		origins = append(origins, origin)
	}
	return cors.New(cors.Options{
		AllowedOrigins: origins,
		AllowedMethods: []string{http.MethodGet, http.MethodPost},
		AllowedHeaders: []string{"Authorization", "X-User-Token", "Content-Type", "Content-Encoding", "Grpc-Timeout", "Traceparent", "Tracestate"},
		MaxAge:         int(preflightLife.Seconds()),
	}), nil
}

// listedOrigin reports whether a request comes from a page whose origin is listed.
func (s *Server) listedOrigin(r *http.Request) bool { return s.cors != nil && s.cors.OriginAllowed(r) }

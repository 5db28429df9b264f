package httpjson

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/rs/cors"
)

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

package api

import (
	"bytes"
	_ "embed"
	"fmt"
	"net/http"
	"net/http/pprof"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"

	"lbs/api/access"
	"lbs/api/internal/httpjson"
	"lbs/api/internal/mappage"
)

// routesFile is also what the OpenAPI document is made from, so the two cannot drift.
//
//go:embed proto/routes.yaml
var routesFile []byte

//go:embed proto/openapi.json
var openAPIDocument []byte

func serveOpenAPI(w http.ResponseWriter, r *http.Request) {
	http.ServeContent(w, r, "openapi.json", time.Time{}, bytes.NewReader(openAPIDocument))
}

// routes returns everything that the HTTP port serves.
func (s *Server) routes(web *httpjson.Server) ([]httpjson.Route, error) {
	page, err := mappage.New(mappage.Settings(s.config.Map))
	if err != nil {
		return nil, fmt.Errorf("the base map: %w", err)
	}
	rpcs, err := web.RPCRoutes(routesFile, s.register)
	if err != nil {
		return nil, err
	}
	routes := slices.Concat(rpcs, s.monitoringRoutes(web), []httpjson.Route{
		{Pattern: "GET /{$}", Role: access.Anyone, Handler: web.Timed(page.ServeHTTP)},
		{Pattern: "GET /openapi.json", Role: access.Anyone, Handler: web.Timed(serveOpenAPI)},
		{Pattern: "GET /map/", Role: access.Anyone, Handler: web.Timed(page.ServeHTTP)},
	})
	if s.config.Pprof {
		// The command line is left out, as it may hold a secret.
		for name, handler := range map[string]http.HandlerFunc{"": pprof.Index, "profile": pprof.Profile, "trace": pprof.Trace} {
			routes = append(routes, httpjson.Route{Pattern: "GET /debug/pprof/" + name, Role: access.Admin, Handler: handler})
		}
	}
	return routes, nil
}

func (s *Server) monitoringRoutes(web *httpjson.Server) []httpjson.Route {
	scrape := promhttp.HandlerFor(s.metrics, promhttp.HandlerOpts{})
	return []httpjson.Route{
		{Pattern: "GET /healthz", Role: access.Anyone, Handler: web.Timed(serveLiveness)},
		{Pattern: "GET /readyz", Role: access.Anyone, Handler: web.Timed(s.serveReadiness)},
		{Pattern: "GET /metrics", Role: access.Backend, Handler: web.Timed(scrape.ServeHTTP)},
	}
}

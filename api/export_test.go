package api

import (
	"bytes"
	"context"
	"strings"

	"lbs/api/internal/gate"
	"lbs/api/internal/httpjson"
)

// Methods returns the full name of every registered RPC, and whether it has a rule.
func (s *Server) Methods() map[string]bool {
	methods := map[string]bool{}
	for service, info := range s.inner.GetServiceInfo() {
		for _, method := range info.Methods {
			name := "/" + service + "/" + method.Name
			methods[name] = s.gate.Method(name) != nil
		}
	}
	return methods
}

// Patterns returns the pattern of every HTTP route that is not in routes.yaml.
func (s *Server) Patterns(ctx context.Context) (patterns []string, err error) {
	routes, err := s.routes(httpjson.NewServer(ctx, s.gate, nil, nil))
	for _, r := range routes {
		_, path, _ := strings.Cut(r.Pattern, " ")
		if !bytes.Contains(routesFile, []byte(": "+path+"\n")) {
			patterns = append(patterns, r.Pattern)
		}
	}
	return patterns, err
}

// Pass takes a call that does nothing through the gate, as a transport would.
func (s *Server) Pass(ctx context.Context, method string, headers gate.Headers) error {
	c, err := s.gate.Arrive(ctx, s.gate.Method(method), nil, headers)
	if err != nil {
		return err
	}
	defer c.Release()
	return c.Run(c.AcquireCPU)
}

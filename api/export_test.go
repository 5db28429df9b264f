package api

import "context"

// Methods returns the full name of every registered RPC, and whether it has a rule.
func (s *Server) Methods() map[string]bool {
	methods := map[string]bool{}
	for service, info := range s.inner.GetServiceInfo() {
		for _, method := range info.Methods {
			name := "/" + service + "/" + method.Name
			_, methods[name] = rules[name]
		}
	}
	return methods
}

// Patterns returns the pattern of every HTTP route that is not in routes.yaml.
func (s *Server) Patterns() (patterns []string, err error) {
	routes, err := s.routes()
	for _, r := range routes {
		if _, isRPC := r.handler.(*jsonHandler); !isRPC {
			patterns = append(patterns, r.pattern)
		}
	}
	return patterns, err
}

// Pass takes a call that does nothing through the gate, as a transport would.
func (s *Server) Pass(ctx context.Context, method string, header map[string][]string) error {
	c, err := s.gate.arrive(ctx, s.gate.methods[method], protoFormat, grpcHeaders(header))
	if err != nil {
		return err
	}
	defer c.hold.Release()
	return c.run(c.takeTurn)
}

// EnterLane is the default of Config.Index.AdmitLong.
var EnterLane = enterLane

// RestsInLane reports whether a call's long search would rest now.
func RestsInLane(ctx context.Context) bool { return callOf(ctx).restInLane() > 0 }

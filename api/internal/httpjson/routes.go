package httpjson

import (
	"fmt"
	"net/http"
	"strings"

	"go.yaml.in/yaml/v3"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"lbs/api/access"
	"lbs/api/internal/gate"
	"lbs/api/lbsv1"
)

type binding struct {
	Selector, Get, Post string
	More                []binding `yaml:"additional_bindings"`
}

// handlers collects the methods of services, by their full names.
type handlers struct {
	unary   map[string]gate.Unary
	streams map[string]func(grpc.ServerStream) error
}

func (h handlers) RegisterService(description *grpc.ServiceDesc, service any) {
	prefix := "/" + description.ServiceName + "/"
	for _, method := range description.Methods {
		h.unary[prefix+method.MethodName] = gate.Unary{Service: service, Handler: method.Handler}
	}
	for _, method := range description.Streams {
		h.streams[prefix+method.StreamName] = func(stream grpc.ServerStream) error { return method.Handler(service, stream) }
	}
}

// RPCRoutes returns the routes under /v1/ of the services that register adds:
// those that routesYAML lists, the vector tiles and the WebSocket.
func (s *Server) RPCRoutes(routesYAML []byte, register func(grpc.ServiceRegistrar)) ([]Route, error) {
	var file struct{ HTTP struct{ Rules []binding } }
	if err := yaml.Unmarshal(routesYAML, &file); err != nil {
		return nil, err
	}
	all := handlers{map[string]gate.Unary{}, map[string]func(grpc.ServerStream) error{}}
	register(all)
	clusters, err := s.newRPCHandler(all, "lbs.v1.Search.Clusters")
	if err != nil {
		return nil, err
	}
	routes := s.tileRoutes(clusters)
	for _, rule := range file.HTTP.Rules {
		handler, err := s.newRPCHandler(all, rule.Selector)
		if err != nil {
			return nil, err
		}
		paths := map[string]bool{}
		for _, b := range append(rule.More, rule) {
			if b.Get != "" {
				handler.hasGet = true
				routes = append(routes, Route{"GET " + b.Get, access.Anyone, handler})
			}
			// What can be asked by GET can be asked by POST, for parameters too long for a URL.
			paths[b.Get+b.Post] = true
		}
		for path := range paths {
			routes = append(routes, Route{"POST " + path, access.Anyone, handler})
		}
	}
	return append(routes,
		Route{"/v1/", access.App, s.Timed(noSuchRoute(routes))},
		Route{"GET /v1/track", access.Anyone, s.newTrackBridge(all.streams[lbsv1.Tracking_Track_FullMethodName])},
	), nil
}

// newRPCHandler returns the handler of an RPC such as lbs.v1.Search.Nearby.
func (s *Server) newRPCHandler(all handlers, selector string) (*rpcHandler, error) {
	found, err := protoregistry.GlobalFiles.FindDescriptorByName(protoreflect.FullName(selector))
	if err != nil {
		return nil, fmt.Errorf("the route of %s: %w", selector, err)
	}
	name := fmt.Sprintf("/%s/%s", found.Parent().FullName(), found.Name())
	handler := &rpcHandler{
		server: s, method: s.gate.Method(name), unary: all.unary[name],
		view: newJSONView(found.(protoreflect.MethodDescriptor).Output()),
	}
	if handler.method == nil || handler.unary.Handler == nil {
		return nil, fmt.Errorf("the route of %s: it has no access rule, or no service", selector)
	}
	return handler, nil
}

// noSuchRoute answers for a path under /v1/ that is none of routes, or has the wrong method.
func noSuchRoute(routes []Route) http.HandlerFunc {
	allowed := map[string][]string{}
	for _, r := range routes {
		method, path, _ := strings.Cut(r.Pattern, " ")
		allowed[path] = append(allowed[path], method)
	}
	return func(w http.ResponseWriter, r *http.Request) {
		if methods := allowed[r.URL.Path]; methods != nil {
			w.Header().Set("Allow", strings.Join(methods, ", "))
			writeStatusAs(w, http.StatusMethodNotAllowed, status.New(codes.Unimplemented, "Method Not Allowed"))
			return
		}
		writeStatus(w, status.Error(codes.NotFound, "Not Found"))
	}
}

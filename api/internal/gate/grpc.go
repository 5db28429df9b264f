package gate

import (
	"context"
	"crypto/tls"
	"runtime"
	"slices"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/encoding"
	_ "google.golang.org/grpc/encoding/gzip" // A call that comes in gzip is answered in it.
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/reflection"
	"google.golang.org/grpc/status"
	"google.golang.org/grpc/tap"

	"lbs/api/access"
	"lbs/api/internal/h2watch"
	"lbs/api/internal/tracing"
)

const (
	// Standing workers keep their grown stacks. A call that finds none free spends 4% of a query on growing one.
	workersPerThread = 32
	// Fixed windows spare each connection its bandwidth probes. A stream's is
	// what a caller can send ahead of the message that is being read.
	streamWindowBytes     = 64 << 10
	connectionWindowBytes = 4 << 20
	// leastPingGap allows for a phone on a quiet Track stream, which pings to keep its carrier's NAT open.
	leastPingGap = 10 * time.Second
)

// NewGRPCServer returns a server of the services that register adds. Without secure it speaks in the clear.
func (g *Gate) NewGRPCServer(secure *tls.Config, register func(grpc.ServiceRegistrar)) *grpc.Server {
	transport := insecure.NewCredentials()
	if secure != nil {
		transport = credentials.NewTLS(secure)
	}
	watch := h2watch.Config{Patience: g.CallerTimeout(), Stalled: g.stalled.Inc, Overfull: g.held.count.Inc}
	server := gatedServer{grpc.NewServer(append(h2watch.ServerOptions(transport, watch),
		grpc.InTapHandle(g.tap),
		grpc.ForceServerCodecV2(codec{}),
		grpc.MaxHeaderListSize(MaxHeaderBytes),
		grpc.MaxRecvMsgSize(MaxRequestBytes),
		grpc.ConnectionTimeout(g.CallerTimeout()),
		grpc.KeepaliveParams(keepalive.ServerParameters{MaxConnectionIdle: IdleConnectionLife}),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: leastPingGap, PermitWithoutStream: true}),
		grpc.WaitForHandlers(true),
		grpc.NumStreamWorkers(uint32(workersPerThread*runtime.GOMAXPROCS(0))),
		grpc.StaticStreamWindowSize(streamWindowBytes),
		grpc.StaticConnWindowSize(connectionWindowBytes),
	)...)}
	register(server)
	reflection.Register(server)
	return server.Server
}

// tap runs on the connection's own goroutine as a call's headers arrive.
func (g *Gate) tap(ctx context.Context, info *tap.Info) (context.Context, error) {
	if g.Keyless() && Forwarded(info.Header) {
		return ctx, ErrForwarded
	}
	m := g.methods[info.FullMethodName]
	if m == nil {
		return ctx, status.Errorf(codes.Unimplemented, "there is no method %.100q, or it has no access rule", info.FullMethodName)
	}
	c, err := g.Arrive(ctx, m, protoFormat, headersOf(info.Header))
	if err != nil {
		h2watch.Of(ctx).Pause(c.PauseAfter(err))
		return ctx, err
	}
	h2watch.Of(ctx).Adopt(&c.hold)
	return c, nil
}

func headersOf(md metadata.MD) Headers {
	return Headers{
		Authorization: first(md[access.KeyHeader]),
		Token:         first(md[access.TokenHeader]),
		Language:      first(md["accept-language"]),
		Trace:         tracing.Parent{ID: first(md["traceparent"]), State: first(md["tracestate"])},
	}
}

func first(values []string) string {
	if len(values) == 0 {
		return ""
	}
	return values[0]
}

// gatedServer puts the gate around each method that is registered with it.
// Interceptors would not do: they see neither a request's bytes nor its wait for them.
type gatedServer struct{ *grpc.Server }

func (s gatedServer) RegisterService(description *grpc.ServiceDesc, service any) {
	gated := *description
	gated.Methods = nil
	gated.Streams = slices.Clone(description.Streams)
	for i, stream := range description.Streams {
		gated.Streams[i].Handler = gatedHandler(func(c *Call, beneath grpc.ServerStream) error {
			return c.serveStream(service, stream.Handler, beneath)
		})
	}
	for _, method := range description.Methods {
		unary := Unary{service, method.Handler}
		handler := gatedHandler(func(c *Call, beneath grpc.ServerStream) error { return c.serveUnary(unary, beneath) })
		gated.Streams = append(gated.Streams, grpc.StreamDesc{StreamName: method.MethodName, Handler: handler})
	}
	s.Server.RegisterService(&gated, service)
}

var errHungUp = status.Error(codes.Canceled, "the caller has gone")

func gatedHandler(serve func(*Call, grpc.ServerStream) error) grpc.StreamHandler {
	return func(_ any, stream grpc.ServerStream) error {
		c := CallOf(stream.Context())
		if !c.hold.Join() {
			c.ended(codes.Canceled)
			return errHungUp
		}
		defer c.hold.Release()
		return serve(c, stream)
	}
}

func (c *Call) serveUnary(m Unary, stream grpc.ServerStream) error {
	defer c.awaitCaller()
	return c.Run(func() error {
		var request []byte
		c.hold.Await(c.arrived)
		if err := stream.RecvMsg(&request); err != nil {
			return err
		}
		c.hold.Await(time.Time{})
		if err := c.Received(request); err != nil {
			return err
		}
		answer, err := c.Invoke(m, func(message any) error { return c.Decode(request, message) })
		if err != nil {
			return err
		}
		return stream.SendMsg(answer)
	})
}

// serveStream sets no time limit while a stream runs: a phone may be quiet, and an export may be read slowly.
func (c *Call) serveStream(service any, handler grpc.StreamHandler, stream grpc.ServerStream) error {
	if c.method.lasting {
		defer c.awaitCaller()
		// The hold counts bytes as they leave, so they must be the bytes that it was told of.
		if err := grpc.SetSendCompressor(stream.Context(), encoding.Identity); err != nil {
			return err
		}
	}
	return c.Run(func() error { return handler(service, c.Stream(stream)) })
}

// awaitCaller starts the time that the caller has to read its answer.
func (c *Call) awaitCaller() { c.hold.Await(time.Now()) }

package httpjson

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"lbs/api/internal/gate"
	"lbs/api/lbsv1"
)

const (
	// greetingPatience is how long a socket may stay open without saying who it is.
	greetingPatience = 10 * time.Second
	maxSocketBytes   = 64 << 10
	// pingEvery keeps a quiet socket open through a proxy. nginx closes one after a minute.
	pingEvery = 30 * time.Second
)

// trackBridge carries Track over a WebSocket, for browsers, through the same
// gate. A browser cannot set headers on a socket, so its credentials come in
// the first message.
type trackBridge struct {
	server  *Server
	handler func(grpc.ServerStream) error
	view    jsonView
}

func (s *Server) newTrackBridge(handler func(grpc.ServerStream) error) *trackBridge {
	return &trackBridge{s, handler, newJSONView(new(lbsv1.TrackResponse).ProtoReflect().Descriptor())}
}

// greeting is the first message.
type greeting struct {
	Key       string `json:"key"`
	UserToken string `json:"user_token"`
}

func (b *trackBridge) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// With keys the origin is no credential. Without, only the map's own and those listed may connect.
	anyOrigin := !b.server.gate.Keyless() || b.server.listedOrigin(r)
	socket, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: anyOrigin})
	if err != nil {
		return // Accept has answered.
	}
	socket.SetReadLimit(maxSocketBytes)
	if err := b.track(r, socket); err != nil {
		// The peer may be gone, and then there is nobody to tell.
		ctx, cancel := context.WithTimeout(r.Context(), greetingPatience)
		defer cancel()
		_ = socket.Write(ctx, websocket.MessageText, fmt.Appendf(nil, `{"error":%s}`, statusJSON(status.Convert(err))))
	}
	_ = socket.Close(websocket.StatusNormalClosure, "")
}

func (b *trackBridge) greet(ctx context.Context, socket *websocket.Conn) (hello greeting, err error) {
	leave, err := b.server.gate.EnterUnnamed()
	if err != nil {
		return hello, err
	}
	defer leave()
	ctx, cancel := context.WithTimeout(ctx, greetingPatience)
	defer cancel()
	_, message, err := socket.Read(ctx)
	if err != nil {
		return hello, err
	}
	decoder := json.NewDecoder(bytes.NewReader(message))
	decoder.DisallowUnknownFields()
	if decoder.Decode(&hello) != nil {
		return hello, status.Error(codes.InvalidArgument, `the first message must be {"key": "...", "user_token": "..."}, or {} for neither`)
	}
	return hello, nil
}

// track returns why the stream ended.
func (b *trackBridge) track(r *http.Request, socket *websocket.Conn) error {
	hello, err := b.greet(r.Context(), socket)
	if err != nil {
		return err
	}
	if !b.server.sockets.TryRLock() {
		return gate.ErrShuttingDown
	}
	defer b.server.sockets.RUnlock()
	headers := headersOf(r.Header)
	headers.Authorization = "Bearer " + hello.Key
	headers.Token = hello.UserToken
	g := b.server.gate
	ctx, hangUp := context.WithCancel(r.Context())
	defer hangUp()
	stream := &socketStream{socket: socket, view: b.view, patience: g.CallerTimeout(), hangUp: hangUp}
	format := &gate.Format{Parts: jsonFormat.Parts, Decode: stream.decode}
	c, err := g.Arrive(ctx, g.Method(lbsv1.Tracking_Track_FullMethodName), format, headers)
	if err != nil {
		return err
	}
	defer c.Release()
	stream.call = c
	stream.writer.Store(b.view.whole)
	stream.keepOpen(ctx, min(pingEvery, stream.patience))
	return c.Run(func() error { return b.handler(c.Stream(stream)) })
}

// socketStream is the part of a grpc.ServerStream that Track uses.
type socketStream struct {
	grpc.ServerStream
	call     *gate.Call
	socket   *websocket.Conn
	view     jsonView
	patience time.Duration
	hangUp   func()
	// writer suits the latest query.
	writer atomic.Pointer[Writer]
}

func (s *socketStream) decode(text []byte, request proto.Message) error {
	err := ParseBody(text, request)
	if query := request.(*lbsv1.TrackRequest).Query; query != nil {
		s.writer.Store(s.view.writerFor(query))
	}
	return err
}

func (s *socketStream) Context() context.Context { return s.call }

// RecvMsg reads until the socket is closed, since ending a read would close it before its last message.
func (s *socketStream) RecvMsg(request any) error {
	_, message, err := s.socket.Read(context.Background())
	if err != nil {
		s.hangUp()
		return status.Error(codes.Canceled, err.Error())
	}
	*request.(*[]byte) = message
	return nil
}

func (s *socketStream) SendMsg(answer any) error {
	encoded := *answer.(*[]byte)
	defer s.call.Sent(len(encoded))
	message, err := s.writer.Load().Append(nil, encoded)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(s.call, s.patience)
	defer cancel()
	if err := s.socket.Write(ctx, websocket.MessageText, message); err != nil {
		return status.Error(codes.Canceled, err.Error())
	}
	return nil
}

// keepOpen pings until ctx ends. A missing pong is no fault: TCP finds a peer that has gone.
func (s *socketStream) keepOpen(ctx context.Context, every time.Duration) {
	time.AfterFunc(every, func() {
		if ctx.Err() != nil {
			return
		}
		s.keepOpen(ctx, every)
		ping, cancel := context.WithTimeout(context.Background(), every)
		defer cancel()
		_ = s.socket.Ping(ping)
	})
}

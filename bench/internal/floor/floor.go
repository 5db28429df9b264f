// Package floor is a server that does no work: it answers every call with the
// same bytes. What it costs is the transport's share of a query, which no server can go below.
package floor

import (
	"bytes"
	"errors"
	"io"
	"net"
	"net/http"
	"runtime"
	"strconv"
	"sync"
	"time"

	"github.com/klauspost/compress/gzip"
	"google.golang.org/grpc"
	protocodec "google.golang.org/grpc/encoding/proto"
	"google.golang.org/grpc/mem"
)

// The transports are tuned as those of lbs serve are.
const (
	workersPerThread      = 32
	streamWindowBytes     = 64 << 10
	connectionWindowBytes = 4 << 20
	headerPatience        = 10 * time.Second
)

// Answer is one response, as each protocol carries it.
type Answer struct{ Proto, JSON []byte }

// Server gives one answer on two loopback ports.
type Server struct {
	// GRPC and HTTP are its addresses.
	GRPC, HTTP string

	grpc *grpc.Server
	http *http.Server
}

// Start serves an answer until Stop.
func Start(answer Answer) (*Server, error) {
	grpcPort, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	httpPort, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, errors.Join(err, grpcPort.Close())
	}
	s := &Server{GRPC: grpcPort.Addr().String(), HTTP: httpPort.Addr().String()}
	s.grpc = grpc.NewServer(
		grpc.UnknownServiceHandler(answer.serveGRPC),
		grpc.ForceServerCodecV2(verbatim{}),
		grpc.NumStreamWorkers(uint32(workersPerThread*runtime.GOMAXPROCS(0))),
		grpc.StaticStreamWindowSize(streamWindowBytes),
		grpc.StaticConnWindowSize(connectionWindowBytes),
	)
	s.http = &http.Server{Handler: http.HandlerFunc(answer.serveHTTP), ReadHeaderTimeout: headerPatience}
	// Each ends at Stop. An earlier end shows as failed calls.
	go func() { _ = s.grpc.Serve(grpcPort) }()
	go func() { _ = s.http.Serve(httpPort) }()
	return s, nil
}

// Stop closes the ports.
func (s *Server) Stop() error {
	s.grpc.Stop()
	return s.http.Close()
}

func (a Answer) serveGRPC(_ any, stream grpc.ServerStream) error {
	if err := stream.RecvMsg(nil); err != nil {
		return err
	}
	return stream.SendMsg(a.Proto)
}

// verbatim is a codec that sends bytes as they are, and reads nothing.
type verbatim struct{}

func (verbatim) Name() string                         { return protocodec.Name }
func (verbatim) Unmarshal(mem.BufferSlice, any) error { return nil }
func (verbatim) Marshal(answer any) (mem.BufferSlice, error) {
	return mem.BufferSlice{mem.SliceBuffer(answer.([]byte))}, nil
}

type compressor struct {
	gzip   *gzip.Writer
	output bytes.Buffer
}

var compressors = sync.Pool{New: func() any {
	writer, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed) // The level is valid.
	return &compressor{gzip: writer}
}}

// serveHTTP compresses afresh for each call, as a server with answers of its own must.
func (a Answer) serveHTTP(w http.ResponseWriter, r *http.Request) {
	// The caller sees any failure to read or write, and memory has none.
	_, _ = io.Copy(io.Discard, r.Body)
	body := a.JSON
	if r.Header.Get("Accept-Encoding") == "gzip" {
		c := compressors.Get().(*compressor)
		defer compressors.Put(c)
		c.output.Reset()
		c.gzip.Reset(&c.output)
		_, _ = c.gzip.Write(body)
		_ = c.gzip.Close()
		body = c.output.Bytes()
		w.Header().Set("Content-Encoding", "gzip")
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	_, _ = w.Write(body)
}

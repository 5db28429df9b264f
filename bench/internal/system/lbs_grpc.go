package system

import (
	"context"
	"sync/atomic"

	"google.golang.org/grpc"
	"google.golang.org/grpc/encoding"
	protocodec "google.golang.org/grpc/encoding/proto"
	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/proto"
)

// NewLBS asks over gRPC, and uses each connection in turn.
func NewLBS(conns []*grpc.ClientConn) *LBS {
	return &LBS{protocol: &overGRPC{conns: conns}, name: "lbs", connections: len(conns)}
}

type overGRPC struct {
	conns []*grpc.ClientConn
	turn  atomic.Uint32
}

// discard is the proto codec, except that it leaves a response undecoded.
type discard struct{ encoding.CodecV2 }

func (discard) Unmarshal(mem.BufferSlice, any) error { return nil }

var undecoded = []grpc.CallOption{grpc.ForceCodecV2(discard{encoding.GetCodecV2(protocodec.Name)})}

func (g *overGRPC) invoke(ctx context.Context, method string, request, response proto.Message, keep bool) error {
	conn := g.conns[int(g.turn.Add(1)%uint32(len(g.conns)))]
	if keep {
		return conn.Invoke(ctx, method, request, response)
	}
	return conn.Invoke(ctx, method, request, response, undecoded...)
}

package client

import (
	"cmp"
	"context"
	"errors"
	"io"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"lbs/api/internal/parts"
)

// Each calls visit with each message of a stream.
func Each[T any](stream grpc.ServerStreamingClient[T], visit func(*T) error) error {
	return parts.Each(stream, visit)
}

// download makes a call whose request is empty, and visits each message of its answer.
func download[Request, Part any](ctx context.Context,
	call func(context.Context, *Request, ...grpc.CallOption) (grpc.ServerStreamingClient[Part], error), request *Request, visit func(*Part) error,
) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := call(ctx, request)
	if err != nil {
		return err
	}
	return Each(stream, visit)
}

// upload makes a call with the messages that write sends. If write fails, the call is cancelled, so nothing changes.
func upload[Part, Answer any](ctx context.Context,
	call func(context.Context, ...grpc.CallOption) (grpc.ClientStreamingClient[Part, Answer], error), write func(send func(*Part) error) error,
) (*Answer, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := call(ctx)
	if err != nil {
		return nil, err
	}
	var sendErr error
	err = write(func(part *Part) error {
		sendErr = stream.Send(part)
		return sendErr
	})
	// io.EOF from a send means that the server has ended the call, and its answer says why.
	if err != nil && !errors.Is(sendErr, io.EOF) {
		return nil, cmp.Or(sendErr, err)
	}
	return stream.CloseAndRecv()
}

// fileWriter is a parts.Writer whose messages each name the one file that their rows came from.
type fileWriter[Row proto.Message] struct {
	*parts.Writer[Row]
	file string
}

func newFileWriter[Row proto.Message](send func(file string, rows []Row) error) *fileWriter[Row] {
	w := new(fileWriter[Row])
	w.Writer = parts.NewWriter(func(rows []Row) error { return send(w.file, rows) })
	return w
}

func (w *fileWriter[Row]) add(file string, row Row) error {
	if file != w.file {
		if err := w.Flush(); err != nil {
			return err
		}
		w.file = file
	}
	return w.Add(row)
}

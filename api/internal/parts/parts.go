// Package parts carries any number of items over a gRPC stream, some in each message.
package parts

import (
	"errors"
	"io"

	"google.golang.org/protobuf/proto"
)

// messageBytes keeps each message well under any peer's default limit.
const messageBytes = 256 << 10

// Writer gathers items into messages.
type Writer[T proto.Message] struct {
	send  func([]T) error
	items []T
	size  int
}

// NewWriter returns a writer that gives send the items of each message.
func NewWriter[T proto.Message](send func([]T) error) *Writer[T] { return &Writer[T]{send: send} }

// Add adds an item, and sends the message if that fills it.
func (w *Writer[T]) Add(item T) error {
	w.items = append(w.items, item)
	w.size += proto.Size(item)
	if w.size < messageBytes {
		return nil
	}
	return w.Flush()
}

// Flush sends what has been added, if anything has.
func (w *Writer[T]) Flush() error {
	if len(w.items) == 0 {
		return nil
	}
	items := w.items
	w.items, w.size = nil, 0
	return w.send(items)
}

// Close is Flush if the work that added the items ended without an error, and otherwise returns that.
func (w *Writer[T]) Close(err error) error {
	if err != nil {
		return err
	}
	return w.Flush()
}

// Each calls visit with each message that is left in a stream.
func Each[T any](stream interface{ Recv() (*T, error) }, visit func(*T) error) error {
	for {
		message, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if err := visit(message); err != nil {
			return err
		}
	}
}

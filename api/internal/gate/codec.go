package gate

import (
	"slices"
	"sync"

	protocodec "google.golang.org/grpc/encoding/proto"
	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/proto"
)

// codec has gRPC carry messages as *[]byte, so that the gate sees their sizes
// before it decodes them. It recycles the buffers that it sends.
type codec struct{}

func (codec) Name() string { return protocodec.Name }

func (codec) Marshal(answer any) (mem.BufferSlice, error) {
	return mem.BufferSlice{mem.NewBuffer(answer.(*[]byte), &answerBuffers)}, nil
}

func (codec) Unmarshal(data mem.BufferSlice, request any) error {
	*request.(*[]byte) = data.Materialize()
	return nil
}

// Marshal encodes an answer. Results that are encoded already ride as its
// unknown fields, so it takes over their buffer and adds the other fields.
func Marshal(message proto.Message) (*[]byte, error) {
	fields := message.ProtoReflect()
	results := []byte(fields.GetUnknown())
	if len(results) > 0 {
		fields.SetUnknown(nil)
	}
	encoded, err := proto.MarshalOptions{Deterministic: true}.MarshalAppend(results, message)
	return &encoded, err
}

// Answers of these sizes are kept for use again: a usual one, and a usual batch. Others are left to the garbage collector.
const (
	answerBytes = 4 << 10
	batchBytes  = 256 << 10
)

// bufferPool is a mem.BufferPool that does not clear what it hands out.
type bufferPool struct{ answers, batches sync.Pool }

var answerBuffers bufferPool

// NewAnswer returns an empty buffer for about so many bytes of results.
func NewAnswer(bytes int) []byte { return (*answerBuffers.Get(bytes))[:0] }

// Recycle takes back an answer that has been copied elsewhere.
func Recycle(answer *[]byte) { answerBuffers.Put(answer) }

func (p *bufferPool) Get(length int) *[]byte {
	pool, size := &p.answers, answerBytes
	if length > batchBytes/2 {
		pool, size = &p.batches, batchBytes
	}
	buffer, ok := pool.Get().(*[]byte)
	if !ok {
		buffer = new(make([]byte, 0, size))
	}
	*buffer = slices.Grow((*buffer)[:0], length)[:length]
	return buffer
}

func (p *bufferPool) Put(buffer *[]byte) {
	switch cap(*buffer) {
	case answerBytes:
		p.answers.Put(buffer)
	case batchBytes:
		p.batches.Put(buffer)
	}
}

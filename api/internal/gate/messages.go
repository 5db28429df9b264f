package gate

import (
	"io"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"lbs/api/internal/admission"
	"lbs/api/lbsv1"
)

// Format is a way in which requests are written.
type Format struct {
	// Parts measures a request without building it.
	Parts  func([]byte, protoreflect.MessageDescriptor) admission.Parts
	Decode func([]byte, proto.Message) error
}

var protoFormat = &Format{admission.PartsOfProto, proto.Unmarshal}

// Unary is an RPC of one request and one answer.
type Unary struct {
	Service any
	Handler grpc.MethodHandler
}

// Invoke answers a request, in protobuf. read fills the request's message.
func (c *Call) Invoke(m Unary, read func(request any) error) (answer *[]byte, err error) {
	if err := c.AcquireCPU(); err != nil {
		return nil, err
	}
	response, err := m.Handler(m.Service, c, read, nil)
	if err != nil {
		return nil, err
	}
	answer, err = c.encode(response)
	// What follows, to JSON or to gzip, is dear for a large answer.
	if err == nil && len(*answer) > largeBytes {
		err = c.AcquireCPU()
	}
	return answer, err
}

// Received counts a request that has arrived whole.
func (c *Call) Received(request []byte) error {
	if len(request) > largeBytes {
		c.account.requestBytes.Spend(time.Now(), len(request))
	}
	if !c.hold.SetRequest(len(request)) {
		return c.gate.held.refuse()
	}
	return nil
}

// Body counts a request's bytes as they are read.
func (c *Call) Body(r io.Reader) io.Reader { return heldReader{r, c} }

type heldReader struct {
	io.Reader
	call *Call
}

func (r heldReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if !r.call.hold.AddRequest(n) {
		return 0, r.call.gate.held.refuse()
	}
	return n, err
}

// Decode fills a message from a request, and holds it to the caller's rules.
func (c *Call) Decode(request []byte, target any) error {
	message := target.(proto.Message)
	if len(request) > largeBytes {
		if err := c.checkParts(c.Format.Parts(request, message.ProtoReflect().Descriptor())); err != nil {
			return err
		}
	}
	if err := c.Format.Decode(request, message); err != nil {
		return Invalid(err)
	}
	if err := c.confine(message); err != nil {
		return err
	}
	if events, records := message.(*lbsv1.RecordEventsRequest); records {
		// The rest of its time is spent waiting for the disk.
		c.ReleaseCPU()
		return c.spendEvents(events)
	}
	return nil
}

// maxQuoteRunes keeps an error that quotes a request from being as large as the request.
const maxQuoteRunes = 1000

// Invalid is the status of a request that cannot be read.
func Invalid(err error) error {
	return status.Errorf(codes.InvalidArgument, "%.*s", maxQuoteRunes, err.Error())
}

func (c *Call) checkParts(parts admission.Parts) error {
	switch {
	case c.account.public && parts.Values > maxAppValues:
		return status.Errorf(codes.InvalidArgument, "the request has %d fields and items; the limit for an app key is %d", parts.Values, maxAppValues)
	case parts.Objects > maxObjects:
		return status.Errorf(codes.InvalidArgument, "the request has %d objects; the limit is %d", parts.Objects, maxObjects)
	}
	return nil
}

// encode returns an answer's bytes, which count as held until they are sent.
func (c *Call) encode(response any) (*[]byte, error) {
	answer, err := Marshal(response.(proto.Message))
	if err != nil {
		return nil, err
	}
	return answer, c.HoldAnswer(len(*answer))
}

// HoldAnswer counts the bytes of an answer as held until they are sent, or refuses them.
func (c *Call) HoldAnswer(bytes int) error {
	if !c.hold.AddAnswer(bytes) {
		return c.gate.held.refuse()
	}
	return nil
}

// Sent stops counting bytes of an answer.
func (c *Call) Sent(bytes int) { c.hold.Sent(bytes) }

// Batched holds one request of a batch to the rules of a call of its own, and returns its encoded answer.
func (c *Call) Batched(request proto.Message, position int, answer func() (proto.Message, error)) (*[]byte, error) {
	// The call itself has paid for the first.
	if position > 0 {
		if err := c.spend(time.Now()); err != nil {
			return nil, err
		}
	}
	if err := c.confine(request); err != nil {
		return nil, err
	}
	if err := c.AcquireCPU(); err != nil {
		return nil, err
	}
	defer c.ReleaseCPU()
	response, err := answer()
	if err != nil {
		return nil, err
	}
	return c.encode(response)
}

var errRevoked = status.Error(codes.Unauthenticated, "the key is no longer one of this server's")

// Stream returns the stream that the call's handler uses, given one that carries messages as *[]byte.
func (c *Call) Stream(beneath grpc.ServerStream) grpc.ServerStream { return &gatedStream{beneath, c} }

// gatedStream holds each message of a stream to the rules of a call. The stream beneath carries bytes.
type gatedStream struct {
	grpc.ServerStream
	call *Call
}

func (s *gatedStream) RecvMsg(message any) error {
	c := s.call
	var request []byte
	if err := s.ServerStream.RecvMsg(&request); err != nil {
		return err
	}
	if c.account.revoked.Load() {
		return errRevoked
	}
	if c.method.lasting {
		if err := c.spend(time.Now()); err != nil {
			return err
		}
	}
	if err := c.Received(request); err != nil {
		return err
	}
	return c.Decode(request, message)
}

func (s *gatedStream) SendMsg(message any) error {
	if s.call.account.revoked.Load() {
		return errRevoked
	}
	answer, err := s.call.encode(message)
	if err != nil {
		return err
	}
	return s.ServerStream.SendMsg(answer)
}

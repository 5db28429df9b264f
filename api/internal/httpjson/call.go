package httpjson

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"lbs/api/internal/admission"
	"lbs/api/internal/gate"
	"lbs/api/internal/tracing"
)

var (
	jsonFormat = &gate.Format{
		Parts: func(text []byte, _ protoreflect.MessageDescriptor) admission.Parts {
			return admission.PartsOfJSON(text)
		},
		Decode: ParseBody,
	}
	queryFormat = &gate.Format{
		Parts: func(text []byte, _ protoreflect.MessageDescriptor) admission.Parts {
			return admission.PartsOfQuery(text)
		},
		Decode: func(text []byte, message proto.Message) error { return ParseQuery(string(text), message) },
	}
)

// rpcHandler serves one RPC over HTTP, on the request's own goroutine.
type rpcHandler struct {
	server *Server
	method *gate.Method
	unary  gate.Unary
	view   view
	// hasGet says that the RPC also takes its parameters in a URL.
	hasGet bool
}

func headersOf(h http.Header) gate.Headers {
	return gate.Headers{
		Authorization: h.Get("Authorization"),
		Token:         h.Get("X-User-Token"),
		Language:      h.Get("Accept-Language"),
		Trace:         tracing.Parent{ID: h.Get("Traceparent"), State: h.Get("Tracestate")},
	}
}

func (h *rpcHandler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c, err := h.server.gate.Arrive(r.Context(), h.method, queryFormat, headersOf(r.Header))
	if err != nil {
		time.Sleep(c.PauseAfter(err))
		h.server.refuse(w, err)
		return
	}
	defer c.Release()
	reply := NewReply()
	defer reply.Recycle()
	if err := c.Run(func() error { return h.answer(c, r, reply) }); err != nil {
		h.server.refuse(w, err)
		return
	}
	h.server.allowForReading(w)
	if errors.Is(reply.Send(w), os.ErrDeadlineExceeded) {
		h.server.gate.Stalled()
	}
}

func (h *rpcHandler) answer(c *gate.Call, r *http.Request, reply *Reply) error {
	if text := r.Header.Get("Grpc-Timeout"); text != "" {
		timeout, err := ParseTimeout(text)
		if err != nil {
			return gate.Invalid(err)
		}
		var cancel context.CancelFunc
		c.Context, cancel = context.WithTimeout(c.Context, timeout)
		defer cancel()
	}
	request, err := h.readRequest(c, r)
	if err != nil {
		return err
	}
	var message proto.Message
	answer, err := c.Invoke(h.unary, func(target any) error {
		message = target.(proto.Message)
		if err := c.Decode(request, target); err != nil {
			return err
		}
		return h.view.narrow(r, message)
	})
	if err != nil {
		return err
	}
	defer gate.Recycle(answer)
	reply.Private = c.Personal(message)
	if err := h.view.fill(r, message, reply, *answer); err != nil {
		return err
	}
	if err := reply.Compress(r.Header); err != nil {
		return err
	}
	c.Sent(len(*answer))
	return c.HoldAnswer(reply.Len())
}

// byteOrderMark begins a file of UTF-8 that Windows has saved.
var byteOrderMark = []byte("\ufeff")

// readRequest returns a request's parameters, and sets the call's format to theirs.
func (h *rpcHandler) readRequest(c *gate.Call, r *http.Request) ([]byte, error) {
	if r.Method != http.MethodPost {
		if r.ContentLength > 0 {
			return nil, status.Error(codes.InvalidArgument, "a GET has its parameters in the URL; send a JSON body by POST")
		}
		return []byte(r.URL.RawQuery), nil
	}
	body, err := h.readBody(c, r)
	if err != nil {
		return nil, err
	}
	body = bytes.TrimPrefix(body, byteOrderMark)
	// curl -d calls any body a form, so JSON is told by its first character.
	text := bytes.TrimSpace(body)
	isForm := strings.HasPrefix(r.Header.Get("Content-Type"), "application/x-www-form-urlencoded")
	if h.hasGet && (len(text) == 0 || isForm && text[0] != '{') {
		return append([]byte(r.URL.RawQuery+"&"), text...), nil
	}
	if r.URL.RawQuery != "" {
		return nil, status.Error(codes.InvalidArgument, "give all the parameters in the JSON body, not in the URL")
	}
	c.Format = jsonFormat
	return body, nil
}

func (h *rpcHandler) readBody(c *gate.Call, r *http.Request) ([]byte, error) {
	plain, err := Decompressed(r)
	var body []byte
	if err == nil {
		body, err = io.ReadAll(c.Body(io.LimitReader(plain, gate.MaxRequestBytes+1)))
	}
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		h.server.gate.Stalled()
		return nil, status.Errorf(codes.DeadlineExceeded, "the request's body did not arrive within %v", h.server.gate.CallerTimeout())
	case status.Code(err) == codes.ResourceExhausted:
		return nil, err
	case err != nil:
		return nil, gate.Invalid(err)
	}
	if err := c.Received(body); err != nil {
		return nil, err
	}
	if len(body) > gate.MaxRequestBytes {
		return nil, status.Errorf(codes.InvalidArgument, "the request body is too large; the limit is %d bytes", gate.MaxRequestBytes)
	}
	return body, nil
}

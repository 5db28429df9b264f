package system

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
)

// ErrNotFound is in the error for a status of 404.
var ErrNotFound = errors.New("not found")

// Endpoint is a server that is asked over HTTP/1.1, with a connection for each caller.
type Endpoint struct {
	base        string
	Connections int
	transport   *http.Transport
	header      http.Header
}

// NewEndpoint takes HOST:PORT or a URL. It asks for no compression.
func NewEndpoint(address string, connections int) *Endpoint {
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	transport := &http.Transport{MaxConnsPerHost: connections, MaxIdleConnsPerHost: connections, DisableCompression: true}
	return &Endpoint{
		base: strings.TrimSuffix(address, "/"), Connections: connections,
		transport: transport, header: http.Header{"Content-Type": {"application/json"}},
	}
}

// send receives the whole response, and returns its body if that is to be kept.
func (e *Endpoint) send(ctx context.Context, method, path string, body []byte, keep bool) (reply []byte, err error) {
	request, err := http.NewRequestWithContext(ctx, method, e.base+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = e.header
	response, err := e.transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, response.Body.Close()) }()
	switch {
	case response.StatusCode == http.StatusNotFound:
		return nil, fmt.Errorf("%s %s: %w", method, request.URL.Path, ErrNotFound)
	case response.StatusCode >= http.StatusMultipleChoices:
		said, err := io.ReadAll(response.Body)
		return nil, errors.Join(fmt.Errorf("%s %s: %s: %.500s", method, request.URL.Path, response.Status, said), err)
	case !keep:
		_, err = io.Copy(io.Discard, response.Body)
		return nil, err
	}
	return io.ReadAll(response.Body)
}

// Call sends JSON text, and decodes the response into reply unless that is nil.
func (e *Endpoint) Call(ctx context.Context, method, path, body string, reply any) error {
	text, err := e.send(ctx, method, path, []byte(body), reply != nil)
	if err != nil || reply == nil {
		return err
	}
	return json.Unmarshal(text, reply)
}

// Close implements Peer.
func (e *Endpoint) Close() error {
	e.transport.CloseIdleConnections()
	return nil
}

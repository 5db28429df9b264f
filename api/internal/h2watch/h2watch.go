// Package h2watch tells what each call holds on a gRPC connection.
//
// gRPC buffers a request until it is whole and an answer until it is read, and
// tells of neither. So a Conn reads the headers of the frames that pass through
// it. It changes nothing, and closes the connection of a caller that holds too
// much or stalls, since gRPC has no other way to take back an answer.
package h2watch

import (
	"bufio"
	"context"
	"encoding/binary"
	"io"
	"net"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/peer"

	"lbs/api/internal/admission"
)

const (
	readBufferBytes = 8 << 10
	// checksPerPatience is how often stalls are looked for.
	checksPerPatience = 4
)

// Config says when to close a connection, and whom to tell.
type Config struct {
	// Patience is how long a Hold may await its caller.
	Patience          time.Duration
	Stalled, Overfull func()
}

// ServerOptions watch a server's connections, inside the security of inner.
func ServerOptions(inner credentials.TransportCredentials, config Config) []grpc.ServerOption {
	// The buffer is the Conn's, so that it knows which frame gRPC has reached.
	return []grpc.ServerOption{grpc.Creds(&watching{inner, config}), grpc.ReadBufferSize(0)}
}

type watching struct {
	credentials.TransportCredentials
	config Config
}

func (w *watching) ServerHandshake(raw net.Conn) (net.Conn, credentials.AuthInfo, error) {
	secured, info, err := w.TransportCredentials.ServerHandshake(raw)
	if err != nil {
		return nil, nil, err
	}
	c := &Conn{
		Conn: secured, AuthInfo: info, raw: raw, config: &w.config, reader: secured,
		in: scanner{skip: prefaceBytes}, holds: map[uint32]*admission.Hold{},
	}
	// TLS buffers its own reads.
	if secured == raw {
		c.reader = bufio.NewReaderSize(raw, readBufferBytes)
	}
	return c, c, nil
}

// Conn is a watched connection. It is also the connection's AuthInfo, which is how a call finds it.
type Conn struct {
	net.Conn
	credentials.AuthInfo
	raw    net.Conn
	config *Config
	reader io.Reader
	// gRPC has one goroutine that reads, and one that writes.
	in, out scanner
	pause   time.Duration

	mu sync.Mutex
	// holds has the open streams. It is nil once the connection is closed.
	holds map[uint32]*admission.Hold
	check *time.Timer // nil while no check is due
}

// Of returns the connection of a call.
func Of(ctx context.Context) *Conn {
	caller, _ := peer.FromContext(ctx)
	return caller.AuthInfo.(*Conn)
}

// Adopt makes the connection the holder of the call that is arriving, and so
// must be called from the server's tap. It lets go when the call's stream ends.
func (c *Conn) Adopt(hold *admission.Hold) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.holds == nil {
		hold.Release()
		return
	}
	c.holds[c.in.header.stream()] = hold
	if c.check == nil {
		c.check = time.AfterFunc(c.config.Patience/checksPerPatience, c.checkStalls)
	}
}

// Pause waits before the next read, unless that would delay an open call. It
// must be called from the server's tap.
func (c *Conn) Pause(d time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.holds) == 0 {
		c.pause = d
	}
}

func (c *Conn) Read(p []byte) (int, error) {
	if c.pause > 0 {
		time.Sleep(c.pause)
		c.pause = 0
	}
	n, err := c.reader.Read(p)
	for rest, found := c.in.next(p[:n]); found; rest, found = c.in.next(rest) {
		if !c.received(&c.in.header) {
			c.config.Overfull()
			_ = c.raw.Close() // gRPC sees the failed read, and closes the rest.
			return 0, net.ErrClosed
		}
	}
	return n, err
}

func (c *Conn) received(h *header) (room bool) {
	if h.kind() != typeData && h.kind() != typeReset {
		return true
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	hold := c.holds[h.stream()]
	switch {
	case hold == nil:
	case h.kind() == typeReset:
		delete(c.holds, h.stream())
		hold.Release()
	default:
		return hold.AddRequest(h.length())
	}
	return true
}

// Write lets go before it writes, so that a caller who has its answer finds its place free.
func (c *Conn) Write(p []byte) (int, error) {
	c.mu.Lock()
	for rest, found := c.out.next(p); found; rest, found = c.out.next(rest) {
		c.sent(&c.out.header)
	}
	c.mu.Unlock()
	return c.Conn.Write(p)
}

func (c *Conn) sent(h *header) {
	hold := c.holds[h.stream()]
	switch {
	case hold == nil:
	case h.last():
		delete(c.holds, h.stream())
		hold.Release()
	case h.kind() == typeData:
		hold.Sent(h.length())
	}
}

func (c *Conn) checkStalls() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.holds) == 0 {
		c.check = nil
		return
	}
	overdue := time.Now().Add(-c.config.Patience)
	for _, hold := range c.holds {
		if hold.AwaitedBefore(overdue) {
			c.config.Stalled()
			_ = c.raw.Close() // Closing TLS would wait to say goodbye.
			c.releaseAll()
			return
		}
	}
	c.check.Reset(c.config.Patience / checksPerPatience)
}

// Close lets go of every call.
func (c *Conn) Close() error {
	c.mu.Lock()
	c.releaseAll()
	c.mu.Unlock()
	return c.Conn.Close()
}

func (c *Conn) releaseAll() {
	for _, hold := range c.holds {
		hold.Release()
	}
	c.holds = nil
	if c.check != nil {
		c.check.Stop()
	}
}

// From RFC 9113, which puts a header before each frame:
//
//	length(3) | type(1) | flags(1) | stream(4)
const (
	prefaceBytes = 24 // that a client sends before its first frame
	headerBytes  = 9

	typeData    = 0
	typeHeaders = 1
	typeReset   = 3

	flagEndStream = 1
	streamMask    = 1<<31 - 1
)

type header [headerBytes]byte

func (h *header) length() int    { return int(binary.BigEndian.Uint32(h[:]) >> 8) }
func (h *header) kind() byte     { return h[3] }
func (h *header) stream() uint32 { return binary.BigEndian.Uint32(h[5:]) & streamMask }

// last reports whether the frame's sender will send no more on its stream.
func (h *header) last() bool {
	return h.kind() == typeReset || h.kind() <= typeHeaders && h[4]&flagEndStream != 0
}

// scanner finds the frame headers in one direction of a connection.
type scanner struct {
	header header
	filled int // bytes of header that have passed
	skip   int // bytes before the next header
}

// next passes over data until it has seen a whole header, and returns what follows that.
func (s *scanner) next(data []byte) (rest []byte, found bool) {
	skipped := min(s.skip, len(data))
	s.skip -= skipped
	copied := copy(s.header[s.filled:], data[skipped:])
	s.filled += copied
	if s.filled < headerBytes {
		return nil, false
	}
	s.filled = 0
	s.skip = s.header.length()
	return data[skipped+copied:], true
}

package h2watch

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/net/http2"
	"google.golang.org/grpc/credentials/insecure"

	"lbs/api/internal/admission"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestFramesAreFoundHoweverTheBytesAreCut(t *testing.T) {
	type frame struct {
		stream uint32
		length int
		last   bool
	}
	random := rand.New(rand.NewPCG(1, 2))
	wire := bytes.NewBufferString(http2.ClientPreface)
	var want, got []frame
	for range 200 {
		f := frame{1 + random.Uint32N(1<<31-1), random.IntN(40), random.IntN(2) == 0}
		must(t, http2.NewFramer(wire, nil).WriteData(f.stream, f.last, make([]byte, f.length)))
		want = append(want, f)
	}
	s := scanner{skip: prefaceBytes}
	for wire.Len() > 0 {
		for rest, found := s.next(wire.Next(random.IntN(60))); found; rest, found = s.next(rest) {
			got = append(got, frame{s.header.stream(), s.header.length(), s.header.last()})
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("found %v, want %v", got, want)
	}
}

// script is a connection whose peer is played by a test.
type script struct {
	net.Conn
	incoming bytes.Buffer
	closed   atomic.Bool
}

func (s *script) Read(p []byte) (int, error)  { return s.incoming.Read(p) }
func (s *script) Write(p []byte) (int, error) { return len(p), nil }
func (s *script) Close() error                { s.closed.Store(true); return nil }

// watched is a connection with one call, on stream 1.
type watched struct {
	*Conn
	peer              script
	fromCaller        *http2.Framer
	hold              admission.Hold
	places            *admission.Places
	memory            admission.Memory
	stalled, overfull atomic.Int32
}

const patience = time.Minute

func watchOneCall(t *testing.T) *watched {
	w := &watched{places: admission.NewPlaces(1, nil)}
	config := Config{Patience: patience, Stalled: func() { w.stalled.Add(1) }, Overfull: func() { w.overfull.Add(1) }}
	conn, _, err := (&watching{insecure.NewCredentials(), config}).ServerHandshake(&w.peer)
	must(t, err)
	w.Conn = conn.(*Conn)
	t.Cleanup(func() { must(t, w.Close()) })
	w.peer.incoming.WriteString(http2.ClientPreface)
	w.fromCaller = http2.NewFramer(&w.peer.incoming, nil)
	must(t, w.fromCaller.WriteHeaders(http2.HeadersFrameParam{StreamID: 1, EndHeaders: true}))
	must(t, w.readAll())
	w.hold.Take(w.places, &w.memory)
	w.Adopt(&w.hold)
	return w
}

func (w *watched) readAll() error {
	_, err := io.ReadAll(w.Conn)
	return err
}

func (w *watched) expectHeld(t *testing.T, places, held int64) {
	t.Helper()
	if w.places.Taken() != places || w.memory.Held() != held {
		t.Errorf("%d places and %d bytes are held, want %d and %d", w.places.Taken(), w.memory.Held(), places, held)
	}
}

func TestACallIsHeldUntilItsStreamEnds(t *testing.T) {
	for name, end := range map[string]func(*watched) error{
		"trailers": func(w *watched) error {
			return http2.NewFramer(w.Conn, nil).WriteHeaders(http2.HeadersFrameParam{StreamID: 1, EndStream: true, EndHeaders: true})
		},
		"the server's reset": func(w *watched) error { return http2.NewFramer(w.Conn, nil).WriteRSTStream(1, http2.ErrCodeCancel) },
		"the caller's reset": func(w *watched) error {
			return errors.Join(w.fromCaller.WriteRSTStream(1, http2.ErrCodeCancel), w.readAll())
		},
		"a closed connection": (*watched).Close,
	} {
		t.Run(name, func(t *testing.T) {
			w := watchOneCall(t)
			must(t, w.fromCaller.WriteData(3, true, make([]byte, 7)))
			must(t, w.fromCaller.WriteData(1, true, make([]byte, 100)))
			must(t, w.readAll())
			w.expectHeld(t, 1, 100)
			w.hold.AddAnswer(50)
			must(t, http2.NewFramer(w.Conn, nil).WriteData(1, false, make([]byte, 20)))
			w.expectHeld(t, 1, 130)
			must(t, end(w))
			w.expectHeld(t, 0, 0)
		})
	}
}

func TestARequestPastTheMemoryLimitClosesItsConnection(t *testing.T) {
	w := watchOneCall(t)
	w.memory.Limit = 20 << 10
	for range 4 {
		must(t, w.fromCaller.WriteData(1, false, make([]byte, 8<<10)))
	}
	if err := w.readAll(); !errors.Is(err, net.ErrClosed) || !w.peer.closed.Load() || w.overfull.Load() != 1 {
		t.Errorf("%v, and it was reported %d times", err, w.overfull.Load())
	}
}

func TestOnlyWaitingForTheCallerIsAStall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := watchOneCall(t)
		time.Sleep(10 * patience)
		w.hold.Await(time.Now())
		time.Sleep(patience - time.Second)
		w.expectHeld(t, 1, 0)
		time.Sleep(patience / 2)
		w.expectHeld(t, 0, 0)
		if !w.peer.closed.Load() || w.stalled.Load() != 1 {
			t.Errorf("the stall was reported %d times", w.stalled.Load())
		}
	})
}

func FuzzScanner(f *testing.F) {
	f.Add([]byte("\x00\x00\x01\x00\x01\x00\x00\x00\x01x\x00\x00\x00\x03\x00\x00\x00\x00\x03"), uint8(4))
	f.Fuzz(func(t *testing.T, data []byte, cut uint8) {
		headersOf := func(readBytes int) (headers []header) {
			var s scanner
			for read := range slices.Chunk(data, readBytes) {
				for rest, found := s.next(read); found; rest, found = s.next(rest) {
					headers = append(headers, s.header)
				}
			}
			return headers
		}
		if whole, inPieces := headersOf(len(data)+1), headersOf(int(cut)+1); !slices.Equal(whole, inPieces) {
			t.Errorf("%x at once, %x in pieces", whole, inPieces)
		}
	})
}

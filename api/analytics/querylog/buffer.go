package querylog

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"lbs/internal/people/queryentry"
)

const (
	// A segment is sent when it reaches segmentBytes, and otherwise every flushEvery.
	segmentBytes = 256 << 10
	flushEvery   = time.Second
	// maxWaitingBytes bounds the segments that wait for an absent Kafka or store.
	maxWaitingBytes = 16 << 20
	// closePatience is how long a shutdown tries to send what is left.
	closePatience = 3 * time.Second
)

// Send delivers a segment, which it must not modify. It may be given one twice.
type Send func(ctx context.Context, segment []byte) error

type batch struct {
	segment  []byte
	period   period
	requests int64
}

// Buffer takes entries without waiting, and sends them in segments. When too
// many are waiting, it drops new ones. It is safe for concurrent use.
type Buffer struct {
	// Sent and Dropped count requests.
	Sent, Dropped atomic.Int64

	send Send
	// turn is held by whoever is sending.
	turn chan struct{}
	wake chan struct{}

	mu           sync.Mutex
	filling      batch
	waiting      []batch
	waitingBytes int
}

// NewBuffer returns a buffer, which sends only during Run and Flush.
func NewBuffer(send Send) *Buffer {
	return &Buffer{send: send, turn: make(chan struct{}, 1), wake: make(chan struct{}, 1)}
}

// Add logs a request with the ids of its results.
func (b *Buffer) Add(e *Entry, results int, resultID func(rank int) []byte) {
	// Encoding first keeps the results' cache misses outside the lock.
	var scratch [512]byte
	encoded := e.Append(scratch[:0], results, resultID)
	p := periodAt(e.ID.Millis())

	b.mu.Lock()
	defer b.mu.Unlock()
	if b.filling.period != p || len(b.filling.segment)+len(encoded) > segmentBytes {
		b.seal()
	}
	if b.waitingBytes >= maxWaitingBytes {
		b.Dropped.Add(1)
		return
	}
	if b.filling.segment == nil {
		b.filling = batch{segment: append(make([]byte, 0, segmentBytes), queryentry.SegmentFormat), period: p}
	}
	b.filling.segment = append(b.filling.segment, encoded...)
	b.filling.requests++
}

// seal moves the filling segment to the queue.
func (b *Buffer) seal() {
	if b.filling.requests == 0 {
		return
	}
	// A quiet second's few entries must not hold a whole segment's memory.
	if len(b.filling.segment) < segmentBytes/2 {
		b.filling.segment = append([]byte(nil), b.filling.segment...)
	}
	b.waiting, b.waitingBytes = append(b.waiting, b.filling), b.waitingBytes+cap(b.filling.segment)
	b.filling = batch{}
	select {
	case b.wake <- struct{}{}:
	default:
	}
}

// Flush sends everything that was added before it.
func (b *Buffer) Flush(ctx context.Context) error {
	b.mu.Lock()
	b.seal()
	b.mu.Unlock()
	return b.sendWaiting(ctx)
}

func (b *Buffer) sendWaiting(ctx context.Context) error {
	select {
	case b.turn <- struct{}{}:
		defer func() { <-b.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	b.mu.Lock()
	due := len(b.waiting)
	b.mu.Unlock()
	for range due {
		b.mu.Lock()
		next := b.waiting[0]
		b.mu.Unlock()
		if err := b.send(ctx, next.segment); err != nil {
			return err
		}
		b.Sent.Add(next.requests)
		b.mu.Lock()
		b.waiting[0] = batch{}
		b.waiting, b.waitingBytes = b.waiting[1:], b.waitingBytes-cap(next.segment)
		b.mu.Unlock()
	}
	return nil
}

// Run sends until ctx ends.
func (b *Buffer) Run(ctx context.Context) {
	tick := time.NewTicker(flushEvery)
	defer tick.Stop()
	for failing := false; ; {
		var err error
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
			err = b.Flush(ctx)
		case <-b.wake:
			err = b.sendWaiting(ctx)
		}
		if err != nil && !failing && ctx.Err() == nil {
			slog.Warn("cannot write the query log; trying again", "error", err)
		}
		failing = err != nil
	}
}

// Close tries for a short while to send what is left, after the last Add.
func (b *Buffer) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), closePatience)
	defer cancel()
	if b.Flush(ctx) != nil {
		b.mu.Lock()
		for _, lost := range b.waiting {
			b.Dropped.Add(lost.requests)
		}
		b.mu.Unlock()
	}
	if dropped := b.Dropped.Load(); dropped > 0 {
		slog.Warn("the query log lacks some requests", "dropped", dropped)
	}
}

// Package webhook posts crossings to the operator's address, signed as Standard Webhooks says.
package webhook

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	standard "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"lbs/index/fence"
)

const (
	// connections is how many movers' crossings are posted at once.
	connections = 16
	// answerPatience is the least that the standard advises.
	answerPatience = 15 * time.Second
	// maxAnswerBytes of an answer are read, so that its connection serves again.
	maxAnswerBytes = 64 << 10
	// sendSpan is how long one Send goes on starting posts and waiting for them, so that its progress is saved.
	sendSpan = time.Second

	// A retry waits half as long as the failures have lasted, within these bounds.
	leastWait, longestWait = time.Second, 10 * time.Minute
	retryFor               = 24 * time.Hour
)

// Webhook sends each mover's crossings in order. One that is refused or slow holds back only that mover's.
type Webhook struct {
	// Failures counts posts, and Abandoned the crossings that were given up.
	Failures, Abandoned atomic.Int64

	url    string
	signer *standard.Webhook
	encode func(*fence.Crossing) []byte
	client *http.Client
	now    func() time.Time
	span   time.Duration
	// free has the connections that no mover is using.
	free *semaphore.Weighted

	// pausedUntil spares both sides a try for every mover while the receiver is down.
	pausedUntil time.Time
	warnings    rate.Sometimes

	mu      sync.Mutex
	retries map[string]retry // by mover
	// posting has the movers whose posts are under way, and done the crossings that Send has yet to report.
	posting map[string]bool
	done    map[fence.Crossing]bool
}

// retry is since when a mover's posts have failed, and when the next is due.
type retry struct{ since, due time.Time }

// New checks an address and a secret. Its errors repeat neither.
func New(address, secret string, encode func(*fence.Crossing) []byte) (*Webhook, error) {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Hostname() == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return nil, errors.New("Config.Webhook must be a URL such as https://example.com/crossings")
	}
	signer, err := standard.NewWebhook(secret)
	if err != nil {
		return nil, errors.New("Config.WebhookSecret must be whsec_ and then base64, as from: echo whsec_$(openssl rand -base64 32)")
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = connections
	client := &http.Client{
		Transport: transport, Timeout: answerPatience,
		// Only the operator says where crossings go.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return &Webhook{
		url: address, signer: signer, encode: encode, client: client, now: time.Now, span: sendSpan, free: semaphore.NewWeighted(connections),
		retries: map[string]retry{}, posting: map[string]bool{}, done: map[fence.Crossing]bool{},
		warnings: rate.Sometimes{Interval: time.Minute},
	}, nil
}

// Close ends its idle connections.
func (w *Webhook) Close() { w.client.CloseIdleConnections() }

// Send is a fence.Delivery's. One call may run at a time.
// A slow post outlasts it, until ctx ends, and a later call reports the outcome.
func (w *Webhook) Send(ctx context.Context, crossings []fence.Crossing) (left []fence.Crossing) {
	if now := w.now(); !now.Before(w.pausedUntil) {
		w.postQueues(ctx, w.dueQueues(crossings, now))
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	left = slices.DeleteFunc(crossings, func(c fence.Crossing) bool { return w.done[c] })
	clear(w.done)
	return left
}

// dueQueues returns each mover's crossings, for those that need not wait. Retries
// come last, the longest due first, so that those which keep failing starve no others.
func (w *Webhook) dueQueues(crossings []fence.Crossing, now time.Time) (queues [][]fence.Crossing) {
	w.mu.Lock()
	defer w.mu.Unlock()
	queueOf := map[string]int{}
	waiting := map[string]retry{}
	for _, c := range crossings {
		r, failed := w.retries[c.Mover]
		if failed {
			waiting[c.Mover] = r
		}
		if now.Before(r.due) || w.posting[c.Mover] || w.done[c] {
			continue
		}
		if _, known := queueOf[c.Mover]; !known {
			queueOf[c.Mover] = len(queues)
			queues = append(queues, nil)
		}
		queues[queueOf[c.Mover]] = append(queues[queueOf[c.Mover]], c)
	}
	w.retries = waiting // without the movers that have nothing left
	slices.SortStableFunc(queues, func(a, b []fence.Crossing) int { return waiting[a[0].Mover].due.Compare(waiting[b[0].Mover].due) })
	return queues
}

// postQueues returns when the posts are over, or else when the span is.
func (w *Webhook) postQueues(ctx context.Context, queues [][]fence.Crossing) {
	span, endSpan := context.WithTimeout(ctx, w.span)
	defer endSpan()
	failedBefore := w.Failures.Load()
	seemsDown := func() bool { return w.Failures.Load()-failedBefore >= connections }
	var posts sync.WaitGroup
	for _, queue := range queues {
		if seemsDown() || w.free.Acquire(span, 1) != nil {
			break
		}
		w.setPosting(queue[0].Mover, true)
		posts.Go(func() {
			defer w.free.Release(1)
			defer w.setPosting(queue[0].Mover, false)
			for i := range queue {
				if !w.attempt(ctx, &queue[i]) || seemsDown() || span.Err() != nil {
					return
				}
			}
		})
	}
	go func() {
		posts.Wait()
		endSpan()
	}()
	<-span.Done()
	if seemsDown() {
		w.pausedUntil = w.now().Add(leastWait)
	}
}

func (w *Webhook) setPosting(mover string, posting bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if posting {
		w.posting[mover] = true
	} else {
		delete(w.posting, mover)
	}
}

// attempt reports whether the crossing is done with.
func (w *Webhook) attempt(ctx context.Context, c *fence.Crossing) bool {
	err := w.post(ctx, c)
	now := w.now()
	w.mu.Lock()
	defer w.mu.Unlock()
	if err == nil {
		delete(w.retries, c.Mover)
		w.done[*c] = true
		return true
	}
	if ctx.Err() != nil {
		return false
	}
	w.Failures.Add(1)
	w.warnings.Do(func() { slog.Warn("the webhook has failed, and will be tried again", "error", err) })
	r, failedBefore := w.retries[c.Mover]
	if !failedBefore {
		r.since = now
	}
	r.due = now.Add(min(max(now.Sub(r.since)/2, leastWait), longestWait))
	w.retries[c.Mover] = r
	if now.Sub(r.since) < retryFor || now.Sub(c.Stored) < retryFor {
		return false
	}
	w.Abandoned.Add(1)
	w.done[*c] = true
	return true
}

func (w *Webhook) post(ctx context.Context, c *fence.Crossing) error {
	body := w.encode(c)
	sent := w.now()
	signature, err := w.signer.Sign(c.ID(), sent, body)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, w.url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set(standard.HeaderWebhookID, c.ID())
	request.Header.Set(standard.HeaderWebhookTimestamp, strconv.FormatInt(sent.Unix(), 10))
	request.Header.Set(standard.HeaderWebhookSignature, signature)
	response, err := w.client.Do(request)
	if err != nil {
		return errors.Unwrap(err) // without the address, which may hold a token
	}
	_, _ = io.CopyN(io.Discard, response.Body, maxAnswerBytes) // Only the status counts.
	_ = response.Body.Close()
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("it answered with status %d", response.StatusCode)
	}
	return nil
}

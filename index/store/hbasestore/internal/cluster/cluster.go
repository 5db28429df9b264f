// Package cluster sends requests to the right HBase server and retries them.
//
// gohbase speaks the protocol: its ZooKeeper lookup, its connections and its
// encoders are used as they are. Its top-level client is not, because that
// layer can wedge a region for good, backs off without a cap, replays scan
// requests and cannot send a batch. The driver's README lists these faults.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/tsuna/gohbase/zk"

	"lbs/index/store"
	"lbs/internal/base/pace"
)

// Config says where a cluster is and how long to wait for it.
type Config struct {
	Quorum string // ZooKeeper's servers, separated by commas
	Root   string // HBase's folder in ZooKeeper
	User   string // whom HBase's simple authentication takes us for

	// ReplyTimeout is how long a request may go unanswered before its
	// connection counts as dead. Batches and slow scans get longer.
	ReplyTimeout time.Duration
	// Patience is how long a request is retried if its context has no deadline.
	Patience time.Duration
}

// Client is safe for concurrent use.
type Client struct {
	config    Config
	zookeeper zk.Client
	life      context.Context // ends on Close
	end       context.CancelFunc

	mu          sync.Mutex
	connections map[route]*connection
	tables      map[string]*regionMap
}

// Connect fails soon if ZooKeeper is not there or knows of no HBase, since the
// likely cause is a wrong address.
func Connect(ctx context.Context, config Config) (*Client, error) {
	routeLogs()
	c := &Client{
		config:      config,
		zookeeper:   zk.NewClient(config.Quorum, zookeeperTimeout),
		connections: map[route]*connection{},
		tables:      map[string]*regionMap{},
	}
	c.life, c.end = context.WithCancel(context.Background())
	ctx, cancel := context.WithTimeout(ctx, config.ReplyTimeout)
	defer cancel()
	if err := c.Retry(ctx, func(ctx context.Context) error {
		_, err := c.locate(ctx, catalogue, "")
		return err
	}); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// Close drops every connection.
func (c *Client) Close() { c.end() }

const (
	firstPause = 5 * time.Millisecond
	// The cap is what lets service resume as soon as the cluster does.
	longestPause = 250 * time.Millisecond
)

// Retry repeats attempt until it succeeds, HBase refuses it for good, or time
// runs out, which gives store.ErrUnavailable. An attempt that failed may have
// taken effect, so it must be safe to repeat.
func (c *Client) Retry(caller context.Context, attempt func(context.Context) error) error {
	ctx := caller
	if _, ok := ctx.Deadline(); !ok {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, c.config.Patience)
		defer cancel()
	}
	cause := errors.New("no reply")
	for pause := firstPause; ctx.Err() == nil && c.life.Err() == nil; pause = min(2*pause, longestPause) {
		err := attempt(ctx)
		if err == nil || refused(err) {
			return err
		}
		if !errors.Is(err, ctx.Err()) {
			cause = err
		}
		pace.Sleep(ctx, pause)
	}
	switch err := caller.Err(); {
	case err == nil:
		return fmt.Errorf("%w: %w", store.ErrUnavailable, cause)
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("%w: %w (%w)", store.ErrUnavailable, cause, err)
	default:
		return err
	}
}

// Exception is an error thrown by an HBase server.
type Exception struct {
	Class   string // without its package
	Message string
}

func (e *Exception) Error() string { return "HBase threw " + e.Class + ": " + e.Message }

// NewException keeps the first line of a Java stack trace.
func NewException(class, stack string) *Exception {
	message, _, _ := strings.Cut(strings.TrimSpace(stack), "\n")
	return &Exception{
		Class:   class[strings.LastIndexByte(class, '.')+1:],
		Message: strings.TrimPrefix(message, class+": "),
	}
}

// asException recovers an exception from the text that gohbase makes of it.
func asException(err error) error {
	_, thrown, ok := strings.Cut(err.Error(), "HBase Java exception ")
	if !ok {
		return err
	}
	class, stack, _ := strings.Cut(thrown, ":")
	return NewException(class, stack)
}

// refused reports whether repeating the request cannot help. A recovering
// cluster throws too many kinds of exception to list, so the others are listed.
func refused(err error) bool {
	exception, thrown := errors.AsType[*Exception](err)
	if !thrown {
		return false
	}
	switch exception.Class {
	case "AccessDeniedException", "ConstraintException", "DoNotRetryIOException", "FailedSanityCheckException",
		"IllegalArgumentException", "NoSuchColumnFamilyException", "QuotaExceededException",
		"RequestTooBigException", "RowTooBigException", "SpaceLimitingException", "TableExistsException":
		return true
	}
	return false
}

package gate

import (
	"cmp"
	"runtime"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"lbs/api/internal/metrics"
)

// Limits bound what one caller can take from the others. A zero field takes
// its default. An app key ships in a phone, so some apply to app keys alone.
type Limits struct {
	// KeyShare is the share of its role's places that one key may take, where
	// the role has several keys. The default is a half.
	KeyShare float64
	// CallerTimeout is how long a caller may take to send a request, and to
	// read an answer. The default is 30 s.
	CallerTimeout time.Duration
	// SearchCores is how many long searches run at once, and how many short
	// ones of an app key. While other keys are calling, a key gets half as
	// many. The default is every core.
	SearchCores int
	// HeldBytes limits the requests and unread answers that an app key has in
	// memory. The default is 64 MiB.
	HeldBytes int64
	// RequestBytesRate limits an app key's large requests, in bytes a second.
	// The default is 32 MiB.
	RequestBytesRate float64
	// EventRate and EventBytesRate limit what an app key records in a second,
	// and one user gets a tenth of each. The defaults are 5,000 and 1 MiB.
	EventRate, EventBytesRate float64
}

// WithDefaults fills the zero fields.
func (l Limits) WithDefaults() Limits {
	return Limits{
		KeyShare:         cmp.Or(l.KeyShare, 0.5),
		CallerTimeout:    cmp.Or(l.CallerTimeout, 30*time.Second),
		SearchCores:      cmp.Or(l.SearchCores, min(runtime.NumCPU(), runtime.GOMAXPROCS(0))),
		HeldBytes:        cmp.Or(l.HeldBytes, 64<<20),
		RequestBytesRate: cmp.Or(l.RequestBytesRate, 32<<20),
		EventRate:        cmp.Or(l.EventRate, 5000),
		EventBytesRate:   cmp.Or(l.EventBytesRate, 1<<20),
	}
}

const (
	// MaxRequestBytes limits a gRPC message and a JSON body, once decompressed.
	MaxRequestBytes = 4 << 20
	// MaxHeaderBytes limits gRPC metadata, and an HTTP request's URL and headers.
	MaxHeaderBytes = 64 << 10
	// IdleConnectionLife is how long a connection of either port may have no call.
	IdleConnectionLife = 2 * time.Minute

	// largeBytes is the size from which a message's own cost is worth counting.
	largeBytes = 8 << 10
	// maxObjects limits the messages within any request.
	maxObjects = 100_000
	// maxAppValues limits the fields and list items of an app key's request. It
	// leaves room for 1,000 events with every field.
	maxAppValues = 20_000
)

// refusal is one limit's answer to the calls beyond it.
type refusal struct {
	count prometheus.Counter
	err   error
}

func (r *refusal) refuse() error {
	r.count.Inc()
	return r.err
}

type refusals struct {
	busy, crowded, held, tooManyLong        refusal
	keyRate, userRate, bytesRate, eventRate refusal
	// stalled counts the callers that were cut off for not sending or not reading.
	stalled prometheus.Counter
}

func newRefusals(m *metrics.Metrics) refusals {
	limit := func(name, cause string) refusal {
		return refusal{m.Shed(name), status.Error(codes.ResourceExhausted, cause+"; retry after a pause")}
	}
	return refusals{
		busy:        limit("in_flight", "the server is at its limit of calls in flight"),
		crowded:     limit("streams", "the server is at its limit of open streams"),
		held:        limit("held_bytes", "the key's requests and unread answers are at their limit of memory"),
		tooManyLong: limit("long_searches", "this search is a long one, and too many others are waiting"),
		keyRate:     limit("key_rate", "the key is over its rate"),
		userRate:    limit("user_rate", "the user is over their rate"),
		bytesRate:   limit("request_bytes", "the key is over its rate of bytes"),
		eventRate:   limit("event_rate", "the key or the user is over their rate of events"),
		stalled:     m.Shed("stalled"),
	}
}

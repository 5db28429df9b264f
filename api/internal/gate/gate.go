// Package gate stands before every RPC, whether gRPC, JSON or a WebSocket
// brings it. It checks credentials, applies the limits and keeps the metrics.
// A transport takes a call through it in three steps:
//
//  1. Arrive admits the call or refuses it, on its headers alone.
//  2. Run works on it: Invoke for one request, or Stream for many.
//  3. Release frees what the call holds, once the answer has left.
//
// The gRPC transport is here too. Package httpjson has the other two.
package gate

import (
	"context"
	"path"
	"sync/atomic"
	"time"

	"github.com/maypok86/otter/v2"
	"github.com/prometheus/client_golang/prometheus"
	"go.opentelemetry.io/otel/trace"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"lbs/api/access"
	"lbs/api/internal/admission"
	"lbs/api/internal/metrics"
	"lbs/api/internal/tracing"
	"lbs/internal/base/pace"
)

// Config configures a gate. It has no defaults.
type Config struct {
	Keys                    []access.Key
	Tokens                  *access.Tokens
	MaxInFlight, MaxStreams int
	Limits                  Limits
}

// Gate is safe for concurrent use.
type Gate struct {
	refusals
	config     Config
	accounts   *accounts
	methods    map[string]*Method
	cpu        *serverCPU
	userEvents *otter.Cache[string, eventAllowance]

	tracer       *tracing.Tracer
	longSearches prometheus.Counter
	// otherRequests counts the refusals of HTTP requests that are no RPC.
	otherRequests metrics.RPC
}

// Method is an RPC and its access rule.
type Method struct {
	rule
	metrics.RPC
	name string
}

// New returns a gate, and adds its series to m. The tracer may be nil.
func New(config Config, tracer *tracing.Tracer, m *metrics.Metrics) *Gate {
	g := &Gate{
		refusals: newRefusals(m), config: config, accounts: newAccounts(&config), methods: map[string]*Method{},
		cpu:        newServerCPU(int64(config.Limits.SearchCores)),
		userEvents: otter.Must(&otter.Options[string, eventAllowance]{MaximumSize: rememberedUsers}),
		tracer:     tracer, otherRequests: m.RPC("http"),
		longSearches: m.Counter("lbs_searches_long_total", "Searches that worked long enough to queue as long ones."),
	}
	for name, rule := range rules {
		g.methods[name] = &Method{rule, m.RPC(path.Base(name)), name}
	}
	m.Gauge("lbs_calls_in_flight", "Calls that have arrived, and whose answers have not left.", g.accounts.total(func(a *account) int64 { return a.calls.Taken() }))
	m.Gauge("lbs_streams", "Open Track, health and reflection streams.", g.accounts.total(func(a *account) int64 { return a.streams.Taken() }))
	m.Gauge("lbs_held_bytes", "Requests and unread answers in memory.", g.accounts.total(func(a *account) int64 { return a.memory.Held() }))
	return g
}

// Method returns the RPC with a name such as /lbs.v1.Search/Nearby, or nil if it has no access rule.
func (g *Gate) Method(name string) *Method { return g.methods[name] }

// Keyless reports whether the server has no keys, so that every caller is an admin.
func (g *Gate) Keyless() bool { return len(g.config.Keys) == 0 }

// CallerTimeout is how long a caller may take to send a request, and to read an answer.
func (g *Gate) CallerTimeout() time.Duration { return g.config.Limits.CallerTimeout }

// Stalled counts a caller that was cut off for not sending or not reading.
func (g *Gate) Stalled() { g.stalled.Inc() }

// Call is the context of an RPC that has arrived.
type Call struct {
	context.Context
	// Format is how its requests are written.
	Format *Format
	// Language is its header Accept-Language.
	Language string

	gate    *Gate
	method  *Method
	arrived time.Time
	span    trace.Span // nil without tracing

	account *account
	token   string
	user    *access.User // nil without a token

	hold admission.Hold
	// shortSlots is how many of its key's CPU slots it holds. See cpu.go.
	shortSlots atomic.Int64
}

type callKey struct{}

// Value lets CallOf find the call from any context made from it.
func (c *Call) Value(key any) any {
	if key == (callKey{}) {
		return c
	}
	return c.Context.Value(key)
}

// CallOf returns the call that a handler's context belongs to.
func CallOf(ctx context.Context) *Call { return ctx.Value(callKey{}).(*Call) }

// User returns the subject of the call's user token, or nil without one.
func (c *Call) User() *access.User { return c.user }

// Release frees what the call holds.
func (c *Call) Release() { c.hold.Release() }

// Headers is what the gate reads of a call's headers.
type Headers struct {
	Authorization, Token string
	// Language is the header Accept-Language.
	Language string
	Trace    tracing.Parent
}

// Arrive runs before a byte of the request is read, so a refusal costs next to
// nothing. It must not wait. Unless it fails, the transport must Release the call.
func (g *Gate) Arrive(ctx context.Context, m *Method, f *Format, h Headers) (*Call, error) {
	c := &Call{Context: ctx, gate: g, method: m, Format: f, arrived: time.Now(), account: g.accounts.strangers, Language: h.Language}
	if err := c.admit(h); err != nil {
		m.Ended(status.Code(err))
		return c, err
	}
	if c.account.public {
		c.Context = pace.WithCPU(c.Context, c)
	}
	if g.tracer != nil && m.role != access.Anyone {
		c.Context, c.span = g.tracer.StartCall(c.Context, m.name, h.Trace)
	}
	return c, nil
}

func (c *Call) admit(h Headers) error {
	g := c.gate
	if c.method.role != access.Anyone {
		account, err := g.authorize(h.Authorization, c.method.role)
		if err != nil {
			return err
		}
		c.account = account
		c.token = h.Token
		g.cpu.noteCaller(account.cpu, c.arrived)
	}
	// With a token, the user's own rate comes first, once the token has been checked.
	if c.token == "" {
		if err := c.spend(c.arrived); err != nil {
			return err
		}
	} else if !c.account.wouldAllow(c.arrived) {
		return g.keyRate.refuse()
	}
	places, full := c.account.calls, &g.busy
	if c.method.lasting {
		places, full = c.account.streams, &g.crowded
	}
	if !c.hold.Take(places, &c.account.memory) {
		return full.refuse()
	}
	return nil
}

// spend takes one call from the caller's rates.
func (c *Call) spend(now time.Time) error {
	switch {
	case !c.account.requestBytes.Left(now):
		return c.gate.bytesRate.refuse()
	case c.user != nil && !c.user.Allow(now):
		return c.gate.userRate.refuse()
	case !c.account.allow(now):
		return c.gate.keyRate.refuse()
	}
	return nil
}

// identify checks the call's user token. A signature is too slow to check in Arrive.
func (c *Call) identify() (err error) {
	if c.token == "" {
		return nil
	}
	now := time.Now()
	c.user, err = c.gate.config.Tokens.Verify(c.token, now)
	if err != nil {
		c.account.allow(now) // Checking a forgery is work too.
		return err
	}
	return c.spend(now)
}

// Run does a call's work, and turns what that returns into a status.
func (c *Call) Run(work func() error) (err error) {
	defer func() {
		c.ReleaseCPU()
		if panicked := recover(); err != nil || panicked != nil {
			err = toStatus(c.method.name, err, panicked)
		}
		c.ended(status.Code(err))
		time.Sleep(c.PauseAfter(err))
	}()
	if err := c.identify(); err != nil {
		return err
	}
	return work()
}

func (c *Call) ended(code codes.Code) {
	c.method.Ended(code)
	if !c.method.lasting {
		c.method.Took(time.Since(c.arrived))
	}
	if c.span != nil {
		tracing.EndCall(c.span, code)
	}
}

// Enter admits an HTTP request that is no RPC, such as one for metrics, until it calls leave.
func (g *Gate) Enter(h Headers, least access.Role) (leave func(), err error) {
	account, err := g.authorize(h.Authorization, least)
	if err == nil && !account.others.Enter() {
		err = g.busy.refuse()
	}
	if err != nil {
		g.otherRequests.Ended(status.Code(err))
		return nil, err
	}
	return account.others.Leave, nil
}

// EnterUnnamed admits a WebSocket that has yet to send its key, until it calls leave.
func (g *Gate) EnterUnnamed() (leave func(), err error) {
	unnamed := g.accounts.strangers.others
	if !unnamed.Enter() {
		return nil, g.crowded.refuse()
	}
	return unnamed.Leave, nil
}

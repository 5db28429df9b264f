// Package system asks lbs the harness's questions, and says what a peer must do to be asked the same.
package system

import (
	"context"

	"lbs/bench/internal/catalogue"
	"lbs/bench/internal/verify"
	"lbs/bench/internal/workload"
)

// System is something that answers queries. It is safe for concurrent use.
type System interface {
	Traits() Traits
	// Ask sends a query and receives the whole answer. Without keep it need not
	// decode it, which leaves the cores to the server.
	Ask(ctx context.Context, q *workload.Query, keep bool) (verify.Answer, error)
}

// Batcher is a system that can take many queries for lists at once.
type Batcher interface {
	// AskAll is Ask for each query. Without keep it need return no answers.
	AskAll(ctx context.Context, queries []workload.Query, keep bool) ([]verify.Answer, error)
}

// Mover is a system that can be given the kind Move.
type Mover interface {
	// MoveAll sends the positions together, and waits until all are acknowledged.
	MoveAll(ctx context.Context, moves []workload.Query) error
}

// Traits are what the harness must know of a system.
type Traits struct {
	Name        string
	Version     string
	Kinds       []workload.Kind // that it can answer
	Connections int             // 0 if its driver decides
	// Own means that it is lbs, by one protocol or another. Only lbs matches text
	// by the rule that a scan knows; a peer is judged by whether it finds the place meant.
	Own bool
	// BestRadiusM limits its best queries, if it needs a limit.
	BestRadiusM float64
	// ToleranceM is how finely it can tell two distances apart.
	ToleranceM float64
	// Inexact means that its design gives wrong answers, so they fail no run.
	Inexact bool
}

// Listed makes an answer of some hits.
func Listed(hits []verify.Hit, err error) (verify.Answer, error) {
	return verify.Answer{Hits: hits}, err
}

// Peer is a system that the harness fills itself, under names of its own.
type Peer interface {
	System
	// Loaded reports whether the peer holds the catalogue already.
	Loaded(ctx context.Context) (bool, error)
	// Load replaces whatever the harness put there before.
	Load(ctx context.Context) error
	Close() error
}

// Opener connects to a peer that is to hold a catalogue.
type Opener func(ctx context.Context, address string, c *catalogue.Catalogue, connections int) (Peer, error)

// Explainer is a peer that can say how it runs a query.
type Explainer interface {
	Explain(ctx context.Context, q *workload.Query) (string, error)
}

// Browsable is a peer that also answers in JSON over HTTP.
type Browsable interface {
	OverHTTP() System
}

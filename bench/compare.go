package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"slices"
	"strings"
	"time"

	"lbs/bench/internal/measure"
	"lbs/bench/internal/report"
	"lbs/bench/internal/system"
	"lbs/bench/internal/usage"
	"lbs/bench/internal/workload"
)

// maxPeerCategories keeps the partitions within what PostgreSQL's default lock table can drop at once.
const maxPeerCategories = 1000

// A system has settled when a warm-up answers at most settledGain times as many as the one before.
const (
	settledGain = 1.05
	mostWarmups = 12
)

// CompareOptions say what to compare. Each kind of the mix is measured by itself.
type CompareOptions struct {
	Options
	Peers []Peer
	// Floor adds a server that gives one fixed answer, by each of the protocols.
	Floor bool
	// Rounds is how often each system takes its turn. With none, the peers are only loaded.
	Rounds int
	// Rate is the common offered rate. Zero is half of the slowest system's capacity.
	Rate float64
	// ClosedLoopOnly leaves out the turns at a common rate.
	ClosedLoopOnly bool
}

type contender struct {
	system.System
	pids []int
}

type comparison struct {
	*session
	options    CompareOptions
	contenders []contender // lbs first
	peers      []system.Peer
}

func (o *CompareOptions) check() error {
	if len(o.Peers) == 0 && !o.Floor {
		return errors.New("name a peer: --postgis, --opensearch, --meilisearch, --redis, --tile38, --baseline or --floor")
	}
	if o.Floor && o.Batch > 1 {
		return errors.New("--floor is for single calls: leave out --batch")
	}
	for _, peer := range o.Peers {
		if o.Rounds < 0 || peer.Connections < 0 {
			return errors.New("--rounds and a peer's connections must not be below 0")
		}
		if _, err := usage.CPU(peer.PIDs); err != nil {
			return err
		}
	}
	return cmp.Or(checkRate("--rate", o.Rate), o.Options.check())
}

// compare gives each peer the server's resources, unless it has them, and asks
// all the same queries. If it returns an error and a report, the report holds the steps that finished.
func compare(ctx context.Context, o CompareOptions, drivers map[string]system.Opener) (_ *Report, err error) {
	s, err := newSession(ctx, "compare", o.Options, o.Rounds > 0)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, s.close()) }()
	if n := len(s.catalogue.Groups); n > maxPeerCategories {
		return nil, fmt.Errorf("there are %d categories, and the limit for a comparison is %d", n, maxPeerCategories)
	}
	// Peers keep each category apart, and have nothing that spans them.
	s.places = slices.DeleteFunc(s.places, func(p workload.Place) bool { return len(s.catalogue.Within(strings.ToLower(p.Category))) != 1 })
	s.report.Places = len(s.places)
	if len(s.places) == 0 {
		return nil, errors.New("no query names one of the catalogue's categories, and the peers can search only one at a time")
	}
	// A kind that cannot be asked is refused before any peer is loaded.
	if _, err := s.workload(s.mix); err != nil {
		return nil, err
	}
	c := &comparison{session: s, options: o}
	for _, own := range s.own {
		c.enter(own, o.PIDs)
	}
	defer func() {
		for _, peer := range c.peers {
			err = errors.Join(err, peer.Close())
		}
	}()
	if err := c.openPeers(ctx, drivers); err != nil || o.Rounds == 0 {
		return nil, err
	}
	if o.Floor {
		stop, failure := c.openFloor(ctx)
		if failure != nil {
			return nil, fmt.Errorf("--floor: %w", failure)
		}
		defer func() { err = errors.Join(err, stop()) }()
	}
	for i, peer := range c.peers {
		if err := c.warmUp(ctx, peer, o.Peers[i].Warmup); err != nil {
			return nil, err
		}
	}
	for _, share := range s.mix {
		if err = c.compare(ctx, share.Kind); err != nil {
			break
		}
	}
	c.report.Ratios = ratios(c.report)
	return c.report, err
}

func (c *comparison) enter(s system.System, pids []int) {
	c.contenders = append(c.contenders, contender{s, pids})
	c.report.Systems = append(c.report.Systems, describe(s))
}

// warmUp asks a peer every kind of the mix that it can answer.
func (c *comparison) warmUp(ctx context.Context, peer system.Peer, length time.Duration) error {
	mix := slices.DeleteFunc(slices.Clone(c.mix), func(share workload.Share) bool { return !slices.Contains(peer.Traits().Kinds, share.Kind) })
	if length == 0 || len(mix) == 0 || c.Batch > 1 {
		return nil
	}
	w, err := c.workload(mix)
	if err != nil {
		return err
	}
	slog.Info("warming", "peer", peer.Traits().Name, "for", length)
	_, err = c.warm(ctx, peer, w, 0, length)
	return err
}

// compare measures one kind of query on each system that can answer it: cost
// and capacity in a closed loop, and then cost and latency at one rate.
func (c *comparison) compare(ctx context.Context, kind workload.Kind) error {
	w, err := c.workload(workload.Mix{{Kind: kind, Weight: 1}})
	if err != nil {
		return err
	}
	slog.Info("measuring", "workload", kind)
	var able []contender
	for i, target := range c.contenders {
		_, takesBatches := target.System.(system.Batcher)
		if w.Mix().Moves() {
			_, takesBatches = target.System.(system.Mover)
		}
		if !slices.Contains(target.Traits().Kinds, kind) || c.Batch > 1 && !takesBatches {
			continue
		}
		able = append(able, target)
		if kind == workload.Fence {
			remove, err := c.setFence(ctx, target.System.(system.Fencer))
			defer remove()
			if err != nil {
				return err
			}
		}
		if err := c.settle(ctx, target.System, w); err != nil {
			return err
		}
		if err := notePlan(ctx, &c.report.Systems[i], target.System, w.Query(0)); err != nil {
			return err
		}
	}
	slowest, err := c.interleave(ctx, able, w, 0)
	if err != nil || slowest == 0 || len(able) == 1 || c.options.ClosedLoopOnly {
		return err
	}
	_, err = c.interleave(ctx, able, w, cmp.Or(c.options.Rate, math.Ceil(slowest/2)))
	return err
}

// settle repeats the warm-up for as long as a system grows faster, as one does
// that is filling a cache or compiling its code. It asks other queries than those
// that begin each round, so that no system has their answers ready.
func (c *comparison) settle(ctx context.Context, target system.System, w *workload.Workload) error {
	next := w.Len() / (2 * c.options.Rounds)
	before := 0
	for range mostWarmups {
		answered, err := c.warm(ctx, target, w, next, c.Warmup)
		if err != nil || float64(answered) <= settledGain*float64(before) {
			return err
		}
		next += answered
		before = answered
	}
	return nil
}

// notePlan records how a peer runs a query, so that a reader can see it use its indexes.
func notePlan(ctx context.Context, described *report.System, target system.System, q workload.Query) (err error) {
	if explainer, ok := target.(system.Explainer); ok {
		if described.Plans == nil {
			described.Plans = map[string]string{}
		}
		described.Plans[string(q.Kind)], err = explainer.Explain(ctx, &q)
	}
	return err
}

// interleave gives each system a turn in every round, so that a slow spell of
// the machine falls on all. It returns the lowest throughput.
func (c *comparison) interleave(ctx context.Context, able []contender, w *workload.Workload, rate float64) (slowest float64, err error) {
	rounds := c.options.Rounds
	all := make([]*measure.Series, len(able))
	for i, target := range able {
		all[i] = c.series(string(w.Mix()[0].Kind), target.System, target.pids, w, rate)
		all[i].Checks = (c.Checks + rounds - 1) / rounds
		if _, fixed := target.System.(floorSystem); fixed {
			all[i].Checks = 0
		}
	}
	for round := range rounds {
		for turn := range all {
			series := all[(round+turn)%len(all)]
			if err := series.Round(ctx, round*w.Len()/rounds); err != nil {
				return 0, err
			}
			if err := series.Judge(ctx); err != nil {
				return 0, err
			}
		}
	}
	slowest = math.Inf(1)
	for _, series := range all {
		if rate == 0 {
			if err := c.seek(ctx, series); err != nil {
				return 0, err
			}
		}
		step := series.Step()
		c.report.Steps = append(c.report.Steps, step)
		slowest = min(slowest, step.PerSecond)
	}
	return slowest, nil
}

// ratios sets each closed loop of lbs beside the peers'. No peer is personal,
// so that kind stands beside their plain nearest.
func ratios(r *Report) (all []report.Ratio) {
	isOwn := func(step report.Step) bool {
		return slices.ContainsFunc(r.Systems, func(s report.System) bool { return s.Own && s.Name == step.System })
	}
	openLoop := func(like report.Step) report.Step {
		for _, s := range r.Steps {
			if s.Name == like.Name && s.System == like.System && s.Offered > 0 {
				return s
			}
		}
		return report.Step{}
	}
	for _, own := range r.Steps {
		if !isOwn(own) || own.Offered > 0 {
			continue
		}
		against := own.Name
		if against == string(workload.Personal) {
			against = string(workload.Nearest)
		}
		for _, peer := range r.Steps {
			if peer.Name != against || isOwn(peer) || peer.Offered > 0 {
				continue
			}
			all = append(all, report.Ratio{
				Workload: own.Name, System: own.System, Peer: peer.System, PeerWorkload: against,
				CPU: ratio(peer.ServerCPU, own.ServerCPU), Throughput: ratio(own.PerSecond, peer.PerSecond),
				CPUAtRate: ratio(openLoop(peer).ServerCPU, openLoop(own).ServerCPU), P99: ratio(openLoop(peer).P99, openLoop(own).P99),
			})
		}
	}
	return all
}

// ratio is 0 if either figure was not measured.
func ratio(a, b float64) float64 {
	if b == 0 {
		return 0
	}
	return a / b
}

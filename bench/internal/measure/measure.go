// Package measure runs a workload on a system, and notes the cost, the
// latencies and whether the answers were right.
package measure

import (
	"context"
	"maps"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"

	"lbs/bench/internal/drive"
	"lbs/bench/internal/report"
	"lbs/bench/internal/system"
	"lbs/bench/internal/usage"
	"lbs/bench/internal/verify"
	"lbs/bench/internal/workload"
)

// maxExamples is how many wrong answers a step describes.
const maxExamples = 3

// firstFew is how many results a place must be among to count as found.
const firstFew = 5

// Series is one or more rounds of the same load on the same system.
type Series struct {
	Name     string
	System   system.System
	PIDs     []int
	Workload *workload.Workload
	Loop     drive.Loop
	Checker  verify.Checker
	// Batch is how many queries each call carries. Above 1, the System must be a Batcher. The Loop counts calls.
	Batch int
	// Checks is how many answers of each round to keep and check, at most.
	Checks int
	// Aim, if set, gives a place where something has just changed. Every other
	// checked query is asked there, since a random one would seldom notice.
	Aim func() (workload.Place, bool)

	tally             *drive.Tally
	serverCPU, ownCPU time.Duration
	roundCPU          []float64
	mu                sync.Mutex
	unjudged          []verify.Sample
	checked, wrong    int
	examples          []string
	sought, found     int
}

// Round runs the loop once, from the query with a number, and keeps a sample of the answers for Judge.
func (s *Series) Round(ctx context.Context, first int) error {
	if s.tally == nil {
		s.tally = drive.NewTally()
	}
	runtime.GC() // The garbage of what came before is not this round's to collect.
	answered := s.tally.Answered
	own := usage.Own()
	before, err := usage.CPU(s.PIDs)
	if err != nil {
		return err
	}
	if err := s.Loop.Run(ctx, s.tally, s.caller(first)); err != nil {
		return err
	}
	if s.Workload.Mix().Has(workload.Fence) {
		behind, err := s.System.(system.Fencer).AwaitCrossings(ctx)
		if err != nil {
			return err
		}
		s.tally.Elapsed += behind
	}
	after, err := usage.CPU(s.PIDs)
	if err != nil {
		return err
	}
	s.serverCPU += after - before
	s.ownCPU += usage.Own() - own
	if len(s.PIDs) > 0 {
		s.roundCPU = append(s.roundCPU, microsEach(after-before, s.Batch*(s.tally.Answered-answered)))
	}
	return nil
}

func (s *Series) caller(first int) drive.Call {
	var taken atomic.Int64
	start := time.Now()
	bestRadiusM := s.System.Traits().BestRadiusM
	hasAnswers := !s.Workload.Mix().Moves()
	spacing := s.Loop.Duration / time.Duration(max(1, s.Checks))
	return func(ctx context.Context, number int) (string, error) {
		n := taken.Load()
		keep := hasAnswers && n < int64(s.Checks) && time.Since(start) >= spacing*time.Duration(n) && taken.CompareAndSwap(n, n+1)
		queries := make([]workload.Query, s.Batch)
		for i := range queries {
			queries[i] = s.query(first+number*s.Batch+i, keep && n%2 == 0)
			if queries[i].Kind == workload.Best {
				queries[i].RadiusM = bestRadiusM
			}
		}
		checked := int(n) % s.Batch
		asked := time.Now()
		answer, err := s.ask(ctx, queries, checked, keep)
		if keep && err == nil {
			s.Keep(verify.Sample{Query: queries[checked], Answer: answer, Start: asked, End: time.Now()})
		}
		return string(queries[0].Kind), err
	}
}

func (s *Series) query(number int, aimed bool) workload.Query {
	if aimed && s.Aim != nil {
		if place, ok := s.Aim(); ok {
			return s.Workload.QueryAt(number, place)
		}
	}
	return s.Workload.Query(number)
}

// ask sends all the queries in one call, and returns the answer to one of them.
func (s *Series) ask(ctx context.Context, queries []workload.Query, wanted int, keep bool) (verify.Answer, error) {
	if queries[0].Form == workload.NewPosition {
		return verify.Answer{}, s.System.(system.Mover).MoveAll(ctx, queries)
	}
	if len(queries) == 1 {
		return s.System.Ask(ctx, &queries[0], keep)
	}
	answers, err := s.System.(system.Batcher).AskAll(ctx, queries, keep)
	if err != nil || !keep {
		return verify.Answer{}, err
	}
	return answers[wanted], nil
}

// Keep adds an answer to those that Judge will check. It is safe during a round.
func (s *Series) Keep(sample verify.Sample) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unjudged = append(s.unjudged, sample)
}

// Judge checks the kept answers. It runs between rounds, since a scan of every
// resource would take a core from what is being measured.
func (s *Series) Judge(ctx context.Context) error {
	checker := s.Checker
	traits := s.System.Traits()
	checker.ToleranceM = traits.ToleranceM
	for _, sample := range s.unjudged {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if sample.Query.Text != "" && !traits.Own {
			continue // A peer has a rule of its own. Seek judges it.
		}
		s.checked++
		if err := checker.Check(sample); err != nil {
			s.wrong++
			if len(s.examples) < maxExamples {
				s.examples = append(s.examples, err.Error())
			}
		}
	}
	s.unjudged = nil
	return nil
}

// Seek asks for some of the workload's finished searches, for at most a time, and notes how many find the place meant.
func (s *Series) Seek(ctx context.Context, count int, patience time.Duration) error {
	searches := s.Workload.Searches()
	start := time.Now()
	for _, search := range searches[:min(count, len(searches))] {
		answer, err := s.System.Ask(ctx, new(s.Workload.Typing(search)), true)
		if err != nil {
			return err
		}
		s.sought++
		if slices.ContainsFunc(answer.Hits[:min(firstFew, len(answer.Hits))], func(hit verify.Hit) bool { return hit.Resource.ID == search.Meant }) {
			s.found++
		}
		if time.Since(start) > patience {
			break
		}
	}
	return nil
}

// Step sums up the rounds so far, of which there must be one.
func (s *Series) Step() report.Step {
	t := s.tally
	traits := s.System.Traits()
	step := report.Step{
		Name: s.Name, System: traits.Name, Inexact: traits.Inexact, Calls: Calls(t, s.Loop.Rate, s.Batch),
		Checked: s.checked, Wrong: s.wrong, WrongExamples: s.examples, Sought: s.sought, Found: s.found,
		ServerCPU: microsEach(s.serverCPU, s.Batch*t.Answered), RoundCPU: s.roundCPU, HarnessCPU: microsEach(s.ownCPU, s.Batch*t.Answered),
	}
	for _, kind := range slices.Sorted(maps.Keys(t.ByName)) {
		step.Kinds = append(step.Kinds, report.Kind{Name: kind, Answered: s.Batch * int(t.ByName[kind].TotalCount()), Latency: latency(t.ByName[kind])})
	}
	for _, percent := range []float64{0, 25, 50, 75, 90, 95, 98, 99, 99.5, 99.8, 99.9} {
		step.Percentiles = append(step.Percentiles, report.Percentile{Percent: percent, MS: millis(max(t.All.Min(), t.All.ValueAtQuantile(percent)))})
	}
	for i, moment := range t.Timeline {
		step.Timeline = append(step.Timeline, report.Moment{
			Second: float64(i+1) * drive.Window.Seconds(), PerSecond: float64(s.Batch*moment.Answered) / drive.Window.Seconds(),
			P50: millis(moment.P50), P99: millis(moment.P99),
		})
	}
	return step
}

// Calls sums up a tally of calls that each carried so many items. It counts the items, and times the calls.
func Calls(t *drive.Tally, callsOffered float64, each int) report.Calls {
	calls := report.Calls{
		Offered: callsOffered * float64(each), Seconds: t.Elapsed.Seconds(), PerSecond: float64(each*t.Answered) / t.Elapsed.Seconds(),
		Answered: each * t.Answered, Failed: each * t.Failed, Unsent: each * t.Unsent, Latency: latency(t.All),
	}
	if t.FirstError != nil {
		calls.FirstError = t.FirstError.Error()
	}
	return calls
}

func latency(h *hdrhistogram.Histogram) report.Latency {
	return report.Latency{
		P50: millis(h.ValueAtQuantile(50)), P99: millis(h.ValueAtQuantile(99)), P999: millis(h.ValueAtQuantile(99.9)), Max: millis(h.Max()),
	}
}

func millis(micros int64) float64 { return float64(micros) / 1000 }

func microsEach(total time.Duration, count int) float64 {
	if count == 0 {
		return 0
	}
	return float64(total.Microseconds()) / float64(count)
}

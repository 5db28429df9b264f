// Package report holds what a run measured, and lays it out as tables and as a page.
package report

import (
	"errors"
	"fmt"
	"slices"
	"time"
)

// Report is a whole run. Its JSON form is read by users' scripts.
type Report struct {
	Command     string    `json:"command"`
	Time        time.Time `json:"time"`
	Machine     string    `json:"machine"` // that the harness ran on
	Resources   int       `json:"resources"`
	Places      int       `json:"places"`
	K           int       `json:"k"`
	FilterShare float64   `json:"filter_share"`
	Callers     int       `json:"callers"`
	Batch       int       `json:"batch"`
	Seed        uint64    `json:"seed"`
	Systems     []System  `json:"systems"`
	Steps       []Step    `json:"steps"`

	Ramp   *Ramp   `json:"ramp,omitempty"`
	Memory *Memory `json:"memory,omitempty"`
	// P99OverQuiet is the p99 with writes, refreshes and moving users, over the p99 without.
	P99OverQuiet float64 `json:"p99_over_quiet,omitempty"`
	Ratios       []Ratio `json:"ratios,omitempty"`
}

// System describes one that was measured.
type System struct {
	Name string `json:"name"`
	// Own means that it is lbs, by one protocol or another.
	Own         bool    `json:"own,omitempty"`
	Version     string  `json:"version,omitempty"`
	Connections int     `json:"connections,omitempty"`
	BestRadiusM float64 `json:"best_radius_m,omitempty"`
	// Plans are its query plans, by kind of query.
	Plans map[string]string `json:"plans,omitempty"`
}

// Step is one load on one system.
type Step struct {
	Name   string `json:"name"`
	System string `json:"system"`
	Calls
	Checked       int      `json:"checked"`
	Wrong         int      `json:"wrong"`
	WrongExamples []string `json:"wrong_examples,omitempty"`
	Inexact       bool     `json:"inexact,omitempty"`
	// Of so many finished searches by name, Found had the place meant among the first five.
	Sought int `json:"sought,omitempty"`
	Found  int `json:"found,omitempty"`

	// CPU times are microseconds for each answered query. The server's is 0 without a process id.
	ServerCPU  float64   `json:"server_cpu_us,omitempty"`
	RoundCPU   []float64 `json:"server_cpu_us_by_round,omitempty"`
	HarnessCPU float64   `json:"harness_cpu_us,omitempty"`

	Beside

	Kinds       []Kind       `json:"kinds"`
	Percentiles []Percentile `json:"percentiles"`
	Timeline    []Moment     `json:"timeline"`
}

// Beside is what went on during a step, other than its queries.
type Beside struct {
	Writes         *Calls      `json:"writes,omitempty"`
	Nights         *Calls      `json:"nights,omitempty"`
	Moves          *Calls      `json:"moves,omitempty"`
	Positions      *Calls      `json:"positions,omitempty"`
	RefreshSeconds []float64   `json:"refresh_seconds,omitempty"`
	Footprints     []Footprint `json:"footprints,omitempty"`
}

// Calls is the outcome of a loop.
type Calls struct {
	Offered   float64 `json:"offered_per_second"` // 0 for a closed loop
	Seconds   float64 `json:"seconds"`
	PerSecond float64 `json:"per_second"`
	Answered  int     `json:"answered"`
	Failed    int     `json:"failed"`
	// Unsent calls were due, but no caller came free in time.
	Unsent     int    `json:"unsent"`
	FirstError string `json:"first_error,omitempty"`
	Latency
}

// Latency is in milliseconds.
type Latency struct {
	P50  float64 `json:"p50_ms"`
	P99  float64 `json:"p99_ms"`
	P999 float64 `json:"p999_ms"`
	Max  float64 `json:"max_ms"`
}

// Kind is the part of a step that was one kind of query.
type Kind struct {
	Name     string `json:"name"`
	Answered int    `json:"answered"`
	Latency
}

// Percentile is a point of the distribution of latencies.
type Percentile struct {
	Percent float64 `json:"percent"`
	MS      float64 `json:"ms"`
}

// Moment is the short window that ends at a second of a step.
type Moment struct {
	Second    float64 `json:"second"`
	PerSecond float64 `json:"per_second"`
	P50       float64 `json:"p50_ms"`
	P99       float64 `json:"p99_ms"`
}

// Footprint is the server's resident size, and its store's, at a second of a step. Either is 0 if it was not measured.
type Footprint struct {
	Second   float64 `json:"second"`
	Resident uint64  `json:"resident_bytes"`
	Disk     uint64  `json:"disk_bytes"`
}

// Ramp is the highest rate found to keep within a target. It is 0 if none did.
type Ramp struct {
	TargetP99 float64 `json:"target_p99_ms"`
	Rate      float64 `json:"per_second"`
}

// Memory is the server's resident size after the run, and the most since it started.
type Memory struct {
	Resident uint64 `json:"resident_bytes"`
	Peak     uint64 `json:"peak_bytes"`
}

// Ratio sets lbs beside a peer. Above 1, lbs is ahead; 0 was not measured.
type Ratio struct {
	Workload     string  `json:"workload"`
	System       string  `json:"system"`
	Peer         string  `json:"peer"`
	PeerWorkload string  `json:"peer_workload"`
	CPU          float64 `json:"cpu,omitempty"`
	Throughput   float64 `json:"throughput"`
	// These two are at the same offered rate.
	CPUAtRate float64 `json:"cpu_at_rate,omitempty"`
	P99       float64 `json:"p99,omitempty"`
}

// Err says why the run failed: a wrong answer from a system that claims to be
// exact, or a call that failed.
func (r *Report) Err() error {
	var errs []error
	for _, s := range r.Steps {
		if s.Wrong > 0 && !s.Inexact {
			errs = append(errs, fmt.Errorf("%s, %s: %d of %d checked answers were wrong, such as %s", s.System, s.Name, s.Wrong, s.Checked, s.WrongExamples[0]))
		}
		for _, part := range s.parts() {
			if part.Failed > 0 {
				errs = append(errs, fmt.Errorf("%s, %s: %d %s failed, the first with: %s", s.System, s.Name, part.Failed, part.name, part.FirstError))
			}
		}
	}
	return errors.Join(errs...)
}

type part struct {
	name string
	*Calls
}

func (s *Step) parts() []part {
	all := []part{{"queries", &s.Calls}, {"writes", s.Writes}, {"nights", s.Nights}, {"moves", s.Moves}, {"positions", s.Positions}}
	return slices.DeleteFunc(all, func(p part) bool { return p.Calls == nil })
}

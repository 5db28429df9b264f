package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
)

// Table is a title, and rows of which the first is the header.
type Table struct {
	Title string
	Rows  [][]string
}

// Setting describes the run in one line.
func (r *Report) Setting() string {
	batches := ""
	if r.Batch > 1 {
		batches = fmt.Sprintf(" with batches of %d", r.Batch)
	}
	return fmt.Sprintf("%d resources, %d places to ask from, k = %d, %d callers%s. Harness on %s.", r.Resources, r.Places, r.K, r.Callers, batches, r.Machine)
}

// Tables returns the figures, for a terminal or a page.
func (r *Report) Tables() []Table {
	tables := []Table{r.queries("Closed loop", false), r.queries("Open loop, timed from when each query was due", true), r.parts(), r.footprints(), r.ratios()}
	return slices.DeleteFunc(tables, func(t Table) bool { return len(t.Rows) == 1 })
}

func (r *Report) queries(title string, open bool) Table {
	t := Table{title, [][]string{{"LOAD", "SYSTEM", "OFFERED/S", "ANSWERED/S", "P50 MS", "P99 MS", "MAX MS", "SERVER CPU µS", "HARNESS µS", "FAILED", "UNSENT", "WRONG"}}}
	for _, s := range r.Steps {
		if open != (s.Offered > 0) {
			continue
		}
		cpu := figure(s.ServerCPU)
		if len(s.RoundCPU) > 1 {
			cpu += fmt.Sprintf(" (%s to %s)", figure(slices.Min(s.RoundCPU)), figure(slices.Max(s.RoundCPU)))
		}
		t.Rows = append(t.Rows, []string{
			s.Name, s.System, figure(s.Offered), figure(s.PerSecond), figure(s.P50), figure(s.P99), figure(s.Max), cpu, figure(s.HarnessCPU),
			strconv.Itoa(s.Failed), strconv.Itoa(s.Unsent), fmt.Sprintf("%d of %d", s.Wrong, s.Checked),
		})
	}
	if !open {
		const offered, unsent = 2, 10
		for i, row := range t.Rows {
			t.Rows[i] = slices.Concat(row[:offered], row[offered+1:unsent], row[unsent+1:])
		}
	}
	return t
}

func (r *Report) parts() Table {
	t := Table{"Parts of the load", [][]string{{"LOAD", "PART", "ANSWERED/S", "P50 MS", "P99 MS", "MAX MS"}}}
	for _, s := range r.Steps {
		add := func(name string, perSecond float64, l Latency) {
			t.Rows = append(t.Rows, []string{s.Name, name, figure(perSecond), figure(l.P50), figure(l.P99), figure(l.Max)})
		}
		if len(s.Kinds) > 1 {
			for _, kind := range s.Kinds {
				add(kind.Name, float64(kind.Answered)/s.Seconds, kind.Latency)
			}
		}
		for _, part := range s.parts()[1:] {
			add(part.name, part.PerSecond, part.Latency)
		}
	}
	return t
}

func (r *Report) footprints() Table {
	t := Table{"Memory and disk over time", [][]string{{"LOAD", "SECOND", "RESIDENT MB", "DISK MB"}}}
	for _, s := range r.Steps {
		for _, f := range s.Footprints {
			t.Rows = append(t.Rows, []string{s.Name, figure(f.Second), figure(float64(f.Resident) / 1e6), figure(float64(f.Disk) / 1e6)})
		}
	}
	return t
}

func (r *Report) ratios() Table {
	t := Table{"How many times better lbs is", [][]string{{"LOAD", "SYSTEM", "THAN", "SERVER CPU", "THROUGHPUT", "CPU AT THE SAME RATE", "P99 AT THE SAME RATE"}}}
	for _, ratio := range r.Ratios {
		peer := ratio.Peer
		if ratio.PeerWorkload != ratio.Workload {
			peer += ", " + ratio.PeerWorkload
		}
		t.Rows = append(t.Rows, []string{ratio.Workload, ratio.System, peer, figure(ratio.CPU), figure(ratio.Throughput), figure(ratio.CPUAtRate), figure(ratio.P99)})
	}
	return t
}

// Findings returns what the tables do not show, a sentence each.
func (r *Report) Findings() (lines []string) {
	say := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	if r.Ramp != nil && r.Ramp.Rate > 0 {
		say("The highest rate with a p99 within %g ms was %s queries a second.", r.Ramp.TargetP99, figure(r.Ramp.Rate))
	} else if r.Ramp != nil {
		say("No rate tried kept the p99 within %g ms.", r.Ramp.TargetP99)
	}
	if r.P99OverQuiet > 0 {
		say("The busy p99 was %s times the quiet one.", figure(r.P99OverQuiet))
	}
	for _, s := range r.Steps {
		if n := len(s.RefreshSeconds); n > 0 {
			say("Refreshes during %q: %d, the longest %s s.", s.Name, n, figure(slices.Max(s.RefreshSeconds)))
		}
		if s.Sought > 0 {
			say("%s had the place meant among its first five for %.1f%% of %d finished searches.", s.System, 100*float64(s.Found)/float64(s.Sought), s.Sought)
		}
		if s.Inexact && s.Offered == 0 && s.Checked > 0 {
			say("%s gave a wrong answer to %.0f%% of the checked queries.", s.System, 100*float64(s.Wrong)/float64(s.Checked))
		}
		for _, part := range s.parts()[1:] {
			if part.Unsent > 0 {
				say("During %q the server fell behind the %s: %d were never sent.", s.Name, part.name, part.Unsent)
			}
		}
	}
	if r.Memory != nil {
		say("The server holds %.0f MB, and has held %.0f MB at most.", float64(r.Memory.Resident)/1e6, float64(r.Memory.Peak)/1e6)
	}
	for _, s := range r.Systems {
		if s.BestRadiusM > 0 && slices.ContainsFunc(r.Steps, func(step Step) bool { return step.System == s.Name && step.Name == "best" }) {
			say("%s was asked for the best within %g m, and lbs for the best anywhere.", s.Name, s.BestRadiusM)
		}
	}
	return lines
}

// figure keeps three digits, or all of a whole part that has more. Zero is something not measured.
func figure(x float64) string {
	if x <= 0 {
		return "-"
	}
	return strconv.FormatFloat(x, 'f', max(0, min(3, 2-int(math.Floor(math.Log10(x))))), 64)
}

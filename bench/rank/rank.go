// Package rank measures how well lbs guesses someone's next place. It reads a data
// set and chooses the questions; package evaluate trains and scores. bench/README.md gives the protocol.
package rank

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"text/tabwriter"

	"lbs/api/analytics/evaluate"
)

// Options say what to measure.
type Options struct {
	// Dir holds resources.csv, train.csv, and the file that Split names.
	Dir string
	// Split is "test", the default, or "validation".
	Split string
	// Aliases, if above 1, also measures with each user split into that many ids.
	Aliases int
	// Steps, if above 1, also measures with the events learned in that many refreshes.
	Steps int
}

// Score is how one ranker did on some targets.
type Score struct {
	Ranker string `json:"ranker"`
	// Setting is "strict", "live", "first visits" or "discovery".
	Setting string  `json:"setting"`
	Targets int     `json:"targets"`
	Acc1    float64 `json:"acc_at_1"`
	Acc5    float64 `json:"acc_at_5"`
	Acc10   float64 `json:"acc_at_10"`
	MRR     float64 `json:"mrr"`
}

// The settings.
const (
	strict      = "strict"
	live        = "live"
	firstVisits = "first visits"
	discovery   = "discovery"
)

const personal = "lbs personal"

// Run scores the baselines and lbs, a setting at a time, and says what the lists hold under each limit on visited places.
func Run(ctx context.Context, o Options) (scores []Score, mixes []Mix, err error) {
	d, err := load(o.Dir, cmp.Or(o.Split, "test"))
	if err != nil {
		return nil, nil, err
	}
	trials := baselines(d)
	runs := []run{{personal, disguise{}, 1, []string{strict, live, firstVisits}}}
	if o.Aliases > 1 {
		runs = append(runs,
			run{fmt.Sprintf("lbs, %d ids each, unlinked", o.Aliases), disguise{o.Aliases, false}, 1, []string{strict}},
			run{fmt.Sprintf("lbs, %d ids each, merged", o.Aliases), disguise{o.Aliases, true}, 1, []string{strict}})
	}
	if o.Steps > 1 {
		runs = append(runs, run{fmt.Sprintf("lbs, learned in %d steps", o.Steps), disguise{}, o.Steps, []string{strict}})
	}
	for _, r := range runs {
		slog.Info("training and scoring", "ranker", r.ranker)
		guessed, err := r.guessAll(ctx, d)
		if err != nil {
			return nil, nil, err
		}
		trials = append(trials, guessed...)
	}
	slog.Info("training and scoring", "setting", discovery)
	discovered, mixes, err := discover(ctx, d)
	for _, s := range evaluate.Scores(append(trials, discovered...), strict, live, firstVisits, discovery) {
		scores = append(scores, Score{
			Ranker: s.Ranker, Setting: s.Kind, Targets: s.Targets, Acc1: s.Acc1.Value, Acc5: s.Acc5.Value, Acc10: s.Acc10.Value, MRR: s.MRR.Value,
		})
	}
	return scores, mixes, err
}

// Write prints scores and mixes as tables.
func Write(w io.Writer, scores []Score, mixes []Mix) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "SETTING\tRANKER\tTARGETS\tACC@1\tACC@5\tACC@10\tMRR")
	for _, s := range scores {
		fmt.Fprintf(table, "%s\t%s\t%d\t%.3f\t%.3f\t%.3f\t%.3f\n", s.Setting, s.Ranker, s.Targets, s.Acc1, s.Acc5, s.Acc10, s.MRR)
	}
	fmt.Fprintln(table, "\nLIMIT\tNEW PLACES\tTHEIR MEDIAN DISTANCE\tBEYOND 5 KM\tOVERLAP AT ONE SPOT")
	for _, m := range mixes {
		fmt.Fprintf(table, "%s\t%.0f%%\t%.0f m\t%.0f%%\t%.0f%%\n", m.Limit, 100*m.New, m.MedianNewM, 100*m.BeyondFiveK, 100*m.Overlap)
	}
	return table.Flush()
}

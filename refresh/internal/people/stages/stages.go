// Package stages is the part of a refresh that turns the journal into people.
//
// Its stages are idempotent tasks of bounded memory, which read and write only the store.
// A full refresh starts with all the entries:
//
//	sweep     by bucket  tidies the journal, and passes its entries on
//
// An incremental one starts with those of the people whom the news touch:
//
//	news      by bucket  tidies what is new, and names its ids
//	scope     by id      finds the linked groups that those ids belonged to
//	retire    by group   takes back what each added, and says where its entries are
//	gather    by bucket  passes those entries on
//
// Then both go the same way:
//
//	screen    by id      finds the shared ids, in two passes
//	link      by id      draws the graph of the rest
//	contract, relink, join, expand    name its components: see package identity
//	route     by id      sends each entry to the task of its component
//	locate    by resource  finds where the chosen resources are
//	places    by region  numbers them
//	people    by component  merges ids, and writes identities, sessions, profiles, histories and excerpts
//	owners    by id      writes whose each id is
//	train     one task   fits the model on a sample of regions
//	learn     by region  writes places, rules, lists and popularity
//	demand    by resolution  writes the demand map
package stages

import (
	"context"
	"fmt"
	"strings"

	"lbs/index/store"
	"lbs/internal/people/derived"
	"lbs/internal/people/journal"
	"lbs/refresh/internal/scratch"
	"lbs/refresh/internal/stage"
)

// A stage that is run more than once has its round after a hyphen.
var stages = map[string]func(*task, context.Context) error{
	"sweep": (*task).sweep, "news": (*task).news, "scope": (*task).scope, "retire": (*task).retire, "gather": (*task).gather,
	"screen": (*task).screen, "link": (*task).link,
	"contract": (*task).contract, "relink": (*task).relink, "join": (*task).join, "expand": (*task).expand,
	"route": (*task).route, "locate": (*task).locate, "places": (*task).places, "people": (*task).people, "owners": (*task).owners,
	"train": (*task).train, "learn": (*task).learn, "demand": (*task).demand,
}

func stageNamed(name string) func(*task, context.Context) error {
	name, _, _ = strings.Cut(name, "-")
	return stages[name]
}

// Has reports whether a stage is one of this package's.
func Has(name string) bool { return stageNamed(name) != nil }

// Worker runs tasks of one run, any number at once.
type Worker struct {
	store   store.Store
	run     uint32
	journal *journal.Journal
	runner  *stage.Runner
}

// NewWorker returns a worker for a run.
func NewWorker(s store.Store, run uint32) *Worker {
	return &Worker{store: s, run: run, journal: journal.New(s), runner: stage.NewRunner(s, run)}
}

// task is one task of a stage, as it runs.
type task struct {
	*Worker
	*state
	*inputs
	number int
	// base reads what the run builds on.
	base    *derived.Reader
	rows    *derived.Writer
	writers map[string]*scratch.Writer
	out     output
}

// Do runs one task of such a stage, and stores its output.
func (w *Worker) Do(ctx context.Context, name string, number int) error {
	return stage.Do(ctx, w.runner, name, number, func(ctx context.Context, in *inputs, number int) (_ *output, err error) {
		t := &task{
			Worker: w, state: in.State, inputs: in, number: number,
			base: derived.NewReader(w.store, in.State.Base), rows: derived.NewWriter(w.store, w.run),
			writers: map[string]*scratch.Writer{}, out: output{Shuffles: map[string]scratch.Shuffle{}},
		}
		if err := stageNamed(name)(t, ctx); err != nil {
			return nil, err
		}
		for shuffle, writer := range t.writers {
			if t.out.Shuffles[shuffle], err = writer.Close(ctx); err != nil {
				return nil, err
			}
		}
		return &t.out, t.rows.Flush(ctx)
	})
}

// sender returns the task's writer of a shuffle. Only one stage may write each.
func (t *task) sender(shuffle string) *scratch.Writer {
	if t.writers[shuffle] == nil {
		t.writers[shuffle] = scratch.NewWriter(t.store, t.run, shuffle, t.number)
	}
	return t.writers[shuffle]
}

// receive visits the task's own partition of a shuffle.
func (t *task) receive(ctx context.Context, shuffle string, visit func(item []byte) error) error {
	return t.shuffle(shuffle).Read(ctx, t.store, t.number, visit)
}

// share returns the task's part of n things.
func (t *task) share(n int) (from, to int) {
	return t.number * n / t.Tasks, (t.number + 1) * n / t.Tasks
}

// partitionOf goes by a hash's first bits, as buckets and pages do.
func partitionOf(hash uint64, partitions int) int { return int(hash >> 32 * uint64(partitions) >> 32) }

// inRound names a stage or a shuffle of a round.
func inRound(name string, round int) string { return fmt.Sprint(name, "-", round) }

package workload

import (
	"errors"
	"math/rand/v2"
	"slices"
)

// A mover reports from anywhere within moverRangeM of where the catalogue has it, so most positions are in a new cell.
const moverRangeM = 500

func (w *Workload) prepareMovers() error {
	for _, name := range w.options.Movers {
		for _, g := range w.catalogue.Within(name) {
			w.movers = slices.AppendSeq(w.movers, g.All())
		}
	}
	if len(w.movers) == 0 {
		return errors.New("need --movers, with a category of the server's resources")
	}
	rand.New(rand.NewPCG(w.options.Seed, 0)).Shuffle(len(w.movers), func(i, j int) { w.movers[i], w.movers[j] = w.movers[j], w.movers[i] })
	return nil
}

// drawMove gives each mover its turn.
func (w *Workload) drawMove(random *rand.Rand, q *Query) {
	mover := w.movers[q.number%len(w.movers)]
	q.Form = NewPosition
	q.ID = string(mover.ID())
	q.Position = mover.Position().Move(360*random.Float64(), moverRangeM*random.Float64())
}

package workload

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
)

// A mover reports from anywhere within moverRangeM of where the catalogue has it, so most positions are in a new cell.
const moverRangeM = 500

// Under a fence it rides around that range instead, since its jumps would cross far more edges than a courier does.
const rideStepM = 20

// Moves reports whether the mix sends positions, which have no answers.
func (m Mix) Moves() bool { return m.Has(Move) || m.Has(Fence) }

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

func (w *Workload) prepareRides() error { return errors.Join(w.needZones(), w.prepareMovers()) }

func (w *Workload) drawRide(_ *rand.Rand, q *Query) {
	number, turn := q.number%len(w.movers), q.number/len(w.movers)
	laps := float64(turn) * rideStepM / (2 * math.Pi * moverRangeM)
	q.Form = NewPosition
	q.ID = string(w.movers[number].ID())
	q.Position = w.movers[number].Position().Move(float64(number)+360*laps, moverRangeM)
}

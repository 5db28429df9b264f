package ranking

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"
)

const (
	// MinExamples is the fewest examples that a model is fitted on.
	MinExamples = 500
	// An example keeps the rivals that the default model likes best, and a
	// sample of the others that stands for them all.
	hardRivals, sampledRivals = 19, 12

	epochs, batchSize   = 14, 32
	learningRate, decay = 0.01, 0.05
	// startingSpread is the standard deviation of the hidden layer's first weights.
	startingSpread = 0.15
	// A rival with less chance than this is plainly out of the running, and teaches nothing.
	hopeless = 0.002
)

// Example is one choice that a person made, among the candidates they would have been offered.
type Example struct {
	context Context
	// options has the chosen one first.
	options []Features
	// boost is the log of how many candidates each sampled rival stands for.
	boost float32
}

// Example returns what can be learned from the pool's candidate with a key having been
// chosen. There is none if the place is not in the pool, or is alone in it.
func (p *Pool) Example(chosen uint64, random *rand.Rand) (Example, bool) {
	target := p.Find(chosen)
	if target < 0 || len(p.Candidates) < 2 {
		return Example{}, false
	}
	type rival struct {
		candidate *Candidate
		score     float32
	}
	e := Example{context: p.Context()}
	scorer := defaultModel.For(&e.context)
	rivals := make([]rival, 0, len(p.Candidates))
	var f Features
	for i := range p.Candidates {
		if i != target {
			p.Describe(&p.Candidates[i], &f)
			rivals = append(rivals, rival{&p.Candidates[i], scorer.Score(&f)})
		}
	}
	if len(rivals) > hardRivals+sampledRivals {
		slices.SortStableFunc(rivals, func(a, b rival) int { return cmp.Compare(b.score, a.score) })
		rest := rivals[hardRivals:]
		random.Shuffle(len(rest), func(i, j int) { rest[i], rest[j] = rest[j], rest[i] })
		e.boost = float32(math.Log(float64(len(rest)) / sampledRivals))
		rivals = rivals[:hardRivals+sampledRivals]
	}
	e.options = make([]Features, 1+len(rivals))
	p.Describe(&p.Candidates[target], &e.options[0])
	for i, r := range rivals {
		p.Describe(r.candidate, &e.options[1+i])
	}
	return e, true
}

var defaultModel = DefaultModel()

// Fit returns the model that makes the examples' choices likeliest under a
// softmax. It is the default model if they are too few, or if fitting does no
// better than that on a tenth of them which it has not seen. The same examples
// always give the same model.
func Fit(ctx context.Context, examples []Example) (*Model, error) {
	if len(examples) < MinExamples {
		return DefaultModel(), nil
	}
	heldOut, examples := examples[:len(examples)/10], examples[len(examples)/10:]
	random := rand.New(rand.NewPCG(1, 2))
	model := DefaultModel()
	model.Fitted = true
	for n := range networks {
		for _, weight := range model.networks[n].weights()[FeatureCount:] {
			*weight = float32(random.NormFloat64() * startingSpread)
		}
	}
	var gradient Model
	optimiser := newAdam(model, &gradient)
	steps := epochs * len(examples) / batchSize
	var order []int
	for step := range steps {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if len(order) < batchSize {
			order = random.Perm(len(examples))
		}
		for _, i := range order[:batchSize] {
			model.loss(&examples[i], &gradient)
		}
		order = order[batchSize:]
		optimiser.step(learningRate * (1 - float64(step)/float64(steps)))
	}
	var gain float64
	for i := range heldOut {
		gain += defaultModel.loss(&heldOut[i], nil) - model.loss(&heldOut[i], nil)
	}
	if gain > 0 {
		return model, nil
	}
	return DefaultModel(), nil
}

// loss returns an example's negative log likelihood, and adds its derivative to gradient, if any.
func (m *Model) loss(e *Example, gradient *Model) float64 {
	var (
		units  [1 + hardRivals + sampledRivals]layer
		scores [len(units)]float64
	)
	scorer := m.For(&e.context)
	top := math.Inf(-1)
	for i := range e.options {
		scores[i] = float64(scorer.forward(&e.options[i], &units[i]) + e.boost*flag(i > hardRivals))
		top = max(top, scores[i])
	}
	var sum float64
	chosen := scores[0] - top
	for i := range e.options {
		scores[i] = math.Exp(scores[i] - top)
		sum += scores[i]
	}
	if gradient != nil {
		var (
			shared [networks]layer
			rivals float32
		)
		for i := 1; i < len(e.options); i++ {
			if slope := float32(scores[i] / sum); slope > hopeless {
				m.backward(&e.options[i], &units[i], slope, gradient, &shared)
				rivals += slope
			}
		}
		// The slopes must sum to zero, or every score drifts upward without end.
		m.backward(&e.options[0], &units[0], -rivals, gradient, &shared)
		for n := range shared {
			gradient.networks[n].bias.add(&shared[n], 1)
			for i, x := range e.context {
				gradient.networks[n].context[i].add(&shared[n], x)
			}
		}
	}
	return math.Log(sum) - chosen
}

func (m *Model) backward(f *Features, units *layer, slope float32, gradients *Model, shared *[networks]layer) {
	which := networkFor(f)
	gradient := &gradients.networks[which]
	var slopes layer
	for j, unit := range units {
		if unit > 0 {
			gradient.output[j] += slope * unit
			slopes[j] = slope * m.networks[which].output[j]
		}
	}
	shared[which].add(&slopes, 1)
	for i, x := range f {
		if x != 0 {
			gradient.linear[i] += slope * x
			gradient.inputs[i].add(&slopes, x)
		}
	}
}

// adam is the Adam optimiser. Its weight decay pulls toward the default model,
// so what the logs are silent on keeps its sensible weight.
type adam struct {
	weights, slopes, priors []*float32
	mean, square            []float64
	steps                   float64
}

func newAdam(model, gradient *Model) *adam {
	a := &adam{weights: model.weights(), slopes: gradient.weights(), priors: defaultModel.weights()}
	a.mean, a.square = make([]float64, len(a.weights)), make([]float64, len(a.weights))
	return a
}

// step moves the weights against the gradient, and zeroes it.
func (a *adam) step(rate float64) {
	const meanKept, squareKept = 0.9, 0.999
	a.steps++
	unbias := math.Sqrt(1-math.Pow(squareKept, a.steps)) / (1 - math.Pow(meanKept, a.steps))
	for i, weight := range a.weights {
		slope := float64(*a.slopes[i])
		*a.slopes[i] = 0
		a.mean[i] = meanKept*a.mean[i] + (1-meanKept)*slope
		a.square[i] = squareKept*a.square[i] + (1-squareKept)*slope*slope
		*weight -= float32(rate * (unbias*a.mean[i]/(math.Sqrt(a.square[i])+1e-6) + decay*float64(*weight-*a.priors[i])))
	}
}

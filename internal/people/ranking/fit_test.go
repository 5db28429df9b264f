package ranking

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// farthestWins returns examples that the default model gets wrong: people always choose the farthest place.
func farthestWins(random *rand.Rand, count int) []Example {
	examples := make([]Example, count)
	for i := range examples {
		examples[i].options = []Features{{fDistance: 1 + random.Float32()}, {fDistance: random.Float32()}, {fDistance: random.Float32()}}
	}
	return examples
}

func fit(t *testing.T, examples []Example) *Model {
	t.Helper()
	model, err := Fit(t.Context(), examples)
	if err != nil {
		t.Fatal(err)
	}
	return model
}

func TestFitLearnsWhatTheDefaultGetsWrong(t *testing.T) {
	examples := farthestWins(rand.New(rand.NewPCG(1, 1)), MinExamples)
	prefersFar := func(m *Model) bool {
		scorer := m.For(new(Context))
		return scorer.Score(&Features{fDistance: 1.5}) > scorer.Score(&Features{fDistance: 0.5})
	}
	model := fit(t, examples)
	if !model.Fitted || !prefersFar(model) || prefersFar(DefaultModel()) {
		t.Errorf("fitted: %v; prefers the far place: %v", model.Fitted, prefersFar(model))
	}
	if !slices.Equal(model.Export(), fit(t, examples).Export()) {
		t.Error("the same examples gave another model")
	}
	if fit(t, examples[1:]).Fitted {
		t.Error("a model was fitted on too few examples")
	}

	stored := model.Export()
	if *ImportModel(stored) != *model {
		t.Error("the model changed in storage")
	}
	stored[0]++
	if ImportModel(stored).Fitted {
		t.Error("weights of an unknown version were used")
	}
}

func TestTheGradientIsTheSlopeOfTheLoss(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	model := &Model{Fitted: true}
	for _, weight := range model.weights() {
		*weight = float32(random.NormFloat64() / 5)
	}
	example := Example{context: Context{cPause: 1}, options: []Features{{fKnown: 1, fCount: 0.5}, {fDistance: 0.7}, {fKnown: 1, fTaste: 0.3}}}
	var gradient Model
	model.loss(&example, &gradient)
	slopes := gradient.weights()
	const step = 1e-3
	for i, weight := range model.weights() {
		was := *weight
		*weight = was + step
		above := model.loss(&example, nil)
		*weight = was - step
		below := model.loss(&example, nil)
		*weight = was
		if want := (above - below) / (2 * step); math.Abs(float64(*slopes[i])-want) > 1e-3 {
			t.Errorf("weight %d has the slope %v, want %v", i, *slopes[i], want)
		}
	}
}

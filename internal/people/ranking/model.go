package ranking

import "math"

// hidden is the width of the model's one hidden layer.
const hidden = 16

type layer [hidden]float32

// Model scores candidates. Returning to a place and trying a new one follow
// different rules, so each has a network. They are fitted together, so their scores compare.
type Model struct {
	// Fitted is false for the default model, which has no hidden layer.
	Fitted   bool
	networks [networks]network
}

// The networks of a model.
const (
	forKnown = iota
	forNew
	networks
)

func networkFor(f *Features) int {
	if f[fKnown] > 0 {
		return forKnown
	}
	return forNew
}

// network is a linear term plus one layer of rectified units, which lets the
// request's context decide how much each feature counts.
type network struct {
	linear  Features
	inputs  [FeatureCount]layer
	context [ContextCount]layer
	bias    layer
	output  layer
}

// DefaultModel serves until there are logs enough to fit one. It prefers what
// is near, well rated, to the person's taste and chosen by them before.
func DefaultModel() *Model {
	plain := network{linear: Features{
		fDistance: -2, fVisitors: 0.4, fQuality: 1, fOpenNow: 0.3,
		fNextPeople: 0.4, fNextShare: 0.5, fRuleConfidence: 0.5, fNeighbours: 0.6, fListRules: 0.3, fTileShare: 0.2, fPeers: 0.2,
		fTaste: 1.5, fPriceGap: -1, fTraits: 1, fChain: 0.5,
		fKnown: 1, fCount: 0.3, fShare: 0.8, fLately: 0.3, fMonth: 0.7, fIsLast: -0.5, fAfter: 0.5, fHabitNow: 0.3,
	}}
	return &Model{networks: [networks]network{plain, plain}}
}

// Scorer scores the candidates of one request.
type Scorer struct {
	model *Model
	// starts has each network's hidden units before any feature is added.
	starts [networks]layer
}

// For returns the scorer of a request.
func (m *Model) For(context *Context) Scorer {
	s := Scorer{model: m}
	for n := range networks {
		s.starts[n] = m.networks[n].bias
		for i, x := range context {
			s.starts[n].add(&m.networks[n].context[i], x)
		}
	}
	return s
}

// Score returns the log of a candidate's odds of being chosen, plus a constant.
func (s *Scorer) Score(f *Features) float32 {
	var units layer
	return s.forward(f, &units)
}

// forward also leaves the hidden units' values in units.
func (s *Scorer) forward(f *Features, units *layer) float32 {
	which := networkFor(f)
	n := &s.model.networks[which]
	// Most features are zero for most candidates. This loop has no branch to mispredict.
	var (
		set   [FeatureCount + 1]uint8
		count int
		score float32
	)
	for i, x := range f {
		set[count] = uint8(i)
		if math.Float32bits(x) != 0 {
			count++
		}
	}
	for _, i := range set[:count] {
		score += n.linear[i] * f[i]
	}
	if !s.model.Fitted {
		return score
	}
	// Eight sums at a time stay in registers.
	for j := 0; j < hidden; j += 8 {
		u := (*[8]float32)(s.starts[which][j:])
		u0, u1, u2, u3, u4, u5, u6, u7 := u[0], u[1], u[2], u[3], u[4], u[5], u[6], u[7]
		for _, i := range set[:count] {
			x, w := f[i], (*[8]float32)(n.inputs[i][j:])
			u0, u1, u2, u3 = u0+x*w[0], u1+x*w[1], u2+x*w[2], u3+x*w[3]
			u4, u5, u6, u7 = u4+x*w[4], u5+x*w[5], u6+x*w[6], u7+x*w[7]
		}
		*(*[8]float32)(units[j:]) = [8]float32{u0, u1, u2, u3, u4, u5, u6, u7}
	}
	for j, unit := range units {
		score += (unit + abs(unit)) / 2 * n.output[j]
	}
	return score
}

func abs(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }

// add adds x times w. The compiler does not unroll loops.
func (l *layer) add(w *layer, x float32) {
	for j := 0; j < hidden; j += 8 {
		l, w := (*[8]float32)(l[j:]), (*[8]float32)(w[j:])
		l[0] += x * w[0]
		l[1] += x * w[1]
		l[2] += x * w[2]
		l[3] += x * w[3]
		l[4] += x * w[4]
		l[5] += x * w[5]
		l[6] += x * w[6]
		l[7] += x * w[7]
	}
}

// weights lists, always in the same order, a network's weights. The linear ones come first.
func (n *network) weights() []*float32 {
	var all []*float32
	include := func(values []float32) {
		for i := range values {
			all = append(all, &values[i])
		}
	}
	include(n.linear[:])
	for i := range n.inputs {
		include(n.inputs[i][:])
	}
	for i := range n.context {
		include(n.context[i][:])
	}
	include(n.bias[:])
	include(n.output[:])
	return all
}

func (m *Model) weights() []*float32 {
	return append(m.networks[forKnown].weights(), m.networks[forNew].weights()...)
}

// modelVersion changes with the features or the shape of the model.
const modelVersion = 3

// Export returns the version and the weights, or nothing for the default model.
func (m *Model) Export() []float32 {
	if !m.Fitted {
		return nil
	}
	values := []float32{modelVersion}
	for _, weight := range m.weights() {
		values = append(values, *weight)
	}
	return values
}

// ImportModel reverses Export. Weights of an unknown version give the default
// model, which serves until the next refresh.
func ImportModel(values []float32) *Model {
	m := &Model{Fitted: true}
	weights := m.weights()
	if len(values) != 1+len(weights) || values[0] != modelVersion {
		return DefaultModel()
	}
	for i, weight := range weights {
		*weight = values[1+i]
	}
	return m
}

// Package experiment splits people between ranking variants.
package experiment

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"lbs/api/lbsv1"
	"lbs/index/event"
)

// Experiment is an A/B test. Nil is none.
type Experiment struct {
	// Name seeds the split, so a new one deals people out afresh.
	Name string `json:"name"`
	// Sorts, if any, limits it to the requests that ask for one of them.
	Sorts    []Sort    `json:"sorts"`
	Variants []Variant `json:"variants"`

	total float64
}

// Variant is how one share of the people is answered.
type Variant struct {
	Name string `json:"name"`
	// Weight is its share, relative to the others'. Absent means 1.
	Weight *float64 `json:"weight"`
	// Sort, if set, replaces the request's, unless the rest of the request needs that.
	Sort *Sort `json:"sort"`
	// Filter, if set, applies beside the request's.
	Filter string `json:"filter"`
	// DefaultWeights ranks personal answers without the model that refresh has fitted.
	DefaultWeights bool `json:"default_weights"`
	// DistanceWeight, if set, replaces that setting in personal answers.
	DistanceWeight *float64 `json:"distance_weight"`
}

// Sort is a sort by its name.
type Sort lbsv1.Sort

// UnmarshalText reads a name in either case.
func (s *Sort) UnmarshalText(text []byte) error {
	number, known := lbsv1.Sort_value[strings.ToUpper(string(text))]
	*s = Sort(number)
	if !known {
		return fmt.Errorf("the sort %q is not nearest, best or personal", text)
	}
	return nil
}

const (
	maxNameBytes = 64
	maxVariants  = 32
	maxWeight    = 1e9
)

// Parse reads an experiment's JSON.
func Parse(data []byte) (*Experiment, error) {
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	e := new(Experiment)
	if err := decoder.Decode(e); err != nil {
		return nil, fmt.Errorf("%w\nAn experiment looks like %s", explain(err, data), sample)
	}
	switch {
	case decoder.More():
		return nil, errors.New("there is more after the experiment: a server runs one at a time")
	case e.Name == "":
		return nil, errors.New(`the experiment needs a "name"`)
	case len(e.Variants) > maxVariants:
		return nil, fmt.Errorf("there are %d variants; the limit is %d", len(e.Variants), maxVariants)
	}
	for i := range e.Variants {
		v := &e.Variants[i]
		if v.Weight == nil {
			v.Weight = new(1.0)
		}
		repeated := slices.ContainsFunc(e.Variants[:i], func(other Variant) bool { return other.Name == v.Name })
		if v.Name == "" || len(v.Name) > maxNameBytes || repeated {
			return nil, fmt.Errorf(`variant %d needs a "name" of its own, of at most %d bytes`, i+1, maxNameBytes)
		}
		if *v.Weight < 0 || *v.Weight > maxWeight {
			return nil, fmt.Errorf("the weight of %q is outside 0 to %.0f", v.Name, maxWeight)
		}
		e.total += *v.Weight
	}
	if e.total == 0 {
		return nil, errors.New(`the experiment needs "variants", one with a weight above 0`)
	}
	return e, nil
}

const sample = `{"name": "spring", "variants": [{"name": "control", "weight": 9}, {"name": "quality", "sort": "best"}]}`

// explain gives a fault of the JSON its line, and spares the reader Go's types.
func explain(err error, data []byte) error {
	line := func(offset int64) int { return 1 + bytes.Count(data[:min(int(offset), len(data))], []byte("\n")) }
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d: %w", line(syntax.Offset), err)
	}
	if kind, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("line %d: %s cannot be a JSON %s", line(kind.Offset), cmp.Or(kind.Field, "the experiment"), kind.Value)
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the JSON ends too soon")
	}
	return err
}

// Apply changes a request as its user's variant says, and returns that
// variant. Outside the experiment it is the zero one.
func (e *Experiment) Apply(request *lbsv1.NearbyRequest) Variant {
	if e == nil || event.IsPlaceholder(request.UserId) || len(e.Sorts) > 0 && !slices.Contains(e.Sorts, Sort(request.Sort)) {
		return Variant{}
	}
	v := e.variantOf(request.UserId)
	if v.Sort != nil && !needsItsSort(request) {
		request.Sort = lbsv1.Sort(*v.Sort)
	}
	if v.Filter != "" && strings.TrimSpace(request.Filter) != "" {
		request.Filter = "(" + request.Filter + ") AND (" + v.Filter + ")"
	} else if v.Filter != "" {
		request.Filter = v.Filter
	}
	return *v
}

func needsItsSort(request *lbsv1.NearbyRequest) bool {
	return request.ExcludeVisited || request.MaxVisited != nil || request.OrderBy != ""
}

// Control returns the variant that the others are compared with: the one named "control", or else the first.
func (e *Experiment) Control() string {
	return e.Variants[max(0, slices.IndexFunc(e.Variants, func(v Variant) bool { return strings.EqualFold(v.Name, "control") }))].Name
}

// Share returns the share of the people that a variant gets.
func (e *Experiment) Share(variant int) float64 { return *e.Variants[variant].Weight / e.total }

// variantOf must never change its hash: that would move people during a test.
func (e *Experiment) variantOf(user string) *Variant {
	point := float64(xxhash.Sum64String(e.Name+"\x00"+user)>>11) / (1 << 53) * e.total
	for i := range e.Variants {
		point -= *e.Variants[i].Weight
		if point < 0 {
			return &e.Variants[i]
		}
	}
	return &e.Variants[len(e.Variants)-1]
}

package experiment

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"lbs/api/lbsv1"
)

const example = `{"name": "spring", "sorts": ["personal"], "variants": [
	{"name": "control", "weight": 3}, {"name": "plain", "sort": "best", "filter": "rating > 4"}, {"name": "off", "weight": 0}]}`

func TestSplitIsStableAndByWeight(t *testing.T) {
	first, err := Parse([]byte(example))
	if err != nil {
		t.Fatal(err)
	}
	renamed, _ := Parse([]byte(strings.Replace(example, "spring", "summer", 1)))
	const people = 20000
	counts, moved := map[string]float64{}, 0.0
	for i := range people {
		user := fmt.Sprint(i)
		counts[first.variantOf(user).Name]++
		if renamed.variantOf(user).Name != first.variantOf(user).Name {
			moved++
		}
	}
	// The exact count pins the hash, which must survive upgrades.
	if counts["control"] != 15023 || math.Abs(counts["plain"]/people-0.25) > 0.01 || counts["off"] != 0 || math.Abs(moved/people-0.375) > 0.015 {
		t.Fatalf("got %v; %v moved in the next experiment", counts, moved)
	}
}

func TestApply(t *testing.T) {
	e, _ := Parse([]byte(strings.Replace(example, `"weight": 3`, `"weight": 0`, 1)))
	inside := &lbsv1.NearbyRequest{UserId: "u", Sort: lbsv1.Sort_PERSONAL, Filter: "price < 9 OR tags:a"}
	if e.Apply(inside).Name != "plain" || inside.Sort != lbsv1.Sort_BEST || inside.Filter != "(price < 9 OR tags:a) AND (rating > 4)" {
		t.Errorf("got %v", inside)
	}
	for _, outside := range []*lbsv1.NearbyRequest{{UserId: "u"}, {Sort: lbsv1.Sort_PERSONAL}} {
		if e.Apply(outside).Name != "" || outside.Filter != "" {
			t.Errorf("got %v", outside)
		}
	}
}

func TestRefusals(t *testing.T) {
	for text, reason := range map[string]string{
		`{"variants":[{"name":"a"}]}`: `"name"`,
		``:                            "ends too soon",
		`[]`:                          "the experiment cannot be a JSON array",
		"{\n\"name\":1}":              "line 2: name",
		`{"name":"x"}`:                `"variants"`,
		`{"name":"x","variants":[{"name":"a"},{"name":"a"}]}`:  "variant 2",
		`{"name":"x","variants":[{"name":"a","weight":-1}]}`:   "weight",
		`{"name":"x","variants":[{"name":"a","sort":"fast"}]}`: "fast",
		`{"name":"x","variants":[{"name":"a","share":1}]}`:     "share",
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(example))
	f.Fuzz(func(t *testing.T, data []byte) {
		if e, err := Parse(data); err == nil && e.variantOf("u").Name == "" {
			t.Fatal("a variant has no name")
		}
	})
}

package mask

import (
	"slices"
	"testing"
)

func FuzzParse(f *testing.F) {
	f.Add("price, ratingCount,attributes.`a,b`,attributes.c")
	f.Fuzz(func(t *testing.T, text string) {
		m, err := Parse(text)
		if err != nil {
			return
		}
		// A path at the start changes nothing about the rest.
		wider, err := Parse("name," + text)
		if err == nil && (wider.Fields != m.Fields|Name || !slices.Equal(wider.Attributes, m.Attributes)) || slices.Contains(m.Attributes, "") {
			t.Errorf("it is %+v, and with the name %+v", m, wider)
		}
	})
}

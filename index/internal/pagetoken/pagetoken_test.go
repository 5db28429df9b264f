package pagetoken

import (
	"math"
	"testing"
)

func FuzzToken(f *testing.F) {
	f.Add(uint64(1), uint8(2), int64(-5), 53.2, "酒店")
	f.Fuzz(func(t *testing.T, query uint64, part uint8, time int64, cost float64, text string) {
		token := (&Token{part, Position{cost, text}, time, text, []string{text}}).Encode(query)
		got, err := Decode(query, token)
		if err != nil || got.Part != part || got.Time != time || got.Last.ID != text || got.Reading != text || got.Promoted[0] != text || math.Float64bits(got.Last.Cost) != math.Float64bits(cost) {
			t.Fatalf("got %v, %v", got, err)
		}
		if _, err := Decode(query+1, token); err == nil {
			t.Fatal("a token passed for another query")
		}
		if _, err := Decode(query, text); err == nil {
			t.Fatal("a made-up token passed")
		}
	})
}

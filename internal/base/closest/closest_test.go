package closest_test

import (
	"testing"

	"lbs/internal/base/closest"
)

func TestTo(t *testing.T) {
	names := []string{"hostel", "hotel", "Coffee Shop", "中餐厅", "stars"}
	for typed, want := range map[string]string{
		"hotels": "hotel", "HOTLE": "hotel", "hostle": "hostel", "coffee": "Coffee Shop", "中餐馆": "中餐厅", "star": "stars", "museum": "",
	} {
		if got := closest.To(typed, names); got != want {
			t.Errorf("%q is closest to %q; want %q", typed, got, want)
		}
	}
}

func TestIsSlip(t *testing.T) {
	if !closest.IsSlip("raitng", "rating") || closest.IsSlip("ranking", "rating") || closest.IsSlip("alt", "lat") {
		t.Error("only raitng is a slip")
	}
}

package hours

import (
	"testing"
	"time"

	"lbs/grid"
	"lbs/internal/hours/holiday"
)

// BenchmarkIsOpen is what a search pays for each resource, once its text and district are remembered.
func BenchmarkIsOpen(b *testing.B) {
	text := []byte("Mo-Th 10:00-22:00; Fr-Su 10:00-02:00")
	position := grid.MustPoint(30.66, 104.06)
	now := time.Date(2027, 2, 1, 4, 0, 0, 0, time.UTC)
	for b.Loop() {
		if place, err := Of(&Attributes{Text: text}, position, holiday.BuiltIn()); err != nil || !place.IsOpen(now) {
			b.Fatal("it is not open", err)
		}
	}
}

func BenchmarkParse(b *testing.B) {
	for b.Loop() {
		if _, err := parse("Mo-Th 10:00-22:00; Fr-Su 10:00-02:00"); err != nil {
			b.Fatal(err)
		}
	}
}

package service

import (
	"testing"
	"time"

	"lbs/api/lbsv1"
)

// Santiago's clocks went from 00:00 to 01:00 on 2024-09-08.
func TestDaysAreWholeWhereClocksSkipMidnight(t *testing.T) {
	for _, c := range []struct{ from, to, want string }{
		{"", "2024-09-07", "09-01 00:00 to 09-08 01:00"},
		{"2024-09-08", "2024-09-08", "09-08 01:00 to 09-09 00:00"},
	} {
		from, until, err := spanOf(&lbsv1.Days{From: c.from, To: c.to, Timezone: "America/Santiago"})
		text := func(t time.Time) string { return t.Format("01-02 15:04") }
		if got := text(from) + " to " + text(until); got != c.want || err != nil {
			t.Errorf("got %s (%v), want %s", got, err, c.want)
		}
	}
}

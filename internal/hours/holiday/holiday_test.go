package holiday

import (
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"
)

func date(t *testing.T, text string) time.Time {
	t.Helper()
	parsed, err := time.Parse(time.DateOnly, text)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func TestCorrectionsOutrankTheBuiltInDays(t *testing.T) {
	table := NewTable([]Correction{
		{"DE-BY", "2027-08-09", Ordinary}, {"DE", "2027-08-09", DayOff}, {"DE", "2027-01-01", Ordinary}, {"US-MA", "2027-04-19", DayOff},
	})
	for _, c := range []struct {
		country, region, date string
		want                  Kind
	}{
		{"CN", "", "2026-10-01", DayOff}, {"CN", "", "2026-10-10", Working}, {"CN", "ZJ", "2026-10-11", Ordinary},
		{"DE", "", "2027-08-09", DayOff}, {"DE", "HH", "2027-08-09", DayOff}, {"DE", "BY", "2027-08-09", Ordinary}, {"DE", "BY", "2027-01-01", Ordinary},
		{"US", "MA", "2027-04-19", DayOff}, {"US", "MA", "2027-11-25", DayOff}, {"US", "", "2027-04-19", Ordinary},
		{"DK", "", "2027-03-28", DayOff}, {"MX", "", "2027-02-01", DayOff}, {"KR", "", "2027-01-01", Ordinary},
	} {
		if got := table.Of(c.country, c.region).On(date(t, c.date)); got != c.want {
			t.Errorf("%+v is %s", c, got)
		}
	}
	if got := BuiltIn().Of("DE", "").On(date(t, "2027-01-01")); got != DayOff {
		t.Errorf("a correction reached the built-in table: %s", got)
	}
}

func TestEveryCalendarAnswersForAnyYear(t *testing.T) {
	for p, calendar := range BuiltIn().calendars {
		for _, year := range []int{0, 1970, 2200, 9999} {
			calendar.in(year)
		}
		if days := calendar.in(2027); len(days) < 7 {
			t.Errorf("%v has only %v", p, days)
		}
	}
}

func TestAWarningComesBeforeChinasListEnds(t *testing.T) {
	if got := BuiltIn().Warnings(date(t, "2026-12-31")); got != nil {
		t.Errorf("with the next year known: %s", got)
	}
	late := date(t, "2098-12-01")
	if got := BuiltIn().Warnings(late); len(got) != 1 || !strings.Contains(got[0], "2099") {
		t.Errorf("with the next year unknown: %q", got)
	}
	if got := NewTable([]Correction{{"CN", "2099-10-01", DayOff}}).Warnings(late); got != nil {
		t.Errorf("with the next year added: %s", got)
	}
}

// Chile's clocks skipped the midnight that began 7 September 2025, which is Brazil's national day.
func TestHolidaysDoNotDependOnTheServersZone(t *testing.T) {
	const zone = "America/Santiago"
	if os.Getenv("TZ") != zone {
		// A process reads its zone only once.
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), "TZ="+zone)
		if output, err := child.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
		return
	}
	for day, want := range map[string]Kind{"2025-09-06": Ordinary, "2025-09-07": DayOff} {
		if got := BuiltIn().Of("BR", "").On(date(t, day)); got != want {
			t.Errorf("%s is %s, want %s", day, got, want)
		}
	}
}

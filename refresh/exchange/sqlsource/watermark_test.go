package sqlsource

import (
	"encoding/json"
	"errors"
	"fmt"
	"testing"
	"time"

	"lbs/refresh/exchange/input"
)

// reading is one that meets a value.
type reading struct {
	began        time.Time
	took, oldest time.Duration
	value        any
	sqlType      string
	zone         string
}

// after returns the watermark that the reading leaves, and where the next begins.
func (r reading) after(t *testing.T, stored string) (watermark string, floor any) {
	t.Helper()
	s, err := New(Options{URL: "sqlserver://host/db", Query: "SELECT 1", Overlap: time.Minute, Reading: input.Options{Timezone: r.zone}})
	if err != nil {
		t.Fatal(err)
	}
	s.began = r.began
	s.ended = r.began.Add(r.took)
	s.oldest = r.oldest
	err = errors.Join(json.Unmarshal([]byte(stored), &s.from), s.highest.raise(r.value, r.sqlType))
	watermark = s.Watermark()
	var next Source[int]
	if err := errors.Join(err, json.Unmarshal([]byte(watermark), &next.from)); err != nil {
		t.Fatal(err)
	}
	return watermark, next.from.floor(time.Minute)
}

func TestWhereTheNextReadingOfTimesBegins(t *testing.T) {
	at := func(day, hour, minute int) time.Time { return time.Date(2024, 10, day, hour, minute, 0, 0, time.UTC) }
	later := at(30, 0, 0)
	for name, c := range map[string]struct {
		reading
		want time.Time
	}{
		"an ordinary one":      {reading{began: later, value: at(20, 2, 50), zone: "Europe/Berlin"}, at(20, 2, 49)},
		"the repeated hour":    {reading{began: later, value: at(27, 2, 50), zone: "Europe/Berlin"}, at(27, 1, 49)},
		"a time with its zone": {reading{began: later, value: at(27, 2, 50), sqlType: "DATETIMEOFFSET"}, at(27, 2, 49)},
		"a night in any zone":  {reading{began: later, value: at(20, 2, 50)}, at(20, 1, 49)},
		"a long scan":          {reading{began: later, took: 10 * time.Minute, value: at(20, 12, 30)}, at(20, 12, 19)},
		"a long transaction":   {reading{began: later, oldest: 10 * time.Minute, value: at(20, 12, 30)}, at(20, 12, 20)},
		"a row dated ahead":    {reading{began: at(20, 4, 0), value: at(20, 20, 0), zone: "Asia/Shanghai"}, at(20, 11, 59)},
	} {
		if _, floor := c.after(t, "{}"); !c.want.Equal(floor.(time.Time)) {
			t.Errorf("after %s it is %v, want %v", name, floor, c.want)
		}
	}
}

func TestACountIsTrustedOnceEarlierTransactionsHaveEnded(t *testing.T) {
	stored := `{"number":5}`
	for _, c := range []struct {
		second, oldest, value, floor int
	}{
		{0, 0, 10, 5}, {30, 0, 20, 5}, {61, 0, 30, 10}, {200, 150, 40, 10}, {300, 0, 50, 30},
	} {
		var floor any
		r := reading{began: time.Unix(int64(1e9+c.second), 0), took: time.Second, oldest: time.Duration(c.oldest) * time.Second, value: c.value}
		if stored, floor = r.after(t, stored); fmt.Sprint(floor) != fmt.Sprint(c.floor) {
			t.Errorf("after %+v it is %v", c, floor)
		}
	}
	if _, floor := (reading{value: []byte{9}, sqlType: "BINARY"}).after(t, "{}"); floor != nil {
		t.Errorf("a first reading's rowversion %v is trusted at once", floor)
	}
}

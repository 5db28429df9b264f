package hours

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"lbs/grid"
	"lbs/internal/hours/holiday"
	"lbs/internal/testkit/seed"
)

func placeIn(t testing.TB, text, zone string) Place {
	t.Helper()
	place, err := Of(&Attributes{Text: []byte(text), Zone: []byte(zone)}, grid.Point{}, holiday.BuiltIn())
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return place
}

func moment(t testing.TB, text string) time.Time {
	t.Helper()
	at, err := time.Parse("2006-01-02 15:04Z07", text)
	if err != nil {
		t.Fatal(err)
	}
	return at
}

// week describes the open spans of a week in UTC, from a Monday.
func week(place Place, monday time.Time) string {
	var spans []string
	end := monday.Add(Horizon)
	for at := monday; at.Before(end); {
		next, _ := place.NextChange(at)
		if next.After(end) {
			next = end
		}
		if place.IsOpen(at) {
			spans = append(spans, at.UTC().Format("Mon 15:04")+next.UTC().Format("-Mon 15:04"))
		}
		at = next
	}
	return strings.Join(spans, ", ")
}

func TestAWeekOfHours(t *testing.T) {
	for want, texts := range map[string][]string{
		"Mon 00:00-Mon 00:00": {"24/7", "00:00-24:00", "Mo-Su 00:00-00:00", "24小时营业", "Open 24 hours", "Mo-Su", "全天开放", "周一至周日 全天", "24/7; PH off"},
		"":                    {"off", "closed", "暂停营业", "PH 10:00-12:00", "SH Mo-Fr 10:00-12:00", "2020 10:00-12:00"},
		"Sat 09:00-Sat 18:00, Sun 09:00-Sun 18:00": {
			"Sa-Su 09:00-18:00", "sa,SU 9:00 – 18:00;", "Sat-Sunday: 09:00-18:00", "PH,Sa,Su 09:00-18:00 open \"ring\"", "09:00-18:00; Mo-Fr off",
			"周六至周日 09:00-18:00", "周六、周日：０９：００～１８：００", "周末及节假日 9点到18点", "星期六日 上午9:00-下午6:00", "营业时间：周六至日 09:00-18:00(17:30停止入场)",
			"09:00-18:00 工作日休息", "09:00-18:00（周一至周五闭馆，法定节假日除外）", "Sa 09:00-18:00 Su 09:00-18:00", "Sa-Su 09:00-18:00 || \"by appointment\"",
			"Jan Sa-Su 09:00-18:00; Feb-Dec 10:00-11:00", "Jan 10,11 09:00-18:00", "Jan 10-11 09:00-18:00", "week 2 Sa,Su 09:00-18:00", "Sa[2],Su[-3] 09:00-18:00",
			"11月1日-3月31日 周六,周日 09:00-18:00；4月-10月 08:00-20:00", "11-01至03-31 周末 09:00-18:00", "2025 Dec 20-Jan 12: Sa-Su 09:00-18:00",
		},
		"Mon 11:00-Mon 14:00, Mon 17:00-Mon 22:30": {
			"Mo 11:00-14:00,17:00-22:30", "Mo 11:00-14:00 17:00-22:30", "Mo 11:00-14:00, Mo 17:00-22:30", "Mo 11:00-22:30; 14:00-17:00 off",
			"Monday\n11:00-14:00\n17:00-22:30\nTuesday\nClosed", "Monday: 11:00\u202fAM\u2009–\u20092:00\u202fPM, 5:00\u2009–\u200910:30\u202fPM | Tuesday: Closed",
			"周一 11:00-14:00；周一 17:00-22:30", "周一\u300011:00-14:00\n17:00-22:30", "每周一 中午11点-下午2点，晚上5点-晚上10点半",
			"周一 11:00-22:30，14:00-17:00休息", "Mo 11:00-22:30, 14:00-17:00 off", "Mon 11am-2pm; 5pm-10:30pm",
		},
		"Mon 08:00-Mon 18:30, Fri 06:00-Sat 01:00": {
			`{"Monday": "8:0-18:30", "Friday": "6:0-1:0"}`, `{'Monday': ['8AM-6:30PM'], 'Friday': ['6AM-1AM'], 'Saturday': ['Closed']}`,
			`["Monday: 8:00 AM \u2013 6:30 PM", "Friday: 6:00\u202fAM – 1:00 AM", "Saturday: Closed"]`, `["星期一: 08:00–18:30", "星期五: 06:00–01:00"]`,
			"Mon 8:00 AM - 6:30 PM\nFri 6:00 AM - 1:00 AM (Next day)", "周一 08:00-18:30；周五 06:00-01:00（次日）；周六 全天关闭",
			"Mo 8.00-18.30; Fr 6.00-1.00", "Mo 8:00-18:30; Fr 6:00-1:00",
		},
		"Fri 11:00-Sat 02:00": {"Fr 11:00-2:00"},
		"Fri 09:00-Sat 05:00": {"Fr 09:00-05:00", "Fr 9:00-5:00 (next day)", "Fr 9am-5am"},
		"Wed 00:00-Thu 00:00": {"星期二: 休息\n星期三: 24 小时营业", `{"Wednesday": "0:0-0:0"}`},
		"Fri 22:00-Sat 02:00": {"Fr 22:00-02:00", "Fr 22:00-26:00", "周五 22:00-次日02:00", "周五 22:00-凌晨2点", "周五 22:00-次日凌晨2:00；周六休息"},
		"Fri 08:00-Sat 09:00": {"周五 08:00-次日09:00"},
		// A night belongs to the day on which it begins, unless its very hours are closed.
		"Fri 22:00-Sat 00:00, Sat 12:00-Sat 14:00": {"Fr 22:00+; Sa 12:00-14:00", "Fr 22:00-02:00; Sa 12:00-14:00; Sa 00:00-06:00 off"},
		"Fri 22:00-Sat 02:00, Sat 12:00-Sat 14:00": {
			"Fr 22:00-02:00; Sa 12:00-14:00", "Fr-Sa 22:00-02:00; Sa 12:00-14:00", "Sa 12:00-14:00; Fr 22:00-02:00", "Fr 22:00-02:00, Sa 12:00-14:00",
			"周五 22:00-02:00；周六 12:00-14:00", "Fri 10pm-2am, Sat noon-2pm", "22:00-02:00 (Fr), 12:00-14:00 (Sa)", "Fr-Su 22:00-02:00; Sa 12:00-14:00; Su off",
		},
		"Mon 10:00-Mon 12:00": {
			"Mo-Tu 10:00-12:00; Tu unknown", "Mo-Tu 10:00-12:00; Tu \"evenings\"", "Mo 08:00-20:00; Mo 10:00-12:00", "Mo-Tu 10:00-12:00; Tu 14:00-15:00 unknown",
			"10:00-12:00 (Mo)", "10:00-12:00 周一", "Mo, 10:00-12:00", "Mondays 10-12pm", "Mon. 10 a.m. to noon", "Jan Mo 10:00-12:00", "Mo Dec-Nov 10:00-12:00",
			"10:00-12:00, closed Tues-Sun", "Mo,Su 10:00-12:00; Su PH off", "Mo 10:00+,11:00-12:00",
		},
		// What follows || fills the times that are closed, and not only the days.
		"Mon 08:00-Mon 12:00, Mon 13:00-Mon 18:00": {"Mo 10:00-14:00, Mo 12:00-13:00 unknown || Mo 08:00-18:00"},
	} {
		for _, text := range texts {
			if got := week(placeIn(t, text, "UTC"), moment(t, "2026-01-05 00:00Z")); got != want {
				t.Errorf("%s is open %s, want %s", text, got, want)
			}
		}
	}
}

func TestDates(t *testing.T) {
	for selector, days := range map[string]struct{ in, out string }{
		"Dec 24-Jan 02":                {"2026-12-24 2027-01-02 2028-12-31", "2026-12-23 2027-01-03"},
		"Nov-Feb":                      {"2026-11-01 2028-02-29", "2027-03-01 2026-10-31"},
		"Feb 29":                       {"2028-02-29", "2027-02-28 2027-03-01 2027-06-01"},
		"easter -3 days-easter +1 day": {"2026-04-02 2026-04-06 2027-03-28 2038-04-25", "2026-04-01 2026-04-07"},
		"2026-2027":                    {"2026-01-01 2027-12-31", "2025-12-31 2028-01-01"},
		"2026 Dec 30-2027 Jan 02":      {"2027-01-01", "2026-01-01 2027-12-31"},
		"week 1-53/2":                  {"2026-01-01 2026-01-12", "2026-01-05"},
		"Su[-1]":                       {"2026-05-31 2026-02-22", "2026-05-24"},
	} {
		place := placeIn(t, selector+" 10:00-14:00", "UTC")
		for _, date := range strings.Fields(days.in + " " + days.out) {
			if got := place.IsOpen(moment(t, date+" 12:00Z")); got != strings.Contains(days.in, date) {
				t.Errorf("%s on %s: open is %v", selector, date, got)
			}
		}
	}
}

func TestWhatIsNotUnderstoodIsNotGuessed(t *testing.T) {
	for _, text := range []string{
		" ", ";", "by appointment", `"by appointment"`, `Tu-Sa "evenings"`, "unknown", "详询商家", "sunrise-sunset", "Mo 10:00", "9-18", "周一至周五",
		"Closed Mondays, 10am-6pm",
		"09:00-18:00 Mo-Fr 10:00-14:00 Sa", "25:00-26:00", "10:60-12:00", "10:00-49:00", "Mo-", "Dec 32 off", "13月 10:00-12:00",
		"Dec 24-02 off", "Su[6] off", `10:00-12:00 "open`, "10:00-22:00(冬季提前关门)", "下午2点-6点", "周一闭馆；09:00-17:00", "Montag 10:00-12:00",
		"Mo-Fr 09:00-18:00; Sa", "Mo-Fr 09:00-18:00; Mo-Fr PH off", "09:00-18:00\nSaturday\n10:00-14:00", "PH: We,Fr", "Jan 20-Jan Su[-1]", "2014-2012", "|| open", "13:00 AM-2 PM",
		"Mon-Fri 9:00-5:00", "周一至周五 8:30-12:00,1:30-5:30", "11:00-2:00, 5:00-10:00", "Su 1:00-5:00", "9点-5点",
		"01.05-30.09 10:00-18:00", "[]", `{"open": "09:00", "close": "18:00"}`, `{"Monday": "", "Tuesday": "09:00-18:00"}`,
		strings.Repeat("10:00-12:00,", 100) + "13:00-14:00",
	} {
		if _, err := (&Attributes{Text: []byte(text)}).Check(); err == nil {
			t.Errorf("%q was understood", text)
		}
	}
	for _, name := range []string{"Local", "Beijing", "../etc/passwd"} {
		if _, err := Of(&Attributes{Text: []byte("10:00-12:00"), Zone: []byte(name)}, grid.Point{}, holiday.BuiltIn()); err == nil {
			t.Errorf("the zone %q was understood", name)
		}
	}
}

func TestNextChange(t *testing.T) {
	for _, c := range []struct {
		text, at, want string
		stated         bool
	}{
		{"20:00-04:00", "2026-03-28 23:00+01", "2026-03-29 04:00+02", true},
		// 02:30 does not come in spring, and comes twice in autumn.
		{"20:00-02:30", "2026-03-28 23:00+01", "2026-03-29 03:00+02", true},
		{"20:00-02:30", "2026-10-24 23:00+02", "2026-10-25 02:30+02", true},
		{"20:00-02:30", "2026-10-25 02:45+02", "2026-10-25 02:00+01", true},
		{"Mo-Fr 00:00-24:00", "2040-12-31 12:00+01", "2041-01-05 00:00+01", true},
		{"18:00+", "2026-01-05 19:00+01", "2026-01-06 00:00+01", false},
		{"Jan 24/7", "2026-01-05 19:00+01", "2026-01-12 19:00+01", false},
	} {
		got, stated := placeIn(t, c.text, "Europe/Copenhagen").NextChange(moment(t, c.at))
		if !got.Equal(moment(t, c.want)) || stated != c.stated {
			t.Errorf("%s at %s: %v, %v", c.text, c.at, got, stated)
		}
	}
}

func TestZonesOfPositions(t *testing.T) {
	for want, positions := range map[string][][2]float64{
		"Asia/Shanghai":     {{31.23, 121.47}, {43.82, 87.62}, {39.47, 75.99}, {29.65, 91.13}, {50.245, 127.49}},
		"Asia/Yakutsk":      {{50.262, 127.53}},
		"Europe/Copenhagen": {{55.68, 12.57}, {56.036, 12.613}},
		"Europe/Stockholm":  {{65.835, 24.13}},
		"Europe/Helsinki":   {{65.848, 24.148}},
		"America/Phoenix":   {{33.45, -112.07}},
	} {
		for _, p := range positions {
			if got, err := zoneAt(grid.MustPoint(p[0], p[1])); err != nil || got.location.String() != want {
				t.Errorf("%v is in %+v, %v; want %s", p, got, err, want)
			}
		}
	}
	random := seed.Rand(t)
	everywhere := []grid.Point{grid.MustPoint(90, 0), grid.MustPoint(-90, 180), grid.MustPoint(0, -180)}
	for range 300 {
		everywhere = append(everywhere, grid.MustPoint(180*random.Float64()-90, 360*random.Float64()-180))
	}
	for _, p := range everywhere {
		if _, err := zoneAt(p); err != nil {
			t.Errorf("%v: %v", p, err)
		}
	}
}

func TestAFullMemoStillAnswers(t *testing.T) {
	var m memo[string]
	for i := range 3 * memoSets * memoWays {
		key := fmt.Sprint(i % (2 * memoSets * memoWays))
		if got, _ := m.get([]byte(key), func(key string) (string, error) { return "of " + key, nil }); got != "of "+key {
			t.Fatalf("%s gave %s", key, got)
		}
	}
}

func TestAPlaceIsOpenOnlyInTheHoursThatItEverIs(t *testing.T) {
	random := seed.Rand(t)
	if got := placeIn(t, "Mo 09:00-11:30; Dec 24 23:00-01:00", "Asia/Shanghai").Ever(); got != 0b111<<1|0b11<<15 {
		t.Errorf("it is open in the hours %024b", got)
	}
	for _, zone := range []string{"Asia/Kathmandu", "Europe/Copenhagen", "Africa/Casablanca", "Pacific/Apia", "Pacific/Pago_Pago", "Australia/Lord_Howe"} {
		for _, text := range []string{"24/7", "Su 00:00-00:10", "Fr 22:15-02:45; Sa 12:00-14:00", "Apr-Oct 23:30+; Mo off"} {
			place := placeIn(t, text, zone)
			for range 5000 {
				if at := time.Unix(random.Int64N(1<<32), 0); place.IsOpen(at) && place.Ever()&HourAt(at) == 0 {
					t.Fatalf("%s in %s is open at %v, outside the hours %024b", text, zone, at, place.Ever())
				}
			}
		}
	}
}

// Whatever is understood, NextChange is the first minute at which IsOpen differs.
func FuzzHours(f *testing.F) {
	for _, text := range []string{
		"Mo-Fr 08:00-12:00,13:00-02:00; Sa 10:00+; PH off", "Dec 24-Jan 02 off || 24/7", "easter -1 day,2026 Mar 29 week 1-53/2 Su[1-2,-1] 01:30-26:30 \"x\"",
		"4月1日-10月31日 周一至五 上午9点半-次日02:00（周三闭馆）", "24/7; 02:15-02:45 off, Su unknown",
	} {
		f.Add(text, moment(f, "2026-03-28 22:00Z").Unix())
	}
	f.Fuzz(func(t *testing.T, text string, seconds int64) {
		place, err := Of(&Attributes{Text: []byte(text), Zone: []byte("Europe/Copenhagen"), Country: []byte("DK")}, grid.Point{}, holiday.BuiltIn())
		if err != nil {
			return
		}
		// Before 1970 the zone was not a whole number of minutes from UTC.
		start := time.Unix(seconds&(1<<33-1), 0).Truncate(time.Minute)
		open := place.IsOpen(start)
		want := start
		for place.IsOpen(want) == open && want.Sub(start) < Horizon {
			want = want.Add(time.Minute)
		}
		if got, _ := place.NextChange(start); !got.Equal(want) {
			t.Fatalf("from %v it changes at %v, not %v", start, want, got)
		}
	})
}

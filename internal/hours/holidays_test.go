package hours

import (
	"os"
	"strings"
	"testing"
	"time"

	"lbs/grid"
	"lbs/internal/hours/holiday"
)

var (
	berlin   = grid.MustPoint(52.52, 13.40)
	newYork  = grid.MustPoint(40.75, -73.99)
	shanghai = grid.MustPoint(31.23, 121.47)
	seoul    = grid.MustPoint(37.57, 126.98)
	sydney   = grid.MustPoint(-33.87, 151.0)
)

func TestOrdinaryHours(t *testing.T) {
	cities := map[string]grid.Point{"Europe/Berlin": berlin, "America/New_York": newYork, "Asia/Shanghai": shanghai}
	file, err := os.ReadFile("testdata/hours.tsv")
	if err != nil {
		t.Fatal(err)
	}
	for _, line := range strings.Split(strings.TrimSpace(string(file)), "\n")[1:] {
		cells := strings.Split(line, "\t")
		place, err := Of(&Attributes{Text: []byte(strings.ReplaceAll(cells[0], `\n`, "\n"))}, cities[cells[1]], holiday.BuiltIn())
		if err != nil {
			t.Fatalf("%s: %v", line, err)
		}
		at, err := time.ParseInLocation("2006-01-02 15:04", cells[2], place.zone.location)
		if err != nil || place.IsOpen(at) != (cells[3] == "open") {
			t.Errorf("%s does not hold: %v", line, err)
		}
	}
}

func TestHolidays(t *testing.T) {
	corrected := holiday.NewTable([]holiday.Correction{{Place: "KR", Date: "2027-03-01", Kind: holiday.DayOff}})
	for _, c := range []struct {
		text, country, region string
		position              grid.Point
		open, closed          string
	}{
		{"24/7; PH off", "", "", berlin, "2027-01-06 2027-11-25", "2027-01-01 2027-03-26"},
		{"24/7; PH off", "", "DE-BY", berlin, "2027-01-05", "2027-01-06"},
		{"24/7; PH off", "Germany", "by", berlin, "2027-01-05", "2027-01-06"},
		{"24/7; PH off", "usa", "", berlin, "2027-03-26", "2027-11-25 2027-07-05 2027-12-31"},
		{"24/7; PH off", "", "", sydney, "2027-03-08", "2027-10-04"},
		{"24/7; PH off", "", "", seoul, "2027-01-01", "2027-03-01"},
		{"PH -1 day 10:00-14:00", "", "", berlin, "2027-03-25", "2027-03-26"},
		{"PH Mo-Fr 10:00-14:00", "", "", berlin, "2027-03-26", "2027-03-25 2027-05-01"},
		{"Su,PH 10:00-14:00", "DK", "", berlin, "2027-03-28 2027-03-29", "2027-03-30"},
		{"工作日 09:00-17:00，周末休息", "", "", shanghai, "2026-10-10 2026-10-09", "2026-10-01 2026-10-11"},
		{"工作日 06:00-09:00；周末 10:00-16:00", "", "", shanghai, "2026-10-01 2026-10-11", "2026-10-10"},
		{"周一至周五 06:00-09:00；周末 10:00-16:00", "", "", shanghai, "2026-10-10", "2026-10-01"},
		{"09:00-17:00（周一闭馆，法定节假日除外）", "", "", shanghai, "2026-10-05 2026-10-13", "2026-10-12"},
		{"09:00-17:00，周一闭馆，节假日照常开放", "", "", shanghai, "2026-10-05", "2026-10-12"},
		{"周一至周五（节假日除外）09:00-17:00", "", "", shanghai, "2026-10-12", "2026-10-05"},
	} {
		place, err := Of(&Attributes{Text: []byte(c.text), Zone: []byte("UTC"), Country: []byte(c.country), Region: []byte(c.region)}, c.position, corrected)
		if err != nil {
			t.Fatalf("%+v: %v", c, err)
		}
		for _, date := range strings.Fields(c.open + " " + c.closed) {
			if got := place.IsOpen(moment(t, date+" 12:00Z")); got != strings.Contains(c.open, date) {
				t.Errorf("%+v on %s: open is %v", c, date, got)
			}
		}
	}
}

func TestUnknownHolidaysAreNamed(t *testing.T) {
	for _, c := range []struct {
		text, region string
		position     grid.Point
		want         string
	}{
		{"10:00-12:00", "", seoul, ""},
		{"10:00-12:00; PH off", "", seoul, "public holidays of KR"},
		{"10:00-12:00; PH off", "", berlin, "regional holidays"},
		{"10:00-12:00; PH off", "BE", berlin, ""},
		{"10:00-12:00; PH off", "NY", newYork, ""},
		{"10:00-12:00; SH off", "", newYork, "school holidays"},
	} {
		got := (&Attributes{Text: []byte(c.text), Region: []byte(c.region)}).UnknownHolidays(c.position, holiday.BuiltIn())
		if !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%+v: %q", c, got)
		}
	}
}

func TestEveryZoneOnLandHasACountry(t *testing.T) {
	finder, err := outlines()
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range finder.TimezoneNames() {
		if country, _ := holiday.PlaceOfZone(name); country == "" && !strings.HasPrefix(name, "Etc/") {
			t.Errorf("%s has no country", name)
		}
	}
}

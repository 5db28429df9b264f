package spelling

import (
	"errors"
	"math"
	"strconv"
	"testing"
	"time"
)

func TestNumber(t *testing.T) {
	const none = -1
	for text, want := range map[string][2]float64{
		"12": {12, 12}, "1.5": {1.5, none}, "1,5": {none, 1.5}, "1,234": {1234, 1.234}, "0,125": {none, 0.125},
		"1.234.567": {none, 1234567}, "1,234.5": {1234.5, none}, "1\u00a0234,5": {none, 1234.5}, "1'234": {1234, 1234},
		"1234.567": {1234.567, none}, "1.5e3": {1500, none}, "１２": {12, 12},
		"1,23,4": {none, none}, "1-2": {none, none}, "0x10": {none, none}, "1_0": {none, none}, "inf": {none, none}, "1e999": {none, none},
	} {
		got, readings := [2]float64{none, none}, Number(text)
		for i := range got {
			if readings.Possible&(1<<i) != 0 {
				got[i] = readings.Under[i]
			}
		}
		if got != want {
			t.Errorf("%q reads as %v with a point and a comma; want %v", text, got, want)
		}
	}
}

func TestDoubtfulTimes(t *testing.T) {
	c := Calendar{Zone: time.UTC}
	for _, text := range []string{"2024-01-01 晚上12:00", "2024-01-01 晚上1:00"} {
		if _, err := c.Time(text); !errors.Is(err, errNight) {
			t.Errorf("%s: %v", text, err)
		}
	}
	if moment, err := c.Time("2024-01-01 晚上8:00"); err != nil || moment.Under[0].Hour() != 20 {
		t.Errorf("eight in the evening is %v: %v", moment.Under[0], err)
	}
	for text, want := range map[string]bool{"2026120108": true, "2026130108": false, "1700000000": false} {
		if moment, err := c.Time(text); err != nil || moment.HourLike != want {
			t.Errorf("%s: %+v, %v", text, moment, err)
		}
	}
}

// Any text is read without a panic, and what the standard library reads is read alike.
func FuzzSpellings(f *testing.F) {
	for _, seed := range []string{
		"2014-04-16 17:55:00", "16/Apr/2014:17:55:00 +0800", "20140416 17:55", "2014/4/6 5:55 PM", "2014年4月16日17时55分", "1397642100.5",
		"-1,234.5", `31°13'48"N`, "(1,5; 2,5)", "['a', 'b']", "¥5",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		Pair(text)
		List(text)
		Bool(WithoutUnit(text))
		if degrees, _, ok := Angle(text); ok && math.IsNaN(degrees) {
			t.Fatal("the angle is NaN")
		}
		if want, err := strconv.ParseFloat(text, 64); err == nil {
			if got := Number(text); got.Possible&(1<<DecimalPoint) != 0 && got.Under[DecimalPoint] != want {
				t.Fatalf("got %v, want %v", got, want)
			}
		}
		got, gotErr := Calendar{Zone: time.UTC}.Time(text)
		for _, layout := range []string{time.DateTime, "02/Jan/2006:15:04:05 -0700", "20060102 15:04", "2006/1/2 3:04 PM"} {
			want, err := time.Parse(layout, text)
			if _, offset := want.Zone(); err != nil || want.Format(layout) != text || want.Year() == 0 || max(offset, -offset) > 18*3600 {
				continue
			}
			if gotErr != nil || !got.Under[0].Equal(want) {
				t.Fatalf("got %v, %v; want %v", got, gotErr, want)
			}
		}
	})
}

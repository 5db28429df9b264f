package input_test

import (
	"slices"
	"testing"

	"lbs/refresh/exchange/input"
)

func checkResourcesAreValid(t *testing.T, content []byte) {
	line := 1
	for row, err := range resourcesIn(string(content), skipBad).All() {
		if err != nil {
			return
		}
		if err := row.Value.Validate(); err != nil || row.Line < line {
			t.Fatalf("after line %d came %+v: %v", line, row, err)
		}
		line = row.Line
	}
}

func FuzzResources(f *testing.F) {
	for _, e := range slices.Concat(tableExamples, positionExamples, amountExamples, jsonExamples) {
		f.Add([]byte(e.text))
	}
	f.Fuzz(checkResourcesAreValid)
}

func FuzzBinaryFormats(f *testing.F) {
	for _, name := range []string{"same/geometry.parquet", "nested.parquet", "same/rounded-display.xlsx"} {
		f.Add([]byte(fixture(name)))
	}
	f.Add([]byte(gzipped(fixture("same/clean.csv"))))
	f.Fuzz(checkResourcesAreValid)
}

func FuzzEventsAndLogFormats(f *testing.F) {
	for _, e := range eventExamples {
		f.Add([]byte(e.text), e.options.LogFormat)
	}
	f.Fuzz(func(t *testing.T, content []byte, logFormat string) {
		for row, err := range eventsIn(string(content), input.Options{SkipBad: true, LogFormat: logFormat}).All() {
			e := row.Value
			if err == nil && (e.Time.IsZero() || e.UserID+e.SessionID+e.DeviceID+e.CookieID+e.OpenID+e.CustomerID == "") {
				t.Fatalf("read %+v", e)
			}
		}
	})
}

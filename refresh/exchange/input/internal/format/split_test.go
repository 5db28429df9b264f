package format

import (
	"encoding/csv"
	"slices"
	"strings"
	"testing"
)

// Whatever encoding/csv reads strictly, the splitter must read alike, wherever its buffer ends.
func FuzzSplit(f *testing.F) {
	for _, seed := range []string{"a,b\n", "\"a\"\"b\",\"c\r\nd\",\r\nx", `a,"b`, `"a" b,c`, ",,\n"} {
		f.Add(seed, 3)
	}
	f.Fuzz(func(t *testing.T, text string, cut int) {
		s := splitter{separator: ","}
		early, earlyErr := s.measure([]byte(text[:max(0, min(cut, len(text)))]), false)
		n, err := s.measure([]byte(text), true)
		if earlyErr != errNeedMore && (early != n || earlyErr != err) { //nolint:errorlint // never wrapped
			t.Fatalf("cut at %d it gives %d, %v; whole, %d, %v", cut, early, earlyErr, n, err)
		}
		want, strictErr := csv.NewReader(strings.NewReader(text)).Read()
		unix := strings.ReplaceAll(text, "\r\n", "\n")
		if strictErr != nil || len(want) > MaxColumns || strings.Contains(unix, "\r") || strings.HasPrefix(unix, "\n") {
			return // it skips empty lines, and takes CR for text
		}
		if err != nil {
			t.Fatalf("refused %q: %v", want, err)
		}
		if got := s.cells(nil, []byte(text[:n])); !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

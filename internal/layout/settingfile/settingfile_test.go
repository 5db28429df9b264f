package settingfile

import (
	"errors"
	"testing"

	"lbs/index/store"
	"lbs/index/store/pebblestore"
	"lbs/internal/layout/head"
)

func TestAFileIsParsedOnceForEachChange(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	s, err := pebblestore.OpenInMemory()
	must(err)
	defer func() { must(s.Close()) }()
	parses := 0
	parse := func(content []byte) (string, error) { parses++; return string(content), nil }
	file := Parsed[string]{Name: "words", Parse: parse}
	var h head.Head
	for _, content := range []string{"a", "a", "", "b"} {
		must(Replace(t.Context(), s, "words", []byte(content)))
		must(Replace(t.Context(), s, "other", []byte("other than "+content)))
		h, err = head.Load(t.Context(), s)
		must(err)
		if got, err := file.Get(t.Context(), s, h.Settings); got != content || err != nil {
			t.Errorf("got %q, %v; want %q", got, err, content)
		}
	}
	if parses != 3 {
		t.Errorf("parsed %d times, want 3", parses)
	}
	must(s.DeleteRange(t.Context(), store.Meta, store.Prefix(keyPrefix)))
	if _, err := (&Parsed[string]{Name: "words", Parse: parse}).Get(t.Context(), s, h.Settings); !errors.Is(err, store.ErrDamaged) {
		t.Errorf("a missing row gave %v", err)
	}
}

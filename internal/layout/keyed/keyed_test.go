package keyed

import (
	"bytes"
	"slices"
	"testing"
)

func TestAPageFindsEachIDUnderItsOwnKey(t *testing.T) {
	entries := []Entry{
		{NewKey(2, 1), []byte("b"), []byte("second")},
		{NewKey(2, 1), []byte("a"), []byte("first")},
		{NewKey(1, 9), []byte("a"), []byte("earlier")},
	}
	slices.SortFunc(entries, Compare)
	page := EncodePage(entries)
	for _, entry := range entries {
		if found := page.Find(entry.Key, entry.ID); !bytes.Equal(found, entry.Value) {
			t.Errorf("%q under %x is %q", entry.ID, entry.Key, found)
		}
	}
	if found := page.Find(NewKey(1, 9), []byte("b")); found != nil {
		t.Errorf("an id under another key is found as %q", found)
	}
	for length := range page {
		if page[:length].Check(func([]byte) error { return nil }) == nil {
			t.Errorf("the first %d bytes pass for a page", length)
		}
	}
}

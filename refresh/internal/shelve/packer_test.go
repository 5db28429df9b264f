package shelve

import (
	"bytes"
	"testing"

	"lbs/index/store"
	"lbs/index/store/pebblestore"
	"lbs/internal/layout/blob"
	"lbs/internal/layout/calendar"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/keyed"
)

func TestCalendarsArePackedIntoBoundedPagesWithTheWaitingOnesApart(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	s, err := pebblestore.OpenInMemory()
	must(err)
	defer func() { must(s.Close()) }()
	pages := packer{kind: generation.Calendars, apart: calendar.Waiting.FirstKey(), run: 1, rows: blob.Writer{Store: s, Table: store.Tiles}}
	year := calendar.Encode([]calendar.Night{{Date: 1, Units: 1, Price: 5}, {Date: 365, Units: 1, Price: 5}})
	const placed = 200
	for home := range calendar.Home(placed) {
		must(pages.add(t.Context(), keyed.Entry{Key: calendar.KeyOf(home, []byte("a")), ID: []byte("a"), Value: year}))
	}
	must(pages.add(t.Context(), keyed.Entry{Key: calendar.KeyOf(placed, []byte("empty")), ID: []byte("empty")}))
	must(pages.add(t.Context(), keyed.Entry{Key: calendar.KeyOf(calendar.Waiting, []byte("b")), ID: []byte("b"), Value: year}))
	_, err = pages.close(t.Context())
	must(err)

	stored := 0
	must(blob.Scan(t.Context(), s, store.Tiles, store.Range{}, func(_ string, value []byte) error {
		page := keyed.Page(value)
		size, last := page.Len()*len(year), page.Entry(page.Len()-1)
		stored += page.Len()
		if calendar.HomeOf(last.Key) == calendar.Waiting {
			if page.Len() != 1 {
				t.Errorf("the waiting calendar shares its page with %d others", page.Len()-1)
			}
		} else if size < pageBytes/2 || size > 2*pageBytes || !bytes.Equal(last.Value, year) {
			t.Errorf("a page has %d bytes of calendars, and ends with %x", size, last.Value)
		}
		return nil
	}))
	if stored != placed+1 {
		t.Errorf("%d calendars are stored", stored)
	}
}

package build

import (
	"bytes"
	"testing"

	"lbs/index/store"
	"lbs/index/store/pebblestore"
	"lbs/internal/layout/blob"
	"lbs/internal/layout/calendar"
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
	packer := calendarPacker{run: 1, rows: blob.Writer{Store: s, Table: store.Tiles}}
	year := calendar.Encode([]calendar.Night{{Date: 1, Units: 1, Price: 5}, {Date: 365, Units: 1, Price: 5}})
	const placed = 200
	for home := range calendar.Home(placed) {
		must(packer.add(t.Context(), calendar.Entry{Key: calendar.KeyOf(home, []byte("a")), ID: []byte("a"), Calendar: year}))
	}
	must(packer.add(t.Context(), calendar.Entry{Key: calendar.KeyOf(placed, []byte("empty")), ID: []byte("empty")}))
	must(packer.add(t.Context(), calendar.Entry{Key: calendar.KeyOf(calendar.Waiting, []byte("b")), ID: []byte("b"), Calendar: year}))
	_, err = packer.close(t.Context())
	must(err)

	stored := 0
	must(blob.Scan(t.Context(), s, store.Tiles, store.Range{}, func(_ string, value []byte) error {
		page := calendar.Page(value)
		size, last := page.Len()*len(year), page.Entry(page.Len()-1)
		stored += page.Len()
		if last.Key.Home() == calendar.Waiting {
			if page.Len() != 1 {
				t.Errorf("the waiting calendar shares its page with %d others", page.Len()-1)
			}
		} else if size < calendarPageBytes/2 || size > 2*calendarPageBytes || !bytes.Equal(last.Calendar, year) {
			t.Errorf("a page has %d bytes of calendars, and ends with %x", size, last.Calendar)
		}
		return nil
	}))
	if stored != placed+1 {
		t.Errorf("%d calendars are stored", stored)
	}
}

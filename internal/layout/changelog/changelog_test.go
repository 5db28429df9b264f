package changelog

import (
	"bytes"
	"reflect"
	"testing"

	"lbs/index/resource"
	"lbs/index/store"
	"lbs/index/store/pebblestore"
	"lbs/internal/layout/calendar"
	"lbs/internal/layout/mask"
	"lbs/internal/layout/record"
)

var everyKind = []Change{
	{Kind: Put, ID: "a", Record: record.Append(nil, &resource.Resource{ID: "a", Name: "Inn"}), SourceVersion: "7"},
	{Kind: Delete, ID: "b"},
	{Kind: SellOut, ID: "c"},
	{Kind: Restock, ID: "d"},
	{Kind: Forget, ID: "e"},
	{Kind: SetNights, ID: "f", Nights: calendar.Changes{}.With(calendar.Night{Date: 20000, Units: 2, Price: calendar.Unset})},
	{
		Kind: Update, ID: "g", Record: record.Append(nil, &resource.Resource{ID: "g"}), Base: 9,
		Mask: &mask.Mask{Fields: mask.Price, Attributes: []string{"stars"}, AddedTags: []string{"a", "b"}, RemovedTags: []string{"c"}},
	},
}

func encode(changes ...Change) []byte {
	value := make([]byte, nonceBytes)
	for _, change := range changes {
		value = change.Append(value)
	}
	return value
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// logOf returns a store whose log has entries of those numbers.
func logOf(t *testing.T, numbers ...uint64) store.Store {
	s, err := pebblestore.OpenInMemory()
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	for _, number := range numbers {
		_, err := Append(t.Context(), s, Entry{number, everyKind})
		must(t, err)
	}
	return s
}

func TestTheFirstWriterOfANumberKeepsIt(t *testing.T) {
	s := logOf(t, 1)
	for _, changes := range [][]Change{everyKind, everyKind[:1]} {
		if appended, err := Append(t.Context(), s, Entry{1, changes}); appended || err != nil {
			t.Errorf("a second entry 1: %v, %v", appended, err)
		}
	}
	if entries, err := Read(t.Context(), s, 0); err != nil || !reflect.DeepEqual(entries, []Entry{{1, everyKind}}) {
		t.Errorf("read %+v, %v", entries, err)
	}
}

func TestReadingStopsAtAGap(t *testing.T) {
	s := logOf(t, 1, 2, 3, 5)
	must(t, Trim(t.Context(), s, 1))
	for after, want := range []int{0, 2, 1, 0, 1, 0} {
		if entries, err := Read(t.Context(), s, uint64(after)); err != nil || len(entries) != want {
			t.Errorf("after %d: %d entries, want %d: %v", after, len(entries), want, err)
		}
	}
	for span, whole := range map[[2]uint64]bool{{1, 3}: true, {3, 3}: true, {0, 2}: false, {2, 4}: false, {2, 5}: false} {
		if err := Between(t.Context(), s, span[0], span[1], func(Entry) error { return nil }); (err == nil) != whole {
			t.Errorf("between %v: %v", span, err)
		}
	}
}

func TestADamagedChangeIsRefused(t *testing.T) {
	whole := encode(everyKind...)
	for name, value := range map[string][]byte{
		"a short record":   encode(Change{Kind: Put, ID: "a", Record: everyKind[0].Record[:10]}),
		"half a night":     encode(Change{Kind: SetNights, ID: "a", Nights: calendar.Changes{1}}),
		"an unknown kind":  encode(Change{Kind: 99, ID: "a"}),
		"a truncated tail": whole[:len(whole)-1],
	} {
		if changes, err := decode(value); err == nil {
			t.Errorf("%s was read as %+v", name, changes)
		}
	}
}

// An entry is refused, or is safe to use and is stored faithfully.
func FuzzDecode(f *testing.F) {
	f.Add(encode(everyKind...))
	f.Add(encode(Change{Kind: Put, ID: "a", Record: record.Record("too short")}))
	f.Fuzz(func(t *testing.T, value []byte) {
		changes, err := decode(value)
		if err != nil {
			return
		}
		for _, change := range changes {
			if change.Kind == Put && change.Record.Check() != nil {
				t.Fatal("a damaged record was accepted")
			}
		}
		clean := encode(changes...)
		if again, err := decode(clean); err != nil || !bytes.Equal(encode(again...), clean) {
			t.Fatalf("%x changes when stored again: %v", clean, err)
		}
	})
}

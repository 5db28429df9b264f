package derived

import (
	"errors"
	"testing"

	"lbs/internal/base/wire"
	"lbs/internal/people/ranking"
)

// Any bytes, read as any kind of row, decode or are reported as damage.
func FuzzRows(f *testing.F) {
	var person PersonID
	decoders := []func([]byte) error{
		func(data []byte) error { _, err := decodeAreas(data); return err },
		func(data []byte) error { _, err := decodeDirectory(data); return err },
		func(data []byte) error { _, err := decodeIdentity(person, data); return err },
		func(data []byte) error { _, err := decodeSharedIDs(data); return err },
		func(data []byte) error { _, err := decodePlaces(1, data); return err },
		func(data []byte) error { _, err := LinkPage(data).At(1); return err },
		func(data []byte) error { _, err := decodeTiles(data); return err },
		func(data []byte) error { _, err := decodeLabels("risk\x00days", data); return err },
		func(data []byte) error { _, err := decodeTrail(person, data); return err },
		func(data []byte) error { _, err := DecodeContribution(data); return err },
		func(data []byte) error { _, err := decodeExceptions(data); return err },
		func(data []byte) error { return new(Excerpt).decode(data) },
		func(data []byte) error { return new(History).decode(data) },
	}
	f.Add(AppendPlace(nil, &ranking.Place{ID: "a"}))
	f.Add(appendEntries(nil, make([]ranking.Entry, 2)))
	f.Add(make([]byte, 4))
	f.Fuzz(func(t *testing.T, data []byte) {
		for i, decode := range decoders {
			if err := decode(data); err != nil && !errors.Is(err, wire.ErrCorrupt) {
				t.Fatalf("decoder %d: %v", i, err)
			}
		}
	})
}

package history

import (
	"bytes"
	"testing"

	"lbs/index/resource"
	"lbs/internal/base/wire"
	"lbs/internal/layout/record"
)

func FuzzRevision(f *testing.F) {
	before, after := record.Append(nil, &resource.Resource{ID: "a", Name: "b"}), record.Append(nil, &resource.Resource{ID: "a"})
	for _, kind := range []Kind{Unchanged, Added, Changed, Removed} {
		f.Add((&Revision{Kind: kind, ID: "a", Fingerprint: 7, Available: true, Before: before, After: after}).Append(nil))
	}
	f.Fuzz(func(t *testing.T, stored []byte) {
		reader := wire.NewReader(stored)
		revision := ReadRevision(&reader)
		if reader.Err() != nil {
			return
		}
		clean := revision.Append(nil)
		reader = wire.NewReader(clean)
		if again := ReadRevision(&reader); reader.Err() != nil || !bytes.Equal(again.Append(nil), clean) {
			t.Fatalf("%x changes when stored again: %v", clean, reader.Err())
		}
	})
}

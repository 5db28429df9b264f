package build

import (
	"bytes"
	"testing"

	"lbs/index/resource"
	"lbs/internal/layout/changelog"
	"lbs/internal/layout/mask"
	"lbs/internal/layout/record"
)

func inn(name string, price float64) record.Record {
	return record.Append(nil, &resource.Resource{ID: "a", Name: name, Price: &price})
}

func TestARowGivesWayOnlyToWhatWasWrittenAfterTheImportBegan(t *testing.T) {
	const began = 5
	stored, imported := inn("old", 1), inn("imported", 2)
	reprice := changelog.Change{Kind: changelog.Update, Record: inn("old", 3), Base: stored.Fingerprint(), Mask: &mask.Mask{Fields: mask.Price}}
	for name, c := range map[string]struct {
		logged    loggedChange
		want      record.Record
		overtaken int
	}{
		"an update before": {loggedChange{began, reprice}, imported, 0},
		"an update after":  {loggedChange{began + 1, reprice}, inn("imported", 3), 1},
		"a sell-out after": {loggedChange{began + 1, changelog.Change{Kind: changelog.SellOut}}, imported.With(false, 0), 1},
		"an upsert after":  {loggedChange{began + 1, changelog.Change{Kind: changelog.Put, Record: inn("live", 1)}}, inn("live", 1), 1},
		"a delete before":  {loggedChange{began, changelog.Change{Kind: changelog.Delete}}, imported, 0},
		"a delete after":   {loggedChange{began + 1, changelog.Change{Kind: changelog.Delete}}, nil, 1},
	} {
		m := merger{inbox: inbox{plan: &plan{Import: &Import{Since: began}}}}
		n := &news{logged: []loggedChange{c.logged}, row: row{record: imported, stated: mask.Position}}
		var base state
		base.put(stored)
		next, err := m.applyImport(t.Context(), m.settle(base, n), n)
		var got record.Record
		if next.Exists {
			got = next.record.With(next.Available, 0)
		}
		if err != nil || !bytes.Equal(got, c.want) || m.counts.Overtaken != c.overtaken {
			t.Errorf("%s: got %q and %+v: %v", name, got, m.counts, err)
		}
	}
}

func TestTheStoredRecordIsReadOnlyForAnUpdateOfAnotherBase(t *testing.T) {
	in := inbox{plan: new(plan)}
	var stored state
	stored.put(inn("old", 1))
	for base, want := range map[uint64]bool{stored.Fingerprint: false, stored.Fingerprint + 1: true} {
		n := &news{logged: []loggedChange{{1, changelog.Change{Kind: changelog.SellOut}}, {2, changelog.Change{Kind: changelog.Update, Base: base}}}}
		if in.needsRecord(&stored.Locator, n) != want {
			t.Errorf("want %v", want)
		}
	}
}

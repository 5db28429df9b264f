package people_test

import (
	"testing"
	"time"

	"lbs/index"
	"lbs/index/event"
	"lbs/internal/testkit/modeltest"
)

func TestASecondIndexOnAnEmbeddedStoreSeesEventsAndErasures(t *testing.T) {
	a, ann := newSite(t, emptyStore(t)), user("ann")
	b := &site{t, a.store, modeltest.Open(t, a.store, index.Options{})}
	if !b.isStranger(ann) {
		t.Fatal("a stranger does not get best")
	}
	a.record(visits(event.Event{UserID: "ann"}, "bar4", "bar4")...)
	time.Sleep(time.Second) // The promise itself: however slow the machine, the next answer must know.
	b.wantTop(ann, "bar4")

	_, err := a.Erase(t.Context(), ann)
	must(t, err)
	must(t, b.Sync(t.Context()))
	if !b.isStranger(ann) {
		t.Error("the second index still knows an erased person")
	}
}

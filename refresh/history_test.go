package refresh_test

import (
	"strings"
	"testing"
	"time"

	"lbs/index"
	"lbs/index/resource"
	"lbs/index/store"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/history"
	"lbs/internal/testkit/modeltest"
	"lbs/refresh"
)

func TestAnUndoBringsBackCalendarsAfterRefreshesAndACopy(t *testing.T) {
	s, ctx, want := newScene(t), t.Context(), modeltest.Calendars{}
	nights := s.world.Nights(s.model.IDs()...)
	want.Set(nights...)
	modeltest.ImportNights(t, s.real, nights...)
	removedNights := 0
	for id, rooms := range want {
		for _, ofRoom := range rooms {
			if id != "3" {
				removedNights += len(ofRoom)
			}
		}
	}
	report, err := importWith(t, s.real, refresh.ImportOptions{Replace: true, Force: true}, s.model["3"])
	if err != nil || report.Import != 3 || report.RemovedNights != removedNights {
		t.Fatalf("want %d nights removed: %+v, %v", removedNights, report, err)
	}
	_, err = refresh.Run(ctx, s.real, refresh.Options{Full: true, Grace: -1})
	must(t, err)
	expectNoGarbage(t, s.real) // The history holds no generation and no log.

	copied := &scene{t: t, real: modeltest.Memory(t), model: s.model}
	_, err = refresh.Copy(ctx, s.real, copied.real, refresh.CopyOptions{})
	must(t, err)
	undone, report, err := refresh.Undo(ctx, copied.real, 0, refresh.Options{Executor: apart(copied.real)})
	if err != nil || undone.Number != 3 || report.Added != len(s.model)-1 || report.ChangedNights != removedNights {
		t.Fatalf("%+v: %+v, %v", undone, report, err)
	}
	copied.expectNights(want)
	if _, report, err := refresh.Undo(ctx, copied.real, report.Import, noGrace); err != nil || report.Resources != 1 || report.RemovedNights != removedNights {
		t.Errorf("undoing the undo: %+v, %v", report, err)
	}
	if checked, err := refresh.Check(ctx, copied.real); err != nil || len(checked.Problems) > 0 {
		t.Errorf("%+v, %v", checked, err)
	}
}

func TestUndoWalksBackAndRestoresTheConstants(t *testing.T) {
	s, ctx := modeltest.Memory(t), t.Context()
	modeltest.Import(t, s, priced("a", 1))
	modeltest.Import(t, s, priced("a", 1)) // It changes nothing, and so is not in the history.
	_, err := importWith(t, s, refresh.ImportOptions{Options: refresh.Options{ScaleM: 50}}, priced("a", 2))
	must(t, err)
	undo := func(number int, left ...resource.Resource) {
		t.Helper()
		_, report, err := refresh.Undo(ctx, s, number, noGrace)
		must(t, err)
		expectContents(t, s, left)
		manifest, err := generation.Load(ctx, s, report.Generation)
		if err != nil || (manifest.Quality.Scale == 50) != (number == 3) {
			t.Errorf("after undo %d the scale is %v: %v", number, manifest.Quality.Scale, err)
		}
	}
	undo(0, priced("a", 1))
	undo(3, priced("a", 2))
	undo(0, priced("a", 1))
	undo(0)
	for number, want := range map[int]string{0: "no import", 2: "undone already, by 5", 9: "9 is no import"} {
		if _, _, err := refresh.Undo(ctx, s, number, noGrace); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("undo %d: got %v, want %q", number, err, want)
		}
	}
}

func TestUndoingTheOlderImportFirstLeavesNoneOfItsValues(t *testing.T) {
	tomorrow := resource.DateOf(time.Now().UTC()) + 1
	for name, write := range map[string]func(store.Store, float64){
		"resources": func(s store.Store, price float64) { modeltest.Import(t, s, priced("a", price)) },
		"nights": func(s store.Store, price float64) {
			modeltest.ImportNights(t, s, resource.Night{ID: "a", Date: tomorrow, Price: &price})
		},
	} {
		s, ctx := modeltest.Memory(t), t.Context()
		modeltest.Import(t, s, priced("a", 1))
		write(s, 2)
		write(s, 3)
		_, _, err := refresh.Undo(ctx, s, 2, noGrace)
		must(t, err)
		const advice = "undo 4 first, then 3, and then 2 again"
		if _, _, err := refresh.Undo(ctx, s, 0, noGrace); err == nil || !strings.Contains(err.Error(), advice) {
			t.Fatalf("%s: got %v, want %q", name, err, advice)
		}
		for _, number := range []int{4, 3, 2} {
			_, _, err := refresh.Undo(ctx, s, number, noGrace)
			must(t, err)
		}
		expectContents(t, s, []resource.Resource{priced("a", 1)})
	}
}

func TestAnUndoKeepsASellOutAndADeleteThatAgreeWithTheImport(t *testing.T) {
	s, ctx := modeltest.Memory(t), t.Context()
	modeltest.Import(t, s, hotels(4, nil)...)
	soldOut := hotels(2, func(r *resource.Resource) { r.Unavailable = true })
	_, err := importWith(t, s, refresh.ImportOptions{Replace: true}, soldOut...)
	must(t, err)
	ix := modeltest.Open(t, s, index.Options{})
	must(t, ix.SetAvailability(ctx, "1", false))
	must(t, ix.Delete(ctx, "4"))
	soldOut[0].Price = new(7.0)
	modeltest.Import(t, s, soldOut[0])

	if _, report, err := refresh.Undo(ctx, s, 2, noGrace); err != nil || report.Overtaken != 2 {
		t.Errorf("%+v, %v", report, err)
	}
	expectContents(t, s, append(hotels(3, nil)[1:], soldOut[0]))
}

func TestTheHistoryLastsSevenDays(t *testing.T) {
	s, ctx := modeltest.Memory(t), t.Context()
	for price := range 3 {
		modeltest.Import(t, s, priced("a", float64(price)))
	}
	entries, err := history.List(ctx, s)
	must(t, err)
	for i, days := range []int{0, 6, 8} {
		entries[i].Time = time.Now().Add(-time.Duration(days) * 24 * time.Hour)
		must(t, entries[i].Save(ctx, s))
	}
	if _, _, err := refresh.Undo(ctx, s, 1, noGrace); err == nil {
		t.Error("an import of eight days ago was undone")
	}
	_, _, err = refresh.Undo(ctx, s, 2, noGrace)
	must(t, err)
	if left, err := refresh.History(ctx, s); err != nil || len(left) != 3 || left[2].Number != 2 || left[2].UndoneBy != 4 {
		t.Errorf("%+v, %v", left, err)
	}
	expectNoGarbage(t, s)
}

func TestALostRowOfTheHistoryIsFoundAndUndoesNothing(t *testing.T) {
	s, ctx := modeltest.Memory(t), t.Context()
	report := modeltest.Import(t, s, hotels(200, nil)...)
	must(t, s.DeleteRange(ctx, store.Tiles, store.Prefix(generation.HistoryKey(report.Generation, 1))))
	if checked, err := refresh.Check(ctx, s); err != nil || len(checked.Problems) != 1 || !strings.Contains(checked.Problems[0], "import 1") {
		t.Errorf("%+v, %v", checked, err)
	}
	if _, _, err := refresh.Undo(ctx, s, 1, noGrace); err == nil {
		t.Error("half an import was undone")
	}
	expectContents(t, s, hotels(200, nil))
}

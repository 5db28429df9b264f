package fences

import (
	"errors"
	"slices"
	"testing"

	"lbs/api/lbsv1"
	"lbs/index"
	"lbs/index/resource"
	"lbs/index/store/pebblestore"
	"lbs/internal/layout/crossing"
	"lbs/internal/testkit/modeltest"
)

func TestCrossingsComeInPagesOfABoundedSize(t *testing.T) {
	s, err := pebblestore.OpenInMemory()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() }) // It is in memory.
	entry := &crossing.Entry{Number: 1, Crossings: []crossing.Crossing{{Mover: "first"}, {Mover: "second"}}}
	if _, err := crossing.Append(t.Context(), s, entry); err != nil {
		t.Fatal(err)
	}
	service := &Service{Store: s}
	request := &lbsv1.ListCrossingsRequest{Limit: 1}
	for _, want := range entry.Crossings {
		page, err := service.ListCrossings(t.Context(), request)
		if err != nil || len(page.Crossings) != 1 || page.Crossings[0].MoverId != want.Mover {
			t.Fatalf("the page for %q is %v: %v", want.Mover, page, err)
		}
		request.After = page.Cursor
	}
	for _, limit := range []int32{-1, maxCrossings + 1} {
		_, err := service.ListCrossings(t.Context(), &lbsv1.ListCrossingsRequest{Limit: limit})
		if _, refused := errors.AsType[*resource.FieldError](err); !refused {
			t.Errorf("a limit of %d gives %v", limit, err)
		}
	}
}

func TestAnUpsertNamesItsEmptyCategories(t *testing.T) {
	s := modeltest.Memory(t)
	modeltest.Import(t, s, resource.Resource{ID: "c1", Category: "courier"})
	service := &Service{Store: s, Index: modeltest.Open(t, s, index.Options{})}
	misspelt := &lbsv1.Fence{Id: "f", AreaCategory: "custmer", MoverCategory: "Courier"}
	response, err := service.UpsertFences(t.Context(), &lbsv1.UpsertFencesRequest{Fences: []*lbsv1.Fence{misspelt}})
	if err != nil || !slices.Equal(response.EmptyCategories, []string{"custmer"}) {
		t.Errorf("got %v, %v", response, err)
	}
}

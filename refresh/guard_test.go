package refresh_test

import (
	"context"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"testing"

	"lbs/grid"
	"lbs/index"
	"lbs/index/resource"
	"lbs/index/store"
	"lbs/internal/layout/mask"
	"lbs/internal/testkit/modeltest"
	"lbs/refresh"
)

// hotels returns resources with ids from 1, each after a change if one is given.
func hotels(count int, change func(*resource.Resource)) []resource.Resource {
	all := make([]resource.Resource, count)
	for i := range all {
		all[i] = resource.Resource{
			ID: fmt.Sprint(i + 1), Name: "Inn", Category: "hotel", Price: new(100.0), Position: grid.MustPoint(31+float64(i)/100, 121),
		}
		if change != nil {
			change(&all[i])
		}
	}
	return all
}

func expectContents(t *testing.T, s store.Store, resources []resource.Resource) {
	t.Helper()
	ix := modeltest.Open(t, s, index.Options{})
	defer ix.Close()
	got, err := modeltest.Contents(t.Context(), ix)
	must(t, err)
	for _, want := range resources {
		if !reflect.DeepEqual(got[want.ID], want) {
			t.Fatalf("got %+v, want %+v", got[want.ID], want)
		}
	}
	if len(got) != len(resources) {
		t.Fatalf("got %d resources, want %d", len(got), len(resources))
	}
}

func TestAWreckingImportIsRefusedAsItsDryRunSays(t *testing.T) {
	s, stored := modeltest.Memory(t), hotels(100, nil)
	modeltest.Import(t, s, stored...)
	for want, rows := range map[string][]resource.Resource{
		`100 of 100 stored resources: 100 losing a value ("1" its name)`: hotels(100, func(r *resource.Resource) {
			*r = resource.Resource{ID: r.ID, Position: r.Position}
		}),
		`100 moved over 250 m ("1" by 10`:                           hotels(100, func(r *resource.Resource) { r.Position = grid.MustPoint(r.Position.Lat(), -121) }),
		`50 in another category ("1" from "hotel" to "restaurant")`: hotels(50, func(r *resource.Resource) { r.Category = "restaurant" }),
		`45 of 100 stored resources: 45 removed`:                    hotels(55, nil),
	} {
		options := refresh.ImportOptions{Replace: true, DryRun: true, Options: noGrace}
		foreseen, err := importWith(t, s, options, rows...)
		must(t, err)
		options.DryRun = false
		if _, err = importWith(t, s, options, rows...); err == nil || !strings.Contains(err.Error(), want) || err.Error() != foreseen.Refusal {
			t.Errorf("got %v after %q, want %q", err, foreseen.Refusal, want)
		}
		expectContents(t, s, stored)

		options.Force = true
		if report, err := importWith(t, s, options, rows...); err != nil || !strings.Contains(report.Wrecked, want) {
			t.Errorf("forced: %+v, %v", report, err)
		}
		expectContents(t, s, rows)
		_, _, err = refresh.Undo(t.Context(), s, 0, noGrace)
		must(t, err)
		expectContents(t, s, stored)
	}
	expectNoGarbage(t, s)
}

func TestOrdinaryImportsPassTheGuard(t *testing.T) {
	s := modeltest.Memory(t)
	for _, rows := range [][]resource.Resource{
		hotels(100, nil),
		hotels(100, func(r *resource.Resource) { r.Price = new(3.0) }),
		hotels(100, func(r *resource.Resource) { r.Unavailable = true }),
		hotels(100, func(r *resource.Resource) { r.Position = grid.MustPoint(r.Position.Lat(), 121.001) }),
		hotels(1000, nil),
		hotels(800, nil),
	} {
		_, err := importWith(t, s, refresh.ImportOptions{Replace: true}, rows...)
		must(t, err)
		expectContents(t, s, rows)
	}
}

// setFields is an update with a mask.
func setFields(ctx context.Context, ix *index.Index, m mask.Mask, given ...resource.Resource) error {
	edits := make([]index.Edit, len(given))
	for i := range given {
		edits[i] = index.Edit{ID: given[i].ID, Sets: m, Apply: func(current *resource.Resource) (*resource.Resource, error) {
			if current == nil {
				return nil, index.ErrNotFound
			}
			return new(m.Apply(current, &given[i])), nil
		}}
	}
	return ix.Update(ctx, edits...)
}

func TestAnImportAndLiveWritesMergeByField(t *testing.T) {
	for _, when := range []string{"while it reads", "before a refresh", "while it builds"} {
		s, ctx := modeltest.Memory(t), t.Context()
		modeltest.Import(t, s, hotels(50, nil)...)
		ix := modeltest.Open(t, s, index.Options{})
		want := hotels(50, func(r *resource.Resource) {
			r.Position, r.Tags, r.Price, r.Unavailable = grid.MustPoint(r.Position.Lat(), 122), []string{"new"}, new(5.0), true
		})
		want[0].Price = new(100.0)
		write := sync.OnceFunc(func() {
			must(t, setFields(ctx, ix, mask.Mask{Fields: mask.Position}, want...))
			must(t, setFields(ctx, ix, mask.Mask{Fields: mask.Price}, want[0]))
			for _, r := range want { // An edit that names no fields sets those that it changes.
				must(t, ix.Update(ctx, index.Edit{ID: r.ID, Apply: func(current *resource.Resource) (*resource.Resource, error) {
					current.Tags = append(current.Tags, "new")
					return current, nil
				}}))
			}
		})
		source := func(add func(refresh.Row) error) error {
			if when != "while it builds" {
				write()
			}
			if when == "before a refresh" {
				_, err := refresh.Run(ctx, s, noGrace)
				must(t, err)
			}
			for _, r := range want {
				must(t, add(refresh.Row{Resource: resource.Resource{ID: r.ID, Price: new(5.0), Unavailable: true}, Unplaced: true}))
			}
			return nil
		}
		building := refresh.Options{Watch: func(refresh.Stage) func() { return write }}
		report, err := refresh.Import(ctx, s, source, refresh.ImportOptions{Merge: true, Options: building})
		overtaken := map[bool]int{true: 1}[when != "while it builds"]
		if err != nil || report.Updated != 50 || report.Overtaken != overtaken {
			t.Errorf("%s: %+v, %v", when, report, err)
		}
		expectContents(t, s, want)
		_, err = refresh.Run(ctx, s, noGrace)
		must(t, err)
		expectContents(t, s, want)
	}
}

package index_test

import (
	"errors"
	"sync"
	"testing"

	"lbs/index"
	"lbs/index/resource"
	"lbs/internal/testkit/modeltest"
	"lbs/refresh"
)

func TestAnETagChangesWithEveryWriteAndWithNothingElse(t *testing.T) {
	s, ctx := emptyStore(t), t.Context()
	a := resource.Resource{ID: "a", Name: "first"}
	renamed := resource.Resource{ID: "a", Name: "second"}
	ix := modeltest.Open(t, s, index.Options{})
	read := func() map[string]string {
		must(t, ix.Sync(ctx))
		_, etags, err := ix.GetWithETags(ctx, "a")
		must(t, err)
		return etags
	}
	unchanged := index.Edit{ID: "a", Apply: func(r *resource.Resource) (*resource.Resource, error) { return r, nil }}
	var earlier []map[string]string
	for step, write := range []func(){
		func() { modeltest.Import(t, s, a) },
		func() { must(t, ix.IfMatch(read()).Upsert(ctx, a)) },
		func() { must(t, ix.IfMatch(read()).SetAvailability(ctx, "a", true)) },
		func() { must(t, ix.IfMatch(read()).Update(ctx, unchanged)) },
		func() { modeltest.Import(t, s, renamed) },
		func() { modeltest.Import(t, s, a) },
		func() {
			must(t, ix.IfMatch(read()).Delete(ctx, "a"))
			must(t, ix.Upsert(ctx, a))
		},
	} {
		write()
		etags := read()
		for _, stale := range earlier {
			if err := ix.IfMatch(stale).Delete(ctx, "a"); !errors.Is(err, index.ErrStale) {
				t.Fatalf("after write %d, a stale etag gave %v", step, err)
			}
		}
		earlier = append(earlier, etags)
		must(t, ix.SetCalendar(ctx, night("a", 0, 100, 1)))
		_, err := refresh.Run(ctx, s, refresh.Options{Full: true})
		must(t, err)
		if got := read(); got["a"] != etags["a"] {
			t.Errorf("after write %d, a night and a refresh made %v of %v", step, got, etags)
		}
	}
}

func TestConditionalWritesLoseNoUpdate(t *testing.T) {
	const writers, incrementsEach = 6, 10
	s, ctx := emptyStore(t), t.Context()
	modeltest.Import(t, s, resource.Resource{ID: "a"})
	servers := []*index.Index{modeltest.Open(t, s, index.Options{}), modeltest.Open(t, s, index.Options{})}
	var writing sync.WaitGroup
	for writer := range writers {
		ix := servers[writer%len(servers)]
		writing.Go(func() {
			for done := 0; done < incrementsEach; {
				found, etags, readErr := ix.GetWithETags(ctx, "a")
				next := resource.Resource{ID: "a", RatingCount: found["a"].RatingCount + 1}
				switch err := errors.Join(readErr, ix.IfMatch(etags).Upsert(ctx, next)); {
				case err == nil:
					done++
				case !errors.Is(err, index.ErrStale):
					t.Error(err)
					return
				}
			}
		})
	}
	writing.Wait()
	must(t, servers[0].Sync(ctx))
	if r, err := servers[0].Get(ctx, "a"); err != nil || r.RatingCount != writers*incrementsEach {
		t.Errorf("%+v: %v", r, err)
	}
}

package index_test

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/protobuf/encoding/protowire"

	"lbs/index"
	"lbs/index/resource"
	"lbs/index/store"
	"lbs/internal/layout/changelog"
	"lbs/internal/layout/head"
	"lbs/internal/layout/record"
	"lbs/internal/testkit/faultstore"
	"lbs/internal/testkit/modeltest"
	"lbs/refresh"
)

func TestABadWriteChangesNothing(t *testing.T) {
	ix := modeltest.Open(t, modeltest.Memory(t), index.Options{})
	good := resource.Resource{ID: "good"}
	large := make([]resource.Resource, 60)
	for i := range large {
		large[i] = resource.Resource{ID: fmt.Sprint(i), Name: strings.Repeat("x", 60_000)}
	}
	for want, resources := range map[string][]resource.Resource{
		"resources[1].price": {good, {ID: "b", Price: new(-1.0)}},
		"resources[1].id":    {good, {}},
		"resources[1].name":  {good, {ID: "b", Name: "\xff"}},
		"limit is 1000":      make([]resource.Resource, index.MaxBatch+1),
		"limit for one call": large,
	} {
		if err := ix.Upsert(t.Context(), resources...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if status := ix.Status(); status.Resources != 0 || status.Changes != 0 {
		t.Errorf("%+v", status)
	}
}

func TestUpdatesFromSeveralIndexesLoseNothing(t *testing.T) {
	const writers, each = 6, 40
	s := modeltest.Memory(t)
	indexes := []*index.Index{modeltest.Open(t, s, index.Options{}), modeltest.Open(t, s, index.Options{})}
	must(t, indexes[0].Upsert(t.Context(), resource.Resource{ID: "a"}))
	increment := index.Edit{ID: "a", Apply: func(r *resource.Resource) (*resource.Resource, error) {
		r.RatingCount++
		return r, nil
	}}
	var group sync.WaitGroup
	for writer := range writers {
		group.Go(func() {
			for i := range each {
				err := indexes[writer%2].Update(t.Context(), increment)
				if err == nil && i%10 == 0 {
					_, err = refresh.Run(t.Context(), s, refresh.Options{})
				}
				if err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
	for _, ix := range indexes {
		must(t, ix.Sync(t.Context()))
		if r, err := ix.Get(t.Context(), "a"); err != nil || r.RatingCount != writers*each {
			t.Errorf("counted %d of %d: %v", r.RatingCount, writers*each, err)
		}
	}
}

func TestAnOldSourceVersionIsSkippedEvenAfterADelete(t *testing.T) {
	s := modeltest.Memory(t)
	ix := modeltest.Open(t, s, index.Options{})
	apply := func(version string, next *resource.Resource) error {
		must(t, ix.Update(t.Context(), index.Edit{ID: "a", SourceVersion: version, Apply: func(*resource.Resource) (*resource.Resource, error) { return next, nil }}))
		_, err := refresh.Run(t.Context(), s, refresh.Options{Full: true})
		must(t, err)
		_, err = ix.Get(t.Context(), "a")
		return err
	}
	alive := &resource.Resource{ID: "a"}
	must(t, apply("1", alive))
	if deleted, replayed := apply("3", nil), apply("2", alive); !errors.Is(deleted, index.ErrNotFound) || !errors.Is(replayed, index.ErrNotFound) {
		t.Errorf("after the delete: %v; after the replay: %v", deleted, replayed)
	}
	must(t, apply("4", alive))
}

func TestAFullBacklogRefusesWritesUntilARefresh(t *testing.T) {
	s := modeltest.Memory(t)
	ix := modeltest.Open(t, s, index.Options{MaxBacklog: 2})
	must(t, ix.Upsert(t.Context(), resource.Resource{ID: "a"}, resource.Resource{ID: "b"}))
	if err := ix.Delete(t.Context(), "a"); !errors.Is(err, index.ErrBacklog) {
		t.Fatalf("got %v", err)
	}
	_, err := refresh.Run(t.Context(), s, refresh.Options{})
	must(t, err)
	must(t, ix.Delete(t.Context(), "a"))
}

func TestAWriteIntoTheTrimmedLogIsNotAcknowledged(t *testing.T) {
	s := modeltest.Memory(t)
	stalling := faultstore.Wrap(s)
	slow, other := modeltest.Open(t, stalling, index.Options{}), modeltest.Open(t, s, index.Options{})
	stalling.SetHook(func(_ store.Table, write faultstore.Write) error {
		stalling.SetHook(nil)
		upsertErr := other.Upsert(t.Context(), resource.Resource{ID: "other"})
		_, err := refresh.Run(t.Context(), s, refresh.Options{Grace: -1})
		return errors.Join(upsertErr, err, write())
	})
	if err := slow.Upsert(t.Context(), resource.Resource{ID: "slow"}); !errors.Is(err, store.ErrUnavailable) {
		t.Fatalf("got %v", err)
	}
	must(t, slow.Sync(t.Context()))
	if contents, err := modeltest.Contents(t.Context(), slow); err != nil || fmt.Sprint(contents.IDs()) != "[other]" {
		t.Errorf("holds %v: %v", contents.IDs(), err)
	}
}

func TestANewerFormatIsRefused(t *testing.T) {
	s := modeltest.Memory(t)
	_, err := head.Update(t.Context(), s, func(h *head.Head) bool { h.Format++; return true })
	must(t, err)
	_, openErr := index.Open(t.Context(), s, index.Options{})
	_, refreshErr := refresh.Run(t.Context(), s, refresh.Options{})
	if !errors.Is(openErr, head.ErrNewerFormat) || !errors.Is(refreshErr, head.ErrNewerFormat) {
		t.Errorf("open: %v; refresh: %v", openErr, refreshErr)
	}
}

func TestAPanicInAnEditFailsOnlyItsCall(t *testing.T) {
	ix := modeltest.Open(t, modeltest.Memory(t), index.Options{})
	create := index.Edit{ID: "a", Apply: func(*resource.Resource) (*resource.Resource, error) { return &resource.Resource{ID: "a"}, nil }}
	careless := index.Edit{ID: "absent", Apply: func(r *resource.Resource) (*resource.Resource, error) {
		r.RatingCount++
		return r, nil
	}}
	if err := ix.Update(t.Context(), create, careless); err == nil || !strings.Contains(err.Error(), "nil pointer") || ix.Status().Resources != 0 {
		t.Fatalf("%d resources: %v", ix.Status().Resources, err)
	}
	must(t, ix.Update(t.Context(), create))
}

func TestAnEditKeepsFieldsFromALaterRelease(t *testing.T) {
	s := modeltest.Memory(t)
	later := protowire.AppendFixed32(protowire.AppendTag(nil, 99, protowire.Fixed32Type), 7)
	later = protowire.AppendString(protowire.AppendTag(later, 300, protowire.BytesType), "new")
	stored := append(record.Append(nil, &resource.Resource{ID: "a", Attributes: map[string]string{"view": "sea"}}), later...)
	_, err := changelog.Append(t.Context(), s, changelog.Entry{Number: 1, Changes: []changelog.Change{{Kind: changelog.Put, ID: "a", Record: stored}}})
	must(t, err)
	ix := modeltest.Open(t, s, index.Options{})
	must(t, ix.Update(t.Context(), index.Edit{ID: "a", Apply: func(r *resource.Resource) (*resource.Resource, error) {
		r.Price = new(280.0)
		return r, nil
	}}))
	_, err = refresh.Run(t.Context(), s, refresh.Options{})
	must(t, errors.Join(err, ix.Sync(t.Context())))
	answer, err := ix.Nearby(t.Context(), index.Query{Filter: "price = 280 AND attributes.view = sea"})
	if err != nil || len(answer.Results) != 1 || !bytes.HasSuffix(answer.Results[0].Proto(), later) {
		t.Errorf("%+v: %v", answer.Results, err)
	}
}

func TestEveryKindOfWriteTrims(t *testing.T) {
	s := modeltest.Memory(t)
	untidy := func(id string) resource.Resource {
		return resource.Resource{ID: id, Category: " Hotel\n", Tags: []string{"\u3000WiFi "}}
	}
	modeltest.Import(t, s, untidy("imported"))
	ix := modeltest.Open(t, s, index.Options{})
	must(t, ix.Upsert(t.Context(), untidy("upserted")))
	must(t, ix.Update(t.Context(), index.Edit{ID: "edited", Apply: func(*resource.Resource) (*resource.Resource, error) { return new(untidy("edited")), nil }}))
	answer, err := ix.Nearby(t.Context(), index.Query{Categories: []string{"hotel"}, Filter: "tags:wifi"})
	if err != nil || len(answer.Results) != 3 {
		t.Fatalf("%d results: %v", len(answer.Results), err)
	}
	for _, result := range answer.Results {
		if r := result.Resource(); r.Category != "Hotel" || r.Tags[0] != "WiFi" {
			t.Errorf("%+v", r)
		}
	}
}

func TestSettingsReachEveryIndex(t *testing.T) {
	s, ctx := modeltest.Memory(t), t.Context()
	writer, other := modeltest.Open(t, s, index.Options{}), modeltest.Open(t, s, index.Options{})
	_, err := writer.UpdateSettings(ctx, index.Settings{SearchAttributes: []string{"street"}, PrivateAttributes: []string{" phone", "cost", "phone"}})
	must(t, err)
	_, err = writer.UpdateSettings(ctx, index.Settings{SearchAttributes: []string{}})
	must(t, err)
	if _, err := writer.UpdateSettings(ctx, index.Settings{PrivateAttributes: []string{" "}}); err == nil {
		t.Error("an empty name was taken")
	}
	must(t, other.Sync(ctx))
	snapshot, _ := other.Snapshot(ctx)
	if got := snapshot.Settings(); len(got.SearchAttributes) > 0 || strings.Join(got.PrivateAttributes, ",") != "cost,phone" {
		t.Errorf("%+v", got)
	}
}

func TestOnlySeveralWritersAreGathered(t *testing.T) {
	var gaps atomic.Int64
	ix := modeltest.Open(t, modeltest.Memory(t), index.Options{CommitGap: func() time.Duration {
		gaps.Add(1)
		return 0
	}})
	slow := index.Edit{ID: "a", Apply: func(*resource.Resource) (*resource.Resource, error) {
		// Meanwhile the other writers queue.
		time.Sleep(time.Millisecond)
		return &resource.Resource{ID: "a"}, nil
	}}
	write := func() {
		for range 5 {
			if err := ix.Update(t.Context(), slow); err != nil {
				t.Error(err)
			}
		}
	}
	write()
	if gaps.Load() != 0 {
		t.Errorf("a lone writer waited %d times", gaps.Load())
	}
	var writers sync.WaitGroup
	for range 32 {
		writers.Go(write)
	}
	writers.Wait()
	if gaps.Load() == 0 {
		t.Error("32 writers were never gathered")
	}
}

package main

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"sync"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"lbs/api/client"
	"lbs/api/convert"
	"lbs/api/lbsv1"
	"lbs/grid/datum"
	"lbs/index"
	"lbs/index/resource"
	"lbs/index/store/pebblestore"
	"lbs/internal/testkit/modeltest"
	"lbs/refresh"
)

// attempts sends batches until one fails. It adds those acknowledged to a
// model and returns the last, which may or may not have taken effect.
func attempts(acknowledged modeltest.Model, next func() []resource.Resource, send func([]resource.Resource) error) []resource.Resource {
	for {
		batch := next()
		if send(batch) != nil {
			return batch
		}
		acknowledged.Put(batch...)
	}
}

func TestKillingTheServerLosesNothingAcknowledged(t *testing.T) {
	ctx, dir, model := t.Context(), t.TempDir(), modeltest.Model{}
	live, bulk := modeltest.NewWorld(modeltest.Clustered, 1), modeltest.NewWorld(modeltest.Clustered, 1)
	live.Resources(200)
	for round := range 6 {
		server := start(t, "serve", "--store", dir)
		conn, err := grpc.NewClient(server.grpc, grpc.WithTransportCredentials(insecure.NewCredentials()))
		must(t, err)
		catalogue := lbsv1.NewCatalogueClient(conn)
		var (
			group                         sync.WaitGroup
			written, imported             = modeltest.Model{}, modeltest.Model{}
			doubtfulWrite, doubtfulImport []resource.Resource
			importing                     = make(chan struct{}, 1)
		)
		group.Go(func() {
			doubtfulWrite = attempts(written, func() []resource.Resource { return []resource.Resource{live.Resource("live " + live.ID())} },
				func(batch []resource.Resource) error {
					_, err := catalogue.UpsertResources(ctx, &lbsv1.UpsertResourcesRequest{Resources: []*lbsv1.Resource{convert.ResourceMessage(&batch[0], datum.WGS84)}})
					return err
				})
		})
		group.Go(func() {
			defer close(importing)
			doubtfulImport = attempts(imported, func() []resource.Resource { return bulk.Resources(300) }, func(batch []resource.Resource) error {
				_, err := client.Import(ctx, conn, refresh.Resources(slices.Values(batch)), new(lbsv1.ImportOptions))
				if len(importing) == 0 {
					importing <- struct{}{}
				}
				return err
			})
		})
		group.Go(func() { refreshUntilError(ctx, catalogue) })
		<-importing
		time.Sleep(time.Duration(round*37) * time.Millisecond)
		server.kill()
		group.Wait()
		must(t, conn.Close())
		if len(imported) == 0 {
			t.Fatal("no import succeeded before the kill")
		}

		maps.Copy(model, written)
		maps.Copy(model, imported)
		model = expectStore(t, dir, bulk, model, doubtfulWrite, doubtfulImport)
	}
}

func refreshUntilError(ctx context.Context, catalogue lbsv1.CatalogueClient) {
	for err := error(nil); err == nil; {
		_, err = catalogue.Refresh(ctx, &lbsv1.RefreshRequest{Full: true})
	}
}

// expectStore checks that a store holds a model, and all or none of each doubtful batch.
func expectStore(t *testing.T, dir string, world *modeltest.World, model modeltest.Model, doubtful ...[]resource.Resource) modeltest.Model {
	s, err := pebblestore.Open(dir)
	must(t, err)
	defer func() { must(t, s.Close()) }()
	ix, err := index.Open(t.Context(), s, index.Options{})
	must(t, err)
	defer ix.Close()
	contents, err := modeltest.Contents(t.Context(), ix)
	must(t, err)
	for _, batch := range doubtful {
		if reflect.DeepEqual(contents[batch[0].ID], batch[0]) {
			model.Put(batch...)
		}
	}
	if !reflect.DeepEqual(contents, model) {
		t.Fatalf("the store holds %d resources that are not the %d acknowledged", len(contents), len(model))
	}
	for range 20 {
		_, err := model.Check(t.Context(), ix, world.Query(model), 2)
		must(t, err)
	}
	return model
}

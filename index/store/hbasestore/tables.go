package hbasestore

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/tsuna/gohbase/hrpc"
	"golang.org/x/sync/errgroup"

	"lbs/index/store"
	"lbs/index/store/hbasestore/internal/cluster"
)

var familySettings = map[string]string{
	"VERSIONS":    "1",
	"BLOOMFILTER": "ROW",
	"BLOCKSIZE":   "16384", // most reads want one row of a few kilobytes
}

func (d *driver) ensureTables(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, table := range append(store.Tables(), store.Erasures) {
		group.Go(func() error {
			if err := d.ensureTable(ctx, table); err != nil {
				return fmt.Errorf("table %s: %w", d.name(table), err)
			}
			return nil
		})
	}
	return group.Wait()
}

// ensureTable needs the master only if the table is missing.
func (d *driver) ensureTable(ctx context.Context, table store.Table) error {
	var regions []cluster.Region
	err := d.cluster.Retry(ctx, func(ctx context.Context) (err error) {
		regions, err = d.cluster.Regions(ctx, d.name(table))
		return err
	})
	if err != nil || len(regions) > 0 {
		return err
	}
	slog.Debug("creating an HBase table", "table", d.name(table))
	err = d.cluster.Retry(ctx, func(ctx context.Context) error {
		create := hrpc.NewCreateTable(ctx, []byte(d.name(table)),
			map[string]map[string]string{family: familySettings}, hrpc.SplitKeys(d.splitKeys(table)))
		return d.cluster.SendToMaster(ctx, cluster.Request{Method: create.Name(), Message: create.ToProto(), Reply: create.NewResponse()})
	})
	// Another process, or an attempt whose reply was lost, may have come first.
	if exception, ok := errors.AsType[*cluster.Exception](err); err != nil && (!ok || exception.Class != "TableExistsException") {
		return err
	}
	return d.awaitRegions(ctx, table)
}

// splitKeys divides the values of a key's first byte evenly.
func (d *driver) splitKeys(table store.Table) [][]byte {
	var keys [][]byte
	for i := 1; i < d.regions && table.Salted(); i++ {
		keys = append(keys, []byte{byte(i * 256 / d.regions)})
	}
	return keys
}

// awaitRegions returns once every key of a new table has a server.
func (d *driver) awaitRegions(ctx context.Context, table store.Table) error {
	for key := ""; ; {
		err := d.cluster.OnRegion(ctx, d.name(table), key, func(_ context.Context, region cluster.Region) error {
			key = region.Keys.End
			return nil
		})
		if err != nil || key == "" {
			return err
		}
	}
}

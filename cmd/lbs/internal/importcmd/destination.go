package importcmd

import (
	"context"

	"google.golang.org/grpc"

	"lbs/api/client"
	"lbs/api/convert"
	"lbs/api/lbsv1"
	"lbs/cmd/lbs/internal/present"
	"lbs/cmd/lbs/internal/target"
	"lbs/index"
	"lbs/index/resource"
	"lbs/index/store"
	"lbs/refresh"
	"lbs/refresh/exchange/watermark"
)

// destination is where an import goes: a store that this process has open, or a server.
type destination interface {
	lookUp(ctx context.Context, ids ...string) (map[string]resource.Resource, error)
	importResources(ctx context.Context, source refresh.Source, options *lbsv1.ImportOptions) (*lbsv1.RefreshResponse, error)
	importCalendar(ctx context.Context, source refresh.NightSource, options *lbsv1.ImportOptions) (*lbsv1.RefreshResponse, error)
	loadWatermark(ctx context.Context, key string) (string, error)
	saveWatermark(ctx context.Context, key, value string) error
}

func withDestination(ctx context.Context, f *target.Flags, use func(destination) error) error {
	if f.Server != "" {
		return f.WithServices(ctx, func(conn grpc.ClientConnInterface) error { return use(serverDestination{conn}) })
	}
	return f.WithStore(ctx, true, func(s store.Store) error { return withStoreDestination(s, inProcess(), use) })
}

// inProcess returns the options of an import that runs its own tasks.
func inProcess() refresh.Options { return refresh.Options{Progress: present.StageBars()} }

// lookupCacheBytes holds the id pages of a few million resources.
const lookupCacheBytes = 128 << 20

type storeDestination struct {
	store store.Store
	// options say how an import shows its progress, and who runs its tasks.
	options refresh.Options
	index   *index.Index // opened by the first lookup, which most imports never make
}

func withStoreDestination(s store.Store, options refresh.Options, use func(destination) error) error {
	d := &storeDestination{store: s, options: options}
	defer func() {
		if d.index != nil {
			d.index.Close()
		}
	}()
	return use(d)
}

func (d *storeDestination) lookUp(ctx context.Context, ids ...string) (_ map[string]resource.Resource, err error) {
	if d.index == nil {
		if d.index, err = index.Open(ctx, d.store, index.Options{CacheBytes: lookupCacheBytes}); err != nil {
			return nil, err
		}
	}
	return d.index.GetAll(ctx, ids...)
}

func (d *storeDestination) importResources(ctx context.Context, source refresh.Source, options *lbsv1.ImportOptions) (*lbsv1.RefreshResponse, error) {
	report, err := refresh.Import(ctx, d.store, source, convert.ImportOptions(options, d.options))
	return convert.ReportMessage(report), err
}

func (d *storeDestination) importCalendar(ctx context.Context, source refresh.NightSource, options *lbsv1.ImportOptions) (*lbsv1.RefreshResponse, error) {
	report, err := refresh.ImportCalendar(ctx, d.store, source, convert.ImportOptions(options, d.options))
	return convert.ReportMessage(report), err
}

func (d *storeDestination) loadWatermark(ctx context.Context, key string) (string, error) {
	return watermark.Load(ctx, d.store, key)
}

func (d *storeDestination) saveWatermark(ctx context.Context, key, value string) error {
	return watermark.Save(ctx, d.store, key, value)
}

type serverDestination struct{ conn grpc.ClientConnInterface }

func (d serverDestination) lookUp(ctx context.Context, ids ...string) (map[string]resource.Resource, error) {
	return client.BatchGet(ctx, d.conn, ids...)
}

func (d serverDestination) importResources(ctx context.Context, source refresh.Source, options *lbsv1.ImportOptions) (*lbsv1.RefreshResponse, error) {
	return client.Import(ctx, d.conn, source, options)
}

func (d serverDestination) importCalendar(ctx context.Context, source refresh.NightSource, options *lbsv1.ImportOptions) (*lbsv1.RefreshResponse, error) {
	return client.ImportCalendar(ctx, d.conn, source, options)
}

func (d serverDestination) loadWatermark(ctx context.Context, key string) (string, error) {
	stored, err := lbsv1.NewWatermarksClient(d.conn).GetWatermark(ctx, &lbsv1.GetWatermarkRequest{Key: key})
	return stored.GetValue(), err
}

func (d serverDestination) saveWatermark(ctx context.Context, key, value string) error {
	_, err := lbsv1.NewWatermarksClient(d.conn).SetWatermark(ctx, &lbsv1.Watermark{Key: key, Value: value})
	return err
}

package importcmd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"google.golang.org/grpc"

	"lbs/api/client"
	"lbs/api/convert"
	"lbs/api/lbsv1"
	"lbs/cmd/lbs/internal/present"
	"lbs/cmd/lbs/internal/target"
	"lbs/index/resource"
	"lbs/index/store/pebblestore"
	"lbs/refresh"
	"lbs/refresh/exchange/input"
	"lbs/refresh/exchange/reconcile"
)

// foresee is a dry run of an import of resources.
func foresee(ctx context.Context, f *target.Flags, from readable[resource.Resource], options *lbsv1.ImportOptions) error {
	return withCatalogue(ctx, f, func(catalogue reconcile.Catalogue, absence string) error {
		preview := present.ResourcePreview()
		var reports []*input.Report
		ids := reconcile.IDs{Lookup: catalogue.Lookup}
		source := ids.Settle(ctx, func(add func(reconcile.Row) error) (err error) {
			reports, err = from.read(ctx, func(row reconcile.Row) error {
				preview.Add(row)
				return add(row)
			})
			return err
		})
		forecast, err := reconcile.Foresee(ctx, catalogue, source, convert.ImportOptions(options, refresh.Options{}))
		if err := errors.Join(preview.Write(os.Stdout, reports), err); err != nil {
			return err
		}
		present.IDs(os.Stdout, &ids)
		if absence != "" {
			fmt.Printf("Not compared with a store: %s.\n", absence)
		}
		present.Forecast(os.Stdout, &forecast, options, absence == "")
		return nil
	})
}

// withCatalogue reads the store or the server, and creates and upgrades
// nothing. If there is none to read, it gives an empty catalogue and the reason.
func withCatalogue(ctx context.Context, f *target.Flags, use func(catalogue reconcile.Catalogue, absence string) error) error {
	empty := reconcile.Catalogue{
		Lookup: func(context.Context, ...string) (map[string]resource.Resource, error) { return nil, nil },
		Each:   func(context.Context, func(*resource.Resource) error) error { return nil },
	}
	if f.Server == "" && !strings.Contains(f.Store, "://") {
		if entries, _ := os.ReadDir(f.Store); len(entries) == 0 {
			return use(empty, "there is none at "+f.Store)
		}
	}
	err := f.WithServices(ctx, func(conn grpc.ClientConnInterface) error {
		return use(reconcile.Catalogue{
			Lookup: serverDestination{conn}.lookUp,
			Each: func(ctx context.Context, visit func(*resource.Resource) error) error {
				return client.Export(ctx, conn, visit)
			},
		}, "")
	})
	if errors.Is(err, pebblestore.ErrLocked) {
		return use(empty, err.Error())
	}
	return err
}

package importcmd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"lbs/api/lbsv1"
	"lbs/cmd/lbs/internal/present"
	"lbs/cmd/lbs/internal/target"
	"lbs/index/resource"
	"lbs/index/store"
	"lbs/index/store/pebblestore"
	"lbs/refresh/exchange/input"
	"lbs/refresh/exchange/reconcile"
)

// foresee is a dry run: the import itself, stopped before it changes anything.
func foresee(ctx context.Context, f *target.Flags, from readable[resource.Resource], options *lbsv1.ImportOptions) error {
	options.DryRun = true
	return withDryDestination(ctx, f, func(to destination, absence string) error {
		preview := present.ResourcePreview()
		var reports []*input.Report
		ids := reconcile.IDs{Lookup: to.lookUp}
		source := ids.Settle(ctx, func(add func(reconcile.Row) error) (err error) {
			reports, err = from.Read(ctx, func(row reconcile.Row) error {
				preview.Add(row)
				if row.Unplaced && absence != "" {
					return nil // Whether it has a resource to merge into is not known.
				}
				return add(row)
			})
			return err
		})
		report, err := to.importResources(ctx, source, options)
		if err := errors.Join(preview.Write(os.Stdout, reports), err); err != nil {
			return err
		}
		skipped := 0
		for _, read := range reports {
			skipped += read.Skipped
		}
		if err := checkSkipped(skipped, options); err != nil {
			report.Refusal = err.Error()
		}
		present.IDs(os.Stdout, &ids)
		present.Forecast(os.Stdout, report, absence)
		return nil
	})
}

// withDryDestination creates and upgrades nothing. If there is no store to
// compare with, it gives an empty temporary one, and the reason.
func withDryDestination(ctx context.Context, f *target.Flags, use func(to destination, absence string) error) error {
	if f.Server != "" {
		return f.WithServices(ctx, func(conn grpc.ClientConnInterface) error {
			// A server that has no history knows no dry run either, and would really import.
			_, err := lbsv1.NewCatalogueClient(conn).ListImports(ctx, new(lbsv1.ListImportsRequest))
			if status.Code(err) == codes.Unimplemented {
				return errors.New("the server is of an earlier release, and cannot make a dry run")
			}
			return use(serverDestination{conn}, "")
		})
	}
	compareWith := func(location target.StoreFlags, absence string) error {
		return location.WithStore(ctx, false, func(s store.Store) error {
			return withStoreDestination(s, inProcess(), func(to destination) error { return use(to, absence) })
		})
	}
	absence := "there is none at " + f.Store
	if entries, _ := os.ReadDir(f.Store); len(entries) > 0 || strings.Contains(f.Store, "://") {
		err := compareWith(f.StoreFlags, "")
		if !errors.Is(err, pebblestore.ErrLocked) {
			return err
		}
		absence = err.Error()
	}
	empty, err := os.MkdirTemp("", "lbs-dry-run-")
	if err != nil {
		return fmt.Errorf("a dry run needs a temporary folder: %w", err)
	}
	return errors.Join(compareWith(target.StoreFlags{Store: empty}, absence), os.RemoveAll(empty))
}

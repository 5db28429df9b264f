package service

import (
	"context"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"lbs/api/internal/gate"
	"lbs/index"
	"lbs/index/resource"
	"lbs/internal/layout/category"
	"lbs/refresh"
)

// hiddenFrom returns the attributes that a caller may not see.
func hiddenFrom(ctx context.Context, ix *index.Index) resource.Private {
	if gate.CallOf(ctx).Trusted() {
		return nil
	}
	snapshot, _ := ix.Snapshot(ctx)
	return snapshot.Settings().PrivateAttributes
}

// categoriesHiddenFrom returns those whose resources a caller may not see.
func categoriesHiddenFrom(ctx context.Context, ix *index.Index) category.Set {
	if gate.CallOf(ctx).Trusted() {
		return nil
	}
	snapshot, _ := ix.Snapshot(ctx)
	return snapshot.Settings().PrivateCategories
}

// getVisible is Index.GetAll, without what the caller may not see.
func (c *Catalogue) getVisible(ctx context.Context, ids ...string) (map[string]resource.Resource, error) {
	found, err := c.Index.GetAll(ctx, ids...)
	hidden := hiddenFrom(ctx, c.Index)
	for _, r := range found {
		hidden.Strip(&r)
	}
	return found, err
}

var errAdminsOption = status.Error(codes.PermissionDenied,
	"only an admin key may change the ranking's scale or the top of the rating scale, or ask for a full refresh; lbs refresh sets them for the store")

// confineImport keeps a writer's import to the resources, and to what it may see of them.
func (c *Catalogue) confineImport(ctx context.Context, options *refresh.ImportOptions) error {
	if gate.CallOf(ctx).Trusted() {
		return nil
	}
	options.Hidden = hiddenFrom(ctx, c.Index)
	options.HiddenCategories = categoriesHiddenFrom(ctx, c.Index)
	snapshot, _ := c.Index.Snapshot(ctx)
	stored := snapshot.Reader.Quality
	changes := func(given, current float64) bool { return given != 0 && given != current }
	if options.Full || changes(options.ScaleM, stored.Scale) || changes(options.RatingMax, stored.RatingMax) {
		return errAdminsOption
	}
	// It only repeats them, and must not undo an admin's change while it runs.
	options.ScaleM, options.RatingMax = 0, 0
	return nil
}

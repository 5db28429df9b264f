package importcmd

import (
	"context"

	"lbs/api/convert"
	"lbs/api/lbsv1"
	"lbs/index/store"
	"lbs/refresh"
)

// delegatedDestination is a store whose import of resources leaves its tasks to a scheduler.
type delegatedDestination struct {
	destination
	store   store.Store
	options refresh.Options
}

func (d delegatedDestination) importResources(ctx context.Context, source refresh.Source, options *lbsv1.ImportOptions) (*lbsv1.RefreshResponse, error) {
	report, err := refresh.Import(ctx, d.store, source, convert.ImportOptions(options, d.options))
	return convert.ReportMessage(report), err
}

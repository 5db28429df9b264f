package service

import (
	"context"

	"lbs/api/convert"
	"lbs/api/lbsv1"
	"lbs/refresh"
)

// ListImports returns the imports that can be undone.
func (c *Catalogue) ListImports(ctx context.Context, _ *lbsv1.ListImportsRequest) (*lbsv1.ListImportsResponse, error) {
	imports, err := refresh.History(ctx, c.Store)
	response := new(lbsv1.ListImportsResponse)
	for i := range imports {
		response.Imports = append(response.Imports, convert.PastImportMessage(&imports[i]))
	}
	return response, err
}

// UndoImport answers once this server shows the result.
func (c *Catalogue) UndoImport(ctx context.Context, request *lbsv1.UndoImportRequest) (*lbsv1.UndoImportResponse, error) {
	undone, report, err := refresh.Undo(c.Pacing.paced(ctx), c.Store, int(request.Number), c.Options)
	if err != nil {
		return nil, err
	}
	undone.UndoneBy = report.Import
	return &lbsv1.UndoImportResponse{Undone: convert.PastImportMessage(&undone), Report: convert.ReportMessage(report)}, c.Index.Sync(ctx)
}

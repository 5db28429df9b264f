package service

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"lbs/api/convert"
	"lbs/api/internal/gate"
	"lbs/api/lbsv1"
	"lbs/index"
	"lbs/index/resource"
	"lbs/internal/layout/mask"
	"lbs/refresh"
	"lbs/refresh/exchange/watermark"
)

func (c *Catalogue) UpsertResources(ctx context.Context, request *lbsv1.UpsertResourcesRequest) (*lbsv1.UpsertResourcesResponse, error) {
	d, err := convert.Datum(request.Datum)
	if err != nil {
		return nil, err
	}
	var (
		resources []resource.Resource
		response  lbsv1.UpsertResourcesResponse
	)
	for i, message := range request.Resources {
		r, err := convert.Resource(message, d)
		if err != nil {
			return nil, resource.Within(fmt.Sprintf("resources[%d]", i), err)
		}
		resources = append(resources, r)
		response.Ids = append(response.Ids, r.ID)
	}
	writer, err := c.ifMatch(request.Resources, response.Ids)
	if err != nil {
		return nil, err
	}
	return &response, c.upsert(ctx, writer, resources)
}

// ifMatch returns a writer that is conditional on the etags of some resources, given their ids.
func (c *Catalogue) ifMatch(messages []*lbsv1.Resource, ids []string) (index.Writer, error) {
	etags := map[string]string{}
	for i, message := range messages {
		if message.GetEtag() == "" {
			continue
		}
		if earlier := etags[ids[i]]; earlier != "" && earlier != message.GetEtag() {
			return index.Writer{}, resource.Invalid(fmt.Sprintf("resources[%d].etag", i), "is not the one given earlier for %q", ids[i])
		}
		etags[ids[i]] = message.GetEtag()
	}
	return c.Index.IfMatch(etags), nil
}

// upsert replaces resources, but for the attributes that the caller may not see.
func (c *Catalogue) upsert(ctx context.Context, writer index.Writer, resources []resource.Resource) error {
	hidden := hiddenFrom(ctx, c.Index)
	// Upsert refuses too long a list in the request's own words.
	if len(hidden) == 0 || len(resources) > index.MaxBatch {
		return writer.Upsert(ctx, resources...)
	}
	var edits []index.Edit
	for i, given := range resources {
		if err := given.Validate(); err != nil {
			return resource.Within(fmt.Sprintf("resources[%d]", i), err)
		}
		edits = append(edits, index.Edit{ID: given.ID, Sets: mask.Whole, Apply: func(current *resource.Resource) (*resource.Resource, error) {
			return hidden.Keep(cmp.Or(current, &given), &given), nil
		}})
	}
	return writer.Update(ctx, edits...)
}

func (c *Catalogue) SetAvailability(ctx context.Context, request *lbsv1.SetAvailabilityRequest) (*lbsv1.SetAvailabilityResponse, error) {
	if request.Available == nil {
		return nil, resource.Invalid("available", "is required")
	}
	writer := c.Index.IfMatch(map[string]string{request.Id: request.Etag})
	return new(lbsv1.SetAvailabilityResponse), writer.SetAvailability(ctx, request.Id, *request.Available)
}

func (c *Catalogue) DeleteResources(ctx context.Context, request *lbsv1.DeleteResourcesRequest) (*lbsv1.DeleteResourcesResponse, error) {
	writer := c.Index.Writer
	if request.Etag != "" {
		if len(request.Ids) != 1 {
			return nil, resource.Invalid("etag", "needs exactly one id")
		}
		writer = writer.IfMatch(map[string]string{request.Ids[0]: request.Etag})
	}
	return new(lbsv1.DeleteResourcesResponse), writer.Delete(ctx, request.Ids...)
}

func (c *Catalogue) GetResource(ctx context.Context, request *lbsv1.GetResourceRequest) (*lbsv1.Resource, error) {
	if err := (&resource.Resource{ID: request.Id}).Validate(); err != nil {
		return nil, err
	}
	found, err := c.getMessages(ctx, request.Datum, request.Id)
	if err == nil && len(found) == 0 {
		err = fmt.Errorf("%w: %q", index.ErrNotFound, request.Id)
	}
	return found[request.Id], err
}

// getMessages returns the resources that exist, with their etags, and without what the caller may not see.
func (c *Catalogue) getMessages(ctx context.Context, datum string, ids ...string) (map[string]*lbsv1.Resource, error) {
	d, err := convert.Datum(datum)
	if err != nil {
		return nil, err
	}
	found, etags, err := c.Index.GetWithETags(ctx, ids...)
	hidden, categories := hiddenFrom(ctx, c.Index), categoriesHiddenFrom(ctx, c.Index)
	messages := make(map[string]*lbsv1.Resource, len(found))
	for id, r := range found {
		if categories.Finds([]byte(r.Category)) {
			continue
		}
		hidden.Strip(&r)
		messages[id] = convert.ResourceMessage(&r, d)
		messages[id].Etag = new(etags[id])
	}
	return messages, err
}

func (c *Catalogue) BatchGetResources(ctx context.Context, request *lbsv1.BatchGetResourcesRequest) (*lbsv1.BatchGetResourcesResponse, error) {
	found, err := c.getMessages(ctx, request.Datum, request.Ids...)
	if err != nil {
		return nil, err
	}
	var response lbsv1.BatchGetResourcesResponse
	answered := map[string]bool{}
	for _, id := range request.Ids {
		switch r, ok := found[id]; {
		case answered[id]:
		case ok:
			response.Resources = append(response.Resources, r)
		default:
			response.Missing = append(response.Missing, id)
		}
		answered[id] = true
	}
	return &response, nil
}

func (c *Catalogue) Refresh(ctx context.Context, request *lbsv1.RefreshRequest) (*lbsv1.RefreshResponse, error) {
	report, err := refresh.Run(c.Pacing.paced(ctx), c.Store, convert.RefreshOptions(request, c.Options))
	if err != nil {
		return nil, err
	}
	return convert.ReportMessage(report), c.Index.Sync(ctx)
}

func (c *Catalogue) GetStatus(ctx context.Context, _ *lbsv1.GetStatusRequest) (*lbsv1.GetStatusResponse, error) {
	var warnings []string
	// The status must answer while the store is away, too.
	if holidays, err := c.Index.Holidays(ctx); err == nil {
		warnings = holidays.Warnings(time.Now())
	}
	status := c.Index.Status()
	return &lbsv1.GetStatusResponse{
		Format: int32(status.Format), Generation: status.Generation,
		PublishTime: convert.Timestamp(status.Published), RefreshTime: convert.Timestamp(status.Refreshed),
		Resources: int32(status.Resources), Categories: int32(status.Categories), Tiles: int32(status.Tiles),
		PendingChanges: int32(status.Changes), CachedBytes: status.CachedBytes, Stale: status.Stale, Warnings: warnings,
	}, nil
}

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

const (
	maxWatermarkKeyBytes   = 256
	maxWatermarkValueBytes = 1024
)

func (w *Watermarks) GetWatermark(ctx context.Context, request *lbsv1.GetWatermarkRequest) (*lbsv1.Watermark, error) {
	if err := checkWatermark(request.Key, ""); err != nil {
		return nil, err
	}
	value, err := watermark.Load(ctx, w.Store, request.Key)
	return &lbsv1.Watermark{Key: request.Key, Value: value}, err
}

func (w *Watermarks) SetWatermark(ctx context.Context, request *lbsv1.Watermark) (*lbsv1.Watermark, error) {
	if err := checkWatermark(request.Key, request.Value); err != nil {
		return nil, err
	}
	return request, watermark.Save(ctx, w.Store, request.Key, request.Value)
}

func checkWatermark(key, value string) error {
	if key == "" || len(key) > maxWatermarkKeyBytes {
		return resource.Invalid("key", "must have 1 to %d bytes", maxWatermarkKeyBytes)
	}
	if len(value) > maxWatermarkValueBytes {
		return resource.Invalid("value", "is %d bytes long; the limit is %d", len(value), maxWatermarkValueBytes)
	}
	return nil
}

func (c *Catalogue) ListSoldOut(ctx context.Context, request *lbsv1.ListSoldOutRequest) (*lbsv1.ListSoldOutResponse, error) {
	d, err := convert.Datum(request.Datum)
	if err != nil {
		return nil, err
	}
	query := index.Query{Unplaced: true, BBox: request.Bbox, Datum: d, K: int(request.K), HidePrivate: !gate.CallOf(ctx).Trusted()}
	nearest, total, err := c.Index.SoldOut(ctx, query)
	if err != nil {
		return nil, err
	}
	response := &lbsv1.ListSoldOutResponse{Total: int32(total)}
	for i := range nearest {
		response.Resources = append(response.Resources, convert.ResourceMessage(&nearest[i], d))
	}
	return response, nil
}

// Package client is the calls of a command that take more than one message.
package client

import (
	"context"

	"google.golang.org/grpc"

	"lbs/api/convert"
	"lbs/api/lbsv1"
	"lbs/grid/datum"
	"lbs/index/resource"
	"lbs/refresh"
)

// Import streams rows to a server. If the source fails, nothing changes.
func Import(ctx context.Context, conn grpc.ClientConnInterface, source refresh.Source, options *lbsv1.ImportOptions) (*lbsv1.RefreshResponse, error) {
	return upload(ctx, lbsv1.NewCatalogueClient(conn).ImportResources, func(send func(*lbsv1.ImportResourcesRequest) error) error {
		// The options go at once: the import begins when they arrive.
		if err := send(&lbsv1.ImportResourcesRequest{Options: options}); err != nil {
			return err
		}
		out := newFileWriter(func(file string, rows []*lbsv1.ImportRow) error {
			return send(&lbsv1.ImportResourcesRequest{File: file, Rows: rows})
		})
		return out.Close(source(func(row refresh.Row) error { return out.add(row.File, rowMessage(&row)) }))
	})
}

func rowMessage(row *refresh.Row) *lbsv1.ImportRow {
	message := convert.ResourceMessage(&row.Resource, datum.WGS84)
	if row.Unplaced {
		message.Lat, message.Lon = nil, nil
	}
	if !row.StatesAvailability && !row.Resource.Unavailable {
		message.Available = nil
	}
	return &lbsv1.ImportRow{Resource: message, Line: int64(row.Line), StatesRatingCount: row.StatesRatingCount}
}

// BatchGet returns the resources that a server has among some ids.
func BatchGet(ctx context.Context, conn grpc.ClientConnInterface, ids ...string) (map[string]resource.Resource, error) {
	response, err := lbsv1.NewCatalogueClient(conn).BatchGetResources(ctx, &lbsv1.BatchGetResourcesRequest{Ids: ids})
	if err != nil {
		return nil, err
	}
	found := make(map[string]resource.Resource, len(response.Resources))
	for _, message := range response.Resources {
		if found[message.Id], err = convert.Resource(message, datum.WGS84); err != nil {
			return nil, err
		}
	}
	return found, nil
}

// Export calls visit with every resource of a server.
func Export(ctx context.Context, conn grpc.ClientConnInterface, visit func(*resource.Resource) error) error {
	return ExportMatching(ctx, conn, new(lbsv1.ExportResourcesRequest), visit)
}

// ExportMatching is Export for the resources that meet a request's conditions.
func ExportMatching(ctx context.Context, conn grpc.ClientConnInterface, request *lbsv1.ExportResourcesRequest, visit func(*resource.Resource) error) error {
	return download(ctx, lbsv1.NewCatalogueClient(conn).ExportResources, request, func(part *lbsv1.ExportResourcesResponse) error {
		for _, message := range part.Resources {
			r, err := convert.Resource(message, datum.WGS84)
			if err != nil {
				return err
			}
			r.Popularity = message.GetPopularity()
			if err := visit(&r); err != nil {
				return err
			}
		}
		return nil
	})
}

// EachJoin calls visit with every place that has several records.
func EachJoin(ctx context.Context, conn grpc.ClientConnInterface, visit func(*lbsv1.Join) error) error {
	request := new(lbsv1.ListJoinsRequest)
	for {
		page, err := lbsv1.NewCatalogueClient(conn).ListJoins(ctx, request)
		for i := 0; err == nil && i < len(page.Joins); i++ {
			err = visit(page.Joins[i])
		}
		if err != nil || page.NextPageToken == "" {
			return err
		}
		request.PageToken = page.NextPageToken
	}
}

// Package client is the calls of a command that take more than one message.
package client

import (
	"context"
	"errors"
	"io"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"lbs/api/convert"
	"lbs/api/lbsv1"
	"lbs/grid/datum"
	"lbs/index/resource"
	"lbs/refresh"
)

const importMessageBytes = 256 << 10

// Import streams rows to a server. If the source fails, nothing changes.
func Import(ctx context.Context, conn grpc.ClientConnInterface, source refresh.Source, options *lbsv1.ImportOptions) (*lbsv1.RefreshResponse, error) {
	// Returning without closing the stream cancels it, which the server tells from its end.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := lbsv1.NewCatalogueClient(conn).ImportResources(ctx)
	if err != nil {
		return nil, err
	}
	// The options go at once: live writes win over the import from then on.
	sendErr := stream.Send(&lbsv1.ImportResourcesRequest{Options: options})
	part, size := new(lbsv1.ImportResourcesRequest), 0
	flush := func(nextFile string) {
		if sendErr == nil && size > 0 {
			sendErr = stream.Send(part)
		}
		part, size = &lbsv1.ImportResourcesRequest{File: nextFile}, 0
	}
	err = source(func(row refresh.Row) error {
		if row.File != part.File || size >= importMessageBytes {
			flush(row.File)
		}
		message := &lbsv1.ImportRow{Resource: convert.ResourceMessage(&row.Resource, datum.WGS84), Line: int64(row.Line)}
		if row.Unplaced {
			message.Resource.Lat, message.Resource.Lon = nil, nil
		}
		if !row.StatesAvailability && !row.Resource.Unavailable {
			message.Resource.Available = nil
		}
		part.Rows = append(part.Rows, message)
		size += proto.Size(message)
		return sendErr
	})
	if err != nil && sendErr == nil {
		return nil, err
	}
	// io.EOF means that the server has ended the call, and its reply says why.
	flush("")
	if sendErr != nil && !errors.Is(sendErr, io.EOF) {
		return nil, sendErr
	}
	return stream.CloseAndRecv()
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
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := lbsv1.NewCatalogueClient(conn).ExportResources(ctx, new(lbsv1.ExportResourcesRequest))
	if err != nil {
		return err
	}
	for {
		part, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		for _, message := range part.Resources {
			r, err := convert.Resource(message, datum.WGS84)
			if err == nil {
				r.Popularity = message.GetPopularity()
				err = visit(&r)
			}
			if err != nil {
				return err
			}
		}
	}
}

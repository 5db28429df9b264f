package client

import (
	"context"

	"google.golang.org/grpc"

	"lbs/api/convert"
	"lbs/api/lbsv1"
	"lbs/grid/datum"
	"lbs/index/event"
	"lbs/refresh"
)

// Dump is refresh.Dump, of a server's store.
func Dump(ctx context.Context, conn grpc.ClientConnInterface, visit func(refresh.Batch) error) error {
	return download(ctx, lbsv1.NewBackupsClient(conn).DumpStore, new(lbsv1.DumpStoreRequest), func(part *lbsv1.DumpStoreResponse) error { return visit(convert.Batch(part)) })
}

// ExportEvents calls visit with each of a server's events.
func ExportEvents(ctx context.Context, conn grpc.ClientConnInterface, visit func(*event.Event) error) error {
	return download(ctx, lbsv1.NewBackupsClient(conn).ExportEvents, new(lbsv1.ExportEventsRequest), func(part *lbsv1.ExportEventsResponse) error {
		for _, message := range part.Events {
			e, err := convert.Event(message, datum.WGS84)
			if err != nil {
				return err
			}
			if err := visit(&e); err != nil {
				return err
			}
		}
		return nil
	})
}

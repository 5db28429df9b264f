package service

import (
	"context"

	"google.golang.org/grpc"

	"lbs/api/convert"
	"lbs/api/internal/parts"
	"lbs/api/lbsv1"
	"lbs/internal/people/journal"
	"lbs/refresh"
)

func (b *Backups) DumpStore(_ *lbsv1.DumpStoreRequest, stream grpc.ServerStreamingServer[lbsv1.DumpStoreResponse]) error {
	return refresh.Dump(b.Pacing.paced(stream.Context()), b.Store, func(batch refresh.Batch) error {
		return stream.Send(convert.BatchMessage(batch))
	})
}

func (b *Backups) CheckStore(ctx context.Context, _ *lbsv1.CheckStoreRequest) (*lbsv1.CheckStoreResponse, error) {
	report, err := refresh.Check(b.Pacing.paced(ctx), b.Store)
	return convert.CheckMessage(report), err
}

func (b *Backups) ExportEvents(_ *lbsv1.ExportEventsRequest, stream grpc.ServerStreamingServer[lbsv1.ExportEventsResponse]) error {
	out := parts.NewWriter(func(some []*lbsv1.Event) error { return stream.Send(&lbsv1.ExportEventsResponse{Events: some}) })
	err := journal.New(b.Store).EachEntry(b.Pacing.paced(stream.Context()), func(entry *journal.Entry) error {
		if entry.IsTag {
			return nil
		}
		return out.Add(convert.EventMessage(new(entry.Event())))
	})
	return out.Close(err)
}

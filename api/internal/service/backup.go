package service

import (
	"context"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"lbs/api/convert"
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
	part := new(lbsv1.ExportEventsResponse)
	size := 0
	err := journal.New(b.Store).EachEntry(b.Pacing.paced(stream.Context()), func(entry *journal.Entry) error {
		if entry.IsTag {
			return nil
		}
		message := convert.EventMessage(new(entry.Event()))
		part.Events = append(part.Events, message)
		size += proto.Size(message)
		if size < exportMessageBytes {
			return nil
		}
		full := part
		part = new(lbsv1.ExportEventsResponse)
		size = 0
		return stream.Send(full)
	})
	if err != nil || size == 0 {
		return err
	}
	return stream.Send(part)
}

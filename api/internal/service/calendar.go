package service

import (
	"context"
	"errors"
	"fmt"
	"io"

	"google.golang.org/grpc"

	"lbs/api/convert"
	"lbs/api/lbsv1"
	"lbs/index/resource"
	"lbs/refresh"
)

// exportMessageNights, and one calendar more, stay under any client's default limit, even with the longest ids.
const exportMessageNights = 2048

func (c *Catalogue) SetCalendar(ctx context.Context, request *lbsv1.SetCalendarRequest) (*lbsv1.SetCalendarResponse, error) {
	nights := make([]resource.Night, len(request.Nights))
	for i, message := range request.Nights {
		night, err := convert.Night(message)
		if err != nil {
			return nil, resource.Within(fmt.Sprintf("nights[%d]", i), err)
		}
		nights[i] = night
	}
	return new(lbsv1.SetCalendarResponse), c.Index.SetCalendar(ctx, nights...)
}

func (c *Catalogue) GetCalendar(ctx context.Context, request *lbsv1.GetCalendarRequest) (*lbsv1.Calendar, error) {
	nights, err := c.Index.Calendar(ctx, request.Id)
	return &lbsv1.Calendar{Nights: appendNights(nil, nights)}, err
}

func appendNights(messages []*lbsv1.Night, nights []resource.Night) []*lbsv1.Night {
	for i := range nights {
		messages = append(messages, convert.NightMessage(&nights[i]))
	}
	return messages
}

func (c *Catalogue) ImportCalendar(stream grpc.ClientStreamingServer[lbsv1.ImportCalendarRequest, lbsv1.RefreshResponse]) error {
	first, err := stream.Recv()
	if errors.Is(err, io.EOF) {
		return resource.Invalid("rows", "the stream has no message")
	} else if err != nil {
		return err
	}
	source := func(add func(refresh.NightRow) error) error {
		for part := first; ; {
			for _, row := range part.Rows {
				night, err := convert.Night(row.GetNight())
				if err != nil {
					return fmt.Errorf("%s line %d: %w", part.File, row.GetLine(), err)
				}
				if err := add(refresh.NightRow{Night: night, File: part.File, Line: int(row.GetLine())}); err != nil {
					return err
				}
			}
			if part, err = stream.Recv(); err != nil {
				return unlessEOF(err)
			}
		}
	}
	ctx := stream.Context()
	options := refresh.ImportOptions{Options: c.Options, SkipConflicts: first.SkipUnknown}
	report, err := refresh.ImportCalendar(c.Pacing.paced(ctx), c.Store, source, options)
	if err == nil {
		err = c.Index.Sync(ctx)
	}
	if err != nil {
		return err
	}
	return stream.SendAndClose(convert.ReportMessage(report))
}

func (c *Catalogue) ExportCalendar(_ *lbsv1.ExportCalendarRequest, stream grpc.ServerStreamingServer[lbsv1.Calendar]) error {
	ctx := stream.Context()
	snapshot, release, err := c.heldSnapshot(ctx)
	if err != nil {
		return err
	}
	defer release()
	var unsent []*lbsv1.Night
	err = snapshot.EachCalendar(ctx, func(nights []resource.Night) error {
		unsent = appendNights(unsent, nights)
		if len(unsent) < exportMessageNights {
			return nil
		}
		part := &lbsv1.Calendar{Nights: unsent}
		unsent = nil
		return stream.Send(part)
	})
	if err != nil || len(unsent) == 0 {
		return err
	}
	return stream.Send(&lbsv1.Calendar{Nights: unsent})
}

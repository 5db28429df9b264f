package service

import (
	"context"
	"fmt"

	"google.golang.org/grpc"

	"lbs/api/convert"
	"lbs/api/internal/parts"
	"lbs/api/lbsv1"
	"lbs/index"
	"lbs/index/resource"
	"lbs/refresh"
)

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

func (c *Catalogue) Reserve(ctx context.Context, request *lbsv1.ReserveRequest) (*lbsv1.ReserveResponse, error) {
	price, err := c.Index.Reserve(ctx, index.Reservation{
		BookingID: request.BookingId, ID: request.Id, Room: request.Room,
		CheckIn: request.CheckIn, CheckOut: request.CheckOut, Units: request.Units, Guests: request.Guests,
	})
	return &lbsv1.ReserveResponse{StayPrice: price}, err
}

func (c *Catalogue) Release(ctx context.Context, request *lbsv1.ReleaseRequest) (*lbsv1.ReleaseResponse, error) {
	return new(lbsv1.ReleaseResponse), c.Index.Release(ctx, request.BookingId)
}

func (c *Catalogue) GetCalendar(ctx context.Context, request *lbsv1.GetCalendarRequest) (*lbsv1.Calendar, error) {
	if len(categoriesHiddenFrom(ctx, c.Index)) > 0 {
		if _, err := c.GetResource(ctx, &lbsv1.GetResourceRequest{Id: request.Id}); err != nil {
			return nil, err
		}
	}
	nights, err := c.Index.Calendar(ctx, request.Id)
	calendar := new(lbsv1.Calendar)
	for i := range nights {
		calendar.Nights = append(calendar.Nights, convert.NightMessage(&nights[i]))
	}
	return calendar, err
}

func (c *Catalogue) ImportCalendar(stream grpc.ClientStreamingServer[lbsv1.ImportCalendarRequest, lbsv1.RefreshResponse]) error {
	first, eachPart, err := firstMessage(stream)
	if err != nil {
		return err
	}
	source := func(add func(refresh.NightRow) error) error {
		return eachPart(func(part *lbsv1.ImportCalendarRequest) error {
			for _, row := range part.Rows {
				night, err := convert.Night(row.GetNight())
				if err != nil {
					return fmt.Errorf("%s line %d: %w", part.File, row.GetLine(), err)
				}
				if err := add(refresh.NightRow{Night: night, File: part.File, Line: int(row.GetLine())}); err != nil {
					return err
				}
			}
			return nil
		})
	}
	options := refresh.ImportOptions{Options: c.Options, SkipConflicts: first.SkipUnknown, Hidden: hiddenFrom(stream.Context(), c.Index)}
	report, err := refresh.ImportCalendar(c.Pacing.paced(stream.Context()), c.Store, source, options)
	return c.finishImport(stream, report, err)
}

func (c *Catalogue) ExportCalendar(_ *lbsv1.ExportCalendarRequest, stream grpc.ServerStreamingServer[lbsv1.Calendar]) error {
	ctx := stream.Context()
	snapshot, release, err := c.heldSnapshot(ctx)
	if err != nil {
		return err
	}
	defer release()
	out := parts.NewWriter(func(some []*lbsv1.Night) error { return stream.Send(&lbsv1.Calendar{Nights: some}) })
	err = snapshot.EachCalendar(ctx, func(nights []resource.Night) error {
		for i := range nights {
			if err := out.Add(convert.NightMessage(&nights[i])); err != nil {
				return err
			}
		}
		return nil
	})
	return out.Close(err)
}

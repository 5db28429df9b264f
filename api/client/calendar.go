package client

import (
	"context"
	"errors"
	"io"

	"google.golang.org/grpc"

	"lbs/api/convert"
	"lbs/api/lbsv1"
	"lbs/index/resource"
	"lbs/refresh"
)

// nightsPerMessage keeps a message small, even with the longest ids.
const nightsPerMessage = 2048

// ImportCalendar streams nights to a server. If the source fails, nothing
// changes. Of the options it takes only SkipConflicts.
func ImportCalendar(ctx context.Context, conn grpc.ClientConnInterface, source refresh.NightSource, options *lbsv1.ImportOptions) (*lbsv1.RefreshResponse, error) {
	// Returning without closing the stream cancels it, which the server tells from its end.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := lbsv1.NewCatalogueClient(conn).ImportCalendar(ctx)
	if err != nil {
		return nil, err
	}
	// The first message goes at once: live writes win over the import from then on.
	sendErr := stream.Send(&lbsv1.ImportCalendarRequest{SkipUnknown: options.GetSkipConflicts()})
	part := new(lbsv1.ImportCalendarRequest)
	flush := func(nextFile string) {
		if sendErr == nil && len(part.Rows) > 0 {
			sendErr = stream.Send(part)
		}
		part = &lbsv1.ImportCalendarRequest{File: nextFile}
	}
	err = source(func(row refresh.NightRow) error {
		if row.File != part.File || len(part.Rows) == nightsPerMessage {
			flush(row.File)
		}
		part.Rows = append(part.Rows, &lbsv1.NightRow{Night: convert.NightMessage(&row.Night), Line: int64(row.Line)})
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

// ExportCalendar calls visit with every night of a server.
func ExportCalendar(ctx context.Context, conn grpc.ClientConnInterface, visit func(*resource.Night) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := lbsv1.NewCatalogueClient(conn).ExportCalendar(ctx, new(lbsv1.ExportCalendarRequest))
	if err != nil {
		return err
	}
	return Each(stream, func(part *lbsv1.Calendar) error { return EachNight(part, visit) })
}

// EachNight calls visit with each night of a message.
func EachNight(calendar *lbsv1.Calendar, visit func(*resource.Night) error) error {
	for _, message := range calendar.Nights {
		night, err := convert.Night(message)
		if err != nil {
			return err
		}
		if err := visit(&night); err != nil {
			return err
		}
	}
	return nil
}

package client

import (
	"context"

	"google.golang.org/grpc"

	"lbs/api/convert"
	"lbs/api/lbsv1"
	"lbs/index/resource"
	"lbs/refresh"
)

// ImportCalendar streams nights to a server. If the source fails, nothing
// changes. Of the options it takes only SkipConflicts.
func ImportCalendar(ctx context.Context, conn grpc.ClientConnInterface, source refresh.NightSource, options *lbsv1.ImportOptions) (*lbsv1.RefreshResponse, error) {
	return upload(ctx, lbsv1.NewCatalogueClient(conn).ImportCalendar, func(send func(*lbsv1.ImportCalendarRequest) error) error {
		// The first message goes at once: the import begins when it arrives.
		if err := send(&lbsv1.ImportCalendarRequest{SkipUnknown: options.GetSkipConflicts()}); err != nil {
			return err
		}
		out := newFileWriter(func(file string, rows []*lbsv1.NightRow) error {
			return send(&lbsv1.ImportCalendarRequest{File: file, Rows: rows})
		})
		return out.Close(source(func(row refresh.NightRow) error {
			return out.add(row.File, &lbsv1.NightRow{Night: convert.NightMessage(&row.Night), Line: int64(row.Line)})
		}))
	})
}

// ExportCalendar calls visit with every night of a server.
func ExportCalendar(ctx context.Context, conn grpc.ClientConnInterface, visit func(*resource.Night) error) error {
	return download(ctx, lbsv1.NewCatalogueClient(conn).ExportCalendar, new(lbsv1.ExportCalendarRequest), func(part *lbsv1.Calendar) error { return EachNight(part, visit) })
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

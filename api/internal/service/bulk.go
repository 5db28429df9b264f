package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"lbs/api/convert"
	"lbs/api/lbsv1"
	"lbs/grid/datum"
	"lbs/index"
	"lbs/index/resource"
	"lbs/refresh"
	"lbs/refresh/exchange/reconcile"
)

// exportMessageBytes keeps each message of an export under any client's default limit.
const exportMessageBytes = 256 << 10

func (c *Catalogue) ImportResources(stream grpc.ClientStreamingServer[lbsv1.ImportResourcesRequest, lbsv1.RefreshResponse]) error {
	first, err := stream.Recv()
	if errors.Is(err, io.EOF) {
		return resource.Invalid("rows", "the stream has no message")
	} else if err != nil {
		return err
	}
	ctx := stream.Context()
	ids := reconcile.IDs{Lookup: c.Index.GetAll}
	rows := func(add func(reconcile.Row) error) error {
		for part := first; ; {
			for _, message := range part.Rows {
				row, err := importedRow(message, first.Options.GetMerge())
				if err != nil {
					return fmt.Errorf("%s line %d: %w", part.File, message.GetLine(), err)
				}
				row.File = part.File
				if err := add(row); err != nil {
					return err
				}
			}
			if part, err = stream.Recv(); err != nil {
				return unlessEOF(err)
			}
		}
	}
	report, err := refresh.Import(c.Pacing.paced(ctx), c.Store, ids.Settle(ctx, rows), convert.ImportOptions(first.Options, c.Options))
	if err == nil {
		err = c.Index.Sync(ctx)
	}
	if err != nil {
		return err
	}
	return stream.SendAndClose(convert.ReportMessage(report))
}

func importedRow(message *lbsv1.ImportRow, merge bool) (row reconcile.Row, err error) {
	given := cmp.Or(message.GetResource(), new(lbsv1.Resource))
	row.Line = int(message.GetLine())
	row.MadeUpID = given.Id == ""
	row.StatesAvailability = given.Available != nil
	row.Unplaced = merge && !row.MadeUpID && given.Lat == nil && given.Lon == nil
	if row.Unplaced {
		given = anywhere(given)
	}
	if row.Value, err = convert.Resource(given, datum.WGS84); err != nil {
		return row, err
	}
	return row, row.Value.Validate()
}

func (c *Catalogue) ExportResources(_ *lbsv1.ExportResourcesRequest, stream grpc.ServerStreamingServer[lbsv1.ExportResourcesResponse]) error {
	ctx := stream.Context()
	snapshot, release, err := c.heldSnapshot(ctx)
	if err != nil {
		return err
	}
	defer release()
	part, size := new(lbsv1.ExportResourcesResponse), 0
	err = snapshot.Each(ctx, func(r resource.Resource) error {
		message := convert.ResourceMessage(&r, datum.WGS84)
		part.Resources = append(part.Resources, message)
		if size += proto.Size(message); size < exportMessageBytes {
			return nil
		}
		full := part
		part, size = new(lbsv1.ExportResourcesResponse), 0
		return stream.Send(full)
	})
	if err != nil || size == 0 {
		return err
	}
	return stream.Send(part)
}

// heldSnapshot returns the latest snapshot, which stays readable until it is released.
func (c *Catalogue) heldSnapshot(ctx context.Context) (snapshot *index.Snapshot, release func(), err error) {
	release = func() {}
	// A command that only reads an embedded store writes nothing to it, and nothing else can refresh it.
	if c.Store.Shared() || c.Maintained.Load() {
		if held, err := refresh.Hold(ctx, c.Store); err == nil {
			release = held
		} else {
			// A store that takes no writes, as on a full disk, must still be exported.
			slog.Debug("cannot hold the generation for an export", "error", err)
		}
	}
	if err := c.Index.Sync(ctx); err != nil {
		release()
		return nil, nil, err
	}
	snapshot, _ = c.Index.Snapshot(ctx)
	return snapshot, release, nil
}

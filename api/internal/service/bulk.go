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
	"lbs/api/internal/parts"
	"lbs/api/lbsv1"
	"lbs/grid/datum"
	"lbs/index"
	"lbs/index/resource"
	"lbs/refresh"
	"lbs/refresh/exchange/reconcile"
)

// firstMessage returns the message that begins an import, and a function that visits it and all after it.
func firstMessage[T any](stream interface{ Recv() (*T, error) }) (first *T, each func(visit func(*T) error) error, err error) {
	first, err = stream.Recv()
	if errors.Is(err, io.EOF) {
		err = resource.Invalid("rows", "the stream has no message")
	}
	return first, func(visit func(*T) error) error {
		if err := visit(first); err != nil {
			return err
		}
		return parts.Each(stream, visit)
	}, err
}

// finishImport reports an import, once this server answers from its result.
func (c *Catalogue) finishImport(stream grpc.ServerStream, report refresh.Report, err error) error {
	if err != nil {
		return err
	}
	if err := c.Index.Sync(stream.Context()); err != nil {
		return err
	}
	return stream.SendMsg(convert.ReportMessage(report))
}

func (c *Catalogue) ImportResources(stream grpc.ClientStreamingServer[lbsv1.ImportResourcesRequest, lbsv1.RefreshResponse]) error {
	first, eachPart, err := firstMessage(stream)
	if err != nil {
		return err
	}
	ctx := stream.Context()
	options := convert.ImportOptions(first.Options, c.Options)
	if err := c.confineImport(ctx, &options); err != nil {
		return err
	}
	rows := func(add func(reconcile.Row) error) error {
		return eachPart(func(part *lbsv1.ImportResourcesRequest) error {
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
			return nil
		})
	}
	ids := reconcile.IDs{Lookup: c.getVisible}
	report, err := refresh.Import(c.Pacing.paced(ctx), c.Store, ids.Settle(ctx, rows), options)
	return c.finishImport(stream, report, err)
}

func importedRow(message *lbsv1.ImportRow, merge bool) (row reconcile.Row, err error) {
	given := cmp.Or(message.GetResource(), new(lbsv1.Resource))
	row.Line = int(message.GetLine())
	row.MadeUpID = given.Id == ""
	row.StatesAvailability = given.Available != nil
	row.StatesRatingCount = message.GetStatesRatingCount()
	row.Unplaced = merge && !row.MadeUpID && given.Lat == nil && given.Lon == nil
	if row.Unplaced && given.Area == "" {
		given = anywhere(given)
	}
	if row.Value, err = convert.Resource(given, datum.WGS84); err != nil {
		return row, err
	}
	return row, row.Value.Validate()
}

func (c *Catalogue) ExportResources(request *lbsv1.ExportResourcesRequest, stream grpc.ServerStreamingServer[lbsv1.ExportResourcesResponse]) error {
	ctx := stream.Context()
	query, _, err := conditionsOf(ctx, request, nil)
	if err != nil {
		return err
	}
	snapshot, release, err := c.heldSnapshot(ctx)
	if err != nil {
		return err
	}
	defer release()
	out := parts.NewWriter(func(some []*lbsv1.Resource) error {
		return stream.Send(&lbsv1.ExportResourcesResponse{Resources: some})
	})
	add := func(r resource.Resource) error { return out.Add(convert.ResourceMessage(&r, datum.WGS84)) }
	if proto.Size(request) == 0 {
		return out.Close(snapshot.Each(ctx, add))
	}
	return out.Close(c.Index.EachMatching(ctx, snapshot, query, add))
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

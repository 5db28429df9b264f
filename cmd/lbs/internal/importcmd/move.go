package importcmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"google.golang.org/grpc"

	"lbs/api/convert"
	"lbs/api/lbsv1"
	"lbs/cmd/lbs/internal/present"
	"lbs/cmd/lbs/internal/target"
	"lbs/index"
	"lbs/refresh/exchange/input"
)

// Move is lbs move.
type Move struct {
	target.Flags
	ReaderFlags
	ID    string        `help:"The one resource to move, in place of files."`
	Lat   *float64      `placeholder:"DEGREES" help:"Its latitude."`
	Lon   *float64      `placeholder:"DEGREES" help:"Its longitude."`
	TTL   time.Duration `placeholder:"DURATION" help:"How long searches find a resource whose row gives no ttl_s (default: for ever)."`
	Files []string      `arg:"" optional:"" name:"file" help:"Files with id, lat and lon, and perhaps time, accuracy_m and ttl_s; - is standard input."`
}

// Run runs the command.
func (c *Move) Run(ctx context.Context) error {
	if isOne := c.ID != "" || c.Lat != nil || c.Lon != nil; isOne == (len(c.Files) > 0) {
		return errors.New("give either files of positions, or --id, --lat and --lon")
	}
	c.Writes = true
	return c.WithServices(ctx, func(conn grpc.ClientConnInterface) error {
		sender := &positionSender{client: lbsv1.NewMovingClient(conn)}
		err := c.each(ctx, func(p *index.Position) error { return sender.add(ctx, p, cmp.Or(p.TTL, c.TTL)) })
		if err := cmp.Or(err, sender.flush(ctx)); err != nil {
			return err
		}
		fmt.Printf("Positions taken: %d.\n", sender.sent-sender.dropped)
		if sender.dropped > 0 {
			return fmt.Errorf("%d of %d positions were not taken", sender.dropped, sender.sent)
		}
		return nil
	})
}

func (c *Move) each(ctx context.Context, visit func(*index.Position) error) error {
	if len(c.Files) == 0 {
		point, err := convert.Position(c.Lat, c.Lon, c.Datum)
		if err != nil {
			return err
		}
		return visit(&index.Position{ID: input.SourceID(c.Source, c.ID), Point: point})
	}
	from := rows[index.Position]{input.Positions, c.Files, c.Options()}
	skipped, err := readAll(ctx, from, func(row input.Row[index.Position]) error { return visit(&row.Value) })
	present.Skipped(os.Stdout, skipped)
	return err
}

// positionSender gathers positions into requests, and names on standard error those that are not taken.
type positionSender struct {
	client        lbsv1.MovingClient
	request       lbsv1.MoveResourcesRequest
	sent, dropped int
}

func (s *positionSender) add(ctx context.Context, p *index.Position, ttl time.Duration) error {
	if len(s.request.Positions) == index.MaxBatch || ttl.Seconds() != s.request.TtlS {
		if err := s.flush(ctx); err != nil {
			return err
		}
	}
	s.request.TtlS = ttl.Seconds()
	s.request.Positions = append(s.request.Positions, &lbsv1.Position{
		Id: p.ID, Lat: new(p.Point.Lat()), Lon: new(p.Point.Lon()), Time: convert.Timestamp(p.Time), AccuracyM: p.AccuracyM,
	})
	return nil
}

func (s *positionSender) flush(ctx context.Context) error {
	positions := s.request.Positions
	if len(positions) == 0 {
		return nil
	}
	response, err := s.client.MoveResources(ctx, &s.request)
	s.request.Positions = nil
	if err != nil {
		return err
	}
	s.sent += len(positions)
	s.dropped += len(response.Refused)
	for _, refused := range response.Refused {
		fmt.Fprintf(os.Stderr, "The position of %q is refused: %s.\n", refused.Id, refused.Reason)
		positions[refused.Index] = nil
	}
	missing := map[string]bool{}
	for _, id := range response.Missing {
		fmt.Fprintf(os.Stderr, "There is no resource %q.\n", id)
		missing[id] = true
	}
	for _, p := range positions {
		if missing[p.GetId()] {
			s.dropped++
		}
	}
	return nil
}

package service

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"google.golang.org/grpc"

	"lbs/api/convert"
	"lbs/api/internal/gate"
	"lbs/api/internal/metrics"
	"lbs/api/internal/parts"
	"lbs/api/lbsv1"
	"lbs/grid/datum"
	"lbs/index"
	"lbs/index/resource"
)

// Moving takes positions.
type Moving struct {
	lbsv1.UnimplementedMovingServer
	Index   *index.Index
	Metrics *metrics.Metrics
	// Closing ends every stream when it is closed.
	Closing <-chan struct{}
}

var positionBuffers = sync.Pool{New: func() any { return new([]index.Position) }}

// MoveResources fails as a whole only for what the positions share.
func (s *Moving) MoveResources(ctx context.Context, request *lbsv1.MoveResourcesRequest) (*lbsv1.MoveResourcesResponse, error) {
	if count := len(request.Positions); count > index.MaxBatch {
		return nil, resource.Invalid("positions", "has %d items; the limit is %d", count, index.MaxBatch)
	}
	d, datumErr := convert.Datum(request.Datum)
	ttl, ttlErr := resource.TTLOf(request.TtlS)
	if err := cmp.Or(datumErr, ttlErr); err != nil {
		return nil, err
	}
	response := new(lbsv1.MoveResourcesResponse)
	buffer := positionBuffers.Get().(*[]index.Position)
	defer positionBuffers.Put(buffer)
	positions := (*buffer)[:0]
	// places has that of each in the request.
	places := make([]int, 0, len(request.Positions))
	for i, message := range request.Positions {
		position, err := readPosition(message, d)
		if err != nil {
			response.Refused = append(response.Refused, refusedPosition(request, i, err))
			continue
		}
		position.TTL = ttl
		positions = append(positions, position)
		places = append(places, i)
	}
	*buffer = positions
	moved, err := s.Index.Move(ctx, positions...)
	if err != nil {
		return nil, err
	}
	for i, reason := range moved.Refused {
		response.Refused = append(response.Refused, refusedPosition(request, places[i], reason))
	}
	slices.SortFunc(response.Refused, func(a, b *lbsv1.RefusedPosition) int { return cmp.Compare(a.Index, b.Index) })
	named := map[string]bool{}
	for _, i := range moved.Missing {
		if id := positions[i].ID; !named[id] {
			named[id] = true
			response.Missing = append(response.Missing, id)
		}
	}
	s.Metrics.Moved(len(request.Positions), len(response.Refused)+len(moved.Missing))
	return response, nil
}

func readPosition(message *lbsv1.Position, d datum.Datum) (index.Position, error) {
	point, pointErr := convert.Position(message.Lat, message.Lon, d)
	moment, timeErr := convert.Time("time", message.Time)
	return index.Position{ID: message.Id, Point: point, Time: moment, AccuracyM: message.AccuracyM}, cmp.Or(pointErr, timeErr)
}

func refusedPosition(request *lbsv1.MoveResourcesRequest, place int, reason error) *lbsv1.RefusedPosition {
	refused := &lbsv1.RefusedPosition{Index: int32(place), Reason: reason.Error()}
	if id := request.Positions[place].Id; len(id) <= resource.MaxIDBytes {
		refused.Id = id
	}
	return refused
}

// StreamMoves reads the next request while it takes the last.
func (s *Moving) StreamMoves(stream grpc.BidiStreamingServer[lbsv1.MoveResourcesRequest, lbsv1.MoveResourcesResponse]) error {
	ctx := stream.Context()
	requests := make(chan *lbsv1.MoveResourcesRequest)
	ended := make(chan error, 1)
	go func() {
		ended <- parts.Each(stream, func(request *lbsv1.MoveResourcesRequest) error {
			select {
			case requests <- request:
				return nil
			case <-ctx.Done():
				return ctx.Err()
			}
		})
	}()
	for {
		select {
		case request := <-requests:
			response, err := s.MoveResources(ctx, request)
			if err != nil {
				return err
			}
			if err := stream.Send(response); err != nil {
				return err
			}
		case err := <-ended:
			return err
		case <-s.Closing:
			return gate.ErrShuttingDown
		}
	}
}

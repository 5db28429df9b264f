// Package fences has the handlers of the Fences service.
package fences

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"google.golang.org/grpc"

	"lbs/api/convert"
	"lbs/api/internal/gate"
	"lbs/api/lbsv1"
	"lbs/index"
	"lbs/index/fence"
	"lbs/index/resource"
	"lbs/index/store"
)

const (
	defaultCrossings, maxCrossings = 1000, 10_000
	// watchInterval is how often a stream that has sent everything looks for more.
	watchInterval = 100 * time.Millisecond
)

// Service keeps the fences, and reads their crossings.
type Service struct {
	lbsv1.UnimplementedFencesServer
	Store store.Store
	Index *index.Index
	// Closing ends every stream when it is closed.
	Closing <-chan struct{}
}

func (s *Service) UpsertFences(ctx context.Context, request *lbsv1.UpsertFencesRequest) (*lbsv1.UpsertFencesResponse, error) {
	fences := make([]fence.Fence, len(request.Fences))
	for i, message := range request.Fences {
		fences[i] = convert.Fence(message)
	}
	if err := fence.Upsert(ctx, s.Store, fences...); err != nil {
		return nil, err
	}
	return &lbsv1.UpsertFencesResponse{EmptyCategories: s.emptyCategories(ctx, fences)}, nil
}

// emptyCategories leaves out any that it cannot count, since the fences are stored by then.
func (s *Service) emptyCategories(ctx context.Context, fences []fence.Fence) (empty []string) {
	named := map[string]bool{}
	for _, f := range fences {
		named[f.AreaCategory] = true
		named[f.MoverCategory] = true
	}
	for _, category := range slices.Sorted(maps.Keys(named)) {
		counts, err := s.Index.Count(ctx, index.Query{Unplaced: true, Categories: []string{category}}, index.Facets{})
		if err == nil && counts.Total == 0 {
			empty = append(empty, category)
		}
	}
	return empty
}

func (s *Service) ListFences(ctx context.Context, _ *lbsv1.ListFencesRequest) (*lbsv1.ListFencesResponse, error) {
	fences, err := fence.List(ctx, s.Store)
	response := new(lbsv1.ListFencesResponse)
	for _, f := range fences {
		response.Fences = append(response.Fences, convert.FenceMessage(f))
	}
	return response, err
}

func (s *Service) DeleteFences(ctx context.Context, request *lbsv1.DeleteFencesRequest) (*lbsv1.DeleteFencesResponse, error) {
	missing, err := fence.Delete(ctx, s.Store, request.Ids...)
	return &lbsv1.DeleteFencesResponse{Missing: missing}, err
}

func (s *Service) ListCrossings(ctx context.Context, request *lbsv1.ListCrossingsRequest) (*lbsv1.ListCrossingsResponse, error) {
	reader, err := fence.NewReader(ctx, s.Store, request.After)
	if err != nil {
		return nil, err
	}
	return nextCrossings(ctx, reader, request)
}

func (s *Service) WatchCrossings(request *lbsv1.ListCrossingsRequest, stream grpc.ServerStreamingServer[lbsv1.ListCrossingsResponse]) error {
	ctx := stream.Context()
	reader, err := fence.NewReader(ctx, s.Store, request.After)
	if err != nil {
		return err
	}
	for first := true; ; first = false {
		page, err := nextCrossings(ctx, reader, request)
		if err != nil {
			return err
		}
		rest := watchInterval
		if first || len(page.Crossings) > 0 {
			if err := stream.Send(page); err != nil {
				return err
			}
			rest = 0
		}
		select {
		case <-time.After(rest):
		case <-s.Closing:
			return gate.ErrShuttingDown
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func nextCrossings(ctx context.Context, reader *fence.Reader, request *lbsv1.ListCrossingsRequest) (*lbsv1.ListCrossingsResponse, error) {
	if request.Limit < 0 || request.Limit > maxCrossings {
		return nil, resource.Invalid("limit", "%d is outside 1 to %d", request.Limit, maxCrossings)
	}
	d, err := convert.Datum(request.Datum)
	if err != nil {
		return nil, err
	}
	page, err := reader.Next(ctx, cmp.Or(int(request.Limit), defaultCrossings))
	response := &lbsv1.ListCrossingsResponse{Cursor: reader.Cursor()}
	for i := range page {
		response.Crossings = append(response.Crossings, convert.CrossingMessage(&page[i], d))
	}
	return response, err
}

package system

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"google.golang.org/protobuf/proto"

	"lbs/api/convert"
	"lbs/api/lbsv1"
	"lbs/bench/internal/verify"
	"lbs/bench/internal/workload"
	"lbs/grid"
	"lbs/grid/datum"
)

var errStale = errors.New("the answer is marked stale: the server cannot reach its store")

// protocol carries a call to the server. Without keep it leaves the response undecoded.
type protocol interface {
	invoke(ctx context.Context, method string, request, response proto.Message, keep bool) error
}

// LBS is a running lbs serve, asked by one protocol.
type LBS struct {
	protocol
	name        string
	connections int
}

// Traits implements System.
func (l *LBS) Traits() Traits {
	return Traits{Name: l.name, Own: true, Kinds: workload.Kinds(), Connections: l.connections}
}

// Ask implements System.
func (l *LBS) Ask(ctx context.Context, q *workload.Query, keep bool) (verify.Answer, error) {
	switch q.Form {
	case workload.Totals:
		return l.count(ctx, q, keep)
	case workload.Clusters:
		return l.cluster(ctx, q, keep)
	}
	var response lbsv1.NearbyResponse
	if err := l.invoke(ctx, lbsv1.Search_Nearby_FullMethodName, Request(q), &response, keep); err != nil {
		return verify.Answer{}, err
	}
	return listOf(&response)
}

// AskAll implements Batcher.
func (l *LBS) AskAll(ctx context.Context, queries []workload.Query, keep bool) ([]verify.Answer, error) {
	var request lbsv1.BatchNearbyRequest
	for i := range queries {
		request.Queries = append(request.Queries, Request(&queries[i]))
	}
	var response lbsv1.BatchNearbyResponse
	err := l.invoke(ctx, lbsv1.Search_BatchNearby_FullMethodName, &request, &response, keep)
	if err != nil || !keep {
		return nil, err
	}
	if len(response.Answers) != len(queries) {
		return nil, fmt.Errorf("there are %d answers to %d queries", len(response.Answers), len(queries))
	}
	answers := make([]verify.Answer, len(queries))
	for i, answer := range response.Answers {
		if answers[i], err = listOf(answer); err != nil {
			return nil, err
		}
	}
	return answers, nil
}

// MoveAll implements Mover.
func (l *LBS) MoveAll(ctx context.Context, moves []workload.Query) error {
	request := &lbsv1.MoveResourcesRequest{Positions: make([]*lbsv1.Position, len(moves))}
	for i := range moves {
		request.Positions[i] = &lbsv1.Position{Id: moves[i].ID, Lat: new(moves[i].Position.Lat()), Lon: new(moves[i].Position.Lon())}
	}
	var response lbsv1.MoveResourcesResponse
	err := l.invoke(ctx, lbsv1.Moving_MoveResources_FullMethodName, request, &response, true)
	if err == nil && len(response.Missing)+len(response.Refused) > 0 {
		return fmt.Errorf("not every position was taken: %.200s", response.String())
	}
	return err
}

func listOf(response *lbsv1.NearbyResponse) (verify.Answer, error) {
	if response.Error != nil {
		return verify.Answer{}, errors.New(response.Error.Message)
	}
	if response.Stale {
		return verify.Answer{}, errStale
	}
	return Listed(Hits(response.Results))
}

func (l *LBS) count(ctx context.Context, q *workload.Query, keep bool) (verify.Answer, error) {
	request := &lbsv1.CountRequest{By: []string{"category", "tags"}}
	var response lbsv1.CountResponse
	err := l.invoke(ctx, lbsv1.Search_Count_FullMethodName, withConditions(request, q), &response, keep)
	switch {
	case err != nil || !keep:
		return verify.Answer{}, err
	case response.Stale:
		return verify.Answer{}, errStale
	case len(response.Facets) != len(request.By):
		return verify.Answer{}, fmt.Errorf("there are %d facets for %v", len(response.Facets), request.By)
	}
	return verify.Answer{Total: int(response.Total), Categories: facetOf(response.Facets[0]), Tags: facetOf(response.Facets[1])}, nil
}

func facetOf(message *lbsv1.Facet) verify.Facet {
	facet := verify.Facet{Counts: map[string]int{}, Partial: message.More}
	for _, value := range message.Values {
		facet.Counts[strings.ToLower(value.Value)] += int(value.Count)
	}
	return facet
}

func (l *LBS) cluster(ctx context.Context, q *workload.Query, keep bool) (answer verify.Answer, err error) {
	request := &lbsv1.ClustersRequest{Zoom: new(int32(q.Zoom))}
	var response lbsv1.ClustersResponse
	if err := l.invoke(ctx, lbsv1.Search_Clusters_FullMethodName, withConditions(request, q), &response, keep); err != nil {
		return answer, err
	}
	if response.Stale {
		return answer, errStale
	}
	for _, message := range response.Clusters {
		cluster := verify.Cluster{Count: int(message.Count)}
		if cluster.Position, err = grid.NewPoint(message.Lat, message.Lon); err != nil {
			return answer, err
		}
		if cluster.Count == 1 {
			lone, err := convert.Resource(message.Resource, datum.WGS84)
			if err != nil {
				return answer, fmt.Errorf("a cluster of one: %w", err)
			}
			cluster.Lone = &lone
		}
		answer.Clusters = append(answer.Clusters, cluster)
	}
	return answer, nil
}

// Hits decodes results.
func Hits(results []*lbsv1.Result) ([]verify.Hit, error) {
	hits := make([]verify.Hit, len(results))
	for i, result := range results {
		r, err := convert.Resource(result.Resource, datum.WGS84)
		if err != nil {
			return nil, err
		}
		hits[i] = verify.Hit{Resource: r, DistanceM: result.DistanceM, AlongM: result.GetAlongRouteM(), StayPrice: result.GetStayPrice()}
	}
	return hits, nil
}

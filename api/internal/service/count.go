package service

import (
	"context"

	"lbs/api/internal/gate"
	"lbs/api/lbsv1"
	"lbs/index"
	"lbs/index/resource"
)

// Field numbers from count.proto.
const (
	clustersField = 1

	clusterLatField      = 1
	clusterLonField      = 2
	clusterCountField    = 3
	clusterResourceField = 4
)

func (s *Search) Count(ctx context.Context, request *lbsv1.CountRequest) (*lbsv1.CountResponse, error) {
	s.Pacing.countQuery()
	query, shown, err := conditionsOf(ctx, request, nil)
	if err != nil {
		return nil, err
	}
	counts, err := s.Index.Count(ctx, query, index.Facets{By: listed(request.By), MaxValues: int(request.MaxValues)})
	if err != nil {
		return nil, err
	}
	s.Metrics.Searched(counts.Stats)
	response := &lbsv1.CountResponse{Total: int32(counts.Total), Stale: counts.Stale, Understood: shown.understood(counts.Understood)}
	for _, facet := range counts.Facets {
		message := &lbsv1.Facet{Field: facet.Field, More: facet.More}
		for _, value := range facet.Values {
			message.Values = append(message.Values, &lbsv1.FacetValue{Value: value.Value, Count: int32(value.Count), Min: value.Min, Max: value.Max})
		}
		response.Facets = append(response.Facets, message)
	}
	return response, nil
}

// Clusters sends its clusters already encoded, as setResults does.
func (s *Search) Clusters(ctx context.Context, request *lbsv1.ClustersRequest) (*lbsv1.ClustersResponse, error) {
	s.Pacing.countQuery()
	if request.Zoom == nil {
		return nil, resource.Invalid("zoom", "is required")
	}
	query, shown, err := conditionsOf(ctx, request, request.Fields)
	if err != nil {
		return nil, err
	}
	answer, err := s.Index.Clusters(ctx, query, int(*request.Zoom))
	if err != nil {
		return nil, err
	}
	s.Metrics.Searched(answer.Stats)
	encoded := gate.NewAnswer(clustersBytes(answer.Clusters))
	for i := range answer.Clusters {
		encoded = shown.appendCluster(encoded, &answer.Clusters[i])
	}
	response := &lbsv1.ClustersResponse{Stale: answer.Stale, Understood: shown.understood(answer.Understood)}
	response.ProtoReflect().SetUnknown(encoded)
	return response, nil
}

// clustersBytes is enough for the encoding of most.
func clustersBytes(clusters []index.Cluster) int {
	const numbersBytes = 32
	size := len(clusters) * numbersBytes
	for i := range clusters {
		if lone := clusters[i].Lone; lone != nil {
			size += len(lone.Proto())
		}
	}
	return size
}

func (d *display) appendCluster(dst []byte, cluster *index.Cluster) []byte {
	position := d.datum.FromWGS84(cluster.Position)
	dst, start := openMessage(dst, clustersField)
	dst = appendDouble(dst, clusterLatField, position.Lat())
	dst = appendDouble(dst, clusterLonField, position.Lon())
	dst = appendInteger(dst, clusterCountField, cluster.Count)
	if cluster.Lone != nil {
		dst = d.appendResource(dst, clusterResourceField, cluster.Lone.Proto())
	}
	return closeMessage(dst, start)
}

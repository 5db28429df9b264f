package service

import (
	"context"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"lbs/api/internal/gate"
	"lbs/api/lbsv1"
	"lbs/index/resource"
)

const (
	maxBatchQueries = 100
	// maxBatchBytes is the size of answers after which the rest of a batch is refused.
	maxBatchBytes = 16 << 20
	// batchAnswersField is from search.proto.
	batchAnswersField = 1
	// usualAnswerBytes is about what ten results take.
	usualAnswerBytes = 2 << 10
)

var errBatchTooLarge = status.Error(codes.ResourceExhausted, "the answers before this one fill the batch; ask for it in another")

// BatchNearby answers one query after another, so that a batch takes no more
// of the server at once than a single call does.
func (s *Search) BatchNearby(ctx context.Context, request *lbsv1.BatchNearbyRequest) (*lbsv1.BatchNearbyResponse, error) {
	if len(request.Queries) == 0 || len(request.Queries) > maxBatchQueries {
		return nil, resource.Invalid("queries", "has %d items; give from 1 to %d", len(request.Queries), maxBatchQueries)
	}
	c := gate.CallOf(ctx)
	answers := gate.NewAnswer(len(request.Queries) * usualAnswerBytes)
	for i, query := range request.Queries {
		answer, err := s.batched(c, query, i, len(answers))
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if err != nil {
			failure := c.Status(err)
			answer, err = gate.Marshal(&lbsv1.NearbyResponse{Error: &lbsv1.Error{Code: int32(failure.Code()), Message: failure.Message()}})
		}
		if err != nil {
			return nil, err
		}
		answers = protowire.AppendTag(answers, batchAnswersField, protowire.BytesType)
		answers = protowire.AppendBytes(answers, *answer)
		gate.Recycle(answer)
	}
	// The gate counts the answers again, as one.
	c.Sent(len(answers))
	response := new(lbsv1.BatchNearbyResponse)
	response.ProtoReflect().SetUnknown(answers)
	return response, nil
}

func (s *Search) batched(c *gate.Call, query *lbsv1.NearbyRequest, position, bytesBefore int) (*[]byte, error) {
	if bytesBefore > maxBatchBytes {
		return nil, errBatchTooLarge
	}
	return c.Batched(query, position, func() (proto.Message, error) { return s.Nearby(c, query) })
}

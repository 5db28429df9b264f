package service

import (
	"cmp"
	"context"

	"lbs/api/analytics/evaluate"
	"lbs/api/convert"
	"lbs/api/lbsv1"
)

func (p *People) Evaluate(ctx context.Context, request *lbsv1.EvaluateRequest) (*lbsv1.EvaluateResponse, error) {
	catalogue, _ := p.Index.Snapshot(ctx)
	result, err := evaluate.Store(p.Pacing.paced(ctx), p.Store, catalogue, cmp.Or(int(request.Days), evaluate.DefaultDays))
	if err != nil {
		return nil, err
	}
	response := &lbsv1.EvaluateResponse{
		From: convert.Timestamp(result.From), Until: convert.Timestamp(result.Until),
		LearnedEvents: float64(result.Learned), ReplayedEvents: int32(result.Replayed), Fitted: result.Fitted,
	}
	estimate := func(e evaluate.Estimate) *lbsv1.Estimate {
		return &lbsv1.Estimate{Value: e.Value, Low: e.Low, High: e.High}
	}
	for _, s := range result.Scores {
		response.Scores = append(response.Scores, &lbsv1.RankerScore{
			Kind: s.Kind, Ranker: s.Ranker, Targets: int32(s.Targets), First: estimate(s.Acc1), TopTen: estimate(s.Acc10), Mrr: estimate(s.MRR),
		})
	}
	return response, nil
}

package service

import (
	"context"

	"lbs/api/convert"
	"lbs/api/internal/gate"
	"lbs/api/lbsv1"
	"lbs/index"
)

func (c *Catalogue) ListSoldOut(ctx context.Context, request *lbsv1.ListSoldOutRequest) (*lbsv1.ListSoldOutResponse, error) {
	d, err := convert.Datum(request.Datum)
	if err != nil {
		return nil, err
	}
	query := index.Query{Unplaced: true, BBox: request.Bbox, Datum: d, K: int(request.K), HidePrivate: !gate.CallOf(ctx).Trusted()}
	nearest, total, err := c.Index.SoldOut(ctx, query)
	if err != nil {
		return nil, err
	}
	response := &lbsv1.ListSoldOutResponse{Total: int32(total)}
	for i := range nearest {
		response.Resources = append(response.Resources, convert.ResourceMessage(&nearest[i], d))
	}
	return response, nil
}

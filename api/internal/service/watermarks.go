package service

import (
	"context"

	"lbs/api/lbsv1"
	"lbs/index/resource"
	"lbs/refresh/exchange/watermark"
)

const (
	maxWatermarkKeyBytes   = 256
	maxWatermarkValueBytes = 1024
)

func (w *Watermarks) GetWatermark(ctx context.Context, request *lbsv1.GetWatermarkRequest) (*lbsv1.Watermark, error) {
	if err := checkWatermark(request.Key, ""); err != nil {
		return nil, err
	}
	value, err := watermark.Load(ctx, w.Store, request.Key)
	return &lbsv1.Watermark{Key: request.Key, Value: value}, err
}

func (w *Watermarks) SetWatermark(ctx context.Context, request *lbsv1.Watermark) (*lbsv1.Watermark, error) {
	if err := checkWatermark(request.Key, request.Value); err != nil {
		return nil, err
	}
	return request, watermark.Save(ctx, w.Store, request.Key, request.Value)
}

func checkWatermark(key, value string) error {
	if key == "" || len(key) > maxWatermarkKeyBytes {
		return resource.Invalid("key", "must have 1 to %d bytes", maxWatermarkKeyBytes)
	}
	if len(value) > maxWatermarkValueBytes {
		return resource.Invalid("value", "is %d bytes long; the limit is %d", len(value), maxWatermarkValueBytes)
	}
	return nil
}

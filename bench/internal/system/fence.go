package system

import (
	"context"
	"time"

	"lbs/api/lbsv1"
	"lbs/bench/internal/catalogue"
)

// Fencer is a Mover that can be given the kind Fence.
type Fencer interface {
	// SetFence watches the movers of some categories in the areas of a group.
	SetFence(ctx context.Context, zones *catalogue.Group, movers []string) error
	RemoveFence(ctx context.Context, movers []string) error
	// AwaitCrossings waits for the work that positions leave to do once they are acknowledged, and returns how long that went on.
	AwaitCrossings(ctx context.Context) (time.Duration, error)
}

const (
	fencePrefix = "lbs-bench:"
	// A server has judged every position once it has stored no crossing for quietTime.
	quietTime, crossingsPoll = time.Second, 100 * time.Millisecond
)

// SetFence implements Fencer.
func (l *LBS) SetFence(ctx context.Context, zones *catalogue.Group, movers []string) error {
	request := new(lbsv1.UpsertFencesRequest)
	for _, name := range movers {
		request.Fences = append(request.Fences, &lbsv1.Fence{Id: fencePrefix + name, AreaCategory: zones.Name, MoverCategory: name})
	}
	return l.invoke(ctx, lbsv1.Fences_UpsertFences_FullMethodName, request, new(lbsv1.UpsertFencesResponse), true)
}

// RemoveFence implements Fencer.
func (l *LBS) RemoveFence(ctx context.Context, movers []string) error {
	request := new(lbsv1.DeleteFencesRequest)
	for _, name := range movers {
		request.Ids = append(request.Ids, fencePrefix+name)
	}
	return l.invoke(ctx, lbsv1.Fences_DeleteFences_FullMethodName, request, new(lbsv1.DeleteFencesResponse), true)
}

// AwaitCrossings implements Fencer.
func (l *LBS) AwaitCrossings(ctx context.Context) (time.Duration, error) {
	began := time.Now()
	changed, end := began, ""
	for ; time.Since(changed) < quietTime; time.Sleep(crossingsPoll) {
		var page lbsv1.ListCrossingsResponse
		if err := l.invoke(ctx, lbsv1.Fences_ListCrossings_FullMethodName, &lbsv1.ListCrossingsRequest{After: "now"}, &page, true); err != nil {
			return 0, err
		}
		if page.Cursor != end {
			changed, end = time.Now(), page.Cursor
		}
	}
	return changed.Sub(began), nil
}

package kafka

import (
	"slices"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"lbs/grid"
	"lbs/index"
	"lbs/index/resource"
	"lbs/internal/testkit/modeltest"
)

func TestAPositionCountsFromWhenKafkaTookIt(t *testing.T) {
	ix := modeltest.Open(t, modeltest.Memory(t), index.Options{})
	modeltest.Must(t, ix.Upsert(t.Context(), resource.Resource{ID: "c1"}, resource.Resource{ID: "c2"}))
	handle, err := Sinks{Index: ix}.openPositions(&Config{PositionTTL: time.Hour}, "fixes")
	modeltest.Must(t, err)
	now := time.Now()
	b := &batch{records: []*kgo.Record{
		{Offset: 0, Timestamp: now, Value: []byte(`{"id": "c1", "latitude": 31.2, "lng": 121.4, "accuracy_m": 5}`)},
		{Offset: 1, Timestamp: now.Add(-time.Minute), Value: []byte(`{"id": "c1", "lat": 1, "lon": 1}`)},
		{Offset: 2, Timestamp: now.Add(-2 * time.Hour), Value: []byte(`{"id": "c2", "lat": 1, "lon": 1}`)},
		{Offset: 3, Timestamp: now, Value: []byte(`{"id": "c1", "lat": 1, "lon": 1, "time": "2200-01-01T00:00:00Z"}`)},
		{Offset: 4, Timestamp: now, Value: []byte(`{"id": "c9", "lat": 1, "lon": 1}`)},
	}}
	modeltest.Must(t, handle(t.Context(), b))
	var refused []int64
	for _, r := range b.refusals {
		refused = append(refused, r.record.Offset)
	}
	answer, err := ix.Nearby(t.Context(), index.Query{})
	modeltest.Must(t, err)
	if !slices.Equal(refused, []int64{3, 4}) || len(answer.Results) != 1 || answer.Results[0].Resource().Position != grid.MustPoint(31.2, 121.4) {
		t.Errorf("refused %v, and found %d", b.refusals, len(answer.Results))
	}
}

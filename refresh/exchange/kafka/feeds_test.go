package kafka

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"lbs/index/event"
	"lbs/internal/testkit/modeltest"
)

func TestABadEventHoldsUpNoOther(t *testing.T) {
	var stored []string
	handle, err := Sinks{Events: func(_ context.Context, events []event.Event) error {
		for _, e := range events {
			stored = append(stored, e.UserID)
		}
		return nil
	}}.openEvents(&Config{}, "clicks")
	modeltest.Must(t, err)
	b := new(batch)
	for i, kind := range []string{"click", "no type at all", "view"} {
		value := fmt.Appendf(nil, `{"time":"2024-05-01T08:30:00Z","user_id":"u%d","resource_id":"h","type":%q}`, i, kind)
		b.records = append(b.records, &kgo.Record{Offset: int64(i), Value: value})
	}
	modeltest.Must(t, handle(t.Context(), b))
	if len(b.refusals) != 1 || b.refusals[0].record.Offset != 1 || !slices.Equal(stored, []string{"u0", "u2"}) {
		t.Errorf("stored %v, and refused %v", stored, b.refusals)
	}
}

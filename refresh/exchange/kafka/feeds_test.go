package kafka

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"lbs/index"
	"lbs/index/event"
)

func TestAnEventThatNeedsAnUpgradeHoldsUpNoOther(t *testing.T) {
	var stored []string
	f, err := eventFeed(&Config{EventTopics: []string{"clicks"}}, Sinks{Events: func(_ context.Context, events []event.Event) error {
		if slices.ContainsFunc(events, func(e event.Event) bool { return e.Type == event.Save }) {
			return index.ErrNeedsUpgrade
		}
		for _, e := range events {
			stored = append(stored, e.UserID)
		}
		return nil
	}})
	if err != nil {
		t.Fatal(err)
	}
	var records []*kgo.Record
	for i, kind := range []string{"click", "no type at all", "save", "view", "order"} {
		value := fmt.Appendf(nil, `{"time":"2024-05-01T08:30:00Z","user_id":"u%d","resource_id":"h","type":%q}`, i, kind)
		records = append(records, &kgo.Record{Topic: "clicks", Offset: int64(i), Value: value})
	}
	refusals, err := f.handle(t.Context(), records)
	if err != nil || len(refusals) != 2 || refusals[1].record.Offset != 2 || !slices.Equal(stored, []string{"u0", "u3", "u4"}) {
		t.Errorf("stored %v, refused %v, %v", stored, refusals, err)
	}
}

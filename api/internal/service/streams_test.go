package service_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"lbs/api"
	"lbs/api/client"
	"lbs/api/internal/apitest"
	"lbs/index/event"
	"lbs/index/resource"
	"lbs/internal/testkit/modeltest"
	"lbs/refresh"
)

func TestLongStreamsArriveWholeOrNotAtAll(t *testing.T) {
	ctx, conn := t.Context(), apitest.Start(t, modeltest.Memory(t), api.Config{}).Conn()
	const count = 300 // which fill several messages
	long := strings.Repeat("x", 2000)
	hotels := func(last refresh.Row, failure error) refresh.Source {
		return func(add func(refresh.Row) error) error {
			for i := range count - 1 {
				if err := add(refresh.Row{Resource: hotel(fmt.Sprint(i), map[string]string{"text": long}), File: "a.csv"}); err != nil {
					return err
				}
			}
			return errors.Join(add(last), failure)
		}
	}
	exported := func() (n int) {
		modeltest.Must(t, client.Export(ctx, conn, func(*resource.Resource) error { n++; return nil }))
		return n
	}
	good, bad := refresh.Row{Resource: hotel("last", nil)}, refresh.Row{Resource: hotel(long, nil), File: "b.csv", Line: 7}
	failure := errors.New("the file is cut short")
	if _, err := client.Import(ctx, conn, hotels(good, failure), nil); !errors.Is(err, failure) || exported() != 0 {
		t.Errorf("a source that fails: %v", err)
	}
	if _, err := client.Import(ctx, conn, hotels(bad, nil), nil); err == nil || !strings.Contains(err.Error(), "b.csv line 7") || exported() != 0 {
		t.Errorf("a bad row: %v", err)
	}
	if _, err := client.Import(ctx, conn, hotels(good, nil), nil); err != nil || exported() != count {
		t.Errorf("%d were exported: %v", exported(), err)
	}

	recorded, err := client.ImportEvents(ctx, conn, func(sink client.EventSink) error {
		err := sink.AddTag(&event.Tag{UserID: "ann", Dimension: event.Dimensions()[0], Label: "spa", Weight: 1, Date: time.Now()})
		for i := range count {
			err = errors.Join(err, sink.AddEvent(&event.Event{Time: time.Now(), UserID: fmt.Sprint("u", i), Page: long}))
		}
		return err
	})
	modeltest.Must(t, err)
	events := 0
	modeltest.Must(t, client.ExportEvents(ctx, conn, func(*event.Event) error { events++; return nil }))
	if recorded.Recorded != count+1 || events != count {
		t.Errorf("%d events and tags were recorded, and %d events exported", recorded.Recorded, events)
	}
}

//go:build integration

package streamtest

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

func TestCrossingsReachKafkaInOrderAcrossAKill(t *testing.T) {
	store, topic := t.TempDir(), unique("crossings")
	lbs(t, "import", "resources", "--store", store, writeFile(t, "r.csv", "id,category,lat,lon,reach_m\nz,zone,10,10,500\nc,courier,0,0,\n"))
	lbs(t, "fences", "set", "f", "--store", store, "--area-category", "zone", "--mover-category", "courier")
	flags := withKafka(t, "--store", store, "--crossings-topic", topic)
	var s *server
	for range 2 {
		if s != nil {
			s.kill()
		}
		s = serve(t, flags...)
		lbs(t, "move", "--server", s.grpc, writeFile(t, "fixes.csv", "id,lat,lon\nc,10,10\nc,11,10\n"))
	}

	// Each message may come again, so only its first coming counts.
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	consumer := kafka(t, kgo.ConsumeTopics(topic))
	var got []string
	for len(got) < 4 {
		records := consumer.PollFetches(ctx).Records()
		must(t, ctx.Err())
		for _, record := range records {
			if crossing := decoded(t, record.Value); string(record.Key) == "c" && !slices.Contains(got, crossing) {
				got = append(got, crossing)
			}
		}
	}
	var want []string
	for line := range strings.Lines(lbs(t, "crossings", "--server", s.grpc)) {
		want = append(want, decoded(t, []byte(line)))
	}
	wantSame(t, got, want)
}

func decoded(t *testing.T, text []byte) string {
	var fields map[string]any
	must(t, json.Unmarshal(text, &fields))
	return fmt.Sprint(fields)
}

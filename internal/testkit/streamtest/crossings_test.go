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

func TestPositionsFromATopicOutlastAKill(t *testing.T) {
	store, topic := t.TempDir(), newTopic(t, nil)
	lbs(t, "import", "resources", "--store", store, writeFile(t, "r.csv", "id,lat,lon\na,1,1\nb,2,2\n"))
	flags := withKafka(t, "--store", store, "--positions-topic", topic.name, "--positions-map", "id=rider")
	s := serve(t, flags...)
	topic.send(t, "a", `{"rider":"a","lat":10,"lon":10}`)
	topic.send(t, "a", `{"rider":"a","lat":5,"lon":5,"time":"2020-01-01T00:00:00Z"}`)
	topic.send(t, "b", `{"rider":"b","lat":91,"lon":20}`)
	topic.send(t, "c", `{"rider":"c","lat":30,"lon":30}`)
	s.waitForMetric(t, `lbs_stream_dead_letters_total{kind="positions"}`, 2)
	s.waitForValues(t, "lat", map[string]any{"a": 10, "b": 2})
	s.kill()
	topic.send(t, "b", `{"rider":"b","lat":20,"lon":20}`)
	serve(t, flags...).waitForValues(t, "lat", map[string]any{"a": 10, "b": 20})
}

func decoded(t *testing.T, text []byte) string {
	var fields map[string]any
	must(t, json.Unmarshal(text, &fields))
	return fmt.Sprint(fields)
}

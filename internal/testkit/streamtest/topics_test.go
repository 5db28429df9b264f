//go:build integration

package streamtest

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

func hotelRecord(topic string, id int) *kgo.Record {
	return &kgo.Record{Topic: topic, Key: fmt.Append(nil, id), Value: fmt.Appendf(nil, `{"id":%d,"lat":31,"lon":121}`, id)}
}

func topicNames(t *testing.T, client *kgo.Client) (names []string) {
	response, err := kmsg.NewPtrMetadataRequest().RequestWith(t.Context(), client)
	must(t, err)
	for _, topic := range response.Topics {
		names = append(names, *topic.Topic)
	}
	return names
}

func TestOnlyItsOwnTopicsAreCreated(t *testing.T) {
	client := kafka(t)
	ours, theirs, dead := unique("ours"), unique("theirs"), unique("dead")
	must(t, client.ProduceSync(t.Context(), hotelRecord(ours, 1)).FirstErr())
	s := serve(t, withKafka(t, "--store", t.TempDir(), "--resources-topic", ours+","+theirs, "--topic-source", theirs+"=acme", "--dead-letter-topic", dead)...)
	s.waitForLog(t, "no such topic yet.*"+theirs)
	s.waitFor(t, "1")
	if names := topicNames(t, client); slices.Contains(names, theirs) || !slices.Contains(names, dead) {
		t.Fatalf("the topics are %v", names)
	}
	must(t, client.ProduceSync(t.Context(), hotelRecord(theirs, 1)).FirstErr())
	s.waitFor(t, "1", "acme:1")
}

func TestAConsumerServesOnlyMetricsAndHealth(t *testing.T) {
	c := consume(t, withKafka(t, "--store", t.TempDir())...)
	for path, want := range map[string]int{"/metrics": 200, "/healthz": 200, "/readyz": 200, "/v1/nearby?lat=1&lon=2": 404, "/": 404} {
		response, err := http.Get("http://" + c.http + path)
		must(t, err)
		must(t, response.Body.Close())
		if response.StatusCode != want {
			t.Errorf("%s gave %s", path, response.Status)
		}
	}
}

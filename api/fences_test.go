package api_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	standard "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"lbs/api"
	"lbs/api/internal/apitest"
	"lbs/api/lbsv1"
	"lbs/internal/testkit/modeltest"
)

func TestCrossingsComeByCursorStreamAndWebhookAlike(t *testing.T) {
	const secret = "whsec_c2VjcmV0IGZvciB0ZXN0cyBvZiB3ZWJob29rcw=="
	verifier, err := standard.NewWebhook(secret)
	modeltest.Must(t, err)
	var alive atomic.Bool
	posted := make(chan map[string]any, 10)
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var crossing map[string]any
		body, _ := io.ReadAll(r.Body)
		if verifier.Verify(body, r.Header) != nil || json.Unmarshal(body, &crossing) != nil || crossing["id"] != r.Header.Get("webhook-id") {
			t.Errorf("a bad post: %v, %s", r.Header, body)
		}
		if !alive.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		posted <- crossing
	}))
	defer receiver.Close()
	s := modeltest.Memory(t)
	config := api.Config{Streams: api.StreamsConfig{Webhook: receiver.URL, WebhookSecret: secret}}
	server := apitest.Start(t, s, config)
	call := func(route, body string, want int) string {
		t.Helper()
		status, reply := server.Do(t, route, body)
		if status != want {
			t.Fatalf("%s: %d %s", route, status, reply)
		}
		return reply
	}

	call("POST /v1/resources:upsert", `{"resources": [
		{"id": "z", "category": "zone", "lat": 10, "lon": 10, "reach_m": 500}, {"id": "c", "category": "courier", "lat": 0, "lon": 0}]}`, http.StatusOK)
	const fences = `{"fences":[{"id":"f","area_category":"zone","mover_category":"courier","dwell_s":60}]}`
	call("POST /v1/fences:upsert", fences, http.StatusOK)
	if got := strings.TrimSpace(call("GET /v1/fences", "", http.StatusOK)); got != fences {
		t.Errorf("the fences are %s", got)
	}
	stream, err := lbsv1.NewFencesClient(server.Dial(t)).WatchCrossings(t.Context(), &lbsv1.ListCrossingsRequest{After: "now"})
	modeltest.Must(t, err)
	start, err := stream.Recv()
	modeltest.Must(t, err)
	call("POST /v1/resources:move", `{"positions": [{"id": "c", "lat": 10, "lon": 10, "time": "2020-01-01T00:00:00Z"},
		{"id": "c", "lat": 10, "lon": 10, "time": "2020-01-01T00:01:00Z"}, {"id": "c", "lat": 11, "lon": 10, "time": "2020-01-01T00:02:00Z"}]}`, http.StatusOK)
	streamed, err := stream.Recv()
	modeltest.Must(t, err)
	if len(streamed.Crossings) != 3 {
		t.Fatalf("the stream gave %v", streamed)
	}

	// What a dead receiver has missed shows in the metrics, and comes from the next server.
	apitest.Eventually(t, "the failure shows", func() bool { return server.Metric(t, `lbs_delivery_failures_total{to="webhook"}`) != "0" })
	if lag, found := server.Metric(t, `lbs_delivery_lag_seconds{to="webhook"}`), server.Metric(t, "lbs_crossings_total"); lag == "0" || lag == "" || found != "3" {
		t.Errorf("a lag of %q after %q crossings", lag, found)
	}
	server.Stop()
	alive.Store(true)
	server = apitest.Start(t, s, config)

	cursor := start.Cursor
	for i, want := range []string{"ENTER 2020-01-01T00:00:00Z 10", "DWELL 2020-01-01T00:01:00Z 10", "EXIT 2020-01-01T00:02:00Z 11"} {
		var page struct {
			Crossings []map[string]any
			Cursor    string
		}
		modeltest.Must(t, json.Unmarshal([]byte(call("GET /v1/crossings?limit=1&after="+cursor, "", http.StatusOK)), &page))
		cursor = page.Cursor
		c := page.Crossings[0]
		got := fmt.Sprintf("%v %v %v %v %v %v", c["fence"], c["mover_id"], c["area_id"], c["kind"], c["time"], c["lat"])
		if got != "f c z "+want || c["id"] != streamed.Crossings[i].Id || fmt.Sprint(c) != fmt.Sprint(<-posted) {
			t.Errorf("crossing %d is %v, and in the stream %v", i, c, streamed.Crossings[i])
		}
	}
	if cursor != streamed.Cursor {
		t.Errorf("the cursors are %s and %s", cursor, streamed.Cursor)
	}
	for query, want := range map[string]string{"after=7-0": `"code":11`, "after=x": "after:", "limit=10001": "limit:", "datum=x": "datum:"} {
		if reply := call("GET /v1/crossings?"+query, "", http.StatusBadRequest); !strings.Contains(strings.ReplaceAll(reply, " ", ""), want) {
			t.Errorf("%s: %s", query, reply)
		}
	}
	if reply := call("POST /v1/fences:delete", `{"ids": ["f", "g"]}`, http.StatusOK); !strings.Contains(reply, `"missing":["g"]`) {
		t.Errorf("a delete answers %s", reply)
	}
}

package api_test

import (
	"context"
	"net"
	"net/http"
	"os"
	"regexp"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"lbs/api"
	"lbs/api/access"
	"lbs/api/internal/apitest"
	"lbs/api/internal/gate"
	"lbs/api/lbsv1"
	"lbs/grid"
	"lbs/index/resource"
	"lbs/index/store"
	"lbs/index/store/pebblestore"
	"lbs/internal/testkit/modeltest"
)

var here = &lbsv1.NearbyRequest{Lat: new(31.23), Lon: new(121.47)}

// stallingStore holds reads of tiles while stalled, until resume closes or the caller gives up.
type stallingStore struct {
	store.Store
	stalled   atomic.Bool
	resume    chan struct{}
	abandoned atomic.Int32
}

func newStallingStore(t *testing.T) *stallingStore {
	s := &stallingStore{Store: modeltest.Memory(t), resume: make(chan struct{})}
	modeltest.Import(t, s, resource.Resource{ID: "a", Position: grid.MustPoint(31.23, 121.47)})
	return s
}

func (s *stallingStore) Get(ctx context.Context, table store.Table, key string, columns store.Range) (store.Row, error) {
	if table == store.Tiles && s.stalled.Load() {
		select {
		case <-s.resume:
		case <-ctx.Done():
			s.abandoned.Add(1)
		}
	}
	return s.Store.Get(ctx, table, key, columns)
}

func liveBytes() int64 {
	runtime.GC()
	runtime.GC() // The second empties the pools.
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc + stats.StackInuse)
}

func TestOverloadIsShedAndPasses(t *testing.T) {
	const limit = 8
	s, config := newStallingStore(t), apitest.Guarded(t)
	config.MaxInFlight, config.Keys[0].Rate = limit, 1e9
	server := apitest.Start(t, s, config)
	search, phone := lbsv1.NewSearchClient(server.Dial(t)), apitest.Caller{Key: apitest.AppKey}
	s.stalled.Store(true)
	ended := make(chan codes.Code, 3*limit)
	offer := func(calls int) {
		for range calls {
			go func() {
				_, err := search.Nearby(phone.Context(t.Context()), here)
				ended <- status.Code(err)
			}()
		}
	}
	expect := func(calls int, want codes.Code) {
		t.Helper()
		for range calls {
			if got := <-ended; got != want {
				t.Fatalf("a call ended with %v, want %v", got, want)
			}
		}
	}
	offer(limit)
	apitest.Eventually(t, "the server is full", func() bool { return server.Metric(t, "lbs_calls_in_flight") == "8" })

	// No admitted call can end, so a refusal that waited for one would hang.
	before := liveBytes()
	for range 500 {
		offer(2 * limit)
		expect(2*limit, codes.ResourceExhausted)
	}
	if grown := liveBytes() - before; grown > 4<<20 {
		t.Errorf("8,000 refusals left %d bytes", grown)
	}
	if got, _ := server.Do(t, "GET /v1/nearby?lat=1&lon=2", "", phone.Headers()...); got != http.StatusTooManyRequests {
		t.Errorf("JSON: status %d", got)
	}
	if got, _ := server.Do(t, "GET /v1/status", "", apitest.Caller{Key: apitest.AdminKey}.Headers()...); got != http.StatusOK {
		t.Errorf("phones crowded out an admin: status %d", got)
	}
	if shed := server.Metric(t, `lbs_shed_total{limit="in_flight"}`); shed != "8001" {
		t.Errorf("counted %s refusals", shed)
	}

	close(s.resume)
	expect(limit, codes.OK)
	offer(limit)
	expect(limit, codes.OK)
}

func TestDeadlinesReachTheStore(t *testing.T) {
	s := newStallingStore(t)
	server := apitest.Start(t, s, apitest.Guarded(t))
	s.stalled.Store(true)
	search, phone := lbsv1.NewSearchClient(server.Dial(t)), apitest.Caller{Key: apitest.AppKey}
	for name, ask := range map[string]func() bool{
		"gRPC": func() bool {
			ctx, cancel := context.WithTimeout(phone.Context(t.Context()), 50*time.Millisecond)
			defer cancel()
			_, err := search.Nearby(ctx, here)
			return status.Code(err) == codes.DeadlineExceeded
		},
		"JSON": func() bool {
			got, _ := server.Do(t, "GET /v1/nearby?lat=31&lon=121", "", append(phone.Headers(), "Grpc-Timeout", "50m")...)
			return got == http.StatusGatewayTimeout
		},
	} {
		before := s.abandoned.Load()
		apitest.Eventually(t, name+" gives a read up", func() bool { return ask() && s.abandoned.Load() > before })
	}
}

func TestRates(t *testing.T) {
	const never = 1e-6 // A burst of one, and then nothing.
	config := apitest.Guarded(t)
	config.Keys[0].Rate = never
	config.Keys = append(config.Keys, access.Key{Role: access.App, Secret: "other"})
	var err error
	config.Tokens, err = access.NewTokens(access.TokenOptions{Secret: apitest.TokenSecret, Rate: never})
	modeltest.Must(t, err)
	server := apitest.Start(t, modeltest.Memory(t), config)
	user := func(name string, life time.Duration) apitest.Caller {
		return apitest.Caller{Key: "other", Token: apitest.Token(t, apitest.TokenSecret, name, life)}
	}
	for i, c := range []struct {
		caller apitest.Caller
		want   int
	}{
		{apitest.Caller{Key: apitest.AppKey}, http.StatusOK},
		{apitest.Caller{Key: apitest.AppKey}, http.StatusTooManyRequests},
		{apitest.Caller{Key: apitest.AppKey, Token: user("carol", time.Hour).Token}, http.StatusTooManyRequests},
		{user("alice", time.Hour), http.StatusOK},
		{user("alice", 2*time.Hour), http.StatusTooManyRequests},
		{user("bob", time.Hour), http.StatusOK},
		{apitest.Caller{Key: "other"}, http.StatusOK},
	} {
		if got, reply := server.Do(t, "GET /v1/nearby?lat=1&lon=2", "", c.caller.Headers()...); got != c.want {
			t.Errorf("call %d: %d %s", i, got, reply)
		}
	}
	// Opening the stream spends the one call, and a position is another.
	if got := trackOverSocket(t, server, user("dave", time.Hour), `{"lat": 1, "lon": 2}`); got != codes.ResourceExhausted {
		t.Errorf("a position over the rate: %v", got)
	}
}

func TestSizesAndStreamsAreCapped(t *testing.T) {
	config := apitest.Guarded(t)
	config.MaxStreams = 1
	server := apitest.Start(t, modeltest.Memory(t), config)
	conn, phone := server.Dial(t), apitest.Caller{Key: apitest.AppKey}
	huge := strings.Repeat("x", 4<<20)
	if _, err := lbsv1.NewSearchClient(conn).Nearby(phone.Context(t.Context()), &lbsv1.NearbyRequest{Filter: huge}); status.Code(err) != codes.ResourceExhausted {
		t.Errorf("a huge message: %v", err)
	}
	for limit, body := range map[string]string{
		"too large": `{"datum": "` + huge + `"}`,
		"1000":      `{"events": [` + strings.Repeat("{},", 1000) + `{}]}`,
	} {
		if got, reply := server.Do(t, "POST /v1/events", body, phone.Headers()...); got != http.StatusBadRequest || !strings.Contains(reply, limit) {
			t.Errorf("%s: %d %.200s", limit, got, reply)
		}
	}
	ctx, hangUp := context.WithCancel(phone.Context(t.Context()))
	first := newPhone(ctx, t, conn)
	first.send(grid.MustPoint(1, 2), nil)
	second := func() codes.Code { return trackOverSocket(t, server, phone, `{"lat": 1, "lon": 2}`) }
	if got := second(); got != codes.ResourceExhausted {
		t.Errorf("a stream past the limit: %v", got)
	}
	hangUp()
	apitest.Eventually(t, "the place is free", func() bool { return second() == codes.OK })
}

func TestMetrics(t *testing.T) {
	server := apitest.Start(t, newStallingStore(t), apitest.Guarded(t))
	for _, query := range []string{"lat=31&lon=121", "lat=31&lon=121", "lat=31"} {
		server.Do(t, "GET /v1/nearby?"+query, "", apitest.Caller{Key: apitest.AppKey}.Headers()...)
	}
	for series, want := range map[string]string{
		`lbs_calls_total{code="OK",rpc="Nearby"}`:              "2",
		`lbs_calls_total{code="InvalidArgument",rpc="Nearby"}`: "1",
		`lbs_call_duration_seconds_count{rpc="Nearby"}`:        "3",
		"lbs_searches_total":                                   "2", "lbs_searches_proven_total": "2", "lbs_resources": "1", "lbs_change_lag_seconds": "0",
	} {
		if got := server.Metric(t, series); got != want {
			t.Errorf("%s is %q, want %s", series, got, want)
		}
	}
	for _, series := range []string{"lbs_cache_hits_total", "lbs_cache_misses_total", "lbs_search_store_round_trips_total", "lbs_generation_age_seconds"} {
		if got := server.Metric(t, series); got == "" || got == "0" {
			t.Errorf("%s is %q", series, got)
		}
	}
}

func TestAlertsWatchMetricsThatExist(t *testing.T) {
	// Some metrics exist only with a disk, Kafka or a webhook. No broker or receiver need answer.
	onDisk, err := pebblestore.Open(t.TempDir())
	modeltest.Must(t, err)
	t.Cleanup(func() { modeltest.Must(t, onDisk.Close()) })
	broker, err := net.Listen("tcp", "127.0.0.1:0")
	modeltest.Must(t, err)
	var config api.Config
	config.Streams.Kafka = api.KafkaConfig{Brokers: []string{broker.Addr().String()}, Group: "lbs", QueriesTopic: "queries", DeadLetterTopic: "dead"}
	config.Streams.Webhook = "http://" + broker.Addr().String()
	config.Streams.WebhookSecret = "whsec_" + strings.Repeat("a", 44)
	_, served := apitest.Start(t, onDisk, config).Do(t, "GET /metrics", "")
	modeltest.Must(t, broker.Close())
	alerts, err := os.ReadFile("../deploy/alerts.yml")
	modeltest.Must(t, err)
	names := regexp.MustCompile(`lbs_\w+`).FindAllString(string(alerts), -1)
	if len(names) == 0 {
		t.Fatal("the alerts name no metric")
	}
	for _, name := range names {
		if !regexp.MustCompile(`(?m)^` + name + `[ {]`).MatchString(served) {
			t.Errorf("there is no metric %s", name)
		}
	}
}

// BenchmarkGate is what access, admission and the call's metrics add to a call.
func BenchmarkGate(b *testing.B) {
	config := apitest.Guarded(b)
	config.Keys[0].Rate = 1e9
	var err error
	config.Tokens, err = access.NewTokens(access.TokenOptions{Secret: apitest.TokenSecret, Rate: 1e9})
	modeltest.Must(b, err)
	keyless, guarded := apitest.Start(b, modeltest.Memory(b), api.Config{}), apitest.Start(b, modeltest.Memory(b), config)
	run := func(name string, server *apitest.Server, caller apitest.Caller) {
		headers := gate.Headers{Authorization: "Bearer " + caller.Key, Token: caller.Token}
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for ctx := b.Context(); b.Loop(); {
				if err := server.Pass(ctx, lbsv1.Search_Nearby_FullMethodName, headers); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
	run("keyless", keyless, apitest.Caller{})
	run("key", guarded, apitest.Caller{Key: apitest.AppKey})
	run("token", guarded, apitest.Caller{Key: apitest.AppKey, Token: apitest.Token(b, apitest.TokenSecret, "alice", time.Hour)})
}

package api_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"lbs/api"
	"lbs/api/access"
	"lbs/api/convert"
	"lbs/api/internal/apitest"
	"lbs/api/lbsv1"
	"lbs/internal/testkit/modeltest"
)

const nearHere = "/v1/nearby?lat=31.23&lon=121.47"

// exchange is Server.Do for a test of headers. It asks for no compression by itself.
func exchange(t *testing.T, server *apitest.Server, route, body string, headers ...string) (int, http.Header, string) {
	t.Helper()
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(t.Context(), method, server.URL+path, strings.NewReader(body))
	modeltest.Must(t, err)
	request.Header.Set("Accept-Encoding", "identity")
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	response, err := http.DefaultClient.Do(request)
	modeltest.Must(t, err)
	text, err := io.ReadAll(response.Body)
	modeltest.Must(t, err)
	modeltest.Must(t, response.Body.Close())
	return response.StatusCode, response.Header, string(text)
}

func resultsOf(t *testing.T, text string) any {
	t.Helper()
	var answer struct{ Results []any }
	if err := json.Unmarshal([]byte(text), &answer); err != nil || len(answer.Results) == 0 {
		t.Fatalf("%v in %.300s", err, text)
	}
	return answer.Results
}

func zipped(t *testing.T, text string) string {
	var buffer bytes.Buffer
	zipper := gzip.NewWriter(&buffer)
	_, err := io.WriteString(zipper, text)
	modeltest.Must(t, err)
	modeltest.Must(t, zipper.Close())
	return buffer.String()
}

func TestEveryWayOfAskingGivesOneAnswer(t *testing.T) {
	awkward := place("a", 0, 0)
	awkward.Name = "\"\\\x01<&>\u2028😀"
	awkward.Tags = []string{"外滩", `a"b`}
	awkward.Attributes = map[string]string{"k\"": awkward.Name}
	awkward.ExpiresAt = time.Date(2200, 1, 1, 0, 0, 0, 5e8, time.UTC)
	w := newTown(t, awkward, place("b", 10, 10), place("c", 20, 20), place("d", 30, 30), place("e", 40, 40), place("f", 50, 50))
	request := &lbsv1.NearbyRequest{Lat: here.Lat, Lon: here.Lon, Datum: "gcj02"}
	answer, err := lbsv1.NewSearchClient(w.conn).Nearby(w.ctx, request, grpc.UseCompressor("gzip"))
	modeltest.Must(t, err)
	want := resultsOf(t, convert.JSON.Format(answer))

	body := protojson.Format(request)
	const form = "application/x-www-form-urlencoded"
	for name, ask := range map[string][]string{
		"GET":            {"GET " + nearHere + "&datum=gcj02", ""},
		"POST":           {"POST /v1/nearby", body, "Content-Type", "application/json"},
		"curl -d JSON":   {"POST /v1/nearby", body, "Content-Type", form},
		"a form":         {"POST /v1/nearby?datum=gcj02", "lat=31.23&lon=121.47", "Content-Type", form},
		"a body in gzip": {"POST /v1/nearby", zipped(t, body), "Content-Encoding", "gzip"},
		"gzip refused":   {"GET " + nearHere + "&datum=gcj02", "", "Accept-Encoding", "br, gzip;q=0"},
	} {
		_, _, reply := exchange(t, w.Server, ask[0], ask[1], append(admin.Headers(), ask[2:]...)...)
		if got := resultsOf(t, reply); !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\n got %v\nwant %v", name, got, want)
		}
	}

	_, header, reply := exchange(t, w.Server, "GET "+nearHere+"&datum=gcj02", "", append(admin.Headers(), "Accept-Encoding", "br, GZIP;q=0.5")...)
	unzipper, err := gzip.NewReader(strings.NewReader(reply))
	modeltest.Must(t, err)
	plain, err := io.ReadAll(unzipper)
	modeltest.Must(t, err)
	if header.Get("Content-Encoding") != "gzip" || !reflect.DeepEqual(resultsOf(t, string(plain)), want) {
		t.Errorf("in gzip: %v %s", header, plain)
	}
}

// The sizes pass that of net/http's buffer, and twice that, on one connection.
func TestRepliesOfEverySizeArriveWhole(t *testing.T) {
	server := crowd(t, 60, 16, func(*api.Config) {})
	for k := 1; k <= 60; k++ {
		route := fmt.Sprint(nearHere, "&k=", k)
		_, _, reply := exchange(t, server, "GET "+route, "", greedy.Headers()...)
		if got := len(resultsOf(t, reply).([]any)); got != k {
			t.Errorf("%d results, want %d", got, k)
		}
		if got, _, _ := exchange(t, server, "HEAD "+route, "", greedy.Headers()...); got != http.StatusOK {
			t.Errorf("HEAD with k = %d: %d", k, got)
		}
	}
}

func TestStatusesOfJSON(t *testing.T) {
	server := crowd(t, 3, 0, func(*api.Config) {})
	for _, c := range []struct {
		route, body string
		headers     []string
		status      int
		says        string
	}{
		{"GET /v1/report?days.from=2026-01-01&days.to=2026-01-02", "", nil, 200, "{"},
		{"GET /v1/report?days.since=2026-01-01", "", nil, 400, "days.since: there is no such parameter; use from"},
		{"GET " + nearHere + "&k=1&fields=id", "", nil, 200, `"resource":{"id":"2"}`},
		{"GET " + nearHere + "&lat=1", "", nil, 400, "lat: is given twice"},
		{"GET " + nearHere + "&k.x=1", "", nil, 400, "no such parameter"},
		{"GET " + nearHere, "", []string{"Grpc-Timeout", "soon"}, 400, "Grpc-Timeout"},
		{"POST /v1/nearby?k=1", `{"lat": 1, "lon": 1}`, nil, 400, "in the JSON body, not in the URL"},
		{"POST /v1/people:erase?dry_run=true", `{"user_id": "alice"}`, nil, 400, "in the JSON body, not in the URL"},
		{"POST /v1/imports:undo?number=7", "", nil, 400, "in the JSON body, not in the URL"},
		{"GET /v1/count", `{"category": ["hotel"]}`, nil, 400, "by POST"},
		{"POST /v1/count", `{"filter": "price < 150", "filter": "price > 0"}`, nil, 400, "duplicate"},
		{"POST /v1/nearby", "{}", []string{"Content-Encoding", "br"}, 400, "not gzip"},
		{"POST /v1/nearby", zipped(t, strings.Repeat(" ", 40<<20)), []string{"Content-Encoding", "gzip"}, 400, "too large"},
		{"GET /v1/events", "", nil, 405, "Method Not Allowed"},
		{"GET /v1/nothing", "", nil, 404, `"code":5`},
	} {
		got, _, reply := exchange(t, server, c.route, c.body, append(admin.Headers(), c.headers...)...)
		if got != c.status || !strings.Contains(reply, c.says) {
			t.Errorf("%s: %d %.300s", c.route, got, reply)
		}
	}
}

func TestOnlyAnAppKeyMayBeInATilesURL(t *testing.T) {
	server := crowd(t, 3, 0, func(*api.Config) {})
	for key, want := range map[string]int{apitest.AppKey: 200, apitest.AdminKey: 403, apitest.WriterKey: 403, "unknown": 401} {
		got, header, reply := exchange(t, server, "GET /v1/tiles/0/0/0.mvt?radius_m=&key="+key, "")
		if got != want || (got == 200) != strings.Contains(header.Get("Content-Type"), "vector-tile") {
			t.Errorf("%s: %d %v %q", key, got, header, reply)
		}
	}
	if got, _ := server.Do(t, "GET "+nearHere+"&key="+apitest.AppKey, ""); got != http.StatusUnauthorized {
		t.Errorf("another route: %d", got)
	}
}

func TestPersonalAnswersArePrivate(t *testing.T) {
	server := crowd(t, 3, 0, func(*api.Config) {})
	alice := apitest.Caller{Key: apitest.AppKey, Token: apitest.Token(t, apitest.TokenSecret, "alice", time.Hour)}
	for _, c := range []struct {
		caller      apitest.Caller
		route, want string
	}{
		{greedy, nearHere, ""},
		{alice, nearHere + "&sort=PERSONAL", "private"},
		{admin, nearHere + "&sort=PERSONAL&user_id=alice", "private"},
		{admin, "/v1/people:sharedIds", "private"},
	} {
		got, header, _ := exchange(t, server, "GET "+c.route, "", c.caller.Headers()...)
		if got != http.StatusOK || header.Get("Cache-Control") != c.want || !strings.Contains(header.Get("Vary"), "X-User-Token") {
			t.Errorf("%s: %d %v", c.route, got, header)
		}
	}
}

func TestCORS(t *testing.T) {
	const listed, other = "https://app.example.com", "https://other.example.com"
	guarded := crowd(t, 1, 0, func(c *api.Config) { c.CORSOrigins = []string{listed + "/"} })
	keyless := apitest.Start(t, modeltest.Memory(t), api.Config{CORSOrigins: []string{listed}})
	preflight := []string{"Access-Control-Request-Method", "POST", "Access-Control-Request-Headers", "authorization,content-type,x-user-token"}
	for _, c := range []struct {
		server        *apitest.Server
		route, origin string
		headers       []string
		status        int
	}{
		{guarded, "OPTIONS /v1/nearby", listed, preflight, http.StatusNoContent},
		{guarded, "OPTIONS /v1/nearby", other, preflight, http.StatusNoContent},
		{guarded, "GET " + nearHere, listed, greedy.Headers(), http.StatusOK},
		{guarded, "GET " + nearHere, other, greedy.Headers(), http.StatusOK},
		{guarded, "GET " + nearHere, listed, nil, http.StatusUnauthorized},
		{keyless, "POST /v1/events", listed, nil, http.StatusOK},
		{keyless, "POST /v1/events", other, nil, http.StatusForbidden},
	} {
		got, header, _ := exchange(t, c.server, c.route, "", append(c.headers, "Origin", c.origin)...)
		allowed := header.Get("Access-Control-Allow-Origin") != ""
		if got != c.status || allowed != (c.origin == listed) || !strings.Contains(fmt.Sprint(header.Values("Vary")), "Origin") {
			t.Errorf("%s from %s: %d %v", c.route, c.origin, got, header)
		}
	}
	for _, origin := range []string{"*", "https://*.example.com", "app.example.com", listed + "/page"} {
		if _, err := api.New(t.Context(), modeltest.Memory(t), api.Config{CORSOrigins: []string{origin}}); err == nil {
			t.Errorf("a server with no keys took the origin %s", origin)
		}
	}
}

func TestBatchAnswersEachQueryByItself(t *testing.T) {
	server := crowd(t, 30, 16, func(c *api.Config) {
		c.Keys = append(c.Keys, access.Key{Role: access.App, Secret: "slow", Rate: 1e-6})
	})
	search := lbsv1.NewSearchClient(server.Dial(t))
	ctx := greedy.Context(t.Context())
	request := &lbsv1.BatchNearbyRequest{Queries: []*lbsv1.NearbyRequest{
		here, {Lat: here.Lat}, {Lat: here.Lat, Lon: here.Lon, UserId: "alice"}, {Lat: new(31.0), Lon: here.Lon, K: 3, Sort: lbsv1.Sort_BEST},
	}}
	overGRPC, err := search.BatchNearby(ctx, request)
	modeltest.Must(t, err)
	overJSON := new(lbsv1.BatchNearbyResponse)
	_, reply := server.Do(t, "POST /v1/nearby:batch", protojson.Format(request), greedy.Headers()...)
	modeltest.Must(t, protojson.Unmarshal([]byte(reply), overJSON))
	for i, query := range request.Queries {
		want, err := search.Nearby(ctx, query)
		if err != nil {
			want = &lbsv1.NearbyResponse{Error: &lbsv1.Error{Code: int32(status.Code(err)), Message: status.Convert(err).Message()}}
		}
		for _, got := range []*lbsv1.NearbyResponse{overGRPC.Answers[i], overJSON.Answers[i]} {
			want.RequestId = got.RequestId
			if !proto.Equal(got, want) || (err == nil) != (i == 0 || i == 3) {
				t.Errorf("query %d:\n got %v\nwant %v", i, got, want)
			}
		}
	}

	for _, count := range []int{0, 101} {
		if _, err := search.BatchNearby(ctx, &lbsv1.BatchNearbyRequest{Queries: slices.Repeat(request.Queries[:1], count)}); status.Code(err) != codes.InvalidArgument {
			t.Errorf("%d queries: %v", count, err)
		}
	}
	slow, err := search.BatchNearby(apitest.Caller{Key: "slow"}.Context(t.Context()), &lbsv1.BatchNearbyRequest{Queries: []*lbsv1.NearbyRequest{here, here}})
	modeltest.Must(t, err)
	if slow.Answers[0].Error != nil || codes.Code(slow.Answers[1].GetError().GetCode()) != codes.ResourceExhausted {
		t.Errorf("a batch over its key's rate: %v", slow)
	}
	nothingIsHeld(t, server)
}

func TestKeysChangeWhileServing(t *testing.T) {
	server := crowd(t, 1, 0, func(*api.Config) {})
	conn := server.Dial(t)
	revoked, kept := newPhone(greedy.Context(t.Context()), t, conn), newPhone(modest.Context(t.Context()), t, conn)
	revoked.send(square, nil)
	kept.send(square, nil)
	added := access.NewKey(access.App)
	modeltest.Must(t, server.SetKeys([]access.Key{added, {Role: access.App, Secret: otherKey, Rate: 500}}))

	expectNearby(t, server, greedy, http.StatusUnauthorized)
	expectNearby(t, server, apitest.Caller{Key: added.Secret}, http.StatusOK)
	kept.send(square, nil)
	modeltest.Must(t, revoked.stream.Send(&lbsv1.TrackRequest{Lat: here.Lat, Lon: here.Lon}))
	if _, err := revoked.stream.Recv(); status.Code(err) != codes.Unauthenticated {
		t.Errorf("the stream of a key that is gone: %v", err)
	}
	if server.SetKeys(nil) == nil {
		t.Error("the server was opened to everyone")
	}
}

func TestTracesContinueTheCallersAndKeepSecrets(t *testing.T) {
	const traceID, parentID = "4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"
	const parent = "00-" + traceID + "-" + parentID + "-01"
	for name, ask := range map[string]func(*apitest.Server, float64){
		"JSON": func(server *apitest.Server, lat float64) {
			server.Do(t, fmt.Sprint("GET /v1/nearby?user_id=alice&lon=121.4567&lat=", lat), "", append(admin.Headers(), "traceparent", parent)...)
		},
		"gRPC": func(server *apitest.Server, lat float64) {
			ctx := metadata.AppendToOutgoingContext(admin.Context(t.Context()), "traceparent", parent)
			_, _ = lbsv1.NewSearchClient(server.Dial(t)).Nearby(ctx, &lbsv1.NearbyRequest{Lat: &lat, Lon: new(121.4567), UserId: "alice"})
		},
	} {
		spans := tracetest.NewSpanRecorder()
		server := crowd(t, 3, 0, func(c *api.Config) { c.Traces = sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(spans)) })
		ask(server, 31.4567)
		ask(server, 131.4567) // Its error repeats the latitude.
		server.Stop()
		calls, reads := 0, 0
		for _, span := range spans.Ended() {
			said := fmt.Sprint(span.Name(), span.Attributes(), span.Status(), span.Events())
			if span.SpanContext().TraceID().String() != traceID || strings.Contains(said, "4567") || strings.Contains(said, "alice") {
				t.Errorf("%s: %s in the trace %s", name, said, span.SpanContext().TraceID())
			}
			if span.Parent().SpanID().String() == parentID {
				calls++
			} else if strings.HasSuffix(span.Name(), " tiles") {
				reads++
			}
		}
		if calls != 2 || reads == 0 {
			t.Errorf("%s: %d spans of calls, and %d of reads", name, calls, reads)
		}
	}
}

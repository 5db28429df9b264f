package api_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"net/http"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/net/http2"
	"golang.org/x/net/http2/hpack"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/encoding/gzip"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"lbs/api"
	"lbs/api/access"
	"lbs/api/internal/apitest"
	"lbs/api/internal/gate"
	"lbs/api/lbsv1"
	"lbs/index/resource"
	"lbs/internal/testkit/modeltest"
)

const otherKey = "another-app-key-for-tests"

var (
	greedy = apitest.Caller{Key: apitest.AppKey}
	modest = apitest.Caller{Key: otherKey}
	admin  = apitest.Caller{Key: apitest.AdminKey}

	fullPage = &lbsv1.NearbyRequest{Lat: here.Lat, Lon: here.Lon, K: 1000}
)

// crowd serves resources with names of some length, to two app keys. Callers time out only if adjust says so.
func crowd(t testing.TB, count, nameBytes int, adjust func(*api.Config)) *apitest.Server {
	resources := make([]resource.Resource, count)
	for i := range resources {
		resources[i] = place(fmt.Sprint(i), float64(i*137), float64(i%5000))
		resources[i].Name = fmt.Sprintf("%x", make([]byte, nameBytes/2))
		for j := 0; j+16 <= min(nameBytes, 256); j += 16 {
			resources[i].Name = fmt.Sprintf("%016x", uint64(i*nameBytes+j)*0x9e3779b97f4a7c15) + resources[i].Name[:len(resources[i].Name)-16]
		}
	}
	s := modeltest.Memory(t)
	modeltest.Import(t, s, resources...)
	config := apitest.Guarded(t)
	config.Keys = append(config.Keys, access.Key{Role: access.App, Secret: otherKey, Rate: 1e6})
	config.Limits.CallerTimeout = time.Hour
	adjust(&config)
	return apitest.Start(t, s, config)
}

func metric(t testing.TB, server *apitest.Server, series string) float64 {
	t.Helper()
	value, err := strconv.ParseFloat(server.Metric(t, series), 64)
	modeltest.Must(t, err)
	return value
}

func awaitMetric(t testing.TB, server *apitest.Server, series string, want float64) {
	t.Helper()
	apitest.Eventually(t, fmt.Sprint(series, " is ", want), func() bool { return metric(t, server, series) == want })
}

func awaitShed(t testing.TB, server *apitest.Server, limit string) {
	t.Helper()
	apitest.Eventually(t, limit+" sheds", func() bool { return metric(t, server, `lbs_shed_total{limit="`+limit+`"}`) > 0 })
}

func expectNearby(t *testing.T, server *apitest.Server, caller apitest.Caller, want int) {
	t.Helper()
	if got, reply := server.Do(t, "GET /v1/nearby?lat=31.23&lon=121.47&k=1", "", caller.Headers()...); got != want {
		t.Errorf("%s got %d %.200s, want %d", caller.Key, got, reply, want)
	}
}

func nothingIsHeld(t *testing.T, server *apitest.Server) {
	t.Helper()
	awaitMetric(t, server, "lbs_calls_in_flight", 0)
	awaitMetric(t, server, "lbs_held_bytes", 0)
}

// askAndNeverRead sends a query, and leaves its answer with the server.
func askAndNeverRead(ctx context.Context, conn *grpc.ClientConn, request *lbsv1.NearbyRequest, options ...grpc.CallOption) {
	// The server may refuse or hang up at any step, which its metrics tell.
	if stream, err := conn.NewStream(greedy.Context(ctx), &grpc.StreamDesc{}, lbsv1.Search_Nearby_FullMethodName, options...); err == nil {
		_ = stream.SendMsg(request)
	}
}

var smallWindow = grpc.WithStaticStreamWindowSize(64 << 10)

func TestUnreadAnswersKeepTheirPlaces(t *testing.T) {
	for name, options := range map[string][]grpc.CallOption{"plain": nil, "gzip": {grpc.UseCompressor(gzip.Name)}} {
		t.Run(name, func(t *testing.T) {
			server := crowd(t, 1000, 256, func(c *api.Config) { c.MaxInFlight = 8 })
			conn := server.Dial(t, smallWindow)
			ctx, hangUp := context.WithCancel(t.Context())
			for range 20 {
				askAndNeverRead(ctx, conn, fullPage, options...)
			}
			// One key gets half of its role's places, and keeps them after its handlers have returned.
			awaitMetric(t, server, `lbs_calls_total{code="OK",rpc="Nearby"}`, 4)
			awaitMetric(t, server, `lbs_shed_total{limit="in_flight"}`, 16)
			if got := metric(t, server, "lbs_calls_in_flight"); got != 4 {
				t.Errorf("%v calls in flight", got)
			}
			expectNearby(t, server, greedy, http.StatusTooManyRequests)
			expectNearby(t, server, modest, http.StatusOK)
			hangUp()
			nothingIsHeld(t, server)
		})
	}
}

func TestUnreadAnswersAreBoundedInBytes(t *testing.T) {
	const limit, answerBytes = 1 << 20, 400 << 10
	server := crowd(t, 1000, 256, func(c *api.Config) { c.Limits.HeldBytes = limit })
	conn := server.Dial(t, smallWindow)
	for i := range 12 {
		askAndNeverRead(t.Context(), conn, fullPage)
		awaitMetric(t, server, `lbs_call_duration_seconds_count{rpc="Nearby"}`, float64(i+1))
	}
	awaitShed(t, server, "held_bytes")
	if held := metric(t, server, "lbs_held_bytes"); held < limit/2 || held > limit+answerBytes {
		t.Errorf("%v bytes are held", held)
	}
	expectNearby(t, server, greedy, http.StatusOK)
	if _, err := lbsv1.NewSearchClient(server.Dial(t)).Nearby(modest.Context(t.Context()), fullPage); err != nil {
		t.Errorf("another key: %v", err)
	}
	modeltest.Must(t, conn.Close())
	nothingIsHeld(t, server)
}

// unfinishedCalls starts calls on one connection whose messages stop after some
// of their bytes. gRPC's own client cannot do that. It returns when the server hangs up.
func unfinishedCalls(ctx context.Context, address string, calls, sentBytes int) {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	defer func() { _ = conn.Close() }()
	// A write fails only if the server has hung up, and then the read below returns at once.
	_, _ = io.WriteString(conn, http2.ClientPreface)
	frames := http2.NewFramer(conn, nil)
	_ = frames.WriteSettings()
	var block bytes.Buffer
	encoder := hpack.NewEncoder(&block)
	for stream := uint32(1); stream < uint32(2*calls); stream += 2 {
		block.Reset()
		for _, field := range [][2]string{
			{":method", "POST"}, {":scheme", "http"}, {":authority", "lbs"}, {":path", lbsv1.Search_Nearby_FullMethodName},
			{"content-type", "application/grpc"}, {"authorization", "Bearer " + greedy.Key},
		} {
			_ = encoder.WriteField(hpack.HeaderField{Name: field[0], Value: field[1]})
		}
		_ = frames.WriteHeaders(http2.HeadersFrameParam{StreamID: stream, BlockFragment: block.Bytes(), EndHeaders: true})
		_ = frames.WriteData(stream, false, binary.BigEndian.AppendUint32([]byte{0}, 4<<20))
		for sent, part := 0, make([]byte, 8<<10); sent < sentBytes; sent += len(part) {
			_ = frames.WriteData(stream, false, part)
		}
	}
	_, _ = io.Copy(io.Discard, conn)
}

// inBackground runs a caller until the test ends.
func inBackground(t testing.TB, caller func(context.Context)) {
	var running sync.WaitGroup
	running.Go(func() { caller(t.Context()) })
	t.Cleanup(running.Wait)
}

func TestUnfinishedMessagesAreCounted(t *testing.T) {
	const sent = 48 << 10
	server := crowd(t, 1, 0, func(c *api.Config) { c.MaxInFlight = 8 })
	inBackground(t, func(ctx context.Context) { unfinishedCalls(ctx, server.GRPC, 10, sent) })
	awaitMetric(t, server, `lbs_shed_total{limit="in_flight"}`, 6)
	awaitMetric(t, server, "lbs_calls_in_flight", 4)
	awaitMetric(t, server, "lbs_held_bytes", 4*(5+sent))
	expectNearby(t, server, modest, http.StatusOK)
}

func TestUnfinishedMessagesAreBoundedInBytes(t *testing.T) {
	server := crowd(t, 1, 0, func(c *api.Config) { c.Limits.HeldBytes = 1 << 20 })
	unfinishedCalls(t.Context(), server.GRPC, 100, 48<<10)
	awaitShed(t, server, "held_bytes")
	nothingIsHeld(t, server)
}

// stalledHTTP sends the start of a request, and then neither writes nor reads until ctx ends.
func stalledHTTP(ctx context.Context, server *apitest.Server, route, rest string) {
	conn, err := net.Dial("tcp", strings.TrimPrefix(server.URL, "http://"))
	if err != nil {
		return
	}
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	fmt.Fprintf(conn, "%s HTTP/1.1\r\nHost: lbs\r\nAuthorization: Bearer %s\r\n%s", route, greedy.Key, rest)
	<-ctx.Done()
}

// stalls are the ways to keep the server waiting. A full page must be larger than the sockets' buffers.
var stalls = map[string]func(context.Context, testing.TB, *apitest.Server){
	"gRPC unread": func(ctx context.Context, t testing.TB, server *apitest.Server) {
		askAndNeverRead(ctx, server.Dial(t, smallWindow), fullPage)
	},
	"gRPC unfinished": func(ctx context.Context, _ testing.TB, server *apitest.Server) {
		unfinishedCalls(ctx, server.GRPC, 1, 0)
	},
	"HTTP unread": func(ctx context.Context, _ testing.TB, server *apitest.Server) {
		stalledHTTP(ctx, server, "GET /v1/nearby?lat=31&lon=121&k=1000", "\r\n")
	},
	"HTTP withheld": func(ctx context.Context, _ testing.TB, server *apitest.Server) {
		stalledHTTP(ctx, server, "POST /v1/events", "Content-Length: 1000\r\n\r\n{")
	},
}

func TestStalledCallersAreCutOff(t *testing.T) {
	server := crowd(t, 250, 60<<10, func(c *api.Config) { c.Limits.CallerTimeout = 300 * time.Millisecond })
	cutOff := 0.0
	for name, stall := range stalls {
		t.Run(name, func(t *testing.T) {
			inBackground(t, func(ctx context.Context) { stall(ctx, t, server) })
			cutOff++
			awaitMetric(t, server, `lbs_shed_total{limit="stalled"}`, cutOff)
			nothingIsHeld(t, server)
		})
	}
}

func TestWithheldBodiesLeavePlacesForOtherKeys(t *testing.T) {
	server := crowd(t, 1, 0, func(c *api.Config) { c.MaxInFlight = 4 })
	for range 6 {
		inBackground(t, func(ctx context.Context) { stalls["HTTP withheld"](ctx, t, server) })
	}
	awaitMetric(t, server, `lbs_shed_total{limit="in_flight"}`, 4)
	expectNearby(t, server, greedy, http.StatusTooManyRequests)
	expectNearby(t, server, modest, http.StatusOK)
}

func TestSlowWorkAndQuietStreamsAreNoStalls(t *testing.T) {
	const patience = 200 * time.Millisecond
	s, config := newStallingStore(t), apitest.Guarded(t)
	config.Limits.CallerTimeout = patience
	server := apitest.Start(t, s, config)
	conn := server.Dial(t)
	s.stalled.Store(true)
	var calls sync.WaitGroup
	calls.Go(func() { expectNearby(t, server, greedy, http.StatusOK) })
	calls.Go(func() {
		if _, err := lbsv1.NewSearchClient(conn).Nearby(greedy.Context(t.Context()), here); err != nil {
			t.Error(err)
		}
	})
	quiet := newPhone(greedy.Context(t.Context()), t, conn)
	awaitMetric(t, server, "lbs_calls_in_flight", 2)
	time.Sleep(2 * patience)
	close(s.resume)
	calls.Wait()
	quiet.send(square, nil)
}

var tinyEvents = `{"events": [` + strings.Repeat("{},", 4<<20/3-10) + `{}]}`

// tinyEventsMessage encodes as two million empty events.
func tinyEventsMessage() *lbsv1.RecordEventsRequest {
	request := new(lbsv1.RecordEventsRequest)
	request.ProtoReflect().SetUnknown(bytes.Repeat([]byte{1<<3 | 2, 0}, 2<<20-10))
	return request
}

func TestTinyEventsAreRefusedBeforeTheyAreBuilt(t *testing.T) {
	server := crowd(t, 1, 0, func(*api.Config) {})
	people, message := lbsv1.NewPeopleClient(server.Dial(t)), tinyEventsMessage()
	for _, caller := range []apitest.Caller{greedy, admin} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		if got, reply := server.Do(t, "POST /v1/events", tinyEvents, caller.Headers()...); got != http.StatusBadRequest || !strings.Contains(reply, "the limit") {
			t.Errorf("JSON: %d %.200s", got, reply)
		}
		if _, err := people.RecordEvents(caller.Context(t.Context()), message); status.Code(err) != codes.InvalidArgument {
			t.Errorf("gRPC: %v", err)
		}
		runtime.ReadMemStats(&after)
		// Building either would take 400 MB.
		if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 100<<20 {
			t.Errorf("%s: the two refusals allocated %d MB", caller.Key, allocated>>20)
		}
	}
}

func events(count, pageBytes int) *lbsv1.RecordEventsRequest {
	request := new(lbsv1.RecordEventsRequest)
	for i := range count {
		request.Events = append(request.Events, &lbsv1.Event{Time: timestamppb.Now(), DeviceId: fmt.Sprint("d", i), Page: strings.Repeat("p", pageBytes)})
	}
	return request
}

func TestAnAppMaySendAThousandWholeEvents(t *testing.T) {
	request := events(1000, 100)
	for i, e := range request.Events {
		proto.Merge(e, &lbsv1.Event{
			UserId: "null", SessionId: "s", CookieId: "c", OpenId: "null", CustomerId: "null", ResourceId: "0", Type: "order",
			Lat: here.Lat, Lon: here.Lon, EventId: fmt.Sprint(i), RequestId: "r", Amount: new(1.0),
		})
	}
	server := crowd(t, 1, 0, func(*api.Config) {})
	_, err := lbsv1.NewPeopleClient(server.Dial(t)).RecordEvents(greedy.Context(t.Context()), request)
	modeltest.Must(t, err)
}

func TestEventsAreLimitedByNumberAndSize(t *testing.T) {
	const never = 1e-6
	for name, limits := range map[string]api.Limits{"number": {EventRate: never}, "size": {EventBytesRate: never}} {
		server := crowd(t, 1, 0, func(c *api.Config) { c.Limits = limits })
		people := lbsv1.NewPeopleClient(server.Dial(t))
		for i, step := range []struct {
			caller apitest.Caller
			want   codes.Code
		}{{greedy, codes.OK}, {greedy, codes.ResourceExhausted}, {modest, codes.OK}, {admin, codes.OK}, {admin, codes.OK}} {
			if _, err := people.RecordEvents(step.caller.Context(t.Context()), events(10, 100)); status.Code(err) != step.want {
				t.Errorf("%s, step %d: %v", name, i, err)
			}
		}
		expectNearby(t, server, greedy, http.StatusOK)
	}
}

func TestOneUserCannotSpendAKeysEvents(t *testing.T) {
	// The key has saved up 1,000 events, and each user 100.
	server := crowd(t, 1, 0, func(c *api.Config) { c.Limits.EventRate = 100 })
	people := lbsv1.NewPeopleClient(server.Dial(t))
	for i, step := range []struct {
		user string
		want codes.Code
	}{{"alice", codes.OK}, {"alice", codes.ResourceExhausted}, {"bob", codes.OK}} {
		caller := apitest.Caller{Key: apitest.AppKey, Token: apitest.Token(t, apitest.TokenSecret, step.user, time.Hour)}
		if _, err := people.RecordEvents(caller.Context(t.Context()), events(900, 1)); status.Code(err) != step.want {
			t.Errorf("step %d: %v", i, err)
		}
	}
}

func TestLargeRequestsAreLimitedByBytes(t *testing.T) {
	server := crowd(t, 1, 0, func(c *api.Config) { c.Limits.RequestBytesRate = 1 })
	expectNearby(t, server, greedy, http.StatusOK)
	server.Do(t, "POST /v1/events", strings.Repeat(" ", 64<<10), greedy.Headers()...)
	expectNearby(t, server, greedy, http.StatusTooManyRequests)
	expectNearby(t, server, modest, http.StatusOK)
}

// longFilter is as dear as a filter can be, and passes nothing.
var longFilter = strings.Repeat("name:z OR ", 204) + "name:z"

func TestLongSearchesQueueByThemselves(t *testing.T) {
	var (
		resume  = make(chan struct{})
		entered = make(chan struct{}, 100)
	)
	server := crowd(t, 3000, 16, func(c *api.Config) {
		c.Limits.SearchCores = 2
		c.Index.AdmitLong = func(ctx context.Context) (rest, leave func(), err error) {
			rest, leave, err = gate.AdmitLong(ctx)
			entered <- struct{}{}
			<-resume
			return rest, leave, err
		}
	})
	search := lbsv1.NewSearchClient(server.Dial(t))
	var calls sync.WaitGroup
	for range 6 {
		calls.Go(func() {
			if _, err := search.Nearby(greedy.Context(t.Context()), &lbsv1.NearbyRequest{Lat: here.Lat, Lon: here.Lon, Filter: longFilter}); err != nil {
				t.Error(err)
			}
		})
	}
	awaitMetric(t, server, "lbs_searches_long_total", 6)
	<-entered
	<-entered
	// The long slots are all taken, and short searches still pass, even those of the same key.
	expectNearby(t, server, greedy, http.StatusOK)
	expectNearby(t, server, modest, http.StatusOK)
	if len(entered) > 0 {
		t.Errorf("%d searches hold the two long slots", 2+len(entered))
	}
	close(resume)
	calls.Wait()
	nothingIsHeld(t, server)
}

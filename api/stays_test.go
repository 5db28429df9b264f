package api_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"lbs/api/internal/apitest"
	"lbs/api/lbsv1"
	"lbs/index/resource"
	"lbs/index/store/pebblestore"
	"lbs/internal/testkit/modeltest"
)

// expectReply makes a call with a writer's key, and returns what a regular expression finds in the reply.
func expectReply(t *testing.T, server *apitest.Server, route, body string, wantStatus int, want string) []string {
	t.Helper()
	status, reply := server.Do(t, route, body, apitest.Caller{Key: apitest.WriterKey}.Headers()...)
	found := regexp.MustCompile(want).FindStringSubmatch(reply)
	if status != wantStatus || found == nil {
		t.Fatalf("%s %s: got %d %s\nwant %d %s", route, body, status, reply, wantStatus, want)
	}
	return found
}

func TestBookingOverJSON(t *testing.T) {
	server := street(t)
	fill := strings.NewReplacer("IN", modeltest.FirstNight.String(), "OUT", (modeltest.FirstNight + 1).String()).Replace
	const (
		search  = "GET /v1/nearby?lat=1&lon=1&check_in=IN&check_out=OUT"
		reserve = "POST /v1/resources:reserve"
		twin    = `"id":"h1","room":"twin","check_in":"IN","check_out":"OUT"`
	)
	for _, step := range []struct {
		route, body string
		status      int
		want        string
	}{
		{"POST /v1/resources:setCalendar", `{"nights":[{"id":"h1","date":"IN","room":"twin","price":80,"units":1,"max_guests":2},
			{"id":"h1","date":"IN","room":"suite","price":150,"units":1,"max_guests":4},{"id":"h2","date":"IN","price":10,"min_nights":30}]}`, http.StatusOK, `{}`},
		{search, "", http.StatusOK, `"stay_price":80,.*"room":"twin"`},
		{search + "&guests=3", "", http.StatusOK, `"stay_price":150,.*"room":"suite"`},
		{"GET /v1/count?lat=1&lon=1&check_in=IN&check_out=OUT", "", http.StatusOK, `"total":1`},
		{"GET /v1/nearby?lat=1&lon=1&check_in=2020-01-01&check_out=2020-01-02", "", http.StatusBadRequest, `in the past`},
		{reserve, `{"booking_id":"a",` + twin + `}`, http.StatusOK, `{"stay_price":80}`},
		{reserve, `{"booking_id":"a",` + twin + `}`, http.StatusOK, `{"stay_price":80}`},
		{reserve, `{"booking_id":"a",` + twin + `,"units":2}`, http.StatusBadRequest, `another stay`},
		{reserve, `{"booking_id":"b",` + twin + `}`, http.StatusConflict, `sold out`},
		{search, "", http.StatusOK, `"room":"suite"`},
		{"POST /v1/resources:release", `{"booking_id":"a"}`, http.StatusOK, `{}`},
		{"GET /v1/resources:getCalendar?id=h1", "", http.StatusOK, `"units":1,"room":"twin","max_guests":2`},
	} {
		expectReply(t, server, fill(step.route), fill(step.body), step.status, step.want)
	}
}

func TestEveryWriteOfAResourceCanBeConditional(t *testing.T) {
	server := street(t)
	for _, write := range [][2]string{
		{"upsert", `{"resources":[{"id":"h1","lat":1,"lon":1,"etag":%q}]}`},
		{"update", `{"resources":[{"id":"h1","price":1,"etag":%q}],"update_mask":"price"}`},
		{"setAvailability", `{"id":"h1","available":false,"etag":%q}`},
		{"delete", `{"ids":["h1"],"etag":%q}`},
	} {
		etag := expectReply(t, server, "GET /v1/resources:get?id=h1", "", http.StatusOK, `"etag":"(\w+)"`)[1]
		expectReply(t, server, "POST /v1/resources:batchGet", `{"ids":["h1"]}`, http.StatusOK, etag)
		route, body := "POST /v1/resources:"+write[0], fmt.Sprintf(write[1], etag)
		expectReply(t, server, route, body, http.StatusOK, `{`)
		expectReply(t, server, route, body, http.StatusConflict, `etag is stale`)
	}
}

// BenchmarkReservations books three nights at a time over gRPC, at one server
// whose store is on disk and refreshes itself. It then checks that no unit was lost.
func BenchmarkReservations(b *testing.B) {
	const hotels, rooms, nights, units, stayNights, buyers = 2000, 5, 90, 1_000_000, 3, 128
	s, err := pebblestore.Open(b.TempDir())
	modeltest.Must(b, err)
	b.Cleanup(func() { modeltest.Must(b, s.Close()) })
	var (
		resources []resource.Resource
		calendar  []resource.Night
	)
	for hotel := range hotels {
		resources = append(resources, resource.Resource{ID: fmt.Sprint(hotel)})
		for i := range rooms * nights {
			date := modeltest.FirstNight + resource.Date(i%nights)
			calendar = append(calendar, resource.Night{ID: fmt.Sprint(hotel), Room: fmt.Sprint(i / nights), Date: date, Price: new(300.0), Units: new(int32(units))})
		}
	}
	modeltest.Import(b, s, resources...)
	modeltest.ImportNights(b, s, calendar...)
	client := lbsv1.NewCatalogueClient(apitest.Start(b, s, apitest.Guarded(b)).Dial(b))
	ctx := apitest.Caller{Key: apitest.WriterKey}.Context(b.Context())

	var (
		buying   sync.WaitGroup
		bookings atomic.Int64
	)
	b.ResetTimer()
	for range buyers {
		buying.Go(func() {
			for number := bookings.Add(1); number <= int64(b.N); number = bookings.Add(1) {
				checkIn := modeltest.FirstNight + rand.N[resource.Date](nights-stayNights)
				_, err := client.Reserve(ctx, &lbsv1.ReserveRequest{
					BookingId: fmt.Sprint(number), Id: fmt.Sprint(rand.N(hotels)), Room: fmt.Sprint(rand.N(rooms)),
					CheckIn: checkIn.String(), CheckOut: (checkIn + stayNights).String(),
				})
				if err != nil {
					b.Error(err)
					return
				}
			}
		})
	}
	buying.Wait()
	b.StopTimer()
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "reservations/s")

	taken := 0
	for _, hotel := range resources {
		left, err := client.GetCalendar(ctx, &lbsv1.GetCalendarRequest{Id: hotel.ID})
		modeltest.Must(b, err)
		for _, n := range left.Nights {
			taken += units - int(n.GetUnits())
		}
	}
	if taken != b.N*stayNights {
		b.Errorf("%d reservations took %d nights", b.N, taken)
	}
}

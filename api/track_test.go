package api_test

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"lbs/api"
	"lbs/api/convert"
	"lbs/api/internal/apitest"
	"lbs/api/lbsv1"
	"lbs/grid"
	"lbs/grid/datum"
	"lbs/index"
	"lbs/index/resource"
	"lbs/internal/testkit/modeltest"
	"lbs/internal/testkit/seed"
	"lbs/refresh/exchange/input"
)

var square = grid.MustPoint(31.2304, 121.4737)

// town is a server, and a model of what it holds.
type town struct {
	*apitest.Server
	t     testing.TB
	model modeltest.Model
	conn  *grpc.ClientConn
	// ctx ends a wait for news that never comes.
	ctx context.Context
}

func newTown(t testing.TB, resources ...resource.Resource) *town {
	s := modeltest.Memory(t)
	modeltest.Import(t, s, resources...)
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	w := &town{Server: apitest.Start(t, s, api.Config{}), t: t, model: modeltest.Model{}, ctx: ctx}
	w.model.Put(resources...)
	w.conn = w.Dial(t)
	return w
}

func (w *town) put(r resource.Resource) {
	w.model.Put(r)
	request := &lbsv1.UpsertResourcesRequest{Resources: []*lbsv1.Resource{convert.ResourceMessage(&r, datum.WGS84)}}
	_, err := lbsv1.NewCatalogueClient(w.conn).UpsertResources(w.ctx, request)
	modeltest.Must(w.t, err)
}

func (w *town) stock(id string, available bool) {
	w.model.SetAvailability(id, available)
	_, err := lbsv1.NewCatalogueClient(w.conn).SetAvailability(w.ctx, &lbsv1.SetAvailabilityRequest{Id: id, Available: &available})
	modeltest.Must(w.t, err)
}

// scan returns the sorted ids of the brute-force answer.
func (w *town) scan(q index.Query) (ids []string) {
	matches := w.model.Scan(q)
	for _, match := range matches[:min(q.K, len(matches))] {
		ids = append(ids, match.Resource.ID)
	}
	slices.Sort(ids)
	return ids
}

func place(id string, bearing, metres float64) resource.Resource {
	return resource.Resource{ID: id, Position: square.Move(bearing, metres)}
}

func TestQuietPhoneHoldsTheBruteForceSet(t *testing.T) {
	const rounds, steps = 8, 800
	first := seed.Fresh(t)
	// One walk can follow the edge of its answer by chance, so the walks are
	// judged together. They send a fifth of their positions, give or take 2%.
	var sent atomic.Int64
	t.Cleanup(func() {
		if sent.Load() > rounds*steps/3 {
			t.Errorf("sent %d of %d positions", sent.Load(), rounds*steps)
		}
	})
	for round := range rounds {
		t.Run(fmt.Sprint(round), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(first, uint64(round)))
			draw := func(id int, around grid.Point, reach float64) resource.Resource {
				return resource.Resource{
					ID: fmt.Sprint(id), Category: []string{"hotel", "cafe"}[random.IntN(2)],
					Position: around.Move(360*random.Float64(), reach*random.Float64()), Rating: new(4 + random.Float64()/5),
				}
			}
			var resources []resource.Resource
			for id := range 200 {
				resources = append(resources, draw(id, square, 3000))
			}
			w := newTown(t, resources...)
			q := index.Query{Position: square, K: 1 + random.IntN(10), Sort: index.Sort(round % 2), Categories: []string{"hotel"}}
			if round >= 4 {
				q.RadiusM, q.MinDistanceM = new(500.0), float64(round/6*150)
			}
			p := newPhone(w.ctx, t, w.conn)
			p.send(square, &lbsv1.NearbyRequest{K: int32(q.K), Sort: lbsv1.Sort(q.Sort), Category: q.Categories, RadiusM: q.RadiusM, MinDistanceM: q.MinDistanceM})
			for bearing, step := 0.0, 0; step < steps; step++ {
				bearing += 20 * random.NormFloat64()
				q.Position = q.Position.Move(bearing, 3*random.Float64())
				switch roll := random.IntN(60); {
				case roll == 0 && len(p.held) > 0:
					w.stock(p.held[random.IntN(len(p.held))], false)
				case roll == 1:
					w.stock(fmt.Sprint(random.IntN(200)), true)
				case roll == 2:
					w.put(draw(random.IntN(400), q.Position, 800))
				}
				// Only news from the server can put a phone inside its circle right.
				for p.stepTo(q.Position); !slices.Equal(p.held, w.scan(q)); p.stepTo(q.Position) {
					p.receive()
				}
			}
			// The sum could hide one kind of query that is never quiet.
			if p.sent > steps*7/8 {
				t.Errorf("sent %d of %d positions", p.sent, steps)
			}
			sent.Add(int64(p.sent))
		})
	}
}

func TestQuietPhoneHoldsWhatNearbyAnswersInAnArea(t *testing.T) {
	const route = "LINESTRING(121.46 31.22, 121.475 31.23, 121.47 31.245)"
	queries := map[string]*lbsv1.NearbyRequest{
		"box":             {Bbox: "121.474,31.22,121.49,31.24"},
		"polygon":         {Polygon: "POLYGON((121.46 31.22, 121.49 31.22, 121.46 31.24, 121.46 31.22))", Sort: lbsv1.Sort_BEST},
		"beside a route":  {Route: route},
		"along a route":   {Route: route, Sort: lbsv1.Sort_ALONG_ROUTE},
		"route in radius": {Route: route, Sort: lbsv1.Sort_ALONG_ROUTE, RadiusM: new(700.0)},
	}
	for name, query := range queries {
		t.Run(name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed.Fresh(t), 0))
			draw := func(id int) resource.Resource {
				return place(fmt.Sprint(id), 360*random.Float64(), 2000*random.Float64())
			}
			var resources []resource.Resource
			for id := range 100 {
				resources = append(resources, draw(id))
			}
			w := newTown(t, resources...)
			query.K = 4
			nearby := func(at grid.Point) (ids []string) {
				request := proto.CloneOf(query)
				request.Lat, request.Lon = new(at.Lat()), new(at.Lon())
				answer, err := lbsv1.NewSearchClient(w.conn).Nearby(w.ctx, request)
				modeltest.Must(t, err)
				for _, result := range answer.Results {
					ids = append(ids, result.Resource.Id)
				}
				slices.Sort(ids)
				return ids
			}
			p := newPhone(w.ctx, t, w.conn)
			p.send(square, query)
			if len(p.held) == 0 {
				t.Fatal("the area is empty")
			}
			for at, step := square, 0; step < 100; step++ {
				at = at.Move(360*random.Float64(), 40*random.Float64())
				switch roll := random.IntN(4); {
				case roll == 0 && len(p.held) > 0:
					w.stock(p.held[random.IntN(len(p.held))], false)
				case roll == 1:
					w.put(draw(random.IntN(100)))
				}
				want := nearby(at)
				for p.stepTo(at); !slices.Equal(p.held, want); p.stepTo(at) {
					p.receive()
				}
			}
		})
	}
}

func TestNewsReachesAStandingPhone(t *testing.T) {
	w := newTown(t, place("a", 0, 100), place("b", 180, 500), place("c", 180, 900))
	p := newPhone(w.ctx, t, w.conn)
	expect := func(what string, got *lbsv1.TrackResponse, changed bool, held string, radius float64) {
		t.Helper()
		if got.ListChanged != changed || !changed && got.Results != nil || strings.Join(p.held, " ") != held || got.SafeRadiusM > radius || got.SafeRadiusM < radius-1 {
			t.Fatalf("%s: holding %v after %v", what, p.held, got)
		}
	}
	expect("first", p.send(square, &lbsv1.NearbyRequest{K: 1}), true, "a", 200)
	expect("again", p.send(square, nil), false, "a", 200)
	// Had this been news, it would arrive before the next.
	w.put(place("far", 90, 50_000))
	w.put(place("rival", 180, 140))
	expect("a rival", p.receive(), false, "a", 20)
	w.stock("a", false)
	expect("a sell-out", p.receive(), true, "rival", 320)
	w.put(place("rival", 90, 80_000))
	expect("a move", p.receive(), true, "b", 700)

	soon := place("pop-up", 0, 100)
	soon.ExpiresAt = time.Now().Add(time.Second)
	w.put(soon)
	// On a slow machine it may expire unseen, and then there is no news at all.
	p.send(square, nil)
	if p.held[0] == "pop-up" {
		expect("an expiry", p.receive(), true, "b", 700)
	}

	importing, err := lbsv1.NewCatalogueClient(w.conn).ImportResources(w.ctx)
	modeltest.Must(t, err)
	row := &lbsv1.ImportRow{Resource: convert.ResourceMessage(new(place("imported", 0, 300)), datum.WGS84)}
	modeltest.Must(t, importing.Send(&lbsv1.ImportResourcesRequest{Rows: []*lbsv1.ImportRow{row}}))
	_, err = importing.CloseAndRecv()
	modeltest.Must(t, err)
	expect("an import", p.receive(), true, "imported", 100)

	expect("personal", p.send(square, &lbsv1.NearbyRequest{K: 1, Sort: lbsv1.Sort_PERSONAL, UserId: "alice"}), false, "imported", 0)
	w.stock("imported", false)
	expect("a personal sell-out", p.receive(), true, "b", 0)
	modeltest.Must(t, p.stream.CloseSend())
	if _, err := p.stream.Recv(); err != io.EOF { //nolint:errorlint // gRPC returns it bare.
		t.Errorf("the stream ended with %v", err)
	}
}

func TestAPhoneGetsItsListAgainWhenAResultReadsOtherwise(t *testing.T) {
	hotel := place("h", 0, 100)
	hotel.Name = "和平饭店"
	hotel.Attributes = map[string]string{"name:en": "Peace Hotel"}
	w := newTown(t, hotel)
	day := func(ahead resource.Date) string { return (resource.DateOf(time.Now()) + ahead).String() }
	offer := func(room string) {
		request := new(lbsv1.SetCalendarRequest)
		for ahead := resource.Date(9); ahead < 14; ahead++ {
			request.Nights = append(request.Nights, &lbsv1.Night{Id: "h", Room: room, Date: day(ahead), Price: new(100.0)})
		}
		_, err := lbsv1.NewCatalogueClient(w.conn).SetCalendar(w.ctx, request)
		modeltest.Must(t, err)
	}
	p := newPhone(w.ctx, t, w.conn)
	expect := func(what string, got *lbsv1.TrackResponse, holds func(*lbsv1.Result) bool) {
		t.Helper()
		if len(got.Results) != 1 || !holds(got.Results[0]) {
			t.Errorf("%s: %v", what, got)
		}
	}

	p.send(square, nil)
	expect("a language", p.send(square, &lbsv1.NearbyRequest{Lang: "en"}), func(r *lbsv1.Result) bool { return r.DisplayName == "Peace Hotel" })
	p.send(square, &lbsv1.NearbyRequest{Q: "pea", Highlight: true})
	expect("more text", p.send(square, &lbsv1.NearbyRequest{Q: "peace 和平", Highlight: true}), func(r *lbsv1.Result) bool { return len(r.Matches) == 2 })

	offer("twin")
	p.send(square, &lbsv1.NearbyRequest{CheckIn: day(10), CheckOut: day(11)})
	longer := &lbsv1.NearbyRequest{CheckIn: day(10), CheckOut: day(13)}
	expect("a longer stay", p.send(square, longer), func(r *lbsv1.Result) bool { return r.GetStayPrice() == 300 })
	if t.Failed() {
		return // The news below would never come.
	}
	offer("single")
	expect("another room", p.receive(), func(r *lbsv1.Result) bool { return r.GetRoom() == "single" })
}

func TestSlowReaderHoldsUpNobody(t *testing.T) {
	bulky := place("bulky", 0, 10)
	w := newTown(t, bulky)
	slow := newPhone(w.ctx, t, w.Dial(t, grpc.WithStaticStreamWindowSize(64<<10)))
	quick := newPhone(w.ctx, t, w.conn)
	slow.send(square, nil)
	quick.send(square, nil)
	const writes = 40
	for i := range writes {
		bulky.Name = fmt.Sprint(i, strings.Repeat(" ", 60<<10))
		w.put(bulky)
		if got := quick.receive().Results[0].Resource.Name; got != bulky.Name {
			t.Fatalf("write %d arrived as %.5q", i, got)
		}
	}
	backlog := 1
	for slow.receive().Results[0].Resource.Name != bulky.Name {
		backlog++
	}
	if backlog > writes/4 {
		t.Errorf("%d lists queued up for the slow reader", backlog)
	}
}

// The figure counts the clients' ends too.
func TestIdleStreamsAreCheapAndLeakNothing(t *testing.T) {
	const streams = 5000
	var resources []resource.Resource
	for i := range 500 {
		resources = append(resources, place(fmt.Sprint(i), float64(i*137), float64(i*20)))
	}
	w := newTown(t, resources...)
	w.put(place("warm", 0, 0))
	w.Metric(t, "lbs_streams")
	goroutines, before := runtime.NumGoroutine(), liveBytes()
	conn := w.Dial(t)
	for i := range streams {
		newPhone(w.ctx, t, conn).send(square.Move(float64(i), float64(2*i)), nil)
	}
	cost := liveBytes() - before
	t.Logf("the streams cost %d MB", cost/1e6)
	if cost > 300e6 {
		t.Error("that is too much")
	}

	searches := func() (n int) {
		_, err := fmt.Sscan(w.Metric(t, "lbs_searches_total"), &n)
		modeltest.Must(t, err)
		return n
	}
	witness := newPhone(w.ctx, t, conn)
	witness.send(square.Move(0, 9000), nil)
	searched := searches()
	w.stock(witness.held[0], false)
	witness.receive()
	if again := searches() - searched; again > streams/10 {
		t.Errorf("one write had %d streams searched again", again)
	}

	modeltest.Must(t, conn.Close())
	apitest.Eventually(t, "the streams are gone", func() bool { return w.Metric(t, "lbs_streams") == "0" && runtime.NumGoroutine() <= goroutines })
	// The runtime keeps a record of each goroutine that it ever had.
	apitest.Eventually(t, "their memory is free", func() bool { return liveBytes()-before < streams*2<<10 })
}

func TestShutdownEndsStreams(t *testing.T) {
	w := newTown(t, place("a", 0, 0))
	p := newPhone(w.ctx, t, w.conn)
	p.send(square, nil)
	w.Stop()
	if _, err := p.stream.Recv(); status.Code(err) != codes.Unavailable || !strings.Contains(err.Error(), "shutting down") {
		t.Errorf("the stream ended with %v", err)
	}
}

// BenchmarkWalk reports what share of its seconds a walker sends a position in,
// among the schools of the file that LBS_BENCH_PLACES names. One walk is an
// hour at 1.4 m/s, from 300 m beside a school.
func BenchmarkWalk(b *testing.B) {
	var schools []resource.Resource
	for row, err := range input.Resources([]string{os.Getenv("LBS_BENCH_PLACES")}, input.Options{}).All() {
		modeltest.Must(b, err)
		if row.Value.Category == "school" {
			schools = append(schools, row.Value)
		}
	}
	w, random := newTown(b, schools...), rand.New(rand.NewPCG(1, 1))
	const seconds = 3600
	var shares []float64
	for b.Loop() {
		q := index.Query{K: 10, Position: schools[random.IntN(len(schools))].Position.Move(360*random.Float64(), 300)}
		p := newPhone(b.Context(), b, w.conn)
		p.send(q.Position, nil)
		for second, bearing := 0, 360*random.Float64(); second < seconds; second++ {
			bearing += 3 * random.NormFloat64()
			q.Position = q.Position.Move(bearing, 1.4)
			p.stepTo(q.Position)
			if second%20 == 0 && !slices.Equal(p.held, w.scan(q)) {
				b.Fatalf("wrong set at %v", q.Position)
			}
		}
		modeltest.Must(b, p.stream.CloseSend())
		shares = append(shares, 100*float64(p.sent)/seconds)
	}
	total := 0.0
	for _, share := range shares {
		total += share
	}
	b.ReportMetric(float64(len(schools)), "schools")
	b.ReportMetric(total/float64(len(shares)), "%sent")
	b.ReportMetric(slices.Max(shares), "%sent-worst")
}

package main

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"lbs/api/client"
	"lbs/api/lbsv1"
	"lbs/bench/synthetic"
)

// observed is a demo in a process of its own, over TLS.
type observed struct {
	*process
	b        *testing.B
	cert     string
	trusting *http.Client
}

func observe(b *testing.B, flags ...string) *observed {
	cert, key, trusting := certify(b)
	return &observed{start(b, append([]string{"demo", "--people", "0", "--couriers", "0", "--tls-cert", cert, "--tls-key", key}, flags...)...), b, cert, trusting}
}

func (m *observed) dial() *grpc.ClientConn {
	conn, err := client.Dial(m.grpc, client.Credentials{CAFile: m.cert})
	must(m.b, err)
	return conn
}

func (m *observed) gauge(name string) (value float64) {
	response, err := m.trusting.Get(strings.Replace(m.http, "http", "https", 1) + "/metrics")
	must(m.b, err)
	defer func() { must(m.b, response.Body.Close()) }()
	text, err := io.ReadAll(response.Body)
	must(m.b, err)
	_, rest, _ := strings.Cut(string(text), "\n"+name+" ")
	_, err = fmt.Sscan(rest, &value)
	must(m.b, err)
	return value
}

func (m *observed) residentMB() float64 { return m.gauge("process_resident_memory_bytes") / 1e6 }

// BenchmarkIdlePhones reports what 5,000 Track streams, each on its own
// connection, add to a server. They come and go once for each iteration.
func BenchmarkIdlePhones(b *testing.B) {
	server, country, random := observe(b), synthetic.NewCountry(1), rand.New(rand.NewPCG(1, 1))
	memory, goroutines := server.residentMB(), server.gauge("go_goroutines")
	var added []float64
	for b.Loop() {
		conns := make([]*grpc.ClientConn, 5000)
		for i := range conns {
			conns[i] = server.dial()
			stream, err := lbsv1.NewTrackingClient(conns[i]).Track(b.Context())
			must(b, err)
			at := country.Position(random)
			must(b, stream.Send(&lbsv1.TrackRequest{Lat: new(at.Lat()), Lon: new(at.Lon())}))
			_, err = stream.Recv()
			must(b, err)
		}
		added = append(added, server.residentMB()-memory)
		for _, conn := range conns {
			must(b, conn.Close())
		}
		time.Sleep(2 * time.Second)
	}
	b.ReportMetric(added[0], "MB-first")
	b.ReportMetric(slices.Max(added), "MB-most")
	b.ReportMetric(server.gauge("go_goroutines")-goroutines, "goroutines-left")
}

// BenchmarkOverload has three times as many callers as the server admits ask
// for 10 s, and then one caller alone. A refused caller pauses for 1 ms.
func BenchmarkOverload(b *testing.B) {
	server := observe(b, "--max-in-flight", "8")
	conn := server.dial()
	defer func() { must(b, conn.Close()) }()
	// This reads every resource and returns none, so the server is the bottleneck and not its callers.
	search, request := lbsv1.NewSearchClient(conn), &lbsv1.NearbyRequest{Lat: new(31.23), Lon: new(121.47), Filter: "name:nothing"}
	offer := func(callers int, duration time.Duration) map[codes.Code][]float64 {
		var mu sync.Mutex
		var group sync.WaitGroup
		milliseconds, end := map[codes.Code][]float64{}, time.Now().Add(duration)
		for range callers {
			group.Go(func() {
				for began := time.Now(); began.Before(end); began = time.Now() {
					_, err := search.Nearby(b.Context(), request)
					took := time.Since(began).Seconds() * 1000
					mu.Lock()
					milliseconds[status.Code(err)] = append(milliseconds[status.Code(err)], took)
					mu.Unlock()
					if err != nil {
						time.Sleep(time.Millisecond)
					}
				}
			})
		}
		group.Wait()
		return milliseconds
	}
	median := func(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
	for b.Loop() {
		before, memory := offer(1, 2*time.Second), server.residentMB()
		during, grown := offer(24, 10*time.Second), server.residentMB()-memory
		after := offer(1, 2*time.Second)
		served, refused := during[codes.OK], during[codes.ResourceExhausted]
		if len(during) != 2 || len(refused) == 0 || len(after) != 1 {
			b.Fatalf("%d were refused, with %d kinds of answer in the overload and %d after", len(refused), len(during), len(after))
		}
		b.ReportMetric(100*float64(len(refused))/float64(len(refused)+len(served)), "%refused")
		b.ReportMetric(median(refused), "ms-refused")
		b.ReportMetric(median(served), "ms-served")
		b.ReportMetric(median(before[codes.OK]), "ms-before")
		b.ReportMetric(median(after[codes.OK]), "ms-after")
		b.ReportMetric(grown, "MB-grown")
	}
}

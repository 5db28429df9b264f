package input_test

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"lbs/refresh/exchange/input"
)

// BenchmarkRead reads synthetic files of two sizes. Time and memory per row should not change with size.
func BenchmarkRead(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 2))
	place := func(layout string) func(int) string {
		return func(i int) string {
			return fmt.Sprintf(layout, i, 20+20*random.Float64(), 100+20*random.Float64(), 5*random.Float64(), random.IntN(900))
		}
	}
	visit := func(layout, timeLayout string) func(int) string {
		return func(i int) string {
			return fmt.Sprintf(layout, time.Unix(1.7e9+int64(i), 0).UTC().Format(timeLayout), random.IntN(1e6), random.IntN(1e6))
		}
	}
	benchmarkFile(b, "resources-csv", input.Resources, 1e6, "id,name,category,lat,lon,rating,price,tags,city\n",
		place("r%[1]d,湖畔客栈 %[1]d,hotel,%.6f,%.6f,%.1f,%d,wifi|pool,Suzhou\n"), "")
	benchmarkFile(b, "resources-jsonl", input.Resources, 1e6, "",
		place(`{"id":"r%[1]d","name":"湖畔客栈 %[1]d","category":"hotel","lat":%.6f,"lon":%.6f,"rating":%.1f,"price":%d,"tags":["wifi","pool"],"city":"Suzhou"}`+"\n"), "")
	benchmarkFile(b, "resources-geojson", input.Resources, 1e6, `{"type":"FeatureCollection","features":[`,
		place(`{"type":"Feature","id":"r%[1]d","geometry":{"type":"Point","coordinates":[%.6[3]f,%.6[2]f]},"properties":{"name":"湖畔客栈 %[1]d","category":"hotel","rating":%.1[4]f,"price":%d}},`+"\n"), "]}")
	benchmarkFile(b, "events-csv", input.Events, 1e7, "time,user_id,resource_id,page,type\n",
		visit("%s,u%d,r%d,/hotel,click\n", time.DateTime), "")
	benchmarkFile(b, "events-nginx", input.Events, 1e6, "",
		visit(`10.0.0.1 - - [%s] "GET /hotel?user_id=%d&resource_id=%d HTTP/1.1" 200 12 "-" "Mozilla/5.0"`+"\n", "02/Jan/2006:15:04:05 -0700"), "")
}

func benchmarkFile[T any](b *testing.B, name string, read func([]string, input.Options) *input.Reader[T], most int, head string, row func(int) string, tail string) {
	for _, rows := range []int{most / 10, most} {
		b.Run(fmt.Sprint(name, "/", rows), func(b *testing.B) {
			path := filepath.Join(b.TempDir(), name)
			file := must(os.Create(path))
			out := bufio.NewWriter(file)
			must(out.WriteString(head))
			for i := range rows {
				must(out.WriteString(row(i)))
			}
			must(out.WriteString(tail))
			must(0, out.Flush())
			must(0, file.Close())

			runtime.GC()
			var peak uint64
			for b.Loop() {
				seen := 0
				for _, err := range read([]string{path}, input.Options{}).All() {
					seen++
					if err != nil {
						b.Fatal(err)
					} else if seen%10_000 == 0 {
						var stats runtime.MemStats
						runtime.ReadMemStats(&stats)
						peak = max(peak, stats.HeapAlloc)
					}
				}
				if seen != rows {
					b.Fatalf("read %d rows of %d", seen, rows)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*rows), "ns/row")
			b.ReportMetric(float64(peak)/1e6, "peak-heap-MB")
		})
	}
}

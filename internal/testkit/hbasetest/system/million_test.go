//go:build integration

package system

import (
	"bufio"
	"crypto/md5"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tsuna/gohbase"
	"github.com/tsuna/gohbase/hrpc"
	"golang.org/x/sync/errgroup"

	"lbs/bench/synthetic"
	"lbs/index/store"
	"lbs/index/store/hbasestore"
	"lbs/internal/testkit/hbasetest"
	"lbs/refresh/exchange/output"
)

var resources = flag.Int("resources", 1_000_000, "how many synthetic resources TestMillion imports")

const defaultRegions = 16

func openStore(t *testing.T, url string) store.Store {
	s, err := hbasestore.Open(t.Context(), url)
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

func TestMillion(t *testing.T) {
	lbs := build(t)
	country := synthetic.NewCountry(1)
	prefix := hbasetest.NewPrefix()
	url := fmt.Sprintf("hbase://%s/%s", hbasetest.Quorum(t), prefix)
	file := writeCatalogue(t, country)

	// lbs goes first, so that it and not its peer meets the colder JVMs. Its time includes creating its tables.
	began := time.Now()
	lbs.run(t, "import", "resources", "--store", url, file)
	lbs.run(t, "refresh", "--store", url)
	took := time.Since(began)

	t.Run("regions are balanced", func(t *testing.T) { checkBalance(t, openStore(t, url), prefix) })
	t.Run("round trips", func(t *testing.T) { checkRoundTrips(t, country, prefix) })
	t.Run("an import takes at most three times as long as bare Puts", func(t *testing.T) {
		bare := timeBarePuts(t)
		t.Logf("import and refresh: %.1f s; bare Puts: %.1f s; ratio %.2f", took.Seconds(), bare.Seconds(), took.Seconds()/bare.Seconds())
		if took > 3*bare {
			t.Fail()
		}
	})
}

func writeCatalogue(t *testing.T, country *synthetic.Country) string {
	file, err := os.Create(filepath.Join(t.TempDir(), "catalogue.csv"))
	must(t, err)
	buffered := bufio.NewWriter(file)
	w, err := output.NewWriter(buffered, "csv")
	must(t, err)
	for r := range country.Resources(*resources) {
		must(t, w.Write(&r))
	}
	must(t, errors.Join(w.Close(), buffered.Flush(), file.Close()))
	return file.Name()
}

// timeBarePuts writes a 200-byte row for each resource, into a table that
// exists already, with gohbase's own client at the best settings known for it.
func timeBarePuts(t *testing.T) time.Duration {
	prefix := hbasetest.NewPrefix()
	openStore(t, hbasetest.URL(hbasetest.Quorum(t), prefix, defaultRegions))
	client := gohbase.NewClient(hbasetest.Quorum(t), gohbase.RpcQueueSize(1000), gohbase.FlushInterval(5*time.Millisecond))
	defer client.Close()
	values := map[string]map[string][]byte{"d": {"v": make([]byte, 200)}}
	var next atomic.Int64
	callers, ctx := errgroup.WithContext(t.Context())
	began := time.Now()
	for range 4096 {
		callers.Go(func() error {
			for n := next.Add(1); n <= int64(*resources); n = next.Add(1) {
				key := md5.Sum(fmt.Append(nil, n))
				put, err := hrpc.NewPut(ctx, []byte(prefix+"_tiles"), key[:], values)
				if err == nil {
					_, err = client.Put(put)
				}
				if err != nil {
					return err
				}
			}
			return nil
		})
	}
	must(t, callers.Wait())
	return time.Since(began)
}

func checkBalance(t *testing.T, s store.Store, prefix string) {
	regions := hbasetest.Regions(t, prefix+"_tiles")
	rows := make([]int, len(regions))
	total := 0
	bytes := 0
	for i, region := range regions {
		keys := store.Range{Start: string(region.StartKey()), End: string(region.StopKey())}
		must(t, s.Scan(t.Context(), store.Tiles, keys, func(row store.Row) error {
			rows[i]++
			total++
			bytes += len(row.Key) + len(row.Columns[0].Value)
			return nil
		}))
	}
	ratio := float64(slices.Max(rows)*len(rows)) / float64(total)
	t.Logf("%d rows and %d MB in %d regions; the fullest holds %.2f times the mean", total, bytes/1e6, len(regions), ratio)
	if len(regions) < defaultRegions || !(ratio <= 2) {
		t.Errorf("rows by region: %v", rows)
	}
}

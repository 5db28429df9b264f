package refresh_test

import (
	"math/rand/v2"
	"syscall"
	"testing"
	"time"

	"lbs/bench/synthetic"
	"lbs/index"
	"lbs/index/store/pebblestore"
	"lbs/refresh"
)

// spent is what some work took, by the clock and of the processors.
type spent struct{ wall, cpu float64 }

func measure(b *testing.B, work func()) spent {
	cpu := func() float64 {
		var usage syscall.Rusage
		must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
	}
	began, before := time.Now(), cpu()
	work()
	return spent{time.Since(began).Seconds(), cpu() - before}
}

// BenchmarkJoiningTwoSources has two suppliers of -resources each. It sets beside a full
// refresh without joins the first that joins them, which is full too, and a later full one.
// Beside that it sets a refresh after 100 changes that each move and rename a record.
func BenchmarkJoiningTwoSources(b *testing.B) {
	s, err := pebblestore.Open(b.TempDir())
	must(b, err)
	b.Cleanup(func() { must(b, s.Close()) })
	ctx, country := b.Context(), synthetic.NewCountry(1)
	for supplier := range synthetic.Suppliers {
		_, err = refresh.Import(ctx, s, refresh.Resources(country.Listings(supplier, *benchResources)), refresh.ImportOptions{Options: noGrace})
		must(b, err)
	}
	change := func(do func(*index.Index)) {
		ix, err := index.Open(ctx, s, index.Options{})
		must(b, err)
		defer ix.Close()
		do(ix)
	}
	run := func(full bool) spent {
		return measure(b, func() {
			_, err := refresh.Run(ctx, s, refresh.Options{Full: full, Grace: -1})
			must(b, err)
		})
	}
	without := run(true)
	change(func(ix *index.Index) {
		_, err := ix.UpdateSettings(ctx, index.Settings{JoinSources: synthetic.Suppliers})
		must(b, err)
	})
	first, full := run(true), run(true)

	random, other := rand.New(rand.NewPCG(3, 3)), synthetic.NewCountry(2)
	var small spent
	for b.Loop() {
		change(func(ix *index.Index) {
			for range 100 {
				must(b, ix.Upsert(ctx, other.Listing(random.IntN(2), random.IntN(*benchResources))))
			}
		})
		one := run(false)
		small = spent{small.wall + one.wall, small.cpu + one.cpu}
	}
	b.ReportMetric(without.wall, "unjoined-full-s")
	for name, c := range map[string]struct {
		of, over spent
		times    int
	}{"first": {first, without, 1}, "full": {full, without, 1}, "changes": {small, full, b.N}} {
		b.ReportMetric(c.of.wall/float64(c.times)/c.over.wall, name+"-ratio")
		b.ReportMetric(c.of.cpu/float64(c.times)/c.over.cpu, name+"-cpu-ratio")
	}
}

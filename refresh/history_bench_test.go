package refresh_test

import (
	"iter"
	"testing"
	"time"

	"lbs/bench/synthetic"
	"lbs/index/resource"
	"lbs/index/store"
	"lbs/index/store/pebblestore"
	"lbs/refresh"
)

func importedCountry(b *testing.B) (store.Store, *synthetic.Country) {
	s, err := pebblestore.Open(b.TempDir())
	must(b, err)
	b.Cleanup(func() { must(b, s.Close()) })
	country := synthetic.NewCountry(1)
	_, err = refresh.Import(b.Context(), s, refresh.Resources(country.Resources(*benchResources)), refresh.ImportOptions{})
	must(b, err)
	return s, country
}

func repriced(resources iter.Seq[resource.Resource], price float64) refresh.Source {
	return refresh.Resources(func(yield func(resource.Resource) bool) {
		for r := range resources {
			r.Price = &price
			if !yield(r) {
				return
			}
		}
	})
}

// BenchmarkImportOfNewPrices changes every resource, so the guard and the
// history have the most to do. It reports the share of their stage, which is
// all of their cost but the merge stage's handing over.
func BenchmarkImportOfNewPrices(b *testing.B) {
	s, country := importedCountry(b)
	var comparing time.Duration
	options := refresh.Options{Watch: func(stage refresh.Stage) func() {
		began := time.Now()
		return func() {
			if stage.Name == "compare" {
				comparing += time.Since(began)
			}
		}
	}}
	for price := 0.5; b.Loop(); price++ {
		_, err := refresh.Import(b.Context(), s, repriced(country.Resources(*benchResources), price), refresh.ImportOptions{Options: options})
		must(b, err)
	}
	b.ReportMetric(100*comparing.Seconds()/b.Elapsed().Seconds(), "%comparing")
}

// BenchmarkUndoOf100Changes sets it beside a full refresh of the same store.
// Each change had moved a resource and given it new reviews and a new category.
func BenchmarkUndoOf100Changes(b *testing.B) {
	s, _ := importedCountry(b)
	ctx, began := b.Context(), time.Now()
	_, err := refresh.Run(ctx, s, refresh.Options{Full: true, Grace: -1})
	must(b, err)
	full := time.Since(began)
	for b.Loop() {
		b.StopTimer()
		_, err := refresh.Import(ctx, s, refresh.Resources(synthetic.NewCountry(2).Resources(100)), refresh.ImportOptions{Options: noGrace, Force: true})
		must(b, err)
		b.StartTimer()
		if _, report, err := refresh.Undo(ctx, s, 0, noGrace); err != nil || report.Updated != 100 {
			b.Fatalf("%+v, %v", report, err)
		}
	}
	b.ReportMetric(full.Seconds(), "full-s")
	b.ReportMetric(100*b.Elapsed().Seconds()/float64(b.N)/full.Seconds(), "%of-full")
}

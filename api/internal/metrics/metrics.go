// Package metrics is what a server tells Prometheus. docs/operations.md lists it.
package metrics

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"google.golang.org/grpc/codes"

	"lbs/index"
	"lbs/index/store"
)

// Metrics is one server's registry.
type Metrics struct {
	*prometheus.Registry

	calls, refusals *prometheus.CounterVec
	latency         *prometheus.HistogramVec

	searches, proven, rounds, hits, misses prometheus.Counter
	positions, droppedPositions            prometheus.Counter
}

// New returns the metrics of a server on an index.
func New(ix *index.Index) *Metrics {
	m := &Metrics{Registry: prometheus.NewRegistry()}
	m.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	with := promauto.With(m)
	m.calls = with.NewCounterVec(prometheus.CounterOpts{Name: "lbs_calls_total", Help: "Calls that have ended."}, []string{"rpc", "code"})
	m.refusals = with.NewCounterVec(prometheus.CounterOpts{Name: "lbs_shed_total", Help: "Calls refused for load."}, []string{"limit"})
	m.latency = with.NewHistogramVec(prometheus.HistogramOpts{
		Name: "lbs_call_duration_seconds", Help: "Time from a call's arrival to its answer.",
		Buckets: []float64{25e-6, 50e-6, 100e-6, 250e-6, 500e-6, .001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 10, 60},
	}, []string{"rpc"})
	m.searches = m.Counter("lbs_searches_total", "Searches.")
	m.proven = m.Counter("lbs_searches_proven_total", "Searches proven from the shortlist of the caller's tile.")
	m.rounds = m.Counter("lbs_search_store_round_trips_total", "Reads of the store that searches made one after another.")
	m.hits = m.Counter("lbs_cache_hits_total", "Rows that searches found in the cache.")
	m.misses = m.Counter("lbs_cache_misses_total", "Rows that searches did not find in the cache.")
	m.positions = m.Counter("lbs_positions_total", "Positions that calls have brought.")
	m.droppedPositions = m.Counter("lbs_positions_dropped_total", "Those that were refused, or had no resource.")

	m.Gauge("lbs_generation", "The generation being served.", func() float64 { return float64(ix.Status().Generation) })
	m.Gauge("lbs_generation_age_seconds", "Time since it was published.", func() float64 { return age(ix.Status().Published) })
	m.Gauge("lbs_refresh_age_seconds", "Time since a refresh last succeeded.", func() float64 { return age(ix.Status().Refreshed) })
	m.Gauge("lbs_change_lag_seconds", "How far behind other servers' writes this one may be.", func() float64 { return ix.Status().Lag.Seconds() })
	m.Gauge("lbs_pending_changes", "Live changes that await a refresh.", func() float64 { return float64(ix.Status().Changes) })
	m.Gauge("lbs_backlog_ratio", "Their share of the limit at which writes are refused.", func() float64 { return ix.Status().Backlog })
	m.Gauge("lbs_resources", "Resources in the catalogue.", func() float64 { return float64(ix.Status().Resources) })
	m.Gauge("lbs_movers", "Resources that have been given positions.", func() float64 { return float64(ix.Status().Movers) })
	m.Gauge("lbs_cache_bytes", "What the cache holds.", func() float64 { return float64(ix.Status().CachedBytes) })
	return m
}

// age is zero for what has not happened yet.
func age(t time.Time) float64 {
	if t.IsZero() {
		return 0
	}
	return time.Since(t).Seconds()
}

// Counter adds a counter.
func (m *Metrics) Counter(name, help string) prometheus.Counter {
	return promauto.With(m).NewCounter(prometheus.CounterOpts{Name: name, Help: help})
}

// Gauge adds a gauge that is read at each scrape.
func (m *Metrics) Gauge(name, help string, read func() float64) {
	promauto.With(m).NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, read)
}

// Shed returns the count of the calls that one limit has refused.
func (m *Metrics) Shed(limit string) prometheus.Counter { return m.refusals.WithLabelValues(limit) }

// Searched records how an answer was found.
func (m *Metrics) Searched(stats index.Stats) {
	m.searches.Inc()
	if stats.Proven {
		m.proven.Inc()
	}
	m.hits.Add(float64(stats.CacheHits))
	if stats.CacheMisses+stats.Rounds > 0 {
		m.misses.Add(float64(stats.CacheMisses))
		m.rounds.Add(float64(stats.Rounds))
	}
}

// Moved records a call's positions, and how many of them were dropped.
func (m *Metrics) Moved(positions, dropped int) {
	m.positions.Add(float64(positions))
	m.droppedPositions.Add(float64(dropped))
}

// RPC holds the series of one method, so that a call that succeeds looks up no label.
type RPC struct {
	name    string
	calls   *prometheus.CounterVec
	ok      prometheus.Counter
	latency prometheus.Observer
}

// RPC returns the series of a method.
func (m *Metrics) RPC(name string) RPC {
	return RPC{name: name, calls: m.calls, ok: m.calls.WithLabelValues(name, codes.OK.String()), latency: m.latency.WithLabelValues(name)}
}

// Ended counts a call.
func (r *RPC) Ended(code codes.Code) {
	if code == codes.OK {
		r.ok.Inc()
	} else {
		r.calls.WithLabelValues(r.name, code.String()).Inc()
	}
}

// Took records a call's latency.
func (r *RPC) Took(d time.Duration) { r.latency.Observe(d.Seconds()) }

// WatchDisk adds the gauges of the disk under a store, if the store has one of its own.
func (m *Metrics) WatchDisk(s store.Store) {
	local, ok := s.(store.Local)
	if !ok {
		return
	}
	if _, err := local.Room(); err != nil {
		return // It is in memory.
	}
	room := func() store.Room {
		room, _ := local.Room() // A disk that cannot be asked shows as having no room.
		return room
	}
	m.Gauge("lbs_disk_free_bytes", "Room on the embedded store's disk.", func() float64 { return float64(room().FreeBytes) })
	m.Gauge("lbs_disk_size_bytes", "The size of that disk.", func() float64 { return float64(room().SizeBytes) })
	m.Gauge("lbs_disk_full", "1 while writes are refused for lack of room.", func() float64 {
		if room().Full {
			return 1
		}
		return 0
	})
}

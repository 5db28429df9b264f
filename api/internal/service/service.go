// Package service has the handler of each RPC. A handler converts messages and
// calls the index or a refresh. The gate has checked its caller already, and
// turns its error into a status. The protos say what each RPC does.
package service

import (
	"sync/atomic"

	"lbs/api/internal/metrics"
	"lbs/api/lbsv1"
	"lbs/index"
	"lbs/index/store"
	"lbs/refresh"
)

// Search answers queries.
type Search struct {
	lbsv1.UnimplementedSearchServer
	Index   *index.Index
	Metrics *metrics.Metrics
	Pacing  *Pacing
	Log     *QueryLog
}

// Tracking answers a moving phone.
type Tracking struct {
	lbsv1.UnimplementedTrackingServer
	Index   *index.Index
	Metrics *metrics.Metrics
	Pacing  *Pacing
	// Closing ends every stream when it is closed.
	Closing <-chan struct{}
}

// Catalogue reads and writes resources, their calendars and the settings.
type Catalogue struct {
	lbsv1.UnimplementedCatalogueServer
	Index  *index.Index
	Store  store.Store
	Pacing *Pacing
	// Options apply to its refreshes and imports.
	Options refresh.Options
	// Maintained says that this process may refresh the store by itself.
	Maintained *atomic.Bool
}

// People records events, and tells what was learned from them.
type People struct {
	lbsv1.UnimplementedPeopleServer
	Index  *index.Index
	Store  store.Store
	Pacing *Pacing
	Log    *QueryLog
}

// Reports reads the query log.
type Reports struct {
	lbsv1.UnimplementedReportsServer
	Log *QueryLog
}

// Backups reads a whole store.
type Backups struct {
	lbsv1.UnimplementedBackupsServer
	Store  store.Store
	Pacing *Pacing
}

// Watermarks keeps how far each polled table has been read.
type Watermarks struct {
	lbsv1.UnimplementedWatermarksServer
	Store store.Store
}

// Package traffic is what goes on beside the queries: writes, refreshes and moving users.
package traffic

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"lbs/api/convert"
	"lbs/api/lbsv1"
	"lbs/bench/internal/catalogue"
	"lbs/bench/internal/verify"
	"lbs/bench/internal/workload"
	"lbs/grid/datum"
	"lbs/index/resource"
	"lbs/internal/layout/record"
)

const (
	// IDPrefix begins the id of every resource that the harness writes.
	IDPrefix = "lbs-bench-"
	// poolSize bounds how many such resources exist at once.
	poolSize = 50_000
	// spreadM is how far from a caller one is put, at most.
	spreadM = 100

	idsPerDelete = 1000
)

// Writer adds resources of its own, and moves, sells out and deletes them. It
// never changes one that was there before. It is safe for concurrent use.
type Writer struct {
	Journal verify.Journal

	client    lbsv1.CatalogueClient
	catalogue *catalogue.Catalogue
	workload  *workload.Workload
	seed      uint64
	idPrefix  string
	slots     []slot
	count     atomic.Int64
	latest    atomic.Pointer[workload.Place]

	mu  sync.Mutex
	ids []string
}

// slot is one resource. Its lock keeps that resource's writes in order.
type slot struct {
	sync.Mutex
	id    string
	state *resource.Resource // nil if it does not exist
	place workload.Place
}

// NewWriter returns a writer that puts resources where a workload's callers look.
func NewWriter(client lbsv1.CatalogueClient, c *catalogue.Catalogue, w *workload.Workload, seed uint64) *Writer {
	return &Writer{
		client: client, catalogue: c, workload: w, seed: seed, slots: make([]slot, poolSize),
		idPrefix: IDPrefix + strconv.FormatInt(time.Now().UnixMilli(), 36) + "-",
	}
}

// Latest returns a place that the last acknowledged write changed.
func (w *Writer) Latest() (workload.Place, bool) {
	if place := w.latest.Load(); place != nil {
		return *place, true
	}
	return workload.Place{}, false
}

// Write makes one write. It is a drive.Call.
func (w *Writer) Write(ctx context.Context, _ int) (string, error) {
	number := int(w.count.Add(1) - 1)
	random := rand.New(rand.NewPCG(w.seed+5, uint64(number)*0x9e3779b97f4a7c15))
	// Every other write takes the next slot, and the rest go back to an earlier one.
	at := number / 2
	if number%2 == 1 {
		at = random.IntN(at + 1)
	}
	s := &w.slots[at%poolSize]
	s.Lock()
	defer s.Unlock()
	if s.id == "" {
		s.id = w.idPrefix + strconv.Itoa(number)
		w.mu.Lock()
		w.ids = append(w.ids, s.id)
		w.mu.Unlock()
	}
	changed := s.place
	next, send := w.choose(ctx, s, random)
	if s.state == nil || random.IntN(2) == 0 {
		changed = s.place // After a move, as often the new place as the old.
	}
	var encoded record.Record
	if next != nil {
		encoded = record.Append(nil, next)
	}
	if err := w.Journal.Write(s.id, encoded, send); err != nil {
		s.id, s.state = "", nil // Its state is unknown from now on, so it is left alone.
		return "write", err
	}
	s.state = next
	w.latest.Store(&changed)
	return "write", nil
}

// choose returns a slot's next state, and the call that brings it about.
func (w *Writer) choose(ctx context.Context, s *slot, random *rand.Rand) (*resource.Resource, func() error) {
	switch x := random.Float64(); {
	case s.state != nil && x < 0.15:
		return nil, func() error {
			_, err := w.client.DeleteResources(ctx, &lbsv1.DeleteResourcesRequest{Ids: []string{s.id}})
			return err
		}
	case s.state != nil && x < 0.4:
		next := *s.state
		next.Unavailable = !next.Unavailable
		return &next, func() error {
			_, err := w.client.SetAvailability(ctx, &lbsv1.SetAvailabilityRequest{Id: s.id, Available: new(!next.Unavailable)})
			return err
		}
	}
	s.place = w.workload.Place(random.IntN(w.workload.Len()))
	next := resource.Resource{
		ID: s.id, Name: "lbs bench", Category: s.place.Category, Position: s.place.Position.Move(360*random.Float64(), spreadM*random.Float64()),
	}
	if groups := w.catalogue.Within(s.place.Category); len(groups) > 0 {
		like := groups[0].At(random.IntN(groups[0].Len())).Resource()
		next.Rating, next.RatingCount = like.Rating, like.RatingCount
		next.Price = like.Price
		next.Tags = like.Tags
		next.Attributes = like.Attributes
	}
	return &next, func() error {
		_, err := w.client.UpsertResources(ctx, &lbsv1.UpsertResourcesRequest{Resources: []*lbsv1.Resource{convert.ResourceMessage(&next, datum.WGS84)}})
		return err
	}
}

// Clean deletes what w wrote, and what a run that was killed left behind. No write may be in progress.
func (w *Writer) Clean(ctx context.Context) error {
	ids := w.ids
	for _, g := range w.catalogue.Groups {
		for r := range g.All() {
			if id := string(r.ID()); strings.HasPrefix(id, IDPrefix) {
				ids = append(ids, id)
			}
		}
	}
	for batch := range slices.Chunk(ids, idsPerDelete) {
		if _, err := w.client.DeleteResources(ctx, &lbsv1.DeleteResourcesRequest{Ids: batch}); err != nil {
			return fmt.Errorf("resources whose ids begin with %s may remain, until a later run with --writes removes them: %w", IDPrefix, err)
		}
	}
	return nil
}

// idlePause follows a refresh that had nothing to do.
const idlePause = 100 * time.Millisecond

// KeepRefreshing runs one refresh after another until a time, and waits for the
// last. It returns how many seconds each took that published a generation.
func KeepRefreshing(ctx context.Context, client lbsv1.CatalogueClient, full bool, until time.Time) (seconds []float64, err error) {
	for start := time.Now(); start.Before(until); start = time.Now() {
		response, err := client.Refresh(ctx, &lbsv1.RefreshRequest{Full: full})
		if err != nil {
			return seconds, err
		}
		if response.Published {
			seconds = append(seconds, time.Since(start).Seconds())
		} else {
			time.Sleep(idlePause)
		}
	}
	return seconds, nil
}

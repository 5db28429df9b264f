package service_test

import (
	"context"
	"net/http"
	"sync/atomic"
	"testing"

	"lbs/api"
	"lbs/api/internal/apitest"
	"lbs/index/store"
	"lbs/internal/testkit/modeltest"
)

// panickyStore panics on reading events, while it is armed.
type panickyStore struct {
	store.Store
	armed atomic.Bool
}

func (s *panickyStore) Get(ctx context.Context, table store.Table, key string, columns store.Range) (store.Row, error) {
	if table == store.Events && s.armed.Load() {
		panic("a fault in the driver")
	}
	return s.Store.Get(ctx, table, key, columns)
}

func TestAPanicInRecommendFailsOnlyItsCall(t *testing.T) {
	db := &panickyStore{Store: modeltest.Memory(t)}
	server := apitest.Start(t, db, api.Config{})
	const body = `{"user_ids": ["ann", "bob"], "query": {"lat": 1, "lon": 2}}`
	for _, want := range []int{http.StatusInternalServerError, http.StatusOK} {
		db.armed.Store(want != http.StatusOK)
		if got, reply := server.Do(t, "POST /v1/recommend", body); got != want {
			t.Errorf("status %d, want %d: %s", got, want, reply)
		}
	}
}

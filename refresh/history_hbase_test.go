//go:build integration

package refresh_test

import (
	"testing"

	"lbs/index/store/hbasestore"
	"lbs/internal/testkit/hbasetest"
)

func TestOnHBaseImportsAndUndosMatchAModel(t *testing.T) {
	s, err := hbasestore.Open(t.Context(), hbasetest.URL(hbasetest.Quorum(t), hbasetest.NewPrefix(), 2))
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	// On a shared store, the next run would wait for a killed one to fall silent.
	runUndoModel(t, s, 40, false)
}

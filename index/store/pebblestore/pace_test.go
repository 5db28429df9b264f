package pebblestore

import (
	"crypto/rand"
	"strconv"
	"sync/atomic"
	"testing"

	"lbs/index/store"
)

func TestAFlushRests(t *testing.T) {
	s := openTemp(t)
	var rests atomic.Int32
	s.(store.Local).Pace(func() float64 {
		rests.Add(1)
		return 1
	})
	// On a busy machine a flush may be behind from its start, and rightly never rest.
	for try := 0; try < 50 && rests.Load() == 0; try++ {
		rows := make([]store.Row, 64)
		for i := range rows {
			value := make([]byte, blockBytes)
			_, _ = rand.Read(value) // It never fails.
			rows[i] = store.Row{Key: strconv.Itoa(i), Columns: []store.Column{{Name: "c", Value: value}}}
		}
		must(t, s.Put(t.Context(), store.Tiles, rows...))
		must(t, s.(*driver).db.writer.Load().Flush())
	}
	if rests.Load() == 0 {
		t.Error("no flush rested")
	}
}

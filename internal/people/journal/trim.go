package journal

import (
	"context"
	"slices"
	"sync/atomic"

	"lbs/index/store"
	"lbs/internal/people/ranking"
)

// A query reads its person's live rows whole, and only their latest events rank.
// So a writer now and then moves the older ones to where imports wait for a refresh.
const (
	// trimEvery is how many events one process adds to an id's row between two looks at it.
	trimEvery = 1000
	// maxPageViews is how many events with no resource stay live. They only link guests.
	maxPageViews = 200
	// crowdedRow is a size that trimming does not leave.
	crowdedRow = ranking.MaxHistory + ranking.MaxDislikes + maxPageViews + trimEvery
)

// growth counts the events added since the last look. Ids share counters, which at worst costs a needless look.
type growth [1 << 14]atomic.Int32

func (g *growth) of(id Key) *atomic.Int32 { return &g[id.Hash()%uint64(len(g))] }

// SplitLatest sorts entries by time, and parts those that can affect ranking from the older ones.
func SplitLatest(entries []Entry) (latest, older []Entry) {
	slices.SortFunc(entries, func(a, b Entry) int { return a.Compare(&b) })
	choices, dislikes, pageViews := ranking.MaxHistory, ranking.MaxDislikes, maxPageViews
	for _, e := range slices.Backward(entries) {
		room := &choices
		if len(e.Resource) == 0 {
			room = &pageViews
		} else if e.Strength == ranking.Disliked {
			room = &dislikes
		}
		if *room > 0 {
			*room--
			latest = append(latest, e)
		} else {
			older = append(older, e)
		}
	}
	slices.Reverse(latest)
	return latest, older
}

// trimCrowded trims those of the rows just added to that are due.
func (j *Journal) trimCrowded(ctx context.Context, added map[Key]int) error {
	for id, count := range added {
		counter := j.growth.of(id)
		if counter.Add(int32(count)) < trimEvery {
			continue
		}
		counter.Store(0)
		if err := j.trim(ctx, id); err != nil {
			return err
		}
	}
	return nil
}

func (j *Journal) trim(ctx context.Context, id Key) error {
	live, err := j.readLive(ctx, id)
	if err != nil {
		return err
	}
	_, older := SplitLatest(live)
	segments := segmenter{rows: batch{store: j.store}}
	own, others := liveCopies{}, liveCopies{}
	for i := range older {
		e := &older[i]
		own.add(id, e.Key)
		ids := e.AppendKeys(nil)
		// The copy under an event's first id is the one that a refresh reads.
		if ids[0] != id {
			continue
		}
		for _, other := range ids[1:] {
			others.add(other, e.Key)
		}
		if err := segments.add(ctx, id.Bucket(), e.Raw); err != nil {
			return err
		}
	}
	if err := segments.flush(ctx); err != nil {
		return err
	}
	if err := others.delete(ctx, j.store); err != nil {
		return err
	}
	return own.delete(ctx, j.store)
}

// readLive returns the entries of an id's live row.
func (j *Journal) readLive(ctx context.Context, id Key) ([]Entry, error) {
	row, err := j.store.Get(ctx, store.Events, liveKey(id), store.Range{})
	if err != nil {
		return nil, err
	}
	entries := make([]Entry, len(row.Columns))
	for i, column := range row.Columns {
		if _, err := entries[i].Read(column.Value); err != nil {
			return nil, err
		}
	}
	return entries, nil
}

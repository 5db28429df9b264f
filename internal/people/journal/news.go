package journal

import (
	"bytes"
	"context"
	"encoding/binary"

	"lbs/index/store"
)

// SweepNews is Sweep for only the entries that the served run did not read. Its cost follows their number.
func (j *Journal) SweepNews(ctx context.Context, pass Pass, from, to int, visit func(*Entry) error) error {
	s := j.newSweep(pass, visit)
	for bucket := from; bucket < to; bucket++ {
		if err := s.news(ctx, bucket); err != nil {
			return err
		}
	}
	return s.finish(ctx)
}

func (s *sweep) news(ctx context.Context, bucket int) error {
	if err := s.moveTo(ctx, bucket); err != nil {
		return err
	}
	if err := s.scan(ctx, store.Range{Start: rowKey(bucket, rowArrivals, nil), End: rowKey(bucket, rowTombstones+1, nil)}); err != nil {
		return err
	}
	for _, name := range s.arrived {
		row, err := s.journal.store.Get(ctx, store.Events, rowKey(bucket, rowImported, []byte(name)), store.Range{})
		if err != nil {
			return err
		}
		if err := s.row(ctx, row); err != nil {
			return err
		}
	}
	recalled := false
	return s.journal.store.Scan(ctx, store.Events, store.Prefix(rowKey(bucket, rowLive, nil)), func(row store.Row) error {
		if !recalled {
			recalled = true
			if err := s.recallServed(ctx); err != nil {
				return err
			}
		}
		return s.row(ctx, row)
	})
}

// recallServed notes the bucket's events that the served run archived.
func (s *sweep) recallServed(ctx context.Context) error {
	row, err := s.journal.store.Get(ctx, store.Events, archiveKey(s.bucket, s.Served), store.Prefix(string(signature(s.Served))))
	if err != nil {
		return err
	}
	return eachInRow(row, func(e *Entry) error {
		s.archivedBy[e.Key] = s.Served
		return nil
	})
}

func signature(run uint32) []byte { return binary.LittleEndian.AppendUint32(nil, run) }

func archiveKey(bucket int, run uint32) string {
	return rowKey(bucket, rowArchived, binary.BigEndian.AppendUint32(nil, run/runsPerRow))
}

// sign removes the arrivals that the served run signed, and signs the rest.
func (s *sweep) sign(ctx context.Context, row store.Row) error {
	var absorbed []string
	for _, column := range row.Columns {
		if s.Served != 0 && bytes.Equal(column.Value, signature(s.Served)) {
			absorbed = append(absorbed, column.Name)
			continue
		}
		s.arrived = append(s.arrived, column.Name)
		if err := s.rows.add(ctx, row.Key, column.Name, signature(s.Run)); err != nil {
			return err
		}
	}
	if len(absorbed) == 0 {
		return nil
	}
	return s.journal.store.DeleteColumns(ctx, store.Events, row.Key, absorbed...)
}

// Estimate returns about how many entries there are, from a few buckets.
func (j *Journal) Estimate(ctx context.Context) (int, error) {
	// One restless person can fill a bucket, so the lesser of two samples counts.
	const bucketsPerSample = 2
	var counts [2]int
	for i := range counts {
		err := j.store.Scan(ctx, store.Events, bucketRange(i*bucketsPerSample, (i+1)*bucketsPerSample), func(row store.Row) error {
			if len(row.Key) <= kindAt || row.Key[kindAt] < rowImported {
				return nil
			}
			return eachInRow(row, func(*Entry) error {
				counts[i]++
				return nil
			})
		})
		if err != nil {
			return 0, err
		}
	}
	return min(counts[0], counts[1]) * Buckets / bucketsPerSample, nil
}

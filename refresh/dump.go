package refresh

import (
	"context"
	"errors"
	"log/slog"
	"slices"

	"lbs/index/store"
	"lbs/internal/layout/changelog"
	"lbs/internal/layout/head"
	"lbs/internal/layout/movelog"
	"lbs/internal/people/erasurelog"
	"lbs/internal/people/journal"
	"lbs/internal/people/queryentry"
	"lbs/refresh/internal/run"
)

// Batch is some rows of one table, few enough for one Put. A wide row goes on
// in the next batch, under the same key.
type Batch struct {
	Table store.Table
	Rows  []store.Row
}

const batchBytes = store.MaxRowBytes / 2

// Dump hands a whole store to visit, for Restore. The store may be in use: the
// result holds every write that was acknowledged before the call, and nothing
// that an erased person typed, which the query log itself blanks only hourly.
//
// An embedded store is read from a snapshot, and is not written to. On any
// other, refreshes wait until Dump returns.
func Dump(ctx context.Context, s store.Store, visit func(Batch) error) error {
	return dumpWithout(ctx, s, nil, visit)
}

// dumpWithout also blanks the logged queries of more erased people than the store knows of.
func dumpWithout(ctx context.Context, s store.Store, erased journal.Tombstones, visit func(Batch) error) error {
	if empty, err := isEmpty(ctx, s); err != nil {
		return err
	} else if empty {
		return head.ErrEmpty
	}
	if local, ok := s.(store.Local); ok {
		snapshot := local.Snapshot()
		return errors.Join(dump(ctx, snapshot, erased, visit), snapshot.Close())
	}
	// Taking a refresh's turn keeps the current generation current, so that none of it is collected.
	turn, err := run.Begin(ctx, s, run.Builds)
	if err != nil {
		return err
	}
	defer turn.End(ctx)
	// Otherwise a snapshot that the scan has passed could replace positions that it has yet to reach.
	if err := movelog.Hold(ctx, s, dumpHolder, movelog.Cursor{}); err != nil {
		return err
	}
	return errors.Join(dump(ctx, s, erased, visit), movelog.Hold(ctx, s, dumpHolder, nil))
}

// dumpHolder is the name under which a dump holds the logs of positions. Dumps take turns, so one name serves.
const dumpHolder = "dump"

// dump ends with the head, which is what makes the rest a store.
func dump(ctx context.Context, s store.Store, erased journal.Tombstones, visit func(Batch) error) error {
	before, err := head.Load(ctx, s)
	if err != nil {
		return err
	}
	logEnd, err := endOfLog(ctx, s, before.Current.Absorbed)
	if err != nil {
		return err
	}
	askers, err := queryentry.LoadErased(ctx, s, erased)
	if err != nil {
		return err
	}
	for _, table := range store.Tables() {
		if table == store.Scratch {
			continue // Only the runs of the source read it.
		}
		if err := dumpTable(ctx, s, table, changelog.After(logEnd), askers, visit); err != nil {
			return err
		}
	}
	after, err := head.Load(ctx, s)
	if err != nil {
		return err
	}
	if after.Current.ID != before.Current.ID {
		return errors.New("a refresh of the source took the copy for dead and overtook it; run it again with CopyOptions.Restart")
	}
	// A copy of an unused copy has the same original.
	if !before.Origin.Unused && s.Location() != "" {
		before.Origin = head.Origin{Location: erasurelog.Home(s), Unused: true}
		// The restore will look for this log, even if nobody is ever erased. A full disk must not stop a backup.
		if err := erasurelog.Update(ctx, s); err != nil {
			slog.Warn("a restore of this copy may have to ask who has been erased", "error", err)
		}
	}
	row, err := head.Row(copiedHead(before, after.LastRun))
	if err != nil {
		return err
	}
	return visit(Batch{store.Meta, []store.Row{row}})
}

// dumpTable leaves out the later entries of the log: a scan is no snapshot, and may catch them with gaps.
func dumpTable(ctx context.Context, s store.Store, table store.Table, later store.Range, erased queryentry.Erased, visit func(Batch) error) error {
	var rows []store.Row
	size := 0
	err := s.Scan(ctx, table, store.Range{}, func(row store.Row) error {
		isLater := later.Start <= row.Key && row.Key < later.End
		if table == store.Meta && (isLater || row.Key == head.Key || row.Key == head.GroupKey || row.Key == movelog.HoldKey(dumpHolder)) {
			return nil
		}
		if table == store.Queries {
			if _, err := erased.BlankRow(&row); err != nil {
				return err
			}
		}
		piece := store.Row{Key: row.Key, Expires: row.Expires}
		for _, column := range row.Columns {
			bytes := columnBytes(row, column)
			if size > 0 && size+bytes > batchBytes {
				if len(piece.Columns) > 0 {
					rows = append(rows, piece)
				}
				if err := visit(Batch{table, rows}); err != nil {
					return err
				}
				rows = nil
				size = 0
				piece.Columns = nil
			}
			piece.Columns = append(piece.Columns, column)
			size += bytes
		}
		rows = append(rows, piece)
		return nil
	})
	if err != nil || len(rows) == 0 {
		return err
	}
	return visit(Batch{table, rows})
}

func columnBytes(row store.Row, column store.Column) int {
	return len(row.Key) + len(column.Name) + len(column.Value)
}

// copiedHead hands the runs that were under way during a copy to its collector.
func copiedHead(h head.Head, lastRun uint32) head.Head {
	for _, r := range slices.Clone(h.Running) {
		h.Stop(r.ID, &h.Abandoned)
	}
	for h.LastRun < lastRun {
		h.LastRun++
		h.Abandoned = append(h.Abandoned, h.LastRun)
	}
	return h
}

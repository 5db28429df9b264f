package crossing

import (
	"context"
	"fmt"
	"strconv"

	"lbs/index/store"
	"lbs/internal/base/wire"
	"lbs/internal/layout/movelog"
)

// Positions that show no crossing leave no entry, so one row says how far they
// have been judged. It has a column for each share, which holds a cursor.

// Judged returns a cursor up to which a share's positions have all their crossings in the log.
func Judged(ctx context.Context, s store.Store, share int) (movelog.Cursor, error) {
	column := strconv.Itoa(share)
	row, err := s.Get(ctx, table, judgedKey, store.Only(column))
	if err != nil || len(row.Columns) == 0 {
		return nil, err
	}
	r := wire.NewReader(row.Value(column))
	cursor := readCursor(&r)
	if err := r.Err(); err != nil {
		return nil, fmt.Errorf("how far the fences have judged: %w", err)
	}
	return cursor, nil
}

// SetJudged stores the cursors of some shares. It needs no compare-and-set: a former
// owner's are true too, and the present one's next write replaces them.
func SetJudged(ctx context.Context, s store.Store, byShare map[int]movelog.Cursor) error {
	row := store.Row{Key: judgedKey}
	for share, cursor := range byShare {
		row.Columns = append(row.Columns, store.Column{Name: strconv.Itoa(share), Value: appendCursor(nil, cursor)})
	}
	return s.Put(ctx, table, row)
}

func dropJudged(ctx context.Context, s store.Store, share int) error {
	return s.DeleteColumns(ctx, table, judgedKey, strconv.Itoa(share))
}

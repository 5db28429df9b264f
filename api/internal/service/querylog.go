package service

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"lbs/api/analytics/experiment"
	"lbs/api/analytics/querylog"
	"lbs/api/lbsv1"
	"lbs/index"
	"lbs/index/store"
	"lbs/internal/base/fold"
	"lbs/internal/layout/record"
	"lbs/internal/text/words"
)

// QueryLog is a server's part in the query log, and the experiment whose variants it compares.
type QueryLog struct {
	stored     *querylog.Log
	experiment *experiment.Experiment // nil without one
	buffer     *querylog.Buffer       // nil until Start
	logTyped   bool
}

// NewQueryLog returns a log that can be read and takes outcomes, but no queries until Start. The experiment may be nil.
func NewQueryLog(stored *querylog.Log, e *experiment.Experiment) *QueryLog {
	return &QueryLog{stored: stored, experiment: e}
}

// Start has queries logged through a buffer, with or without what was typed. It must come before the first query.
func (l *QueryLog) Start(ctx context.Context, buffer *querylog.Buffer, typed bool) error {
	l.buffer = buffer
	l.logTyped = typed
	err := l.saveArms(ctx)
	if err == nil {
		err = l.stored.NameAskers(ctx)
	}
	// A full disk must not stop a server from answering. The log names askers once there is room.
	if errors.Is(err, store.ErrFull) {
		return nil
	}
	return err
}

// add copies an answer into the query log, if that is on.
func (l *QueryLog) add(id querylog.ID, asked lbsv1.Sort, variant string, query *index.Query, answer *index.Answer) {
	if l.buffer == nil {
		return
	}
	cohort := id[len(id)-2] // random, for nobody in particular
	if query.User.Value != "" {
		cohort = byte(xxhash.Sum64String(query.User.Value))
	}
	l.buffer.Add(&querylog.Entry{
		ID: id, Cell: query.Position.Cell(), Generation: answer.Generation, Asked: uint8(asked), Served: uint8(query.Sort),
		Cohort: cohort % querylog.Cohorts, Asker: l.stored.Asker(query.User), Stale: answer.Stale, LaterPage: query.PageToken != "",
		Variant: variant, Category: categoryLabel(query.Categories), Typed: l.loggedText(query), Promoted: promotedRanks(answer.Results),
	}, len(answer.Results), func(rank int) []byte { return record.Record(answer.Results[rank].Proto()).ID() })
}

func promotedRanks(results []index.Result) (ranks []int) {
	for i := range results {
		if results[i].Promoted {
			ranks = append(ranks, i+1)
		}
	}
	return ranks
}

// loggedText returns as much of what was typed as the log keeps. A text with no
// words is as if absent.
func (l *QueryLog) loggedText(query *index.Query) string {
	if !l.logTyped || words.IsBlank(query.Text) {
		return ""
	}
	return query.Text
}

const maxCategoryLabelBytes = 128

// categoryLabel is the same for the same categories, in any order or case.
func categoryLabel(categories []string) string {
	label := fold.Key(strings.Join(categories, ","))
	if len(categories) > 1 {
		label = strings.Join(slices.Compact(slices.Sorted(strings.SplitSeq(label, ","))), ",")
	}
	if len(label) > maxCategoryLabelBytes {
		label = strings.ToValidUTF8(label[:maxCategoryLabelBytes], "")
	}
	return label
}

package api

import (
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"lbs/api/analytics/querylog"
	"lbs/api/lbsv1"
	"lbs/index"
	"lbs/internal/base/fold"
	"lbs/internal/layout/record"
	"lbs/internal/text/words"
)

// logQuery copies an answer into the query log, if that is on.
func (s *streams) logQuery(id querylog.ID, asked lbsv1.Sort, variant string, query *index.Query, answer *index.Answer) {
	if s.buffer == nil {
		return
	}
	cohort := id[len(id)-2] // random, for nobody in particular
	if query.User.Value != "" {
		cohort = byte(xxhash.Sum64String(query.User.Value))
	}
	s.buffer.Add(&querylog.Entry{
		ID: id, Cell: query.Position.Cell(), Generation: answer.Generation, Asked: uint8(asked), Served: uint8(query.Sort),
		Cohort: cohort % querylog.Cohorts, Asker: s.log.Asker(query.User), Stale: answer.Stale, LaterPage: query.PageToken != "",
		Variant: variant, Category: categoryLabel(query.Categories), Typed: s.loggedText(query),
	}, len(answer.Results), func(rank int) []byte { return record.Record(answer.Results[rank].Proto()).ID() })
}

// loggedText returns as much of what was typed as the log keeps. A text with no
// words is as if absent, which also keeps it out of a store in format 1.
func (s *streams) loggedText(query *index.Query) string {
	if !s.logTyped || strings.TrimSpace(words.Fold(query.Text)) == "" {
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

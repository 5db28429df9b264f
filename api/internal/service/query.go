package service

import (
	"context"
	"strings"

	"google.golang.org/protobuf/proto"

	"lbs/api/convert"
	"lbs/api/internal/gate"
	"lbs/api/lbsv1"
	"lbs/index"
	"lbs/index/resource"
	"lbs/internal/layout/record"
)

// queryOf reads a request: what it asks of the index, and how it wants the resources shown.
func queryOf(ctx context.Context, request *lbsv1.NearbyRequest) (query index.Query, shown display, err error) {
	if query, shown, err = conditionsOf(ctx, request, request.Fields); err != nil {
		return query, shown, err
	}
	query.K, query.PageToken = int(request.K), request.PageToken
	query.Sort, query.OrderBy = index.Sort(request.Sort), request.OrderBy
	query.GroupBy, query.GroupLimit = request.GroupBy, int(request.GroupLimit)
	query.SimilarTo = request.SimilarTo
	query.Promote, query.Why = request.Promote, request.Why
	for _, slot := range request.PromoteSlots {
		query.PromoteSlots = append(query.PromoteSlots, int(slot))
	}
	query.Explain = request.Explain
	query.Highlight = request.Highlight
	if shown.languages, err = languagesOf(ctx, request.Lang); err != nil {
		return query, shown, err
	}
	query.ExcludeVisited = request.ExcludeVisited
	if request.MaxVisited != nil {
		query.MaxVisited = new(int(*request.MaxVisited))
	}
	query.User, err = convert.ID(request.IdKind, request.UserId)
	return query, shown, err
}

// conditionsOf reads what every kind of query has: its conditions, and the fields to show of each resource.
func conditionsOf(ctx context.Context, request proto.Message, fields []string) (query index.Query, shown display, err error) {
	if query, err = convert.Conditions(request); err != nil {
		return query, shown, err
	}
	query.HidePrivate = !gate.CallOf(ctx).Trusted()
	shown.datum = query.Datum
	if shown.fields, err = record.ParseFields(listed(fields)); err != nil {
		return query, shown, resource.Invalid("fields", "%v", err)
	}
	query.WithArea = shown.fields.NamesArea()
	return query, shown, nil
}

// listed returns the names in some values, each of which may be a list with commas.
func listed(values []string) (names []string) {
	for _, value := range values {
		for name := range strings.SplitSeq(value, ",") {
			if name = strings.TrimSpace(name); name != "" {
				names = append(names, name)
			}
		}
	}
	return names
}

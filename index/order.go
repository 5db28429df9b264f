package index

import (
	"context"
	"strings"

	"lbs/index/internal/collect"
	"lbs/index/internal/field"
	"lbs/index/internal/match"
	"lbs/index/internal/page"
	"lbs/index/internal/rank"
	"lbs/index/internal/search"
	"lbs/index/resource"
	"lbs/internal/people/ranking"
)

// addOrder checks how a query's results are ordered and grouped, and gives the request its order.
func addOrder(q *Query, r *search.Request) error {
	if _, err := groupsOf(q); err != nil {
		return err
	}
	if q.OrderBy != "" {
		return addFieldOrder(q, r)
	}
	r.Best = q.Sort == Best && !q.isRanked()
	r.Strict = q.Sort == AlongRoute
	for _, condition := range r.Conditions {
		if corridor, ok := condition.(*match.Corridor); ok && !q.isRanked() {
			r.Measure = &collect.ByRoute{Corridor: corridor, Along: q.Sort == AlongRoute}
		}
	}
	if q.Sort == AlongRoute && r.Measure == nil {
		return resource.Invalid("sort", "ALONG_ROUTE needs a route")
	}
	return nil
}

func addFieldOrder(q *Query, r *search.Request) error {
	order, err := collect.ParseOrder(q.OrderBy)
	switch {
	case err != nil:
		return resource.Invalid("order_by", "%v", err)
	case q.Sort != Nearest:
		return resource.Invalid("order_by", "is an order of its own; leave out the sort")
	case q.RadiusM == nil && q.BBox == "" && q.Polygon == "" && q.Route == "" && !q.Covering:
		return resource.Invalid("order_by", "needs an area; add radius_m, bbox, polygon, route or covering")
	}
	if r.Stay != nil {
		order.ForStay()
	}
	r.Order = collect.Order{Measure: order, Strict: true}
	return nil
}

// addGroups gives a page the groups of a query that addOrder has checked, if it has any.
func addGroups(q *Query, p *page.Page) {
	if groups, _ := groupsOf(q); groups != nil {
		p.AddRule(groups)
	}
}

// groupsOf returns a query's groups, all empty, or nil if it has none.
func groupsOf(q *Query) (*collect.Groups, error) {
	if q.GroupBy == "" && q.GroupLimit == 0 {
		return nil, nil
	}
	by, err := field.Parse(q.GroupBy)
	switch {
	case q.GroupBy == "":
		return nil, resource.Invalid("group_limit", "needs group_by")
	case q.GroupLimit < 0 || q.GroupLimit > MaxK:
		return nil, resource.Invalid("group_limit", "%d is outside 1 to %d", q.GroupLimit, MaxK)
	case strings.Contains(q.GroupBy, ","):
		return nil, resource.Invalid("group_by", "%.60q is more than one field", q.GroupBy)
	case err != nil:
		return nil, resource.Invalid("group_by", "%v", err)
	case by.Kind == field.Tags:
		return nil, resource.Invalid("group_by", "tags is a list; use a field with one value, such as attributes.brand")
	}
	return collect.NewGroups(by, max(1, q.GroupLimit)), nil
}

// isRanked reports whether a query's order comes from package rank, and not from a cost.
func (q *Query) isRanked() bool { return q.Sort == Personal || q.SimilarTo != "" }

// ranking returns the parts of a query that only package rank heeds.
func (q *Query) ranking() rank.Query {
	ranked := rank.Query{SimilarTo: q.SimilarTo, ExcludeVisited: q.ExcludeVisited, MaxVisited: q.MaxVisited, DistanceWeight: q.DistanceWeight}
	if q.Sort == Personal {
		ranked.User = q.User
		ranked.DefaultWeights = q.DefaultWeights
	}
	return ranked
}

// checkRanking checks those parts of a query. A query
// for similar places that has no position is given the original's.
func (ix *Index) checkRanking(ctx context.Context, q *Query) error {
	switch {
	case q.ExcludeVisited && q.Sort != Personal:
		return resource.Invalid("exclude_visited", "needs the personal sort")
	case q.MaxVisited != nil && q.Sort != Personal:
		return resource.Invalid("max_visited", "needs the personal sort")
	case q.MaxVisited != nil && *q.MaxVisited < 0:
		return resource.Invalid("max_visited", "%d is under 0", *q.MaxVisited)
	case q.DistanceWeight != nil && ranking.CheckDistanceWeight(*q.DistanceWeight) != nil:
		return ranking.CheckDistanceWeight(*q.DistanceWeight)
	case q.SimilarTo == "":
		return nil
	case q.OrderBy != "" || q.Sort == AlongRoute:
		return resource.Invalid("similar_to", "is an order of its own; leave out order_by and ALONG_ROUTE")
	case len(q.SimilarTo) > resource.MaxIDBytes:
		return resource.Invalid("similar_to", "is %d bytes long; the limit is %d", len(q.SimilarTo), resource.MaxIDBytes)
	case !q.Unplaced:
		return nil
	}
	_, err := ix.catalogue.Read(ctx, func(s *Snapshot) error {
		original, err := rank.Original(ctx, s, q.SimilarTo, ix.hiddenFrom(q).Categories)
		if err == nil {
			q.Position = original.Position()
			q.Unplaced = false
		}
		return err
	})
	return err
}

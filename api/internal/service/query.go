package service

import (
	"context"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"lbs/api/convert"
	"lbs/api/internal/gate"
	"lbs/api/lbsv1"
	"lbs/index"
	"lbs/index/resource"
	"lbs/internal/layout/record"
)

// queryOf reads a request: what it asks of the index, and how it wants the resources shown.
func queryOf(ctx context.Context, request *lbsv1.NearbyRequest) (query index.Query, shown display, err error) {
	query = index.Query{
		K: int(request.K), Sort: index.Sort(request.Sort), Categories: request.Category, Text: request.Q,
		RadiusM: request.RadiusM, MinDistanceM: request.MinDistanceM, Filter: request.Filter, OpenNow: request.OpenNow,
		BBox: request.Bbox, Polygon: request.Polygon, Route: request.Route, RouteBufferM: request.RouteBufferM,
		CheckIn: request.CheckIn, CheckOut: request.CheckOut, Units: request.Units,
		OrderBy: request.OrderBy, GroupBy: request.GroupBy, GroupLimit: int(request.GroupLimit),
		PageToken: request.PageToken, Explain: request.Explain, ExcludeVisited: request.ExcludeVisited,
		Unplaced: request.Lat == nil && request.Lon == nil, HidePrivate: !gate.CallOf(ctx).Trusted(),
	}
	query.SimilarTo = request.SimilarTo
	if request.MaxVisited != nil {
		query.MaxVisited = new(int(*request.MaxVisited))
	}
	if query.User, err = convert.ID(request.IdKind, request.UserId); err != nil {
		return query, shown, err
	}
	if query.Datum, err = convert.Datum(request.Datum); err != nil {
		return query, shown, err
	}
	if !query.Unplaced {
		if query.Position, err = convert.Position(request.Lat, request.Lon, query.Datum); err != nil {
			return query, shown, err
		}
	}
	shown.datum = query.Datum
	if shown.fields, err = record.ParseFields(listed(request.Fields)); err != nil {
		return query, shown, resource.Invalid("fields", "%v", err)
	}
	query.Time, err = convert.Time("time", request.Time)
	return query, shown, err
}

// conditionsOf is queryOf for another kind of request, whose conditions have the names of NearbyRequest's.
func conditionsOf(ctx context.Context, request proto.Message) (index.Query, display, error) {
	nearby := new(lbsv1.NearbyRequest)
	target := nearby.ProtoReflect()
	request.ProtoReflect().Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		if same := target.Descriptor().Fields().ByName(field.Name()); same != nil {
			target.Set(same, value)
		}
		return true
	})
	return queryOf(ctx, nearby)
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

// hidePrivate takes off a resource the attributes that its caller may not see.
func (c *Catalogue) hidePrivate(ctx context.Context, r *resource.Resource) {
	if gate.CallOf(ctx).Trusted() {
		return
	}
	snapshot, _ := c.Index.Snapshot(ctx)
	for _, name := range snapshot.Settings().PrivateAttributes {
		delete(r.Attributes, name)
	}
}

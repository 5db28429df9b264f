package querycmd

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"google.golang.org/grpc"

	"lbs/api/convert"
	"lbs/api/lbsv1"
	"lbs/index"
	"lbs/internal/base/closest"
	"lbs/internal/layout/category"
)

// attributeInFilter finds attributes.stars, attributes."addr:street" and attributes:stars.
var attributeInFilter = regexp.MustCompile(`attributes[.:](?:"([^"]+)"|([\pL\pN_]+))`)

// noteMissing explains an empty answer, if it names a category or an attribute that nothing has.
// It asks by ordinary queries, so it learns nothing that is hidden from the caller. If one fails, it says less.
func (f *ConditionFlags) noteMissing(ctx context.Context, conn grpc.ClientConnInterface, notes io.Writer) {
	search := lbsv1.NewSearchClient(conn)
	note := func(kind, name string, having *lbsv1.CountRequest, known func() []string) {
		if counted, err := search.Count(ctx, having); err != nil || counted.Total > 0 {
			return
		}
		advice := ""
		if meant := closest.To(name, known()); meant != "" {
			advice = fmt.Sprintf(" The closest is %q.", meant)
		}
		fmt.Fprintf(notes, "No resource on sale has the %s %q.%s\n", kind, name, advice)
	}
	for _, list := range f.Category {
		for name := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || r == '，' }) {
			// The commas may be those of one category's own name.
			having := &lbsv1.CountRequest{Category: []string{name, list}, Time: convert.Timestamp(f.Time)}
			note("category", strings.TrimSpace(name), having, func() []string { return f.categories(ctx, search) })
		}
	}
	for _, found := range attributeInFilter.FindAllStringSubmatch(f.Filter, -1) {
		name := cmp.Or(found[1], found[2])
		having := &lbsv1.CountRequest{Filter: fmt.Sprintf("attributes:%q", name), Time: convert.Timestamp(f.Time)}
		note("attribute", name, having, func() []string { return f.attributes(ctx, search) })
	}
}

// categories returns the commonest and the nearest, and their parts.
func (f *ConditionFlags) categories(ctx context.Context, search lbsv1.SearchClient) (names []string) {
	counted, _ := search.Count(ctx, &lbsv1.CountRequest{By: []string{"category"}, MaxValues: index.MaxFacetValues})
	for _, facet := range counted.GetFacets() {
		for _, value := range facet.Values {
			names = slices.AppendSeq(names, category.Names(value.Value))
		}
	}
	for _, result := range f.nearest(ctx, search, "category") {
		names = slices.AppendSeq(names, category.Names(result.Resource.GetCategory()))
	}
	return names
}

// attributes returns those of the nearest resources.
func (f *ConditionFlags) attributes(ctx context.Context, search lbsv1.SearchClient) (names []string) {
	for _, result := range f.nearest(ctx, search, "attributes") {
		names = slices.AppendSeq(names, maps.Keys(result.Resource.GetAttributes()))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// nearest returns one field of the resources around the query's position, or around any if it has none.
func (f *ConditionFlags) nearest(ctx context.Context, search lbsv1.SearchClient, field string) []*lbsv1.Result {
	anywhere := new(0.0)
	response, _ := search.Nearby(ctx, &lbsv1.NearbyRequest{Lat: cmp.Or(f.Lat, anywhere), Lon: cmp.Or(f.Lon, anywhere), K: index.MaxK, Fields: []string{field}})
	return response.GetResults()
}

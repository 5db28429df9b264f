// Package querycmd holds the commands that search: near, count, clusters and cell.
package querycmd

import (
	"context"
	"os"
	"strings"

	"google.golang.org/grpc"

	"lbs/api/lbsv1"
	"lbs/cmd/lbs/internal/peoplecmd"
	"lbs/cmd/lbs/internal/present"
	"lbs/cmd/lbs/internal/target"
)

// Near is lbs near.
type Near struct {
	target.Flags
	ConditionFlags
	peoplecmd.KindFlag
	K              int32    `short:"k" default:"10" help:"How many results, at most 1000."`
	Sort           string   `enum:"nearest,best,personal,along-route,along_route" default:"nearest" help:"nearest, best, personal or along-route."`
	OrderBy        string   `placeholder:"FIELD" help:"Order by a field instead, as in price or 'rating desc'. Needs an area or a radius."`
	GroupBy        string   `placeholder:"FIELD" help:"Limit the results that share a value of this field, as in attributes.brand."`
	GroupLimit     int32    `placeholder:"N" help:"How many may share one. Default: 1."`
	Fields         []string `placeholder:"NAME" help:"Only these fields of each resource, as in id,name."`
	Lang           string   `placeholder:"TAG" help:"Name the results in this language, as in en or zh-TW."`
	Highlight      bool     `help:"With --output json, say which parts of each name -q matched."`
	User           string   `placeholder:"ID" help:"Who is asking."`
	ExcludeVisited bool     `help:"With --sort personal, leave out places that the user has visited."`
	MaxVisited     *int32   `placeholder:"N" help:"With --sort personal, show at most this many places that the user has visited."`
	SimilarTo      string   `placeholder:"ID" help:"Find places like this one. Its position stands in for a missing one."`
	Promote        string   `placeholder:"EXPR" help:"Move up the first results that also pass this filter."`
	PromoteSlots   []int32  `placeholder:"N" help:"The places that they take, as in 1,4. Default: 1."`
	Why            string   `placeholder:"ID" help:"Say why this resource is missing, or how it came by its rank."`
	PageToken      string   `placeholder:"TOKEN" help:"Go on from an earlier page of the same query."`
	Explain        bool     `help:"Say how the answer was found."`
	Output         string   `enum:"table,json,geojson" default:"table" help:"table, json or geojson."`
}

// Run runs the command.
func (c *Near) Run(ctx context.Context) error {
	sort := strings.ToUpper(strings.ReplaceAll(c.Sort, "-", "_"))
	request := &lbsv1.NearbyRequest{
		K: c.K, Sort: lbsv1.Sort(lbsv1.Sort_value[sort]), OrderBy: c.OrderBy, GroupBy: c.GroupBy, GroupLimit: c.GroupLimit,
		UserId: c.User, IdKind: c.IDKind, ExcludeVisited: c.ExcludeVisited, PageToken: c.PageToken, Explain: c.Explain, Fields: c.Fields,
		MaxVisited: c.MaxVisited, SimilarTo: c.SimilarTo, Lang: c.Lang, Highlight: c.Highlight,
		Promote: c.Promote, PromoteSlots: c.PromoteSlots, Why: c.Why,
	}
	c.Fill(request)
	if c.Output == "geojson" && len(c.Fields) > 0 {
		request.Fields = append(request.Fields, "id", "lat", "lon")
	}
	return c.WithServices(ctx, func(conn grpc.ClientConnInterface) error {
		response, err := lbsv1.NewSearchClient(conn).Nearby(ctx, request)
		if err != nil {
			return err
		}
		if len(response.Results) == 0 {
			defer c.noteMissing(ctx, conn, os.Stderr)
		}
		if c.Output == "json" {
			return present.JSON(os.Stdout, response)
		}
		if c.Output == "geojson" {
			present.Why(os.Stderr, c.Why, response.Why)
			return present.GeoJSON(os.Stdout, response.Results)
		}
		defer present.Why(os.Stdout, c.Why, response.Why)
		return present.Nearby(os.Stdout, os.Stderr, response, c.Fields)
	})
}

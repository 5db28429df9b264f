package querycmd

import (
	"context"
	"os"

	"google.golang.org/grpc"

	"lbs/api/lbsv1"
	"lbs/cmd/lbs/internal/present"
	"lbs/cmd/lbs/internal/target"
)

// Count is lbs count.
type Count struct {
	target.Flags
	ConditionFlags
	By        []string `placeholder:"FIELD" help:"Fields to count by, as in category,tags,attributes.stars,price:100:300."`
	MaxValues int32    `placeholder:"N" help:"How many of each field's commonest values to show. Default: 100."`
	Output    string   `enum:"table,json" default:"table" help:"table or json."`
}

// Run runs the command.
func (c *Count) Run(ctx context.Context) error {
	request := &lbsv1.CountRequest{By: c.By, MaxValues: c.MaxValues}
	c.Fill(request)
	return c.WithServices(ctx, func(conn grpc.ClientConnInterface) error {
		response, err := lbsv1.NewSearchClient(conn).Count(ctx, request)
		if err != nil {
			return err
		}
		if response.Total == 0 {
			defer c.noteMissing(ctx, conn, os.Stderr)
		}
		if c.Output == "json" {
			return present.JSON(os.Stdout, response)
		}
		return present.Counts(os.Stdout, os.Stderr, response)
	})
}

// Clusters is lbs clusters.
type Clusters struct {
	target.Flags
	ConditionFlags
	Zoom   int32    `required:"" placeholder:"N" help:"The web map's zoom, from 0 to 24."`
	Fields []string `placeholder:"NAME" help:"Only these fields of each lone resource, as in id,name."`
	Output string   `enum:"table,json" default:"table" help:"table or json."`
}

// Run runs the command.
func (c *Clusters) Run(ctx context.Context) error {
	request := &lbsv1.ClustersRequest{Zoom: &c.Zoom, Fields: c.Fields}
	c.Fill(request)
	return c.WithServices(ctx, func(conn grpc.ClientConnInterface) error {
		response, err := lbsv1.NewSearchClient(conn).Clusters(ctx, request)
		if err != nil {
			return err
		}
		if len(response.Clusters) == 0 {
			defer c.noteMissing(ctx, conn, os.Stderr)
		}
		if c.Output == "json" {
			return present.JSON(os.Stdout, response)
		}
		return present.Clusters(os.Stdout, os.Stderr, response)
	})
}

// Package exportcmd holds lbs export.
package exportcmd

import (
	"context"
	"fmt"
	"os"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"lbs/api/client"
	"lbs/api/lbsv1"
	"lbs/cmd/lbs/internal/querycmd"
	"lbs/cmd/lbs/internal/target"
	"lbs/refresh/exchange/output"
)

// Export is lbs export.
type Export struct {
	Resources exportResourcesCommand `cmd:"" default:"withargs" help:"Write every resource, or those that meet some conditions, in WGS-84."`
	Calendar  exportCalendarCommand  `cmd:"" help:"Write the nights of every resource, or of one."`
	Joins     exportJoinsCommand     `cmd:"" help:"Write the places that have several records."`
	Events    exportEventsCommand    `cmd:"" help:"Write every event, as lbs import events reads it."`
	Queries   exportQueriesCommand   `cmd:"" help:"Write the query log."`
}

type exportResourcesCommand struct {
	target.Flags
	querycmd.ConditionFlags
	Output string `enum:"jsonl,csv,geojson" default:"jsonl" help:"jsonl, csv or geojson."`
}

func (c *exportResourcesCommand) Run(ctx context.Context) error {
	request := new(lbsv1.ExportResourcesRequest)
	c.Fill(request)
	// A condition may come unseen, from a variable or a file of flags that was meant for queries.
	if proto.Size(request) > 0 {
		fmt.Fprintf(os.Stderr, "Exporting with the conditions %.200v\n", request)
	}
	return c.WithServices(ctx, func(conn grpc.ClientConnInterface) error {
		w, err := output.NewWriter(os.Stdout, c.Output)
		if err != nil {
			return err
		}
		if err := client.ExportMatching(ctx, conn, request, w.Write); err != nil {
			return err
		}
		return w.Close()
	})
}

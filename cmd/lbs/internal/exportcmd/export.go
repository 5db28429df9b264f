// Package exportcmd holds lbs export.
package exportcmd

import (
	"context"
	"os"

	"google.golang.org/grpc"

	"lbs/api/client"
	"lbs/cmd/lbs/internal/target"
	"lbs/refresh/exchange/output"
)

// Export is lbs export.
type Export struct {
	Resources exportResourcesCommand `cmd:"" default:"withargs" help:"Write every resource, in WGS-84."`
	Calendar  exportCalendarCommand  `cmd:"" help:"Write the nights of every resource, or of one."`
	Events    exportEventsCommand    `cmd:"" help:"Write every event, as lbs import events reads it."`
	Queries   exportQueriesCommand   `cmd:"" help:"Write the query log."`
}

type exportResourcesCommand struct {
	target.Flags
	Output string `enum:"jsonl,csv,geojson" default:"jsonl" help:"jsonl, csv or geojson."`
}

func (c *exportResourcesCommand) Run(ctx context.Context) error {
	return c.WithServices(ctx, func(conn grpc.ClientConnInterface) error {
		w, err := output.NewWriter(os.Stdout, c.Output)
		if err != nil {
			return err
		}
		if err := client.Export(ctx, conn, w.Write); err != nil {
			return err
		}
		return w.Close()
	})
}

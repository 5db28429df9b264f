package exportcmd

import (
	"context"
	"os"

	"google.golang.org/grpc"

	"lbs/api/client"
	"lbs/api/lbsv1"
	"lbs/cmd/lbs/internal/present"
	"lbs/cmd/lbs/internal/reportcmd"
	"lbs/cmd/lbs/internal/target"
)

type exportQueriesCommand struct {
	target.Flags
	reportcmd.DaysFlags
	Output string `enum:"jsonl" default:"jsonl" help:"jsonl."`
}

func (c *exportQueriesCommand) Run(ctx context.Context) error {
	present.KeepPrivate(os.Stdout)
	return c.WithServices(ctx, func(conn grpc.ClientConnInterface) error {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		stream, err := lbsv1.NewReportsClient(conn).ExportQueries(ctx, &lbsv1.ExportQueriesRequest{Days: c.Days()})
		if err != nil {
			return err
		}
		return client.Each(stream, func(part *lbsv1.ExportQueriesResponse) error { return present.Queries(os.Stdout, part.Queries) })
	})
}

package exportcmd

import (
	"context"
	"errors"
	"io"
	"os"

	"google.golang.org/grpc"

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
		for err == nil {
			var part *lbsv1.ExportQueriesResponse
			if part, err = stream.Recv(); err == nil {
				err = present.Queries(os.Stdout, part.Queries)
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		return err
	})
}

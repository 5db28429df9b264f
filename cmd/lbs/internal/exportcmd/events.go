package exportcmd

import (
	"context"
	"os"

	"google.golang.org/grpc"

	"lbs/api/client"
	"lbs/cmd/lbs/internal/present"
	"lbs/cmd/lbs/internal/target"
	"lbs/refresh/exchange/output"
)

type exportEventsCommand struct {
	target.Flags
	Output string `enum:"jsonl,csv" default:"jsonl" help:"jsonl or csv."`
}

func (c *exportEventsCommand) Run(ctx context.Context) error {
	present.KeepPrivate(os.Stdout)
	return c.WithServices(ctx, func(conn grpc.ClientConnInterface) error {
		w, err := output.NewEventWriter(os.Stdout, c.Output)
		if err != nil {
			return err
		}
		if err := client.ExportEvents(ctx, conn, w.Write); err != nil {
			return err
		}
		return w.Close()
	})
}

package exportcmd

import (
	"context"
	"os"

	"google.golang.org/grpc"

	"lbs/api/client"
	"lbs/api/lbsv1"
	"lbs/cmd/lbs/internal/target"
	"lbs/index/resource"
	"lbs/refresh/exchange/output"
)

type exportCalendarCommand struct {
	target.Flags
	Output string `enum:"jsonl,csv" default:"jsonl" help:"jsonl or csv."`
	ID     string `arg:"" optional:"" help:"Write only this resource's nights."`
}

func (c *exportCalendarCommand) Run(ctx context.Context) error {
	return c.WithServices(ctx, func(conn grpc.ClientConnInterface) error {
		w, err := output.NewNightWriter(os.Stdout, c.Output)
		if err != nil {
			return err
		}
		if err := c.eachNight(ctx, conn, w.Write); err != nil {
			return err
		}
		return w.Close()
	})
}

func (c *exportCalendarCommand) eachNight(ctx context.Context, conn grpc.ClientConnInterface, visit func(*resource.Night) error) error {
	if c.ID == "" {
		return client.ExportCalendar(ctx, conn, visit)
	}
	calendar, err := lbsv1.NewCatalogueClient(conn).GetCalendar(ctx, &lbsv1.GetCalendarRequest{Id: c.ID})
	if err != nil {
		return err
	}
	return client.EachNight(calendar, visit)
}

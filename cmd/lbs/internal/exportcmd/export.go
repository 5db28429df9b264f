// Package exportcmd holds lbs export.
package exportcmd

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"lbs/api/client"
	"lbs/api/lbsv1"
	"lbs/cmd/lbs/internal/present"
	"lbs/cmd/lbs/internal/querycmd"
	"lbs/cmd/lbs/internal/reportcmd"
	"lbs/cmd/lbs/internal/target"
	"lbs/index/event"
	"lbs/index/resource"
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
		return write(output.NewWriter, c.Output, func(visit func(*resource.Resource) error) error {
			return client.ExportMatching(ctx, conn, request, visit)
		})
	})
}

// write sends the rows that each visits to standard output, in a format.
func write[T any](newWriter func(io.Writer, string) (output.Writer[T], error), format string, each func(visit func(*T) error) error) error {
	w, err := newWriter(os.Stdout, format)
	if err != nil {
		return err
	}
	if err := each(w.Write); err != nil {
		return err
	}
	return w.Close()
}

type exportCalendarCommand struct {
	target.Flags
	Output string `enum:"jsonl,csv" default:"jsonl" help:"jsonl or csv."`
	ID     string `arg:"" optional:"" help:"Write only this resource's nights."`
}

func (c *exportCalendarCommand) Run(ctx context.Context) error {
	return c.WithServices(ctx, func(conn grpc.ClientConnInterface) error {
		return write(output.NewNightWriter, c.Output, func(visit func(*resource.Night) error) error {
			if c.ID == "" {
				return client.ExportCalendar(ctx, conn, visit)
			}
			calendar, err := lbsv1.NewCatalogueClient(conn).GetCalendar(ctx, &lbsv1.GetCalendarRequest{Id: c.ID})
			if err != nil {
				return err
			}
			return client.EachNight(calendar, visit)
		})
	})
}

type exportJoinsCommand struct {
	target.Flags
	Output string `enum:"jsonl" default:"jsonl" help:"jsonl."`
}

func (c *exportJoinsCommand) Run(ctx context.Context) error {
	type line struct {
		IDs   []string `json:"ids"`
		Score float64  `json:"score"`
	}
	return c.WithServices(ctx, func(conn grpc.ClientConnInterface) error {
		out := bufio.NewWriter(os.Stdout)
		encoder := json.NewEncoder(out)
		encoder.SetEscapeHTML(false)
		err := client.EachJoin(ctx, conn, func(join *lbsv1.Join) error { return encoder.Encode(line{join.Ids, join.Score}) })
		if err != nil {
			return err
		}
		return out.Flush()
	})
}

type exportEventsCommand struct {
	target.Flags
	Output string `enum:"jsonl,csv" default:"jsonl" help:"jsonl or csv."`
}

func (c *exportEventsCommand) Run(ctx context.Context) error {
	present.KeepPrivate(os.Stdout)
	return c.WithServices(ctx, func(conn grpc.ClientConnInterface) error {
		return write(output.NewEventWriter, c.Output, func(visit func(*event.Event) error) error {
			return client.ExportEvents(ctx, conn, visit)
		})
	})
}

type exportQueriesCommand struct {
	target.Flags
	reportcmd.DaysFlags
	Output string `enum:"jsonl" default:"jsonl" help:"jsonl."`
}

func (c *exportQueriesCommand) Run(ctx context.Context) error {
	present.KeepPrivate(os.Stdout)
	return c.WithServices(ctx, func(conn grpc.ClientConnInterface) error {
		stream, err := lbsv1.NewReportsClient(conn).ExportQueries(ctx, &lbsv1.ExportQueriesRequest{Days: c.Days()})
		if err != nil {
			return err
		}
		return client.Each(stream, func(part *lbsv1.ExportQueriesResponse) error { return present.JSONLines(os.Stdout, part.Queries) })
	})
}

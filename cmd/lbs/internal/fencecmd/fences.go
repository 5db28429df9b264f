// Package fencecmd holds the commands about fences and their crossings.
package fencecmd

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"time"

	"google.golang.org/grpc"

	"lbs/api/lbsv1"
	"lbs/cmd/lbs/internal/present"
	"lbs/cmd/lbs/internal/target"
)

// Fences is lbs fences.
type Fences struct {
	List   list   `cmd:"" default:"withargs" help:"List the fences."`
	Set    set    `cmd:"" help:"Add or replace a fence."`
	Delete remove `cmd:"" help:"Remove fences. Their crossings stay."`
}

func withFences(ctx context.Context, f *target.Flags, use func(lbsv1.FencesClient) error) error {
	return f.WithServices(ctx, func(conn grpc.ClientConnInterface) error { return use(lbsv1.NewFencesClient(conn)) })
}

type list struct{ target.Flags }

func (c *list) Run(ctx context.Context) error {
	return withFences(ctx, &c.Flags, func(client lbsv1.FencesClient) error {
		response, err := client.ListFences(ctx, new(lbsv1.ListFencesRequest))
		if err != nil {
			return err
		}
		return present.JSON(os.Stdout, response)
	})
}

type set struct {
	target.Flags
	AreaCategory  string        `required:"" placeholder:"NAME" help:"Of the resources whose area or reach is watched."`
	MoverCategory string        `required:"" placeholder:"NAME" help:"Of the resources that move."`
	Dwell         time.Duration `placeholder:"DURATION" help:"Also tell when a mover has stayed this long, as in 5m."`
	ID            string        `arg:"" help:"The fence's name."`
}

func (c *set) Run(ctx context.Context) error {
	if c.Dwell < 0 || c.Dwell%time.Second != 0 || c.Dwell.Seconds() > math.MaxInt32 {
		return errors.New("--dwell must be whole seconds, as in 90s or 5m")
	}
	fence := &lbsv1.Fence{Id: c.ID, AreaCategory: c.AreaCategory, MoverCategory: c.MoverCategory, DwellS: int32(c.Dwell / time.Second)}
	c.Writes = true
	return withFences(ctx, &c.Flags, func(client lbsv1.FencesClient) error {
		response, err := client.UpsertFences(ctx, &lbsv1.UpsertFencesRequest{Fences: []*lbsv1.Fence{fence}})
		if err != nil {
			return err
		}
		for _, category := range response.EmptyCategories {
			fmt.Fprintf(os.Stderr, "No search finds anything in the category %q now.\n", category)
		}
		fmt.Println("The fence is set.")
		return nil
	})
}

type remove struct {
	target.Flags
	IDs []string `arg:"" name:"id" help:"Of the fences."`
}

func (c *remove) Run(ctx context.Context) error {
	c.Writes = true
	return withFences(ctx, &c.Flags, func(client lbsv1.FencesClient) error {
		response, err := client.DeleteFences(ctx, &lbsv1.DeleteFencesRequest{Ids: c.IDs})
		if err != nil {
			return err
		}
		for _, id := range response.Missing {
			fmt.Fprintf(os.Stderr, "There is no fence %q.\n", id)
		}
		fmt.Printf("Fences deleted: %d.\n", len(c.IDs)-len(response.Missing))
		return nil
	})
}

// Crossings is lbs crossings.
type Crossings struct {
	target.Flags
	After  string `placeholder:"CURSOR" help:"Start after this cursor, or with now at the end. Default: at the oldest that is kept."`
	Follow bool   `help:"Wait for more, until interrupted."`
	Datum  string `placeholder:"NAME" help:"Of the positions: wgs84 (default), gcj02 or bd09."`
}

// Run runs the command.
func (c *Crossings) Run(ctx context.Context) error {
	request := &lbsv1.ListCrossingsRequest{After: c.After, Datum: c.Datum}
	err := withFences(ctx, &c.Flags, func(client lbsv1.FencesClient) error {
		next := func() (*lbsv1.ListCrossingsResponse, error) { return client.ListCrossings(ctx, request) }
		if c.Follow {
			stream, err := client.WatchCrossings(ctx, request)
			if err != nil {
				return err
			}
			next = stream.Recv
		}
		for {
			page, err := next()
			if err != nil {
				return err
			}
			if err := present.JSONLines(os.Stdout, page.Crossings); err != nil {
				return err
			}
			request.After = page.Cursor
			if len(page.Crossings) == 0 && !c.Follow {
				return nil
			}
		}
	})
	if request.After != c.After {
		fmt.Fprintln(os.Stderr, "Go on with --after", request.After)
	}
	if c.Follow && ctx.Err() != nil {
		return nil
	}
	return err
}

package resourcecmd

import (
	"context"
	"fmt"

	"google.golang.org/grpc"

	"lbs/api/lbsv1"
	"lbs/cmd/lbs/internal/target"
)

type pairFlags struct {
	target.Flags
	First  string `arg:"" name:"id" help:"A resource's id."`
	Second string `arg:"" name:"other-id" help:"Another's."`
}

type verdictCall func(lbsv1.CatalogueClient, context.Context, *lbsv1.VerdictRequest, ...grpc.CallOption) (*lbsv1.VerdictResponse, error)

// give sends a verdict, and prints the places that the two are then in.
func (f *pairFlags) give(ctx context.Context, call verdictCall) error {
	f.Writes = true
	return f.WithServices(ctx, func(conn grpc.ClientConnInterface) error {
		response, err := call(lbsv1.NewCatalogueClient(conn), ctx, &lbsv1.VerdictRequest{Ids: []string{f.First, f.Second}})
		for _, join := range response.GetJoins() {
			fmt.Printf("One place: %q.\n", join.Ids)
		}
		return err
	})
}

// Join is lbs join.
type Join struct{ pairFlags }

// Run runs the command.
func (c *Join) Run(ctx context.Context) error {
	return c.give(ctx, lbsv1.CatalogueClient.JoinResources)
}

// Part is lbs part.
type Part struct{ pairFlags }

// Run runs the command.
func (c *Part) Run(ctx context.Context) error {
	err := c.give(ctx, lbsv1.CatalogueClient.PartResources)
	if err == nil {
		fmt.Printf("%q and %q are two places.\n", c.First, c.Second)
	}
	return err
}

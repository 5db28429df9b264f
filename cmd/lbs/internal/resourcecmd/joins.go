package resourcecmd

import (
	"context"
	"fmt"
	"slices"

	"google.golang.org/grpc"

	"lbs/api/lbsv1"
	"lbs/cmd/lbs/internal/target"
	"lbs/internal/layout/record"
)

type pairFlags struct {
	target.Flags
	First  string `arg:"" name:"id" help:"A resource's id."`
	Second string `arg:"" name:"other-id" help:"Another's."`
}

type verdictCall func(lbsv1.CatalogueClient, context.Context, *lbsv1.VerdictRequest, ...grpc.CallOption) (*lbsv1.VerdictResponse, error)

// give sends a verdict, and prints the places that the two are then in.
func (f *pairFlags) give(ctx context.Context, call verdictCall) (joins []*lbsv1.Join, err error) {
	f.Writes = true
	err = f.WithServices(ctx, func(conn grpc.ClientConnInterface) error {
		response, err := call(lbsv1.NewCatalogueClient(conn), ctx, &lbsv1.VerdictRequest{Ids: []string{f.First, f.Second}})
		joins = response.GetJoins()
		return err
	})
	for _, join := range joins {
		fmt.Printf("One place: %q.\n", join.Ids)
	}
	return joins, err
}

// Join is lbs join.
type Join struct{ pairFlags }

// Run runs the command.
func (c *Join) Run(ctx context.Context) error {
	joins, err := c.give(ctx, lbsv1.CatalogueClient.JoinResources)
	if err == nil && (len(joins) != 1 || !slices.Contains(joins[0].Ids, c.First) || !slices.Contains(joins[0].Ids, c.Second)) {
		return fmt.Errorf("the two stay apart: neither may be of a private category, and a place has at most %d records", record.MaxPlaceRecords)
	}
	return err
}

// Part is lbs part.
type Part struct{ pairFlags }

// Run runs the command.
func (c *Part) Run(ctx context.Context) error {
	_, err := c.give(ctx, lbsv1.CatalogueClient.PartResources)
	if err == nil {
		fmt.Printf("%q and %q are two places.\n", c.First, c.Second)
	}
	return err
}

package resourcecmd

import (
	"context"
	"fmt"
	"os"

	"lbs/api/lbsv1"
	"lbs/cmd/lbs/internal/present"
	"lbs/cmd/lbs/internal/target"
)

// Reserve is lbs reserve.
type Reserve struct {
	target.Flags
	BookingID string `required:"" placeholder:"ID" help:"Your own id for this booking. A repeat with it takes nothing more."`
	Room      string `placeholder:"TYPE" help:"The room type, as lbs near shows it."`
	CheckIn   string `required:"" placeholder:"DATE" help:"The first night, as in 2027-02-01."`
	CheckOut  string `required:"" placeholder:"DATE" help:"The date of leaving."`
	Units     int32  `placeholder:"N" help:"How many units to take. Default: 1."`
	Guests    int32  `placeholder:"N" help:"How many guests each unit must hold."`
	ID        string `arg:"" help:"Of the resource."`
}

// Run runs the command.
func (c *Reserve) Run(ctx context.Context) error {
	c.Writes = true
	return c.WithCatalogue(ctx, func(catalogue lbsv1.CatalogueClient) error {
		response, err := catalogue.Reserve(ctx, &lbsv1.ReserveRequest{
			BookingId: c.BookingID, Id: c.ID, Room: c.Room, CheckIn: c.CheckIn, CheckOut: c.CheckOut, Units: c.Units, Guests: c.Guests,
		})
		if err != nil {
			return err
		}
		return present.JSON(os.Stdout, response)
	})
}

// Release is lbs release.
type Release struct {
	target.Flags
	BookingID string `required:"" placeholder:"ID" help:"As it was given to lbs reserve."`
}

// Run runs the command.
func (c *Release) Run(ctx context.Context) error {
	c.Writes = true
	return c.WithCatalogue(ctx, func(catalogue lbsv1.CatalogueClient) error {
		_, err := catalogue.Release(ctx, &lbsv1.ReleaseRequest{BookingId: c.BookingID})
		if err == nil {
			fmt.Println("Released.")
		}
		return err
	})
}

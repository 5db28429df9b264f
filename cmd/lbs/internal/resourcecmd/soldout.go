package resourcecmd

import (
	"context"
	"fmt"
	"os"
	"strings"

	"lbs/api/lbsv1"
	"lbs/cmd/lbs/internal/present"
	"lbs/cmd/lbs/internal/target"
)

// SoldOut is lbs sold-out.
type SoldOut struct {
	target.Flags
	Bbox  string `placeholder:"W,S,E,N" help:"Only within this box."`
	Datum string `placeholder:"NAME" help:"Of the box and the positions: wgs84 (default), gcj02 or bd09."`
	K     int32  `short:"k" default:"100" help:"The most to list, up to 1,000."`
}

// Run runs the command.
func (c *SoldOut) Run(ctx context.Context) error {
	return c.WithCatalogue(ctx, func(catalogue lbsv1.CatalogueClient) error {
		response, err := catalogue.ListSoldOut(ctx, &lbsv1.ListSoldOutRequest{Bbox: c.Bbox, Datum: c.Datum, K: c.K})
		if err != nil {
			return err
		}
		fmt.Fprintf(os.Stderr, "Sold out: %d.\n", response.Total)
		return present.Resources(os.Stdout, response.Resources, strings.Fields("id name category lat lon"))
	})
}

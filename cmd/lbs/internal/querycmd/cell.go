package querycmd

import (
	"context"
	"os"

	"google.golang.org/grpc"

	"lbs/api/lbsv1"
	"lbs/cmd/lbs/internal/present"
	"lbs/cmd/lbs/internal/target"
)

// Cell is lbs cell.
type Cell struct {
	target.Flags
	Lat      float64 `required:"" placeholder:"DEGREES" help:"Latitude."`
	Lon      float64 `required:"" placeholder:"DEGREES" help:"Longitude."`
	Datum    string  `placeholder:"NAME" help:"Of the position and the results: wgs84 (default), gcj02 or bd09."`
	Category string  `placeholder:"NAME" help:"Whose tiling to look in. Default: that of all categories."`
	Output   string  `enum:"table,json" default:"table" help:"table, with the top of each list, or json."`
}

// Run runs the command.
func (c *Cell) Run(ctx context.Context) error {
	return c.WithServices(ctx, func(conn grpc.ClientConnInterface) error {
		cell, err := lbsv1.NewSearchClient(conn).GetCell(ctx, &lbsv1.GetCellRequest{Lat: &c.Lat, Lon: &c.Lon, Datum: c.Datum, Category: c.Category})
		if err != nil {
			return err
		}
		if c.Output == "json" {
			return present.JSON(os.Stdout, cell)
		}
		return present.Cell(os.Stdout, cell)
	})
}

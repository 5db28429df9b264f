package querycmd

import (
	"context"
	"os"

	"google.golang.org/grpc"

	"lbs/api/lbsv1"
	"lbs/cmd/lbs/internal/present"
	"lbs/cmd/lbs/internal/target"
)

// Suggest is lbs suggest.
type Suggest struct {
	target.Flags
	Q      string   `short:"q" required:"" placeholder:"TEXT" help:"What has been typed so far."`
	Lat    *float64 `placeholder:"DEGREES" help:"Latitude."`
	Lon    *float64 `placeholder:"DEGREES" help:"Longitude."`
	Datum  string   `placeholder:"NAME" help:"Of the position and the places: wgs84 (default), gcj02 or bd09."`
	K      int32    `short:"k" placeholder:"N" help:"How many suggestions, at most 20. Default: 6."`
	Lang   string   `placeholder:"TAG" help:"Name places in this language, as in en or zh-TW."`
	Fields []string `placeholder:"NAME" help:"Only these fields of each place, as in id,name."`
	Output string   `enum:"table,json" default:"table" help:"table or json."`
}

// Run runs the command.
func (c *Suggest) Run(ctx context.Context) error {
	request := &lbsv1.SuggestRequest{Q: c.Q, Lat: c.Lat, Lon: c.Lon, Datum: c.Datum, K: c.K, Lang: c.Lang, Fields: c.Fields}
	return c.WithServices(ctx, func(conn grpc.ClientConnInterface) error {
		response, err := lbsv1.NewSearchClient(conn).Suggest(ctx, request)
		switch {
		case err != nil:
			return err
		case c.Output == "json":
			return present.JSON(os.Stdout, response)
		}
		return present.Suggestions(os.Stdout, response)
	})
}

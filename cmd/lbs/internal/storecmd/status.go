// Package storecmd holds the commands that look after a whole store.
package storecmd

import (
	"context"
	"os"

	"lbs/api/lbsv1"
	"lbs/cmd/lbs/internal/present"
	"lbs/cmd/lbs/internal/target"
)

// Status is lbs status.
type Status struct {
	target.Flags
	Output string `enum:"table,json" default:"table" help:"table or json."`
}

// Run runs the command.
func (c *Status) Run(ctx context.Context) error {
	return c.WithCatalogue(ctx, func(catalogue lbsv1.CatalogueClient) error {
		status, err := catalogue.GetStatus(ctx, new(lbsv1.GetStatusRequest))
		if err != nil {
			return err
		}
		if c.Server == "" {
			status.Format = int32(c.StoredFormat) // The answer may be that of an upgraded copy.
		}
		if c.Output == "json" {
			return present.JSON(os.Stdout, status)
		}
		return present.Status(os.Stdout, status)
	})
}

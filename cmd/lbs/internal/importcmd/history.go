package importcmd

import (
	"context"
	"os"

	"lbs/api/lbsv1"
	"lbs/cmd/lbs/internal/present"
	"lbs/cmd/lbs/internal/target"
)

// History is lbs history.
type History struct {
	target.Flags
	Output string `enum:"table,json" default:"table" help:"table or json."`
}

// Run runs the command.
func (c *History) Run(ctx context.Context) error {
	return c.WithCatalogue(ctx, func(catalogue lbsv1.CatalogueClient) error {
		history, err := catalogue.ListImports(ctx, new(lbsv1.ListImportsRequest))
		if err != nil {
			return err
		}
		if c.Output == "json" {
			return present.JSON(os.Stdout, history)
		}
		return present.History(os.Stdout, history.Imports)
	})
}

// Undo is lbs undo.
type Undo struct {
	target.Flags
	Number int32 `arg:"" optional:"" help:"From lbs history. By default the last import that has not been undone."`
}

// Run runs the command.
func (c *Undo) Run(ctx context.Context) error {
	c.Writes = true
	return c.WithCatalogue(ctx, func(catalogue lbsv1.CatalogueClient) error {
		response, err := catalogue.UndoImport(ctx, &lbsv1.UndoImportRequest{Number: c.Number})
		if err != nil {
			return err
		}
		return present.Undo(os.Stdout, response)
	})
}

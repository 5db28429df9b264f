// Package importcmd holds lbs import.
package importcmd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"lbs/api/lbsv1"
	"lbs/cmd/lbs/internal/present"
	"lbs/cmd/lbs/internal/refreshcmd"
	"lbs/cmd/lbs/internal/target"
	"lbs/index/resource"
	"lbs/index/store"
	"lbs/refresh/exchange/input"
	"lbs/refresh/exchange/reconcile"
	"lbs/refresh/exchange/sqlsource"
)

// Import is lbs import.
type Import struct {
	Resources importResourcesCommand `cmd:"" help:"Add or replace resources. A bad row changes nothing."`
	Calendar  importCalendarCommand  `cmd:"" help:"Set the prices and units of nights. A bad row changes nothing."`
	Events    importEventsCommand    `cmd:"" help:"Add logs of what people did. A bad row changes nothing."`
	Tags      importTagsCommand      `cmd:"" help:"Add labels that other systems have put on people."`
}

type importResourcesCommand struct {
	target.Flags
	ReaderFlags
	sqlFlags
	refreshcmd.QualityFlags
	refreshcmd.DelegateFlags
	Merge   bool     `help:"Change only what each row has a value for. A row with an id then needs no position."`
	Replace bool     `help:"Also remove the resources that the rows lack: all, or those of --source and --category."`
	Force   bool     `help:"Import even if that removes, moves, recategorises or blanks over a fifth of the stored resources that it touches."`
	DryRun  bool     `help:"Show the mapping, the first rows and what would change in the store, and store nothing."`
	Files   []string `arg:"" optional:"" name:"file" help:"Files to read; - is standard input."`
}

func (c *importResourcesCommand) Run(ctx context.Context) error {
	if err := c.CheckTarget(&c.Flags); err != nil {
		return err
	}
	if c.Delegate && slices.Contains(c.Files, "-") {
		return errors.New("with --delegate the scheduler has standard input: give a file")
	}
	options := c.importOptions()
	options.Refresh = c.Request()
	options.Merge = c.Merge
	options.Replace = c.Replace
	options.Force = c.Force
	reading := c.Options()
	reading.RatingMax = c.RatingMax
	reading.Merge = c.Merge

	from, err := filesOrQuery(&c.sqlFlags, rows[resource.Resource]{input.Resources, c.Files, reading}, sqlsource.New)
	if err != nil {
		return err
	}
	if c.DryRun {
		return foresee(ctx, &c.Flags, from, options)
	}
	return c.withImportDestination(ctx, func(to destination) error {
		return withWatermark(ctx, from, to, c.Replace, func() error { return importResources(ctx, from, to, options) })
	})
}

func (c *importResourcesCommand) withImportDestination(ctx context.Context, use func(destination) error) error {
	if !c.Delegate {
		return withDestination(ctx, &c.Flags, use)
	}
	return c.WithStore(ctx, true, func(s store.Store) error {
		return withStoreDestination(s, c.StageOptions(present.NewStages()), use)
	})
}

// importOptions returns what the flags for reading imply.
func (f *ReaderFlags) importOptions() *lbsv1.ImportOptions {
	return &lbsv1.ImportOptions{
		SkipConflicts: f.SkipBad, ReplaceCategory: f.Category, ReplacePrefix: input.SourcePrefix(f.Source),
	}
}

func importResources(ctx context.Context, from readable[resource.Resource], to destination, options *lbsv1.ImportOptions) error {
	skipped := 0
	ids := reconcile.IDs{Lookup: to.lookUp}
	report, err := to.importResources(ctx, ids.Settle(ctx, func(add func(reconcile.Row) error) (err error) {
		if skipped, err = readAll(ctx, from, add); err != nil {
			return err
		}
		return checkSkipped(skipped, options)
	}), options)
	if err != nil {
		return err
	}
	present.Skipped(os.Stdout, skipped)
	present.IDs(os.Stdout, &ids)
	return present.Refresh(os.Stdout, report)
}

// checkSkipped keeps a bad row from costing its resource, whose id it may not even show.
func checkSkipped(skipped int, options *lbsv1.ImportOptions) error {
	if skipped == 0 || !options.Replace || options.Force {
		return nil
	}
	return fmt.Errorf("--replace would remove the resources of the skipped rows (%d): mend those, or use --force", skipped)
}

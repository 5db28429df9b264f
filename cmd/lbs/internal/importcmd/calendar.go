package importcmd

import (
	"context"
	"os"

	"lbs/cmd/lbs/internal/present"
	"lbs/cmd/lbs/internal/target"
	"lbs/index/resource"
	"lbs/refresh"
	"lbs/refresh/exchange/input"
	"lbs/refresh/exchange/sqlsource"
)

type importCalendarCommand struct {
	target.Flags
	ReaderFlags
	sqlFlags
	DryRun bool     `help:"Show the mapping and the first rows, and store nothing."`
	Files  []string `arg:"" optional:"" name:"file" help:"Files to read; - is standard input."`
}

func (c *importCalendarCommand) Run(ctx context.Context) error {
	from, err := filesOrQuery(&c.sqlFlags, rows[resource.Night]{input.Nights, c.Files, c.Options()}, sqlsource.NewNights)
	if err != nil {
		return err
	}
	if c.DryRun {
		return dryRun(ctx, from, present.NightPreview())
	}
	return withDestination(ctx, &c.Flags, func(to destination) error {
		return withWatermark(ctx, from, to, false, func() error { return c.importNights(ctx, from, to) })
	})
}

func (c *importCalendarCommand) importNights(ctx context.Context, from readable[resource.Night], to destination) error {
	skipped := 0
	report, err := to.importCalendar(ctx, func(add func(refresh.NightRow) error) (err error) {
		skipped, err = readAll(ctx, from, func(row input.Row[resource.Night]) error {
			return add(refresh.NightRow{Night: row.Value, File: row.File, Line: row.Line})
		})
		return err
	}, c.importOptions())
	if err != nil {
		return err
	}
	present.Skipped(os.Stdout, skipped)
	return present.Refresh(os.Stdout, report)
}

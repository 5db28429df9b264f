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
	fromSQL, err := c.fromSQL(c.Files)
	if err != nil {
		return err
	}
	var from readable[resource.Night] = rows[resource.Night]{input.Nights, c.Files, c.Options()}
	q := new(query[resource.Night])
	if fromSQL {
		if q.source, err = sqlsource.NewNights(c.sqlOptions(c.Options())); err != nil {
			return err
		}
		from = q
	}
	if c.DryRun {
		return dryRun(ctx, from, present.NightPreview())
	}
	return withDestination(ctx, &c.Flags, func(to destination) error {
		run := func() error { return c.importNights(ctx, from, to) }
		if c.Watermark == "" {
			return run()
		}
		return q.importNew(ctx, to, false, run)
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

// Package reportcmd holds the commands that say how good the answers are: report and evaluate.
package reportcmd

import (
	"context"
	"fmt"
	"os"

	"google.golang.org/grpc"

	"lbs/api/lbsv1"
	"lbs/cmd/lbs/internal/present"
	"lbs/cmd/lbs/internal/target"
)

// DaysFlags choose days of the query log.
type DaysFlags struct {
	From     string `placeholder:"DAY" help:"The first day, as in 2024-01-31 (default: six days before the last)."`
	To       string `placeholder:"DAY" help:"The last day (default: today)."`
	Timezone string `placeholder:"NAME" help:"Where days begin, such as Asia/Shanghai (default UTC)."`
}

// Days returns them as a request takes them.
func (f *DaysFlags) Days() *lbsv1.Days {
	return &lbsv1.Days{From: f.From, To: f.To, Timezone: f.Timezone}
}

// Report is lbs report.
type Report struct {
	target.Flags
	DaysFlags
	By            []string `enum:"day,sort,category,variant" default:"day,sort,category,variant" help:"What to split by."`
	EmptySearches bool     `help:"List the commonest searches that found nothing instead. The server needs --log-typed."`
	Output        string   `enum:"table,json,csv" default:"table" help:"table, json or csv."`
}

// Run runs the command.
func (c *Report) Run(ctx context.Context) error {
	return c.WithServices(ctx, func(conn grpc.ClientConnInterface) error {
		report, err := lbsv1.NewReportsClient(conn).GetReport(ctx, &lbsv1.GetReportRequest{Days: c.Days(), By: c.By, EmptySearches: c.EmptySearches})
		for _, warning := range report.GetWarnings() {
			fmt.Fprintln(os.Stderr, "warning:", warning)
		}
		switch {
		case err != nil:
			return err
		case c.Output == "json":
			return present.JSON(os.Stdout, report)
		case c.EmptySearches:
			return present.EmptySearches(os.Stdout, report.EmptySearches, c.Output == "csv")
		case c.Output == "csv":
			return present.ReportCSV(os.Stdout, report, c.By)
		}
		return present.Report(os.Stdout, report, c.By)
	})
}

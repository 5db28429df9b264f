package present

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strconv"

	"lbs/api/lbsv1"
	"lbs/refresh/exchange/csvcell"
)

// groupOf returns a row's values of the dimensions that a report is split by.
func groupOf(row *lbsv1.ReportRow, by []string) (cells []string) {
	values := map[string]string{"day": row.Day, "sort": row.Sort, "category": row.Category, "variant": row.Variant}
	for _, name := range by {
		cells = append(cells, values[name])
	}
	return cells
}

// Report writes each rate with its 95% confidence interval.
func Report(w io.Writer, report *lbsv1.GetReportResponse, by []string) error {
	if len(report.Rows) == 0 {
		_, err := fmt.Fprintln(w, "No requests were logged on those days. lbs serve logs them, unless it is given --no-query-log; lbs demo does not.")
		return err
	}
	rows := [][]string{slices.Concat(by, []string{"requests", "empty (95% interval)", "click-through", "conversion", "people", "revenue", "click rank"})}
	anyPromoted := slices.ContainsFunc(report.Rows, func(row *lbsv1.ReportRow) bool { return row.Promoted.GetRequests() > 0 })
	if anyPromoted {
		rows[0] = append(rows[0], "promoted: requests", "clicked", "converted", "revenue")
	}
	for _, row := range report.Rows {
		cells := groupOf(&lbsv1.ReportRow{Day: row.Day, Sort: row.Sort, Category: cmp.Or(row.Category, "(all)"), Variant: cmp.Or(row.Variant, "-")}, by)
		cells = append(cells, number(row.Requests))
		for _, r := range []*lbsv1.Rate{row.Empty, row.ClickThrough, row.Conversion} {
			cells = append(cells, fmt.Sprintf("%.2f%% (%.2f–%.2f)", 100*r.GetRate(), 100*r.GetLow(), 100*r.GetHigh()))
		}
		cells = append(cells, outcomeCells(row)...)
		if anyPromoted {
			cells = append(cells, promotedCells(row.Promoted)...)
		}
		rows = append(rows, cells)
	}
	if err := Table(w, rows); err != nil || len(report.Variants) == 0 {
		return err
	}
	fmt.Fprintln(w)
	return variants(w, report.Variants)
}

func promotedCells(p *lbsv1.PromotedFigures) []string {
	return []string{number(p.GetRequests()), number(p.GetClicked()), number(p.GetConverted()), number(p.GetRevenue())}
}

func outcomeCells(row *lbsv1.ReportRow) []string {
	rank := "-"
	if row.MeanClickRank > 0 {
		rank = fmt.Sprintf("%.1f", row.MeanClickRank)
	}
	return []string{number(row.People), fmt.Sprintf("%.2f", row.Revenue), rank}
}

func variants(w io.Writer, comparisons []*lbsv1.VariantComparison) error {
	rows := [][]string{{"variant", "against", "requests", "people", "revenue", "click rank", "click-through lift (95% interval)", "conversion lift", "revenue lift"}}
	for _, c := range comparisons {
		cells := append([]string{c.Figures.GetVariant(), cmp.Or(c.Control, "-"), number(c.Figures.GetRequests())}, outcomeCells(c.Figures)...)
		for _, lift := range []*lbsv1.Estimate{c.ClickThroughLift, c.ConversionLift, c.RevenueLift} {
			cell := "-"
			if lift != nil {
				cell = fmt.Sprintf("%+.1f%% (%+.1f to %+.1f)", 100*lift.Value, 100*lift.Low, 100*lift.High)
			}
			cells = append(cells, cell)
		}
		rows = append(rows, cells)
	}
	return Table(w, rows)
}

// ReportCSV writes each rate as its count, its value and the ends of its interval.
func ReportCSV(w io.Writer, report *lbsv1.GetReportResponse, by []string) error {
	header := slices.Concat(by, []string{"requests"})
	for _, name := range []string{"empty", "click_through", "conversion"} {
		header = append(header, name+"_count", name+"_rate", name+"_low", name+"_high")
	}
	header = append(header, "people", "revenue", "mean_click_rank")
	rows := [][]string{append(header, "promoted_requests", "promoted_clicked", "promoted_converted", "promoted_revenue")}
	for _, row := range report.Rows {
		var cells []string
		for _, text := range groupOf(row, by) {
			cells = append(cells, csvcell.Write(text))
		}
		cells = append(cells, number(row.Requests))
		for _, r := range []*lbsv1.Rate{row.Empty, row.ClickThrough, row.Conversion} {
			cells = append(cells, number(r.GetCount()), number(r.GetRate()), number(r.GetLow()), number(r.GetHigh()))
		}
		cells = append(cells, number(row.People), number(row.Revenue), number(row.MeanClickRank))
		rows = append(rows, append(cells, promotedCells(row.Promoted)...))
	}
	return csv.NewWriter(w).WriteAll(rows)
}

func number(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

// EmptySearches writes what people typed in vain. It is folded, and so has nothing that a terminal or a spreadsheet would obey.
func EmptySearches(w io.Writer, searches []*lbsv1.EmptySearch, asCSV bool) error {
	rows := [][]string{{"requests", "q"}}
	for _, s := range searches {
		rows = append(rows, []string{number(s.Requests), s.Q})
	}
	switch {
	case asCSV:
		return csv.NewWriter(w).WriteAll(rows)
	case len(searches) == 0:
		_, err := fmt.Fprintln(w, "None. A search is listed if lbs serve had --log-typed, and it found nothing for at least --min-people distinct ids.")
		return err
	}
	return Table(w, rows)
}

package service

import (
	"context"
	"slices"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/timestamppb"

	"lbs/api/analytics/querylog"
	"lbs/api/internal/parts"
	"lbs/api/lbsv1"
	"lbs/grid"
	"lbs/index/resource"
	"lbs/refresh/exchange/input"
)

const (
	defaultReportDays = 7
	maxReportDays     = 366
	// flushPatience is how long a report waits for this server's latest requests.
	flushPatience = time.Second
)

var reportDimensions = []string{"day", "sort", "category", "variant"}

func (r *Reports) GetReport(ctx context.Context, request *lbsv1.GetReportRequest) (*lbsv1.GetReportResponse, error) {
	from, until, err := spanOf(request.Days)
	if err != nil {
		return nil, err
	}
	for _, name := range request.By {
		if !slices.Contains(reportDimensions, name) {
			return nil, resource.Invalid("by", "%.40q is not day, sort, category or variant", name)
		}
	}
	by := func(name string) bool { return len(request.By) == 0 || slices.Contains(request.By, name) }
	report, err := r.current(ctx).Report(ctx, from, until, func(g querylog.Group) querylog.Group {
		return querylog.Group{
			Day: onlyIf(by("day"), g.Day), Sort: onlyIf(by("sort"), g.Sort),
			Category: onlyIf(by("category"), g.Category), Variant: onlyIf(by("variant"), g.Variant),
		}
	})
	response := &lbsv1.GetReportResponse{Warnings: report.Warnings}
	for i, line := range report.Lines {
		row := rowMessage(&report.Lines[i])
		row.Sort = onlyIf(by("sort"), strings.ToLower(lbsv1.Sort(line.Sort).String()))
		response.Rows = append(response.Rows, row)
	}
	for _, c := range report.Variants {
		response.Variants = append(response.Variants, &lbsv1.VariantComparison{
			Figures: rowMessage(&c.Line), Control: c.Control,
			ClickThroughLift: liftMessage(c.ClickLift), ConversionLift: liftMessage(c.ConversionLift), RevenueLift: liftMessage(c.RevenueLift),
		})
	}
	if err == nil && request.EmptySearches {
		response.EmptySearches, err = r.emptySearches(ctx, from, until)
	}
	return response, err
}

func (r *Reports) emptySearches(ctx context.Context, from, until time.Time) (messages []*lbsv1.EmptySearch, err error) {
	searches, err := r.Log.stored.EmptySearches(ctx, from, until)
	for _, s := range searches {
		messages = append(messages, &lbsv1.EmptySearch{Q: s.Text, Requests: float64(s.Requests)})
	}
	return messages, err
}

// rowMessage leaves out the sort.
func rowMessage(line *querylog.Line) *lbsv1.ReportRow {
	return &lbsv1.ReportRow{
		Day: line.Day, Category: line.Category, Variant: line.Variant, Requests: float64(line.Requests),
		Empty: rateMessage(line.Empty), ClickThrough: rateMessage(line.Clicked), Conversion: rateMessage(line.Converted),
		People: float64(line.People), Revenue: line.Revenue, MeanClickRank: line.MeanClickRank,
		Promoted: &lbsv1.PromotedFigures{
			Requests: line.Promoted.Requests, Clicked: line.Promoted.Clicked, Converted: line.Promoted.Converted, Revenue: line.Promoted.Revenue,
		},
	}
}

func liftMessage(lift *querylog.Lift) *lbsv1.Estimate {
	if lift == nil {
		return nil
	}
	return &lbsv1.Estimate{Value: lift.Value, Low: lift.Low, High: lift.High}
}

func onlyIf[T any](wanted bool, value T) (kept T) {
	if wanted {
		return value
	}
	return kept
}

func rateMessage(r querylog.Rate) *lbsv1.Rate {
	return &lbsv1.Rate{Count: float64(r.Count), Rate: r.Value, Low: r.Low, High: r.High}
}

// current returns the log, after sending it what this server has buffered.
func (r *Reports) current(ctx context.Context) *querylog.Log {
	if buffer := r.Log.buffer; buffer != nil {
		ctx, cancel := context.WithTimeout(ctx, flushPatience)
		defer cancel()
		_ = buffer.Flush(ctx) // The buffer keeps trying, and what is stored can still be read.
	}
	return r.Log.stored
}

func (r *Reports) ExportQueries(request *lbsv1.ExportQueriesRequest, stream grpc.ServerStreamingServer[lbsv1.ExportQueriesResponse]) error {
	from, until, err := spanOf(request.Days)
	if err != nil {
		return err
	}
	ctx := stream.Context()
	out := parts.NewWriter(func(some []*lbsv1.LoggedQuery) error {
		return stream.Send(&lbsv1.ExportQueriesResponse{Queries: some})
	})
	return out.Close(r.current(ctx).Each(ctx, from, until, func(logged querylog.Request) error { return out.Add(loggedMessage(logged)) }))
}

func loggedMessage(r querylog.Request) *lbsv1.LoggedQuery {
	message := &lbsv1.LoggedQuery{
		RequestId: r.ID.String(), Time: timestamppb.New(r.ID.Time()), Erased: r.Erased, Q: r.Typed,
		Category: r.Category, Sort: lbsv1.Sort(r.Asked), Algorithm: lbsv1.Sort(r.Served), Variant: r.Variant,
		Generation: r.Generation, LaterPage: r.LaterPage, Stale: r.Stale, Clicked: r.Clicked, Converted: r.Converted,
	}
	for _, rank := range r.Promoted {
		message.PromotedRanks = append(message.PromotedRanks, int32(rank))
	}
	if r.Erased {
		return message
	}
	message.Cell = r.Cell.Prefix(grid.CellBits).String()
	for _, id := range r.Results {
		message.Results = append(message.Results, string(id))
	}
	return message
}

// spanOf returns when the first day begins and the last one ends.
func spanOf(days *lbsv1.Days) (from, until time.Time, err error) {
	zone, err := input.Zone(days.GetTimezone())
	if err != nil {
		return from, until, resource.Invalid("timezone", "%.40q is neither a name such as Asia/Shanghai nor an offset such as +08:00", days.GetTimezone())
	}
	// Days are counted in UTC, where each has a midnight.
	day := func(field, text string, otherwise time.Time) (time.Time, error) {
		if text == "" {
			text = otherwise.Format(time.DateOnly)
		}
		date, err := time.Parse(time.DateOnly, text)
		if err != nil {
			err = resource.Invalid(field, "%.40q is not a day such as 2024-01-31", text)
		}
		return date, err
	}
	last, err := day("to", days.GetTo(), time.Now().In(zone))
	if err != nil {
		return from, until, err
	}
	next := last.AddDate(0, 0, 1)
	first, err := day("from", days.GetFrom(), next.AddDate(0, 0, -defaultReportDays))
	if err == nil && (first.After(last) || first.AddDate(0, 0, maxReportDays).Before(next)) {
		err = resource.Invalid("from", "must be at most %d days before the last day, %s, and not after it", maxReportDays-1, last.Format(time.DateOnly))
	}
	return startOfDay(first, zone), startOfDay(next, zone), err
}

// startOfDay returns the first moment of a date in a zone, whose clocks may skip midnight.
func startOfDay(date time.Time, zone *time.Location) time.Time {
	start := time.Date(date.Year(), date.Month(), date.Day(), 0, 0, 0, 0, zone)
	if start.Day() != date.Day() {
		_, start = start.ZoneBounds()
	}
	return start
}

package bench

import (
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"

	"lbs/bench/internal/catalogue"
	"lbs/bench/internal/workload"
	"lbs/grid"
	"lbs/index/resource"
	"lbs/internal/text/words"
	"lbs/refresh/exchange/input"
)

// The columns of the files that Generate writes and the harness reads.
var (
	queryColumns    = []string{"lat", "lon", "category", "user_id"}
	eventColumns    = []string{"time", "user_id", "device_id", "session_id", "resource_id", "page", "type", "amount"}
	typedColumns    = []string{"kind", "q", "lat", "lon", "id"}
	calendarColumns = []string{"id", "date", "price", "units"}
	// roomColumns are those of a calendar with several room types.
	roomColumns = []string{"id", "date", "price", "units", "room"}
)

func readResources(ctx context.Context, paths []string, add func(*resource.Resource) error) error {
	for row, err := range input.Resources(paths, input.Options{}).All() {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if err := add(&row.Value); err != nil {
			return err
		}
	}
	return nil
}

// readPlaces reads a file of positions as one of resources, in any format that import takes.
func readPlaces(ctx context.Context, path string) (places []workload.Place, err error) {
	err = readResources(ctx, []string{path}, func(r *resource.Resource) error {
		places = append(places, workload.Place{Position: r.Position, Category: r.Category, User: r.Attributes["user_id"]})
		return nil
	})
	if err == nil && len(places) == 0 {
		err = fmt.Errorf("%s has no rows", path)
	}
	return places, err
}

func readTyped(ctx context.Context, path string) (all []workload.Typed, err error) {
	err = readRows(ctx, path, [][]string{typedColumns}, func(row []string) error {
		lat, latErr := strconv.ParseFloat(row[2], 64)
		lon, lonErr := strconv.ParseFloat(row[3], 64)
		position, err := grid.NewPoint(lat, lon)
		// Punctuation alone is no search.
		if !words.IsBlank(row[1]) {
			all = append(all, workload.Typed{Text: row[1], Position: position, Meant: row[4]})
		}
		return cmp.Or(latErr, lonErr, err)
	})
	return all, err
}

func readCalendar(ctx context.Context, path string) (calendar catalogue.Calendar, err error) {
	err = readRows(ctx, path, [][]string{calendarColumns, roomColumns}, func(row []string) error {
		date, dateErr := resource.ParseDate(row[1])
		price, priceErr := strconv.ParseFloat(row[2], 64)
		units, unitsErr := strconv.Atoi(row[3])
		if err := cmp.Or(dateErr, priceErr, unitsErr); err != nil {
			return err
		}
		room := ""
		if len(row) == len(roomColumns) {
			room = row[4]
		}
		return calendar.Add(row[0], room, date, price, units)
	})
	return calendar, err
}

// readRows reads a CSV file whose columns are exactly one of some lists.
func readRows(ctx context.Context, path string, headers [][]string, take func(row []string) error) (err error) {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	rows := csv.NewReader(file)
	rows.ReuseRecord = true
	header, err := rows.Read()
	if err != nil || !slices.ContainsFunc(headers, func(columns []string) bool { return slices.Equal(header, columns) }) {
		return fmt.Errorf("%s must be CSV with one of the headers %v; it begins with %.40q", path, headers, header)
	}
	for ctx.Err() == nil {
		row, err := rows.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		if err := take(row); err != nil {
			line, _ := rows.FieldPos(0)
			return fmt.Errorf("%s, line %d: %w", path, line, err)
		}
	}
	return ctx.Err()
}

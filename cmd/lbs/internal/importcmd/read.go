package importcmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"lbs/cmd/lbs/internal/present"
	"lbs/grid/datum"
	"lbs/refresh/exchange/input"
)

// ReaderFlags say how to read files.
type ReaderFlags struct {
	Map       map[string]string `group:"Reading files" mapsep:"," placeholder:"FIELD=COLUMN" help:"Take a field from a column, as in lat=纬度. FIELD= leaves it unset."`
	Category  string            `group:"Reading files" placeholder:"NAME" help:"The category of resources whose file gives none."`
	Source    string            `group:"Reading files" placeholder:"NAME" help:"Who supplies the resources. Their ids become NAME:id, and --replace removes no others."`
	Datum     datum.Datum       `group:"Reading files" default:"wgs84" help:"Of the file's positions: wgs84, gcj02 or bd09."`
	Encoding  string            `group:"Reading files" placeholder:"NAME" help:"Of text that is not UTF-8, such as gb18030."`
	Timezone  string            `group:"Reading files" placeholder:"NAME" help:"Of times that give none, such as Asia/Shanghai (default UTC)."`
	SkipBad   bool              `group:"Reading files" help:"Leave out bad rows, and count them."`
	Format    string            `group:"Reading files" placeholder:"NAME" help:"csv, tsv, hive, xlsx, json, jsonl, geojson, parquet or nginx (default: told from the content)."`
	Columns   []string          `group:"Reading files" placeholder:"NAME" help:"The columns of a file that has no header, in order."`
	Sheet     string            `group:"Reading files" placeholder:"NAME" help:"Of a workbook (default: the one that has the columns)."`
	Records   string            `group:"Reading files" placeholder:"NAME" help:"The list of records in a JSON object, as in data.hotels (default: the one that has the fields)."`
	PairOrder string            `group:"Reading files" placeholder:"ORDER" help:"Of a position in one column, where the file leaves it open: lat,lon or lon,lat."`
	DateOrder string            `group:"Reading files" placeholder:"ORDER" help:"Of dates such as 01/02/2024, where the file leaves it open: dmy, mdy or ymd."`
	Decimal   string            `group:"Reading files" placeholder:"MARK" help:"The decimal mark in numbers such as 1,234, where the file leaves it open: point or comma."`
}

// Options returns the flags as the reader takes them.
func (f *ReaderFlags) Options() input.Options {
	return input.Options{
		Map: f.Map, Category: f.Category, Datum: f.Datum, Encoding: f.Encoding, Timezone: f.Timezone, SkipBad: f.SkipBad,
		Format: f.Format, Columns: f.Columns, Sheet: f.Sheet, PairOrder: f.PairOrder, DateOrder: f.DateOrder, Decimal: f.Decimal,
		Source: f.Source, Records: f.Records,
	}
}

// readable is files or a query.
type readable[T any] interface {
	// Read calls visit with every row, and says how they were read even if that failed.
	Read(ctx context.Context, visit func(input.Row[T]) error) ([]*input.Report, error)
}

// readAll calls visit with every row, then says on standard error how they were read.
func readAll[T any](ctx context.Context, from readable[T], visit func(input.Row[T]) error) (skipped int, err error) {
	reports, err := from.Read(ctx, visit)
	for _, report := range reports {
		fmt.Fprint(present.WithFlags(os.Stderr), report)
		skipped += report.Skipped
	}
	return skipped, err
}

// dryRun reads every row, and shows how instead of storing any.
func dryRun[T any](ctx context.Context, from readable[T], preview *present.Preview[T]) error {
	reports, err := from.Read(ctx, func(row input.Row[T]) error {
		preview.Add(row)
		return nil
	})
	return errors.Join(preview.Write(os.Stdout, reports), err)
}

// rows is some files and how to read them, as input.Resources, Events or Tags.
type rows[T any] struct {
	open    func([]string, input.Options) *input.Reader[T]
	files   []string
	options input.Options
}

func (r rows[T]) Read(ctx context.Context, visit func(input.Row[T]) error) ([]*input.Report, error) {
	bar := present.NewBar("read", input.Size(r.files), true)
	defer bar.Finish()
	r.options.Progress = bar.Add
	reader := r.open(r.files, r.options)
	for row, err := range reader.All() {
		if fault, ok := errors.AsType[*input.Error](err); ok && fault.Skippable {
			err = fmt.Errorf("%w\n--skip-bad leaves out such rows and takes the rest", err)
		} else if err == nil {
			err = cmp.Or(visit(row), ctx.Err())
		}
		if err != nil {
			return reader.Reports(), err
		}
	}
	return reader.Reports(), nil
}

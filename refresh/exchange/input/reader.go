package input

import (
	"errors"
	"fmt"
	"io"
	"iter"

	"lbs/grid/datum"
	"lbs/index/event"
	"lbs/index/resource"
	"lbs/refresh/exchange/input/internal/format"
)

// Row is a value and where it came from. The caller may keep it.
type Row[T any] struct {
	Value T
	File  string
	Line  int // in a workbook or a Parquet file, the row's number
	Notes
}

// Notes is what a row says about a resource that the resource cannot hold.
type Notes struct {
	// MadeUpID is set if the row has no id. Another row may then have been given the same one.
	MadeUpID bool
	// Former is set if format 1 gave the row another id.
	Former *Former
	// StatesAvailability tells a row that says that it is available from one that does not say.
	StatesAvailability bool
	// StatesRatingCount likewise tells a count of 0 from an empty cell.
	StatesRatingCount bool
	// Unplaced is set if the row has no position, which only Options.Merge allows.
	Unplaced bool
}

// Reader streams the rows of some files, in constant memory. It is not safe
// for concurrent use.
type Reader[T any] struct {
	kind    *kind[T]
	paths   []string
	options Options
	reports []*Report
}

// Resources reads resources, each of them valid. The path "-" is standard input.
func Resources(paths []string, options Options) *Reader[resource.Resource] {
	return &Reader[resource.Resource]{kind: resources, paths: paths, options: options}
}

// Events reads events, each of them valid. Some may be Anonymous.
func Events(paths []string, options Options) *Reader[event.Event] {
	return &Reader[event.Event]{kind: events, paths: paths, options: options}
}

// Tags reads the labels that another system has put on people.
func Tags(paths []string, options Options) *Reader[event.Tag] {
	return &Reader[event.Tag]{kind: tags, paths: paths, options: options}
}

// All reads the files in turn, and stops after yielding an error. A later row
// can show that earlier ones were misread, so commit nothing before the end.
func (r *Reader[T]) All() iter.Seq2[Row[T], error] {
	return func(yield func(Row[T], error) bool) {
		r.reports = nil
		for _, path := range r.paths {
			mapper, err := newMapper(r.kind, r.options)
			if err == nil {
				err = r.readFile(path, mapper, yield)
			}
			if err != nil {
				if !errors.Is(err, errStopped) {
					yield(Row[T]{}, err)
				}
				return
			}
		}
	}
}

// Reports describes each file that All has begun to read.
func (r *Reader[T]) Reports() []*Report { return r.reports }

var errStopped = errors.New("the caller wants no more rows")

func (r *Reader[T]) readFile(path string, mapper *Mapper[T], yield func(Row[T], error) bool) error {
	file, err := openFile(path, r.options.Stdin)
	if err != nil {
		return err
	}
	defer file.close()
	report := mapper.report
	report.File = file.name
	metered := &meter{file: file, report: r.options.Progress}
	mapper.scan = func(visit func(*format.Record) bool) { r.scan(file, mapper.scout(), visit) }
	mapper.lookAhead = func(settled func() bool) { r.survey(file, mapper.scout(), settled) }
	source, err := r.openSource(metered, file.size, mapper)
	if err != nil {
		return locate(file.name, 0, err)
	}
	defer source.Close() //nolint:errcheck // nothing was written
	r.reports = append(r.reports, report)

	for lastLine := 0; ; {
		row := Row[T]{File: file.name}
		record, err := source.Next()
		if err == nil {
			row.Line = record.Line
			row.Value, err = mapper.convert(record)
		}
		if err == nil {
			lastLine = row.Line
			row.Notes = mapper.notes
			report.Rows++
			if !yield(row, nil) {
				return errStopped
			}
			continue
		}
		if errors.Is(err, errLeftOut) {
			mapper.warn("left out an event of a type that is to be skipped", mapper.text(fieldType))
			continue
		}
		if err == io.EOF { //nolint:errorlint // a wrapped EOF is a damaged file
			break
		}
		fault := locate(file.name, row.Line, err)
		if fault.Line == lastLine && lastLine > 0 { // JSON all on one line
			fault.Err = fmt.Errorf("record %d: %w", report.Rows+report.Skipped+1, fault.Err)
		}
		if !fault.Skippable || !r.options.SkipBad {
			return fault
		}
		report.Skip(fault)
	}
	metered.finish()
	if err := mapper.checkOutcome(); err != nil {
		return locate(file.name, 0, err)
	}
	return nil
}

func (r *Reader[T]) openSource(file io.ReaderAt, size int64, mapper *Mapper[T]) (*format.Source, error) {
	o := &r.options
	source, err := format.Open(file, size, format.Config{
		Format: o.Format, Encoding: o.Encoding, LogFormat: o.LogFormat, Sheet: o.Sheet, Columns: o.Columns,
		Records: o.Records, Shifted: o.Datum != datum.WGS84,
		Recognise: mapper.recognise,
		Warn:      func(line int, message string) { mapper.report.warn(line, message, "") },
	})
	if err != nil {
		return nil, err
	}
	mapper.report.Format = source.Format
	mapper.calendar.Epoch1904 = source.Epoch1904
	if source.GeometryFault == nil {
		mapper.naming.geometry = source.Geometry
	}
	if source.Header != nil {
		err = mapper.checkHeader(source.Header)
	}
	// Columns of degrees can stand in for a geometry that cannot be used.
	if source.GeometryFault != nil && (!mapper.layout.hasPosition() || !mapper.layout.placedBeside(source.Geometry)) {
		err = source.GeometryFault
	}
	if err != nil {
		return nil, errors.Join(&Error{Line: source.HeaderLine, Err: err}, source.Close())
	}
	return source, nil
}

// survey reads the file a second time, for what its rows say about their
// conventions, until one is settled.
func (r *Reader[T]) survey(file *file, scout *Mapper[T], settled func() bool) {
	r.scan(file, scout, func(record *format.Record) bool {
		_, _ = scout.convert(record)
		return !settled()
	})
}

// scan reads the file from its start while visit returns true. Faults are left for the real reading.
func (r *Reader[T]) scan(file *file, scout *Mapper[T], visit func(*format.Record) bool) {
	source, err := r.openSource(file, file.size, scout)
	if err != nil {
		return
	}
	defer source.Close() //nolint:errcheck // nothing was written
	for {
		record, err := source.Next()
		if err == nil && !visit(record) || err != nil && !locate("", 0, err).Skippable {
			return
		}
	}
}

// locate says where an error arose. One that arose in converting a line's
// values spoils that line alone, unless it puts the whole column in doubt.
func locate(file string, line int, err error) *Error {
	if fault, ok := errors.AsType[*Error](err); ok {
		fault.File = file
		return fault
	}
	_, inDoubt := errors.AsType[*doubt](err)
	return &Error{File: file, Line: line, Err: err, Skippable: line > 0 && !inDoubt}
}

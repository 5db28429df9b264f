// Package format turns a file into records of named values. It knows the
// formats, and nothing of what the names mean.
package format

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"slices"
)

// Limits on input.
const (
	MaxRowBytes      = 16 << 20 // room for the polygon of a province
	MaxColumns       = 16384    // as in Excel
	MaxDepth         = 32       // of JSON arrays and objects in a row
	MaxWorkbookBytes = 1 << 30  // unpacked
	MaxTitleRows     = 100      // above the header
)

// Kind says how a value's text is to be read.
type Kind uint8

// The kinds of value.
const (
	Text    Kind = iota // as a person wrote it
	Number              // a number in a typed format: a point is its decimal mark
	JSON                // an array or an object
	Formula             // of a workbook that stores no value for it; the text is empty
	Garbled             // text of a Parquet file that is not UTF-8, or a list or a map that holds such text
)

// Value is one cell. Its text is empty if the cell is.
type Value struct {
	Text string
	Kind Kind
	// Rounded marks a whole number that is too long for a workbook to have kept its last digits.
	Rounded bool
	// OfGeometry marks what a feature has in the place of its geometry: its area, and the coordinates of its centroid.
	OfGeometry bool
}

// Record is one row. Its slices last until the next one is read.
type Record struct {
	Line   int
	Names  []string
	Values []Value
}

func (r *Record) reset(line int) {
	r.Line = line
	r.truncate(0)
}

func (r *Record) truncate(length int) { r.Names, r.Values = r.Names[:length], r.Values[:length] }

func (r *Record) add(name string, value Value) {
	r.Names, r.Values = append(r.Names, name), append(r.Values, value)
}

// Get returns the value of a name, which is empty if there is none.
func (r *Record) Get(name string) Value {
	if i := slices.Index(r.Names, name); i >= 0 {
		return r.Values[i]
	}
	return Value{}
}

// Error is a fault in a file.
type Error struct {
	File      string // set by whoever opened it
	Line      int    // 0 if it is not one line's fault
	Err       error
	Skippable bool // the rows after it can still be read
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return fmt.Sprintf("%s: %v", e.File, e.Err)
	}
	return fmt.Sprintf("%s: line %d: %v", e.File, e.Line, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

func badRow(line int, err error) error { return &Error{Line: line, Err: err, Skippable: true} }

// Recognition is what the reader makes of some names.
type Recognition struct {
	Known  int  // how many mean something
	Enough bool // for a record
	Named  bool // one of them says which record it is
}

// Config says how to read a file. Only Recognise and Warn are required.
type Config struct {
	Format, Encoding, LogFormat, Sheet string
	Columns                            []string // for a table without a header
	Records                            string   // the dotted name of the list in a JSON object, or WholeObject
	Shifted                            bool     // the caller converts from a Chinese map's datum

	// Recognise is how a header is told from a title, and a record from its wrapper.
	Recognise func(names []string) Recognition
	// Warn takes a remark that stops nothing.
	Warn func(line int, message string)
}

// Source yields the records of one file.
type Source struct {
	Format     string   // for people to read
	Header     []string // nil if each record has names of its own
	HeaderLine int
	Epoch1904  bool // a workbook that counts its days from 1904
	// Geometry is the column that the file declares to be its geometry, and
	// GeometryFault why its positions cannot be used, if they cannot.
	Geometry      string
	GeometryFault error

	// Next returns io.EOF after the last record.
	Next  func() (*Record, error)
	close func() error
}

// Close releases what the source holds, apart from the file given to Open.
func (s *Source) Close() error {
	if s.close == nil {
		return nil
	}
	return s.close()
}

// Open reads the start of a file and, unless told, takes its format from there.
func Open(file io.ReaderAt, size int64, config Config) (*Source, error) {
	stream := bufio.NewReader(io.NewSectionReader(file, 0, size))
	magic, _ := stream.Peek(magicBytes) // a short file is text, and a failed read fails again
	packed := bytes.HasPrefix(magic, []byte("\x1f\x8b"))
	if packed {
		unpacked, err := gzip.NewReader(stream)
		if err != nil {
			return nil, fmt.Errorf("the gzip file is damaged: %w", err)
		}
		stream = bufio.NewReader(unpacked)
		magic, _ = stream.Peek(magicBytes)
	}
	if err := refuseForeign(magic); err != nil {
		return nil, err
	}
	workbook := config.Format == "xlsx" || bytes.HasPrefix(magic, []byte("PK\x03\x04"))
	columnar := config.Format == "parquet" || config.Format == "" && bytes.HasPrefix(magic, []byte("PAR1"))
	switch {
	case packed && (workbook || columnar):
		return nil, errors.New("a workbook or a Parquet file cannot be read through gzip: unpack it first")
	case workbook:
		return guarded(func() (*Source, error) { return openWorkbook(file, size, config) })
	case columnar:
		return guarded(func() (*Source, error) { return openParquet(file, size) })
	}
	text, err := newWindow(stream, config.Encoding)
	if err != nil {
		return nil, err
	}
	return openText(text, config)
}

func openText(text *window, config Config) (*Source, error) {
	start := bytes.TrimLeft(text.data, jsonSpace)
	firstLine, _, _ := bytes.Cut(start, []byte("\n"))
	switch format := config.Format; {
	case len(start) == 0 && text.ended:
		return &Source{Format: "empty", Next: func() (*Record, error) { return nil, io.EOF }}, nil
	case format == "nginx", format == "" && (config.LogFormat != "" || looksLikeAccessLog(start)):
		return openAccessLog(text, config.LogFormat)
	case format == "json", format == "jsonl", format == "geojson", format == "" && looksLikeJSON(start):
		return openJSON(text, config)
	case format == "tsv":
		return openDelimited(text, []string{"\t"}, config)
	case format == "hive", format == "" && bytes.Contains(firstLine, []byte(hiveSeparator)):
		return openDelimited(text, []string{hiveSeparator}, config)
	case format == "csv", format == "":
		return openDelimited(text, separators, config)
	}
	return nil, fmt.Errorf("Options.Format %q is unknown: use csv, tsv, hive, xlsx, json, jsonl, geojson, parquet or nginx", config.Format)
}

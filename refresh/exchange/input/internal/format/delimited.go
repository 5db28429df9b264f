package format

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"lbs/refresh/exchange/csvcell"
)

var (
	// separators that fit equally well are taken in this order: the rarer in text, the earlier.
	separators = []string{"\t", ";", "|", ",", "，"}
	jsonLater  = regexp.MustCompile(`(?m)^(\[\s*)?\{\s*"`)
	thousands  = regexp.MustCompile(`^\D{0,3}[1-9]\d{0,2},\d{3}(\.\d\d?)?\D{0,3}$`)
)

// delimited reads the rows of CSV, TSV and Hive text.
type delimited struct {
	text   *window
	split  splitter
	cells  []string
	values []Value
	// unquotedUntil is the line before which quotes are ordinary characters.
	unquotedUntil int
	// unended is true once a row has had no line end, which only the last can lack.
	unended bool
}

func openDelimited(text *window, candidates []string, config Config) (*Source, error) {
	var best heading
	separator := candidates[0]
	for _, candidate := range candidates {
		if found := findHeading(sampleRows(text, candidate), config); found.beats(best) {
			best = found
			separator = candidate
		}
	}
	if !best.enough && config.Columns == nil {
		// Say why no header could be made out, if the cause is plain.
		sample := text.data[:max(0, bytes.LastIndexAny(text.data, "\r\n"))]
		if err := text.checkEncoding(sample); err != nil {
			return nil, err
		}
		if bytes.IndexByte(sample, 0) >= 0 {
			return nil, errors.New("the file is not UTF-8 text: if it is text, name its encoding with Options.Encoding, such as utf-16le")
		}
		if at := jsonLater.FindIndex(text.data); at != nil {
			return nil, &Error{Line: 1 + countLines(text.data[:at[0]]), Err: errors.New("JSON starts here, after other text: JSON has no comments, so delete what is around it")}
		}
		if separator == hiveSeparator {
			return nil, errors.New("this is Hive text, which has no header: name its columns in order, as in Options.Columns user_id,time,page")
		}
	}
	rows := &delimited{text: text, split: splitter{separator: separator}}
	source := &Source{Format: fmt.Sprintf("text separated by %q", separator)}
	return source, readTable(source, rows.noticingAShift(rows.noticingACut(best), best, config), best, config, true)
}

var errCut = errors.New("the file ends in the middle of this row, so it seems to be cut short: if it is whole, end it with a line break")

// noticingACut refuses a last row that lacks its line end and some cells, unless other rows lack cells too.
func (d *delimited) noticingACut(header heading) rowReader {
	whole, short := 0, 0
	return func() ([]Value, int, error) {
		cells, line, err := d.next()
		switch {
		case err != nil || line <= header.line || isBlank(cells):
		case len(cells) >= len(header.names) || header.names[len(cells)] == "":
			whole++
		case d.unended && whole > 0 && short == 0:
			return nil, line, badRow(line, errCut)
		default:
			short++
		}
		return cells, line, err
	}
}

var errSplitNumber = errors.New("the row has more cells than others, and seems to hold a number such as 1,200: put quotes around that, or delete the spare comma at the end")

// noticingAShift warns of a row that ends in a spare separator, if others do not,
// and refuses it if two of its cells look like one number.
// That is the only sign of an unquoted 1,200 in a row whose last cell is empty.
func (d *delimited) noticingAShift(next rowReader, header heading, config Config) rowReader {
	width := len(header.names)
	someFit, warned := false, false
	suspect, split := 0, 0 // lines
	return func() ([]Value, int, error) {
		cells, line, err := next()
		switch {
		case err != nil || line <= header.line || width == 0:
		case len(cells) == width:
			someFit = true
		case len(cells) > width && cells[width-1].Text != "" && countFilled(cells[width:]) == 0:
			if d.split.separator == "," && splitsANumber(cells) {
				split = cmp.Or(split, line)
			} else {
				suspect = cmp.Or(suspect, line)
			}
		}
		if someFit && split > 0 {
			// An earlier row has been passed on, so it is too late to skip it.
			fault := &Error{Line: split, Err: errSplitNumber, Skippable: split == line}
			split = 0
			return nil, line, fault
		}
		if someFit && suspect > 0 && !warned {
			config.Warn(suspect, "a row has more cells than others, the last empty: if a cell holds the separator, put quotes around it")
			warned = true
		}
		return cells, line, err
	}
}

func splitsANumber(cells []Value) bool {
	for i := 1; i < len(cells); i++ {
		if thousands.MatchString(cells[i-1].Text + "," + cells[i].Text) {
			return true
		}
	}
	return false
}

// sampleRows reads what is in the window without consuming it.
func sampleRows(text *window, separator string) rowReader {
	sample := &window{data: bytes.ToValidUTF8(text.data, []byte("?")), line: text.line, ended: true}
	return (&delimited{text: sample, split: splitter{separator: separator}}).next
}

func (d *delimited) next() ([]Value, int, error) {
	if d.text.line < d.unquotedUntil {
		return d.nextUnquoted()
	}
	line := d.text.line
	n, fault := d.split.measure(d.text.data, d.text.ended)
	for ; fault != nil && errors.Is(fault, errNeedMore); n, fault = d.split.measure(d.text.data, d.text.ended) {
		if len(d.text.data) > MaxRowBytes && lineLength(d.text.data, false) > 0 {
			fault = errQuote
			break
		}
		if err := d.text.grow(); err != nil {
			return nil, 0, err
		}
	}
	if fault == nil && d.split.swallowsRows(d.text.data[:n]) {
		if d.split.separator == "\t" {
			return d.unquotedRows(n)
		}
		fault = errStrayQuotes
	}
	if fault != nil {
		// Only the first line is given up, so an unclosed quote costs one row.
		if _, _, err := d.text.nextLine(); err != nil {
			return nil, 0, err
		}
		return nil, line, badRow(line, fault)
	}
	if n == 0 {
		return nil, 0, io.EOF
	}
	row, err := d.text.take(n)
	if err != nil {
		return nil, 0, err
	}
	d.unended = !bytes.ContainsAny(row[n-1:], "\r\n")
	d.cells = d.split.cells(d.cells[:0], row)
	return d.read(d.cells), line, nil
}

// unquotedRows starts to read the next n bytes as tab-separated values in the
// strict sense, which have no quoting: GeoNames' files are such.
func (d *delimited) unquotedRows(n int) ([]Value, int, error) {
	d.unquotedUntil = d.text.line + countLines(bytes.TrimRight(d.text.data[:n], "\r\n")) + 1
	return d.nextUnquoted()
}

func (d *delimited) nextUnquoted() ([]Value, int, error) {
	row, line, err := d.text.nextLine()
	if err != nil {
		return nil, 0, err
	}
	return d.read(strings.Split(string(row), d.split.separator)), line, nil
}

func (d *delimited) read(cells []string) []Value {
	d.values = d.values[:0]
	for _, text := range cells {
		d.values = append(d.values, Value{Text: csvcell.Read(text)})
	}
	return d.values
}

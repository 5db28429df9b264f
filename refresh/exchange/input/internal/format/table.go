package format

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"lbs/grid/geometry"
	"lbs/refresh/exchange/input/internal/spelling"
)

// rowReader returns the cells of a table's next row, and its line.
type rowReader func() (cells []Value, line int, err error)

// heading is a row that may be the header.
type heading struct {
	names         []string
	line          int // 0 if the names are from Config.Columns
	known, filled int
	enough        bool
}

func (h heading) beats(other heading) bool {
	if h.enough != other.enough {
		return h.enough
	}
	if h.known == 0 && other.known == 0 || h.line != other.line && h.known == other.known && !h.enough {
		return h.filled > other.filled
	}
	return cmp.Or(cmp.Compare(h.known, other.known), cmp.Compare(other.line, h.line), cmp.Compare(h.filled, other.filled)) > 0
}

// findHeading picks, from the first rows, the one that names the most fields.
// Given the columns, it counts the rows that have that many cells.
func findHeading(next rowReader, config Config) (best heading) {
	best.names = config.Columns
	for range MaxTitleRows + 1 {
		cells, line, err := next()
		if isSkippable(err) {
			continue
		} else if err != nil {
			break
		}
		if config.Columns != nil {
			best.filled = max(best.filled, len(cells))
			if len(cells) == len(config.Columns) {
				best.known++
			}
			continue
		}
		if row := asHeading(cells, line, config); row.beats(best) {
			best = row
		}
	}
	return best
}

// asHeading weighs a row as a header. A row of data can hold a word such as
// "Point" or "name" too, but it has coordinates or a geometry beside it.
func asHeading(cells []Value, line int, config Config) heading {
	row := heading{line: line, filled: countFilled(cells)}
	coordinates := 0
	for _, cell := range cells {
		row.names = append(row.names, cell.Text)
		if _, plain := spelling.Plain(cell.Text); plain && strings.Contains(cell.Text, ".") || wktWithNumbers(cell.Text) {
			coordinates++
		}
	}
	if found := config.Recognise(row.names); found.Known > coordinates {
		row.known, row.enough = found.Known, found.Enough
	}
	return row
}

// wktWithNumbers tells POINT(12 55) from the heading "Point (WGS84)".
func wktWithNumbers(text string) bool {
	if !geometry.IsWKT(text) {
		return false
	}
	_, err := geometry.CentreOfText(text)
	return err == nil
}

func isSkippable(err error) bool {
	fault, ok := errors.AsType[*Error](err)
	return ok && fault.Skippable
}

func countFilled(cells []Value) (filled int) {
	for _, cell := range cells {
		if cell.Text != "" {
			filled++
		}
	}
	return filled
}

// readTable passes the header, and makes source yield the rows below it. In
// text, cells are told apart only by counting separators, so the count matters.
func readTable(source *Source, next rowReader, header heading, config Config, text bool) error {
	source.Header, source.HeaderLine = header.names, header.line
	if header.line > 0 {
		if err := passTitles(next, header, config); err != nil {
			return err
		}
	}
	width := len(header.names)
	record := &Record{Names: header.names}
	source.Next = func() (*Record, error) {
		for {
			cells, line, err := next()
			switch {
			case err != nil:
				return nil, err
			case isBlank(cells), repeatsHeader(cells, header.names):
				continue
			case header.line > 0 && resemblesHeader(cells, header.names, config) && reordersHeader(cells, header.names):
				return nil, &Error{Line: line, Err: errSecondHeader}
			case text && len(cells) > width && countFilled(cells[width:]) > 0:
				return nil, badRow(line, fmt.Errorf("the row has %d cells and there are %d columns: put quotes around a cell that holds the separator", len(cells), width))
			case text && len(cells) < width && header.line == 0:
				return nil, badRow(line, fmt.Errorf("the row has %d cells and Options.Columns names %d", len(cells), width))
			case text && len(cells) < width && header.names[len(cells)] != "":
				config.Warn(line, "a row has fewer cells than the header: its last columns are taken as empty")
			case len(cells) > width && countFilled(cells[width:]) > 0:
				config.Warn(line, "left out cells to the right of the last heading")
			}
			for len(cells) < width {
				cells = append(cells, Value{})
			}
			record.Line, record.Values = line, cells[:width]
			return record, nil
		}
	}
	if source.Header == nil {
		source.Next = func() (*Record, error) { return nil, io.EOF }
	}
	return nil
}

// passTitles passes the header and the rows above it, unless those are a table of their own.
func passTitles(next rowReader, header heading, config Config) error {
	belowAHeader := false
	for {
		cells, line, err := next()
		switch {
		case err != nil && !isSkippable(err):
			return err
		case line >= header.line:
			return nil
		case !header.enough, err == nil && countFilled(cells) == 0:
			continue
		case belowAHeader && !isBlank(cells):
			return &Error{Line: header.line, Err: errSecondHeader}
		}
		config.Warn(line, "left out a row above the header")
		belowAHeader = belowAHeader || resemblesHeader(cells, header.names, config)
	}
}

// isBlank is also true of a rule such as ----,----, and of the fence around a table that was copied from Markdown.
func isBlank(cells []Value) bool {
	return !slices.ContainsFunc(cells, func(cell Value) bool { return cell.Kind == Formula || strings.TrimLeft(cell.Text, "-=`") != "" })
}

// repeatsHeader spots the seam where two files were joined.
func repeatsHeader(cells []Value, names []string) bool {
	return slices.EqualFunc(cells, names, func(cell Value, name string) bool {
		return strings.EqualFold(strings.TrimPrefix(cell.Text, "\ufeff"), name)
	})
}

var errSecondHeader = errors.New("this is a second header, with other columns than the first: save each table as a file of its own")

func isOneOf(names []string, cell Value) bool {
	text := strings.TrimPrefix(cell.Text, "\ufeff")
	return text != "" && slices.ContainsFunc(names, func(name string) bool { return len(name) == len(text) && strings.EqualFold(name, text) })
}

// resemblesHeader is true of a row that starts with one of a header's names, and could be a header itself.
func resemblesHeader(cells []Value, names []string, config Config) bool {
	if len(cells) == 0 || !isOneOf(names, cells[0]) {
		return false
	}
	row := asHeading(cells, 0, config)
	return row.enough && row.known > 1 // a title can be one word, such as Location
}

// reordersHeader is true if a row has one of a header's names in another column.
func reordersHeader(cells []Value, names []string) bool {
	for column, cell := range cells {
		inPlace := column < len(names) && isOneOf(names[column:column+1], cell)
		if !inPlace && isOneOf(names, cell) {
			return true
		}
	}
	return false
}

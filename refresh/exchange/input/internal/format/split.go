package format

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
)

const hiveSeparator = "\x01"

var (
	errNeedMore    = errors.New("the row goes on")
	errQuote       = errors.New(`a quoted cell is not closed: end it with ", and write each " inside it twice`)
	errStrayQuotes = errors.New(`a quote here and one in a later row would make one row of several: put quotes around each of those cells, and write each " inside it twice`)
	errWideRow     = fmt.Errorf("the row has more than the limit of %d columns", MaxColumns)
)

// splitter cuts rows into cells. encoding/csv cannot serve: it either refuses
// 5" pizza or lets an unclosed quote swallow the rows after it, and it knows
// neither CR line ends nor space around a quoted cell.
type splitter struct {
	separator string
	spans     []span
}

type span struct {
	start, end int
	quoted     bool
}

// measure finds the cells of the first row, and returns its length with its line end.
func (s *splitter) measure(data []byte, ended bool) (int, error) {
	s.spans = s.spans[:0]
	for at := 0; len(s.spans) < MaxColumns; at += len(s.separator) {
		cell, end, err := s.cellAt(data, at, ended)
		if err != nil {
			return 0, err
		}
		s.spans = append(s.spans, cell)
		at = end
		if !s.separatorAt(data, at) {
			n := lineLength(data[at:], ended)
			if n < 0 {
				return 0, errNeedMore
			}
			return at + n, nil
		}
	}
	return 0, errWideRow
}

// cellAt returns the cell that starts at an offset, and the offset after it.
func (s *splitter) cellAt(data []byte, start int, ended bool) (span, int, error) {
	open := s.skipSpace(data, start)
	if open == len(data) || data[open] != '"' || s.separator == hiveSeparator {
		end := s.plainEnd(data, start)
		return span{start: start, end: end}, end, nil
	}
	closing := open + 1
	for ; ; closing += 2 {
		n := bytes.IndexByte(data[closing:], '"')
		if n < 0 && ended {
			return span{}, 0, errQuote
		} else if n < 0 {
			return span{}, 0, errNeedMore
		}
		if closing += n; closing+1 == len(data) || data[closing+1] != '"' {
			break
		}
	}
	after := s.skipSpace(data, closing+1)
	end := s.plainEnd(data, after)
	switch {
	case end == len(data) && !ended:
		return span{}, 0, errNeedMore
	case end == after:
		return span{start: open + 1, end: closing, quoted: true}, end, nil
	case s.plainEnd(data, start) == end && bytes.Count(data[start:end], []byte(`"`))%2 == 0 && data[end-1] != '"':
		return span{start: start, end: end}, end, nil // "Jardin" Café
	}
	return span{}, 0, errQuote
}

func (s *splitter) plainEnd(data []byte, at int) int {
	first := s.separator[0]
	for i, c := range data[at:] {
		if c != first && c > '\r' {
			continue
		}
		if c == '\n' || c == '\r' || s.separatorAt(data, at+i) {
			return at + i
		}
	}
	return len(data)
}

func (s *splitter) separatorAt(data []byte, at int) bool {
	end := at + len(s.separator)
	return end <= len(data) && data[at] == s.separator[0] && (end == at+1 || string(data[at:end]) == s.separator)
}

func (s *splitter) skipSpace(data []byte, at int) int {
	for at < len(data) && (data[at] == ' ' || data[at] == '\t' && s.separator != "\t") {
		at++
	}
	return at
}

// swallowsRows is true if the row that was last measured is really several, with
// a stray quote in the first and the last: each of its lines has all the cells.
// An address can have that many commas by chance, so lines that are not
// separated by tabs must also have their numbers in the same columns.
func (s *splitter) swallowsRows(row []byte) bool {
	const leastNumbers = 2 // a position
	if !slices.ContainsFunc(s.spans, func(cell span) bool { return cell.quoted && bytes.ContainsAny(row[cell.start:cell.end], "\r\n") }) {
		return false
	}
	numbers := make([]int, len(s.spans))
	lines := 0
	for line := range bytes.FieldsFuncSeq(row, func(r rune) bool { return r == '\r' || r == '\n' }) {
		cells := bytes.Split(line, []byte(s.separator))
		if len(cells) != len(s.spans) {
			return false
		}
		for column, cell := range cells {
			if cell = bytes.TrimPrefix(cell, []byte("-")); len(cell) > 0 && '0' <= cell[0] && cell[0] <= '9' {
				numbers[column]++
			}
		}
		lines++
	}
	inEveryLine := slices.DeleteFunc(numbers, func(count int) bool { return count < lines })
	return lines > 1 && len(s.spans) > 1 && (s.separator == "\t" || len(inEveryLine) >= leastNumbers)
}

// cells appends the cells of the row that was last measured.
func (s *splitter) cells(cells []string, row []byte) []string {
	text := string(row)
	for _, span := range s.spans {
		cell := text[span.start:span.end]
		if span.quoted {
			cell = strings.ReplaceAll(strings.ReplaceAll(cell, `""`, `"`), "\r\n", "\n")
		}
		cells = append(cells, cell)
	}
	return cells
}

package output

import (
	"bufio"
	"encoding/csv"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"lbs/refresh/exchange/csvcell"
)

type csvWriter[T any] struct {
	out     *csv.Writer
	columns []column[T]
	cells   []string
}

func newCSVWriter[T any](out *bufio.Writer, columns []column[T]) (*csvWriter[T], error) {
	w := &csvWriter[T]{out: csv.NewWriter(out), columns: columns}
	for _, c := range columns {
		w.cells = append(w.cells, c.name)
	}
	// Without a byte-order mark, Excel shows UTF-8 as the system's legacy encoding.
	_, err := out.WriteString("\ufeff" + strings.Join(w.cells, ",") + "\n")
	return w, err
}

func (w *csvWriter[T]) Write(row *T) error {
	for i, c := range w.columns {
		w.cells[i] = cell(c.value(row))
	}
	return w.out.Write(w.cells)
}

func (w *csvWriter[T]) Close() error {
	w.out.Flush()
	return w.out.Error()
}

func cell(value any) string {
	switch v := value.(type) {
	case nil, absent:
		return ""
	case string:
		return csvcell.Write(v)
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64)
	case *float64:
		return amountCell(v)
	case time.Time:
		return v.Format(time.RFC3339Nano)
	case []string:
		if !slices.ContainsFunc(v, isAwkwardTag) {
			return csvcell.Write(strings.Join(v, "|"))
		}
	case map[string]string:
		if len(v) == 0 {
			return ""
		}
	default:
		return fmt.Sprint(v)
	}
	var texts object
	texts.add(value) // Texts always encode.
	return texts.String()
}

// amountCell writes 1.234 as 1.2340, which nobody reads as a thousand.
func amountCell(amount *float64) string {
	if amount == nil {
		return ""
	}
	text := cell(*amount)
	if _, decimals, _ := strings.Cut(text, "."); len(decimals) == 3 {
		return text + "0"
	}
	return text
}

// isAwkwardTag is true unless a tag is a plain word, which can be written as in wifi|pool.
func isAwkwardTag(tag string) bool {
	return tag == "" || strings.ContainsFunc(tag, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

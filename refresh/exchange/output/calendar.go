package output

import (
	"bufio"
	"encoding/csv"
	"fmt"
	"io"
	"strconv"

	"lbs/index/resource"
	"lbs/refresh/exchange/csvcell"
)

// NightWriter streams nights, each of which has its units.
type NightWriter struct {
	Write func(*resource.Night) error
	// Close flushes. It leaves the underlying writer open.
	Close func() error
}

// NewNightWriter returns a NightWriter for the format jsonl or csv.
func NewNightWriter(w io.Writer, format string) (NightWriter, error) {
	out := bufio.NewWriterSize(w, 64<<10)
	switch format {
	case "jsonl":
		return nightLines(out), nil
	case "csv":
		return nightRows(out)
	}
	return NightWriter{}, fmt.Errorf("unknown output format %q: use jsonl or csv", format)
}

func nightLines(out *bufio.Writer) NightWriter {
	type line struct {
		ID    string   `json:"id"`
		Date  string   `json:"date"`
		Price *float64 `json:"price,omitempty"`
		Units *int32   `json:"units"`
	}
	encoder := newEncoder(out)
	write := func(n *resource.Night) error { return encoder.Encode(line{n.ID, n.Date.String(), n.Price, n.Units}) }
	return NightWriter{Write: write, Close: out.Flush}
}

func nightRows(out *bufio.Writer) (NightWriter, error) {
	// Without a byte-order mark, Excel shows UTF-8 as the system's legacy encoding.
	_, err := out.WriteString("\ufeffid,date,price,units\n")
	rows := &csvWriter{csv.NewWriter(out)}
	write := func(n *resource.Night) error {
		return rows.out.Write([]string{csvcell.Write(n.ID), n.Date.String(), amountCell(n.Price), strconv.Itoa(int(*n.Units))})
	}
	return NightWriter{Write: write, Close: rows.Close}, err
}

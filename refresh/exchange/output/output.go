// Package output writes resources as files that package input reads back unchanged.
package output

import (
	"bufio"
	"fmt"
	"io"

	"lbs/index/resource"
)

// Writer streams resources. Popularity is derived, so it is not written.
type Writer interface {
	Write(*resource.Resource) error
	// Close ends the document and flushes it. It leaves the underlying writer open.
	Close() error
}

// NewWriter returns a Writer for the format jsonl, csv or geojson.
func NewWriter(w io.Writer, format string) (Writer, error) {
	out := bufio.NewWriterSize(w, 64<<10)
	switch format {
	case "jsonl":
		return newLinesWriter(out), nil
	case "geojson":
		return newFeatureWriter(out)
	case "csv":
		return newCSVWriter(out)
	}
	return nil, fmt.Errorf("unknown output format %q: use jsonl, csv or geojson", format)
}

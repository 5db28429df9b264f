// Package output writes resources, nights and events as files that package input reads back unchanged.
package output

import (
	"bufio"
	"fmt"
	"io"

	"lbs/grid"
	"lbs/grid/datum"
	"lbs/grid/shape"
	"lbs/index/event"
	"lbs/index/resource"
	"lbs/internal/layout/record"
)

// Writer streams rows.
type Writer[T any] interface {
	Write(*T) error
	// Close ends the document and flushes it. It leaves the underlying writer open.
	Close() error
}

// column is one value of each row. Every row has every column, so that a reader learns them all from the first.
type column[T any] struct {
	name string
	// value is of a type that record.Field.Value may return.
	value func(*T) any
}

const bufferBytes = 64 << 10

// NewWriter returns a Writer of resources, for the format jsonl, csv or geojson. Attributes
// are one JSON object, since a stream cannot know their names when it writes its header.
func NewWriter(w io.Writer, format string) (Writer[resource.Resource], error) {
	var columns []column[resource.Resource]
	for _, f := range record.Table {
		if !f.Derived {
			columns = append(columns, column[resource.Resource]{f.Name, valueOf(f)})
		}
	}
	if format == "geojson" {
		return newFeatureWriter(bufio.NewWriterSize(w, bufferBytes), columns)
	}
	return newWriter(w, format, columns)
}

// valueOf leaves out an area or a reach that a resource lacks, as most do.
func valueOf(f record.Field) func(*resource.Resource) any {
	if f.Name != "area" && f.Name != "reach_m" {
		return f.Value
	}
	return func(r *resource.Resource) any {
		if !f.IsSet(r) {
			return absent{}
		}
		if area, isArea := f.Value(r).(shape.Area); isArea {
			return area.GeoJSON(datum.WGS84)
		}
		return f.Value(r)
	}
}

// NewNightWriter returns a Writer of nights, for the format jsonl or csv.
func NewNightWriter(w io.Writer, format string) (Writer[resource.Night], error) {
	return newWriter(w, format, []column[resource.Night]{
		{"id", func(n *resource.Night) any { return n.ID }},
		{"date", func(n *resource.Night) any { return n.Date.String() }},
		{"price", func(n *resource.Night) any {
			if n.Price == nil {
				return absent{}
			}
			return n.Price
		}},
		{"units", func(n *resource.Night) any { return countIfAny(n.Units) }},
		{"room", func(n *resource.Night) any {
			if n.Room == "" {
				return absent{}
			}
			return n.Room
		}},
		{"max_guests", func(n *resource.Night) any { return countIfAny(n.MaxGuests) }},
		{"min_nights", func(n *resource.Night) any { return countIfAny(n.MinNights) }},
	})
}

func countIfAny(count *int32) any {
	if count == nil {
		return absent{}
	}
	return *count
}

// absent is a value that JSON leaves out, name and all.
type absent struct{}

// NewEventWriter returns a Writer of events, for the format jsonl or csv.
func NewEventWriter(w io.Writer, format string) (Writer[event.Event], error) {
	coordinate := func(of func(grid.Point) float64) func(*event.Event) any {
		return func(e *event.Event) any {
			if e.Position == nil {
				return nil
			}
			return of(*e.Position)
		}
	}
	return newWriter(w, format, []column[event.Event]{
		{"time", func(e *event.Event) any { return e.Time.UTC() }},
		{"user_id", func(e *event.Event) any { return e.UserID }},
		{"session_id", func(e *event.Event) any { return e.SessionID }},
		{"device_id", func(e *event.Event) any { return e.DeviceID }},
		{"cookie_id", func(e *event.Event) any { return e.CookieID }},
		{"open_id", func(e *event.Event) any { return e.OpenID }},
		{"customer_id", func(e *event.Event) any { return e.CustomerID }},
		{"resource_id", func(e *event.Event) any { return e.ResourceID }},
		{"page", func(e *event.Event) any { return e.Page }},
		{"type", func(e *event.Event) any { return string(e.Type) }},
		{"event_id", func(e *event.Event) any { return e.EventID }},
		{"request_id", func(e *event.Event) any { return e.RequestID }},
		{"lat", coordinate(grid.Point.Lat)},
		{"lon", coordinate(grid.Point.Lon)},
		{"amount", func(e *event.Event) any { return e.Amount }},
	})
}

func newWriter[T any](w io.Writer, format string, columns []column[T]) (Writer[T], error) {
	out := bufio.NewWriterSize(w, bufferBytes)
	switch format {
	case "jsonl":
		return &linesWriter[T]{out: out, columns: columns}, nil
	case "csv":
		return newCSVWriter(out, columns)
	}
	return nil, fmt.Errorf("unknown output format %q: use jsonl, csv or, for resources, geojson", format)
}

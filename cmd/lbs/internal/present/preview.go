package present

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/paulmach/orb"

	"lbs/grid"
	"lbs/index/event"
	"lbs/index/resource"
	"lbs/refresh/exchange/input"
)

const (
	previewRows      = 5
	previewCellRunes = 40
	positionHeading  = "LAT,LON"
)

// Preview gathers what a dry run shows: the first rows, and where all of them lie.
type Preview[T any] struct {
	table    [][]string
	cells    func(T) []string
	position func(T) *grid.Point
	box      *orb.Bound
	rows     int
}

// ResourcePreview returns an empty preview of resources.
func ResourcePreview() *Preview[resource.Resource] {
	return &Preview[resource.Resource]{
		table:    [][]string{{"LINE", "ID", "NAME", "CATEGORY", positionHeading, "RATING", "PRICE", "TAGS"}},
		position: func(r resource.Resource) *grid.Point { return new(r.Position) },
		cells: func(r resource.Resource) []string {
			return []string{r.ID, r.Name, r.Category, r.Position.String(), optional(r.Rating), optional(r.Price), strings.Join(r.Tags, "|")}
		},
	}
}

// NightPreview returns an empty preview of nights.
func NightPreview() *Preview[resource.Night] {
	return &Preview[resource.Night]{
		table:    [][]string{{"LINE", "ID", "DATE", "PRICE", "UNITS", "ROOM", "MAX GUESTS", "MIN NIGHTS"}},
		position: func(resource.Night) *grid.Point { return nil },
		cells: func(n resource.Night) []string {
			return []string{n.ID, n.Date.String(), optional(n.Price), optionalCount(n.Units), n.Room, optionalCount(n.MaxGuests), optionalCount(n.MinNights)}
		},
	}
}

func optionalCount(count *int32) string {
	if count == nil {
		return "-"
	}
	return fmt.Sprint(*count)
}

// EventPreview returns an empty preview of events.
func EventPreview() *Preview[event.Event] {
	return &Preview[event.Event]{
		table:    [][]string{{"LINE", "TIME", "WHO", "TYPE", "RESOURCE", "PAGE"}},
		position: func(e event.Event) *grid.Point { return e.Position },
		cells: func(e event.Event) []string {
			var who []string
			for kind := range event.Kind(event.Kinds) {
				if id := *e.Field(kind); id != "" {
					who = append(who, kind.String()+":"+id)
				}
			}
			return []string{e.Time.Format(time.RFC3339), strings.Join(who, " "), string(e.Action()), e.ResourceID, e.Page}
		},
	}
}

// TagPreview returns an empty preview of tags.
func TagPreview() *Preview[event.Tag] {
	return &Preview[event.Tag]{
		table:    [][]string{{"LINE", "USER", "DIMENSION", "LABEL", "WEIGHT", "DATE"}},
		position: func(event.Tag) *grid.Point { return nil },
		cells: func(t event.Tag) []string {
			date := "-"
			if !t.Date.IsZero() {
				date = t.Date.Format(time.DateOnly)
			}
			return []string{t.UserID, t.Dimension, t.Label, fmt.Sprint(t.Weight), date}
		},
	}
}

// Add takes in the next row.
func (p *Preview[T]) Add(row input.Row[T]) {
	p.rows++
	if p.rows <= previewRows {
		line := []string{fmt.Sprint(row.Line)}
		for i, cell := range p.cells(row.Value) {
			if row.Unplaced && p.table[0][i+1] == positionHeading {
				cell = "-"
			}
			if runes := []rune(cell); len(runes) > previewCellRunes {
				cell = string(runes[:previewCellRunes-1]) + "…"
			}
			line = append(line, cell)
		}
		p.table = append(p.table, line)
	}
	if position := p.position(row.Value); position != nil && !row.Unplaced {
		point := orb.Point{position.Lon(), position.Lat()}
		if p.box == nil {
			p.box = new(point.Bound())
		}
		*p.box = p.box.Extend(point)
	}
}

// Write shows how the files were read, and what came of it.
func (p *Preview[T]) Write(w io.Writer, reports []*input.Report) error {
	if len(reports) == 0 {
		return nil
	}
	skipped := 0
	for _, report := range reports {
		fmt.Fprintln(WithFlags(w), report)
		skipped += report.Skipped
	}
	if p.rows > 0 {
		if err := Table(w, p.table); err != nil {
			return err
		}
		fmt.Fprintln(w)
	}
	if b := p.box; b != nil {
		fmt.Fprintf(w, "Bounding box, in WGS-84: lat %.5f to %.5f, lon %.5f to %.5f\n", b.Bottom(), b.Top(), b.Left(), b.Right())
	}
	Skipped(w, skipped)
	_, err := fmt.Fprintf(w, "Dry run: %s read, and nothing stored.\n", countOf(p.rows, "row"))
	return err
}

// Skipped says how many bad rows were left out, if any were.
func Skipped(w io.Writer, rows int) {
	if rows > 0 {
		fmt.Fprintf(w, "Skipped %s.\n", countOf(rows, "bad row"))
	}
}

func countOf(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

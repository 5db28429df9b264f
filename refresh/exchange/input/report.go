package input

import (
	"fmt"
	"slices"
	"strings"

	"lbs/refresh/exchange/input/internal/format"
)

// maxListed bounds each list in a report, so that memory does not grow with the file.
const maxListed = 20

// Error is a fault in a File, at a Line. It is Skippable if Options.SkipBad would have gone on past it.
type Error = format.Error

// Report says how one file was read.
type Report struct {
	File, Format string
	Mapping      []Mapped
	Others       []string // the first of the columns that are no field
	OthersKept   bool     // as attributes
	Warnings     []Warning
	Hours        HoursReport
	Rows         int      // read well
	Skipped      int      // left out as bad
	FirstSkipped []*Error // the first of those
}

// Mapped says where a field came from.
type Mapped struct{ Field, Column string }

// Warning is something that was read, but maybe not as meant.
type Warning struct {
	Message string
	Example string // the first value that drew it, if any
	Line    int    // the first that drew it
	Count   int
}

func (w Warning) String() string {
	var details []string
	if w.Example != "" {
		details = append(details, fmt.Sprintf("%.40q", w.Example))
	}
	if w.Line > 0 {
		details = append(details, fmt.Sprintf("on line %d", w.Line))
	}
	if w.Count > 1 {
		details = append(details, fmt.Sprintf("and %d more", w.Count-1))
	}
	if details == nil {
		return w.Message
	}
	return w.Message + " (" + strings.Join(details, " ") + ")"
}

// String lays the report out for people, ending in a newline.
func (r *Report) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s: %s\n", r.File, r.Format)
	for _, mapped := range r.Mapping {
		fmt.Fprintf(&text, "  %-12s <- %.80q\n", mapped.Field, mapped.Column)
	}
	if len(r.Others) > 0 {
		label, more := "unused", ""
		if r.OthersKept {
			label = "attributes"
		}
		if len(r.Others) > maxListed {
			more = " and more"
		}
		listed := fmt.Sprintf("%.40q", r.Others[:min(len(r.Others), maxListed)])
		fmt.Fprintf(&text, "  %-12s <- %s%s\n", label, listed[1:len(listed)-1], more)
	}
	text.WriteString(r.Hours.String())
	for _, warning := range r.Warnings {
		fmt.Fprintf(&text, "  warning: %s\n", warning)
	}
	for _, skipped := range r.FirstSkipped {
		fmt.Fprintf(&text, "  skipped line %d: %v\n", skipped.Line, skipped.Err)
	}
	if more := r.Skipped - len(r.FirstSkipped); more > 0 {
		fmt.Fprintf(&text, "  skipped %d more\n", more)
	}
	return text.String()
}

// Skip counts a bad row that is left out.
func (r *Report) Skip(fault *Error) {
	r.Skipped++
	if r.Skipped <= maxListed {
		r.FirstSkipped = append(r.FirstSkipped, fault)
	}
}

func (r *Report) warn(line int, message, example string) {
	for i := range r.Warnings {
		if r.Warnings[i].Message == message {
			r.Warnings[i].Count++
			return
		}
	}
	if len(r.Warnings) < maxListed {
		r.Warnings = append(r.Warnings, Warning{Message: message, Example: example, Line: line, Count: 1})
	}
}

// warnOnce is for what is true of a file, and not of a number of its rows.
func (r *Report) warnOnce(message string) {
	if !slices.ContainsFunc(r.Warnings, func(w Warning) bool { return w.Message == message }) {
		r.warn(0, message, "")
	}
}

// maps is true if some column has been taken for a field.
func (r *Report) maps(f field) bool {
	return slices.ContainsFunc(r.Mapping, func(mapped Mapped) bool { return mapped.Field == f.String() })
}

func (r *Report) noteMapped(field, column string) {
	if mapped := (Mapped{field, column}); len(r.Mapping) < 2*maxListed && !slices.Contains(r.Mapping, mapped) {
		r.Mapping = append(r.Mapping, mapped)
	}
}

func (r *Report) noteOther(column string) {
	if len(r.Others) <= maxListed && !slices.Contains(r.Others, column) {
		r.Others = append(r.Others, column)
	}
}

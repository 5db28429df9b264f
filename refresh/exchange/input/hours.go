package input

import (
	"fmt"
	"slices"
	"strings"

	"lbs/index/resource"
	"lbs/internal/hours"
	"lbs/internal/hours/holiday"
	"lbs/refresh/exchange/input/internal/spelling"
)

// HoursReport counts a file's resources by their opening hours. Only those
// that are understood can be "open now".
type HoursReport struct {
	Understood, NotUnderstood, Absent int
	// Examples are the first few different texts that are not understood, each with its reason.
	Examples []string
}

const maxHoursExamples = 5

var (
	hoursWords = newWords(headings[fieldHours] + " " + hints[fieldHours])
	weekdays   = strings.Fields("monday tuesday wednesday thursday friday saturday sunday")
)

// hoursByDay joins the columns that each hold one day's hours, such as hours.Monday or monday_hours.
func (r *row) hoursByDay() string {
	var lines []string
	for _, other := range r.layout.others {
		text := r.tidy(r.values[other.column].Text)
		if text == "" || !strings.Contains(other.name, "day") && !strings.Contains(other.name, "DAY") {
			continue
		}
		heading := fold(other.name)
		for _, day := range weekdays {
			if before, after, found := strings.Cut(heading, day); found && hoursWords.has(before+after) {
				lines = append(lines, day+" "+text)
			}
		}
	}
	return strings.Join(lines, "\n")
}

// readHours makes a column of any name the attribute that "open now" reads.
func (r *row) readHours(res *resource.Resource) {
	if text := r.text(fieldHours); text != "" {
		// A number in a column such as "hours" is how long a visit takes.
		if _, isNumber := spelling.Plain(text); !isNumber || !isHint(r.layout.ranks[fieldHours]) {
			setAttribute(res, hours.Attribute, text)
		}
	} else if text := r.hoursByDay(); text != "" && !r.layout.barred[fieldHours] {
		setAttribute(res, hours.Attribute, text)
	}
	counts := &r.report.Hours
	if res.Attributes[hours.Attribute] == "" {
		counts.Absent++
		return
	}
	attributes := hours.AttributesOf(res.Attributes)
	text, err := attributes.Check()
	if err == nil {
		counts.Understood++
		if unknown := attributes.UnknownHolidays(res.Position, holiday.BuiltIn()); unknown != "" {
			r.warn(fmt.Sprintf("opening hours depend on %s, which are not built in; lbs settings --holidays adds days", unknown), string(attributes.Text))
		}
		return
	}
	counts.NotUnderstood++
	r.warn("a place whose opening_hours or time_zone is not understood is never \"open now\"", text)
	if len(counts.Examples) == maxHoursExamples {
		return
	}
	if example := fmt.Sprintf("%.60q: %v", text, err); !slices.Contains(counts.Examples, example) {
		counts.Examples = append(counts.Examples, example)
	}
}

// String is empty for a file with no hours at all, and otherwise ends in a newline.
func (h *HoursReport) String() string {
	if h.Understood+h.NotUnderstood == 0 {
		return ""
	}
	text := fmt.Sprintf("  opening hours: %d understood, %d not understood, %d absent\n", h.Understood, h.NotUnderstood, h.Absent)
	for _, example := range h.Examples {
		text += "    " + example + "\n"
	}
	return text
}

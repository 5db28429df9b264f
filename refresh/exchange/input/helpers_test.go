package input_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"lbs/index/event"
	"lbs/index/resource"
	"lbs/refresh/exchange/input"
)

func collect[T any](reader *input.Reader[T]) (values []T, err error) {
	for row, err := range reader.All() {
		if err != nil {
			return values, err
		}
		values = append(values, row.Value)
	}
	return values, nil
}

func resourcesIn(text string, options input.Options) *input.Reader[resource.Resource] {
	options.Stdin = strings.NewReader(text)
	return input.Resources([]string{"-"}, options)
}

func eventsIn(text string, options input.Options) *input.Reader[event.Event] {
	options.Stdin = strings.NewReader(text)
	return input.Events([]string{"-"}, options)
}

// brief writes the fields that are set, so that a test can state them in a line.
type brief struct{ strings.Builder }

func (b *brief) add(set bool, format string, value any) {
	if number, ok := value.(*float64); ok && set {
		value = *number
	}
	if set {
		fmt.Fprintf(b, format+" ", value)
	}
}

func describe(value any) string {
	var b brief
	switch v := value.(type) {
	case resource.Resource:
		b.add(v.ID != resource.DeriveID(v.Name, v.Position), "#%s", v.ID)
		b.add(v.Name != "", "%q", v.Name)
		b.add(v.Category != "", "(%s)", v.Category)
		b.add(true, "%s", fmt.Sprintf("%.8g,%.8g", v.Position.Lat(), v.Position.Lon()))
		b.add(v.Rating != nil, "rating=%v", v.Rating)
		b.add(v.RatingCount != 0, "count=%d", v.RatingCount)
		b.add(v.Price != nil, "price=%v", v.Price)
		b.add(len(v.Tags) > 0, "%q", v.Tags)
		b.add(v.Unavailable, "%s", "unavailable")
		b.add(!v.ExpiresAt.IsZero(), "until=%s", v.ExpiresAt.Format(time.RFC3339Nano))
		b.add(len(v.Attributes) > 0, "%v", v.Attributes)
		b.add(v.ReachM != nil, "reach=%v", v.ReachM)
		b.add(v.Area != nil, "area=%v", v.Area.MultiPolygon())
	case event.Event:
		b.add(true, "%s", v.Time.UTC().Format(time.RFC3339Nano))
		for i, text := range []string{v.UserID, v.SessionID, v.DeviceID, v.CookieID, v.OpenID, v.CustomerID, v.ResourceID, v.Page, string(v.Type), v.EventID, v.RequestID} {
			b.add(text != "", strings.Fields("user session device cookie open customer resource page type event request")[i]+"=%s", text)
		}
		b.add(v.Position != nil, "at=%v", v.Position)
		b.add(v.Amount != nil, "amount=%v", v.Amount)
	case resource.Night:
		b.add(true, "#%s", v.ID)
		b.add(true, "%s", v.Date)
		b.add(v.Price != nil, "price=%v", v.Price)
		if v.Units != nil {
			b.add(true, "units=%d", *v.Units)
		}
		b.add(v.Room != "", "room=%s", v.Room)
		if v.MaxGuests != nil {
			b.add(true, "guests=%d", *v.MaxGuests)
		}
		if v.MinNights != nil {
			b.add(true, "min=%d", *v.MinNights)
		}
	case event.Tag:
		b.add(true, "%s", fmt.Sprint(v.UserID, " ", v.Dimension, " ", v.Label, " ", v.Weight))
		b.add(!v.Date.IsZero(), "%s", v.Date.Format(time.DateOnly))
	}
	return strings.TrimSpace(b.String())
}

// example is a file, and either its rows or the pieces of its error, split by "; " and "…".
type example struct {
	name, text string
	options    input.Options
	want       string
	refusal    string
	report     string // pieces of the report
}

func check[T any](t *testing.T, reader *input.Reader[T], e example) {
	t.Helper()
	values, err := collect(reader)
	if e.refusal != "" {
		if err == nil {
			t.Fatalf("read %d rows; want an error with %q", len(values), e.refusal)
		}
		wantPieces(t, err.Error(), e.refusal)
		return
	}
	if err != nil {
		t.Fatal(err)
	}
	var rows []string
	for _, value := range values {
		rows = append(rows, describe(value))
	}
	if got := strings.Join(rows, "; "); got != e.want {
		t.Errorf("\n got %s\nwant %s", got, e.want)
	}
	wantPieces(t, reader.Reports()[0].String(), e.report)
}

func wantPieces(t *testing.T, text, pieces string) {
	t.Helper()
	for piece := range strings.SplitSeq(pieces, "…") {
		if !strings.Contains(text, piece) {
			t.Errorf("%q is not in: %s", piece, text)
		}
	}
}

func checkAll[T any](t *testing.T, read func(string, input.Options) *input.Reader[T], examples []example) {
	t.Helper()
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) { check(t, read(e.text, e.options), e) })
	}
}

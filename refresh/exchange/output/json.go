package output

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"lbs/grid/datum"
	"lbs/index/resource"
)

// object is JSON that is being written. It keeps the first error.
type object struct {
	bytes.Buffer
	err error
}

// add appends a value in compact form.
func (o *object) add(value any) {
	encoder := json.NewEncoder(o)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		o.err = err
		return
	}
	o.Truncate(o.Len() - len("\n"))
}

func addRow[T any](o *object, columns []column[T], row *T) {
	separator := "{"
	for _, c := range columns {
		value := c.value(row)
		if _, leftOut := value.(absent); !leftOut {
			o.WriteString(separator + `"` + c.name + `":`)
			o.add(value)
			separator = ","
		}
	}
	o.WriteString("}")
}

func (o *object) moveTo(out *bufio.Writer) error {
	if o.err != nil {
		return o.err
	}
	_, err := o.WriteTo(out)
	return err
}

type linesWriter[T any] struct {
	out     *bufio.Writer
	columns []column[T]
	line    object
}

func (w *linesWriter[T]) Write(row *T) error {
	addRow(&w.line, w.columns, row)
	w.line.WriteString("\n")
	return w.line.moveTo(w.out)
}

func (w *linesWriter[T]) Close() error { return w.out.Flush() }

// featureWriter writes a GeoJSON FeatureCollection, one feature a line.
type featureWriter struct {
	linesWriter[resource.Resource]
	separator string
	// ofArea are the properties of a feature whose geometry is its area.
	ofArea []column[resource.Resource]
}

func newFeatureWriter(out *bufio.Writer, columns []column[resource.Resource]) (*featureWriter, error) {
	w := &featureWriter{separator: "\n"}
	w.out = out
	w.ofArea = slices.DeleteFunc(columns, func(c column[resource.Resource]) bool { return c.name == "area" })
	w.columns = slices.DeleteFunc(slices.Clone(w.ofArea), func(c column[resource.Resource]) bool { return c.name == "lat" || c.name == "lon" })
	_, err := out.WriteString(`{"type":"FeatureCollection","features":[`)
	return w, err
}

func (w *featureWriter) Write(r *resource.Resource) error {
	w.line.WriteString(w.separator + `{"type":"Feature","id":`)
	w.line.add(r.ID)
	properties := w.columns
	if len(r.Area) > 0 {
		properties = w.ofArea
		w.line.WriteString(`,"geometry":` + r.Area.GeoJSON(datum.WGS84))
	} else {
		w.line.WriteString(`,"geometry":{"type":"Point","coordinates":`)
		w.line.add([]float64{r.Position.Lon(), r.Position.Lat()})
		w.line.WriteString("}")
	}
	w.line.WriteString(`,"properties":`)
	addRow(&w.line, properties, r)
	w.line.WriteString("}")
	w.separator = ",\n"
	return w.line.moveTo(w.out)
}

func (w *featureWriter) Close() error {
	fmt.Fprint(w.out, "\n]}\n") // Flush returns any error.
	return w.out.Flush()
}

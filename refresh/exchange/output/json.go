package output

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"time"

	"lbs/index/resource"
)

// record is a resource in JSON. Attributes have an object of their own, so
// their names cannot be mistaken for fields.
type record struct {
	ID          string            `json:"id"`
	Name        string            `json:"name"`
	Category    string            `json:"category"`
	Lat         *float64          `json:"lat,omitempty"` // nil in a feature, which has a geometry
	Lon         *float64          `json:"lon,omitempty"`
	Rating      *float64          `json:"rating"`
	RatingCount int32             `json:"rating_count"`
	Price       *float64          `json:"price"`
	Tags        []string          `json:"tags"`
	Available   bool              `json:"available"`
	ExpiresAt   *time.Time        `json:"expires_at"`
	Attributes  map[string]string `json:"attributes"`
}

func newRecord(r *resource.Resource) record {
	rec := record{
		ID: r.ID, Name: r.Name, Category: r.Category, Rating: r.Rating, RatingCount: r.RatingCount,
		Price: r.Price, Tags: r.Tags, Available: !r.Unavailable, Attributes: r.Attributes,
	}
	if rec.Tags == nil {
		rec.Tags = []string{}
	}
	if rec.Attributes == nil {
		rec.Attributes = map[string]string{}
	}
	if !r.ExpiresAt.IsZero() {
		rec.ExpiresAt = new(r.ExpiresAt.UTC())
	}
	return rec
}

func newEncoder(w io.Writer) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder
}

func compactJSON(value any) ([]byte, error) {
	var text bytes.Buffer
	err := newEncoder(&text).Encode(value)
	return bytes.TrimSpace(text.Bytes()), err
}

type linesWriter struct {
	out     *bufio.Writer
	encoder *json.Encoder
}

func newLinesWriter(out *bufio.Writer) *linesWriter { return &linesWriter{out, newEncoder(out)} }

func (w *linesWriter) Write(r *resource.Resource) error {
	rec := newRecord(r)
	rec.Lat, rec.Lon = new(r.Position.Lat()), new(r.Position.Lon())
	return w.encoder.Encode(&rec)
}

func (w *linesWriter) Close() error { return w.out.Flush() }

type feature struct {
	Type     string `json:"type"`
	ID       string `json:"id"`
	Geometry struct {
		Type        string     `json:"type"`
		Coordinates [2]float64 `json:"coordinates"`
	} `json:"geometry"`
	Properties record `json:"properties"`
}

// featureWriter writes a GeoJSON FeatureCollection, one feature a line.
type featureWriter struct {
	out       *bufio.Writer
	separator string
}

func newFeatureWriter(out *bufio.Writer) (*featureWriter, error) {
	_, err := out.WriteString(`{"type":"FeatureCollection","features":[`)
	return &featureWriter{out: out, separator: "\n"}, err
}

func (w *featureWriter) Write(r *resource.Resource) error {
	f := feature{Type: "Feature", ID: r.ID, Properties: newRecord(r)}
	f.Geometry.Type, f.Geometry.Coordinates = "Point", [2]float64{r.Position.Lon(), r.Position.Lat()}
	text, err := compactJSON(&f)
	if err != nil {
		return err
	}
	_, err = w.out.WriteString(w.separator + string(text))
	w.separator = ",\n"
	return err
}

func (w *featureWriter) Close() error {
	if _, err := w.out.WriteString("\n]}\n"); err != nil {
		return err
	}
	return w.out.Flush()
}

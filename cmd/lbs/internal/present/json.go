package present

import (
	"bufio"
	"encoding/json"
	"io"

	"google.golang.org/protobuf/proto"

	"lbs/api/convert"
	"lbs/api/lbsv1"
)

// JSON writes a message as the HTTP routes do, indented.
func JSON(w io.Writer, message proto.Message) error {
	encoded, err := convert.JSON.Marshal(message)
	if err != nil {
		return err
	}
	return indented(w, json.RawMessage(encoded))
}

// JSONLines writes messages one to a line.
func JSONLines[T proto.Message](w io.Writer, messages []T) error {
	buffered := bufio.NewWriter(w)
	lines := json.NewEncoder(buffered)
	lines.SetEscapeHTML(false)
	for _, message := range messages {
		encoded, err := convert.JSON.Marshal(message)
		if err == nil {
			err = lines.Encode(json.RawMessage(encoded))
		}
		if err != nil {
			return err
		}
	}
	return buffered.Flush()
}

// GeoJSON writes results as a collection of points.
func GeoJSON(w io.Writer, results []*lbsv1.Result) error {
	features := make([]any, len(results))
	for i, result := range results {
		properties, err := fieldsOf(result.Resource)
		if err != nil {
			return err
		}
		delete(properties, "lat")
		delete(properties, "lon")
		properties["distance_m"], properties["score"], properties["reason"] = result.DistanceM, result.Score, result.Reason
		if result.Promoted {
			properties["promoted"] = true
		}
		features[i] = map[string]any{
			"type": "Feature", "id": result.Resource.Id, "properties": properties,
			"geometry": map[string]any{"type": "Point", "coordinates": []float64{result.Resource.GetLon(), result.Resource.GetLat()}},
		}
	}
	return indented(w, map[string]any{"type": "FeatureCollection", "features": features})
}

// fieldsOf returns a resource's fields by their names in JSON.
func fieldsOf(r *lbsv1.Resource) (fields map[string]any, err error) {
	encoded, err := convert.JSON.Marshal(r)
	if err == nil {
		err = json.Unmarshal(encoded, &fields)
	}
	return fields, err
}

func indented(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

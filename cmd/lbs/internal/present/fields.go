package present

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"lbs/api/lbsv1"
)

// Resources writes a table with a column for each of some fields.
func Resources(w io.Writer, resources []*lbsv1.Resource, fields []string) error {
	rows, err := fieldRows(resources, fields)
	if err != nil {
		return err
	}
	return Table(w, rows)
}

// chosenFields is Resources for results, after their distances.
func chosenFields(w io.Writer, results []*lbsv1.Result, fields []string) error {
	distances := []string{"DISTANCE"}
	var resources []*lbsv1.Resource
	for _, result := range results {
		distances = append(distances, distance(result.DistanceM))
		resources = append(resources, result.Resource)
	}
	rows, err := fieldRows(resources, fields)
	if err != nil {
		return err
	}
	for i := range rows {
		rows[i] = append([]string{distances[i]}, rows[i]...)
		if i > 0 && results[i-1].Promoted {
			rows[i] = append(rows[i], "promoted")
		}
	}
	return Table(w, rows)
}

// fieldRows returns a header, and then a row for each resource.
func fieldRows(resources []*lbsv1.Resource, fields []string) ([][]string, error) {
	rows := make([][]string, 1+len(resources))
	for _, name := range fields {
		rows[0] = append(rows[0], strings.ToUpper(name))
	}
	for i, r := range resources {
		values, err := fieldsOf(r)
		if err != nil {
			return nil, err
		}
		for name, value := range r.GetAttributes() {
			values["attributes."+name] = value
		}
		for _, name := range fields {
			rows[1+i] = append(rows[1+i], fieldCell(values[strings.TrimSpace(name)]))
		}
	}
	return rows, nil
}

func fieldCell(value any) string {
	var items []string
	switch v := value.(type) {
	case nil:
		return "-"
	case float64:
		return optional(&v)
	case []any:
		for _, item := range v {
			items = append(items, fmt.Sprint(item))
		}
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(v)) {
			items = append(items, fmt.Sprint(name, "=", v[name]))
		}
	default:
		return fmt.Sprint(v)
	}
	return strings.Join(items, ", ")
}

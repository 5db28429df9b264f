package centroid

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/paulmach/orb"
)

// vertex refuses a missing or null coordinate, which orb's own decoder reads as 0.
type vertex orb.Point

func (v *vertex) UnmarshalJSON(text []byte) error {
	var numbers []json.Number // also takes "120.5"
	if err := json.Unmarshal(text, &numbers); err != nil || len(numbers) < 2 {
		return errors.New("a position needs two numbers, longitude then latitude")
	}
	for i := range v {
		number, err := numbers[i].Float64()
		if err != nil {
			return errors.New("a position has a coordinate that is not a number")
		}
		v[i] = number
	}
	return nil
}

func decodeCoordinates(kind string, text []byte) (orb.Geometry, error) {
	switch kind {
	case "Point":
		var v vertex
		err := v.UnmarshalJSON(text)
		return orb.Point(v), err
	case "MultiPoint":
		return decode(text, points[orb.MultiPoint])
	case "LineString":
		return decode(text, points[orb.LineString])
	case "MultiLineString":
		return decode(text, each[orb.MultiLineString](points[orb.LineString]))
	case "Polygon":
		return decode(text, each[orb.Polygon](points[orb.Ring]))
	case "MultiPolygon":
		return decode(text, each[orb.MultiPolygon](each[orb.Polygon](points[orb.Ring])))
	}
	return nil, fmt.Errorf("%.40q is not a type of GeoJSON geometry", kind)
}

func decode[From any, To orb.Geometry](text []byte, convert func(From) To) (orb.Geometry, error) {
	var from From
	err := json.Unmarshal(text, &from)
	return convert(from), err
}

func points[Line ~[]orb.Point](vertices []vertex) Line {
	line := make(Line, len(vertices))
	for i, v := range vertices {
		line[i] = orb.Point(v)
	}
	return line
}

// each converts the parts of a geometry that are not empty.
func each[Whole ~[]To, From, To any](convert func([]From) To) func([][]From) Whole {
	return func(parts [][]From) (whole Whole) {
		for _, part := range parts {
			if len(part) > 0 {
				whole = append(whole, convert(part))
			}
		}
		return whole
	}
}

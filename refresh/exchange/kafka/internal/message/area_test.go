package message

import (
	"testing"

	"lbs/grid"
	"lbs/refresh/exchange/input"
)

func TestAStreamGivesAndKeepsAreas(t *testing.T) {
	const west, east = `"POLYGON((0 0,2 0,2 2,0 2,0 0))"`, `"POLYGON((4 0,6 0,6 2,4 2,4 0))"`
	inWest, inEast, shop := grid.MustPoint(1, 1), grid.MustPoint(1, 5), grid.MustPoint(9, 9)
	topic := newTopic(t, input.Options{})
	row := func(op, lsn, members string) string {
		return `{"op":"` + op + `","after":{"id":"b",` + members + `},"source":{"connector":"postgresql","table":"zones","lsn":` + lsn + `}}`
	}
	for _, step := range []struct {
		id, message      string
		position, covers grid.Point
	}{
		{"a", `{"id":"a","area":` + west + `}`, inWest, inWest},
		{"a", `{"id":"a","price":5}`, inWest, inWest},
		{"a", `{"id":"a","area":` + east + `}`, inWest, inEast},
		{"b", row("c", "1", `"geom":`+west), inWest, inWest},
		// PostgreSQL does not send a large value again that has not changed.
		{"b", row("u", "2", `"price":5,"geom":"__debezium_unavailable_value"`), inWest, inWest},
		{"b", row("u", "3", `"lat":9,"lon":9,"geom":`+east), shop, inEast},
		{"b", row("u", "4", `"lat":9,"lon":9,"geom":"__debezium_unavailable_value"`), shop, inEast},
	} {
		topic.send(step.id, step.message)
		if r := topic.state()[step.id]; r.Position != step.position || !r.Area.Contains(step.covers) || len(r.Attributes) > 0 {
			t.Fatalf("%s left it at %v in %v, with %v", step.message, r.Position, r.Area.MultiPolygon(), r.Attributes)
		}
	}
}

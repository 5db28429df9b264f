package convert

import (
	"google.golang.org/protobuf/types/known/timestamppb"

	"lbs/index"
)

// situate gives a query its datum, its position if there is one, and its clock.
func situate(q *index.Query, lat, lon *float64, datum string, time *timestamppb.Timestamp) (err error) {
	if q.Datum, err = Datum(datum); err != nil {
		return err
	}
	q.Unplaced = lat == nil && lon == nil
	if !q.Unplaced {
		if q.Position, err = Position(lat, lon, q.Datum); err != nil {
			return err
		}
	}
	q.Time, err = Time("time", time)
	return err
}

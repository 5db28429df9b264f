// Package convert turns API messages into the types of the index and the refresh, and back.
package convert

import (
	"errors"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/types/known/timestamppb"

	"lbs/api/lbsv1"
	"lbs/grid"
	"lbs/grid/datum"
	"lbs/grid/shape"
	"lbs/index"
	"lbs/index/resource"
	"lbs/internal/hours/holiday"
)

// Datum reads a request's datum field.
func Datum(name string) (datum.Datum, error) {
	d, err := datum.Parse(name)
	if err != nil {
		return d, resource.Invalid("datum", "%v", err)
	}
	return d, nil
}

// Position returns the WGS-84 point of a message's lat and lon fields.
func Position(lat, lon *float64, d datum.Datum) (grid.Point, error) {
	if lat == nil {
		return grid.Point{}, resource.Invalid("lat", "is required")
	}
	if lon == nil {
		return grid.Point{}, resource.Invalid("lon", "is required")
	}
	p, err := grid.NewPoint(*lat, *lon)
	if err == nil {
		return d.ToWGS84(p), nil
	}
	if bad, ok := errors.AsType[*grid.CoordinateError](err); ok {
		err = &resource.FieldError{Field: bad.Field, Reason: bad.Reason}
	}
	return p, err
}

// Time reads a timestamp field, which is zero if absent.
func Time(field string, t *timestamppb.Timestamp) (time.Time, error) {
	if t == nil {
		return time.Time{}, nil
	}
	if !t.IsValid() {
		return time.Time{}, resource.Invalid(field, "is outside the years 1 to 9999")
	}
	return t.AsTime(), nil
}

// Timestamp undoes Time.
func Timestamp(t time.Time) *timestamppb.Timestamp {
	if t.IsZero() {
		return nil
	}
	return timestamppb.New(t)
}

// Resource reads a resource whose position is in a datum.
func Resource(m *lbsv1.Resource, d datum.Datum) (resource.Resource, error) {
	if m == nil {
		m = new(lbsv1.Resource)
	}
	area, position, err := areaAndPosition(m, d)
	if err != nil {
		return resource.Resource{}, err
	}
	r := resource.Resource{
		ID: m.Id, Name: m.Name, Category: m.Category, Position: position, Rating: m.Rating, RatingCount: m.RatingCount,
		Price: m.Price, Tags: m.Tags, Unavailable: m.Available != nil && !*m.Available, Attributes: m.Attributes,
		Area: area, ReachM: m.ReachM,
	}
	if r.ID == "" {
		r.ID = resource.DeriveID(r.Name, position)
	}
	r.ExpiresAt, err = Time("expires_at", m.ExpiresAt)
	return r, err
}

func areaAndPosition(m *lbsv1.Resource, d datum.Datum) (area shape.Area, position grid.Point, err error) {
	if m.Area != "" {
		if area, err = shape.ParseArea(m.Area, d); err != nil {
			return nil, position, resource.Invalid("area", "%v", err)
		}
		if m.Lat == nil && m.Lon == nil {
			return area, area.PointInside(), nil
		}
	}
	position, err = Position(m.Lat, m.Lon, d)
	return area, position, err
}

// ResourceMessage undoes Resource.
func ResourceMessage(r *resource.Resource, d datum.Datum) *lbsv1.Resource {
	position := d.FromWGS84(r.Position)
	return &lbsv1.Resource{
		Id: r.ID, Name: r.Name, Category: r.Category, Lat: new(position.Lat()), Lon: new(position.Lon()),
		Rating: r.Rating, RatingCount: r.RatingCount, Price: r.Price, Tags: r.Tags, Available: new(!r.Unavailable),
		ExpiresAt: Timestamp(r.ExpiresAt), Attributes: r.Attributes, Popularity: r.Popularity, SameAs: r.SameAs,
		Area: r.Area.GeoJSON(d), ReachM: r.ReachM,
	}
}

// PrefixMessages describes prefixes.
func PrefixMessages(prefixes ...grid.Prefix) []*lbsv1.Prefix {
	messages := make([]*lbsv1.Prefix, len(prefixes))
	for i, prefix := range prefixes {
		box := prefix.Box()
		messages[i] = &lbsv1.Prefix{Geohash: prefix.String(), South: box.South, North: box.North, West: box.West, East: box.East}
	}
	return messages
}

// Categories reads categories as people type them. "hotel,sight" means those
// two, and also any category whose own name that is.
func Categories(typed []string) []string {
	categories := slices.Clone(typed)
	for _, list := range typed {
		if list = strings.ReplaceAll(list, "，", ","); strings.Contains(list, ",") {
			for part := range strings.SplitSeq(list, ",") {
				categories = append(categories, strings.TrimSpace(part))
			}
		}
	}
	return categories
}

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

// Night reads a night, and checks only its date.
func Night(m *lbsv1.Night) (resource.Night, error) {
	if m.GetDate() == "" {
		return resource.Night{}, resource.Invalid("date", "is required")
	}
	date, err := resource.ParseDate(m.Date)
	if err != nil {
		return resource.Night{}, resource.Invalid("date", "%v", err)
	}
	return resource.Night{ID: m.Id, Room: m.Room, Date: date, Price: m.Price, Units: m.Units, MaxGuests: m.MaxGuests, MinNights: m.MinNights}, nil
}

// NightMessage undoes Night. It shares nothing with n but its strings.
func NightMessage(n *resource.Night) *lbsv1.Night {
	return &lbsv1.Night{
		Id: n.ID, Room: n.Room, Date: n.Date.String(),
		Price: copyOf(n.Price), Units: copyOf(n.Units), MaxGuests: copyOf(n.MaxGuests), MinNights: copyOf(n.MinNights),
	}
}

func copyOf[T any](value *T) *T {
	if value == nil {
		return nil
	}
	return new(*value)
}

// Holidays returns the message of an operator's days.
func Holidays(days []holiday.Correction) *lbsv1.Holidays {
	list := new(lbsv1.Holidays)
	for _, day := range days {
		list.Days = append(list.Days, &lbsv1.Holiday{Place: day.Place, Date: day.Date, Kind: string(day.Kind)})
	}
	return list
}

// JSON is how messages are written, by the HTTP routes and the commands alike.
var JSON = protojson.MarshalOptions{UseProtoNames: true, EmitDefaultValues: true}

package convert

import (
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"lbs/api/lbsv1"
	"lbs/grid/datum"
	"lbs/index/event"
	"lbs/index/resource"
	"lbs/internal/people/journal"
)

// ID reads an id and its kind, which is user if empty.
func ID(kind, value string) (event.ID, error) {
	if kind == "" {
		return event.ID{Kind: event.User, Value: value}, nil
	}
	parsed, err := event.ParseKind(kind)
	if err != nil {
		return event.ID{}, resource.Invalid("id_kind", "%v", err)
	}
	return event.ID{Kind: parsed, Value: value}, nil
}

// IDMessage describes an id.
func IDMessage(id event.ID) *lbsv1.Id { return &lbsv1.Id{Kind: id.Kind.String(), Value: id.Value} }

// Event reads an event whose position is in a datum.
func Event(m *lbsv1.Event, d datum.Datum) (e event.Event, err error) {
	if m == nil {
		m = new(lbsv1.Event)
	}
	e = event.Event{
		UserID: m.UserId, SessionID: m.SessionId, DeviceID: m.DeviceId, CookieID: m.CookieId, OpenID: m.OpenId, CustomerID: m.CustomerId,
		ResourceID: m.ResourceId, Page: m.Page, Type: event.Type(m.Type), Amount: m.Amount, EventID: m.EventId, RequestID: m.RequestId,
	}
	if m.Lat != nil || m.Lon != nil {
		position, err := Position(m.Lat, m.Lon, d)
		if err != nil {
			return e, err
		}
		e.Position = &position
	}
	e.Time, err = Time("time", m.Time)
	return e, err
}

// EventMessage undoes Event, in WGS-84.
func EventMessage(e *event.Event) *lbsv1.Event {
	m := &lbsv1.Event{
		Time:   Timestamp(e.Time),
		UserId: e.UserID, SessionId: e.SessionID, DeviceId: e.DeviceID, CookieId: e.CookieID, OpenId: e.OpenID, CustomerId: e.CustomerID,
		ResourceId: e.ResourceID, Page: e.Page, Type: string(e.Type), Amount: e.Amount, EventId: e.EventID, RequestId: e.RequestID,
	}
	if e.Position != nil {
		m.Lat, m.Lon = new(e.Position.Lat()), new(e.Position.Lon())
	}
	return m
}

// Tag reads a tag.
func Tag(m *lbsv1.Tag) (event.Tag, error) {
	date, err := Time("date", m.GetDate())
	return event.Tag{UserID: m.GetUserId(), Dimension: m.GetDimension(), Label: m.GetLabel(), Weight: m.GetWeight(), Date: date}, err
}

// TagMessage undoes Tag.
func TagMessage(t *event.Tag) *lbsv1.Tag {
	return &lbsv1.Tag{UserId: t.UserID, Dimension: t.Dimension, Label: t.Label, Weight: t.Weight, Date: Timestamp(t.Date)}
}

// ApplySettings changes the settings that a message gives.
func ApplySettings(m *lbsv1.PeopleSettings, s *journal.Settings) {
	if m.SessionGap != nil {
		s.SessionGap = m.SessionGap.AsDuration()
	}
	if m.MaxAccounts != nil {
		s.MaxAccounts = int(*m.MaxAccounts)
	}
	if m.Retention != nil {
		s.Retention = m.Retention.AsDuration()
	}
	if m.Timezone != nil {
		s.Timezone = *m.Timezone
	}
	if m.MinPeople != nil {
		s.MinPeople = int(*m.MinPeople)
	}
	if m.MaxGuests != nil {
		s.MaxGuests = int(*m.MaxGuests)
	}
	if m.DistanceWeight != nil {
		s.DistanceWeight = *m.DistanceWeight
	}
}

// SettingsMessage describes settings.
func SettingsMessage(s journal.Settings) *lbsv1.PeopleSettings {
	return &lbsv1.PeopleSettings{
		SessionGap: Duration(&s.SessionGap), MaxAccounts: new(int32(s.MaxAccounts)), Retention: Duration(&s.Retention), Timezone: &s.Timezone,
		MinPeople: new(int32(s.MinPeople)), MaxGuests: new(int32(s.MaxGuests)), DistanceWeight: &s.DistanceWeight,
	}
}

// Duration describes a duration, which may be absent.
func Duration(d *time.Duration) *durationpb.Duration {
	if d == nil {
		return nil
	}
	return durationpb.New(*d)
}

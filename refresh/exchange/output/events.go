package output

import (
	"bufio"
	"encoding/csv"
	"fmt"
	"io"
	"time"

	"lbs/index/event"
	"lbs/refresh/exchange/csvcell"
)

// EventWriter streams events.
type EventWriter interface {
	Write(*event.Event) error
	// Close flushes the document. It leaves the underlying writer open.
	Close() error
}

// NewEventWriter returns an EventWriter for the format jsonl or csv.
func NewEventWriter(w io.Writer, format string) (EventWriter, error) {
	out := bufio.NewWriter(w)
	switch format {
	case "jsonl":
		return eventLines{newLinesWriter(out)}, nil
	case "csv":
		_, err := out.WriteString("\ufeff" + eventHeader)
		return eventTable{&csvWriter{csv.NewWriter(out)}}, err
	}
	return nil, fmt.Errorf("unknown output format %q: use jsonl or csv", format)
}

const eventHeader = "time,user_id,session_id,device_id,cookie_id,open_id,customer_id,resource_id,page,type,event_id,request_id,lat,lon,amount\n"

// eventRecord is an event in JSON. Every line has every field, so that a reader learns them all from the first.
type eventRecord struct {
	Time       time.Time `json:"time"`
	UserID     string    `json:"user_id"`
	SessionID  string    `json:"session_id"`
	DeviceID   string    `json:"device_id"`
	CookieID   string    `json:"cookie_id"`
	OpenID     string    `json:"open_id"`
	CustomerID string    `json:"customer_id"`
	ResourceID string    `json:"resource_id"`
	Page       string    `json:"page"`
	Type       string    `json:"type"`
	EventID    string    `json:"event_id"`
	RequestID  string    `json:"request_id"`
	Lat        *float64  `json:"lat"`
	Lon        *float64  `json:"lon"`
	Amount     *float64  `json:"amount"`
}

func newEventRecord(e *event.Event) eventRecord {
	rec := eventRecord{
		Time:   e.Time.UTC(),
		UserID: e.UserID, SessionID: e.SessionID, DeviceID: e.DeviceID, CookieID: e.CookieID, OpenID: e.OpenID, CustomerID: e.CustomerID,
		ResourceID: e.ResourceID, Page: e.Page, Type: string(e.Type), EventID: e.EventID, RequestID: e.RequestID, Amount: e.Amount,
	}
	if e.Position != nil {
		rec.Lat, rec.Lon = new(e.Position.Lat()), new(e.Position.Lon())
	}
	return rec
}

type eventLines struct{ *linesWriter }

func (w eventLines) Write(e *event.Event) error { return w.encoder.Encode(newEventRecord(e)) }

type eventTable struct{ *csvWriter }

func (w eventTable) Write(e *event.Event) error {
	rec := newEventRecord(e)
	cells := []string{rec.Time.Format(time.RFC3339Nano)}
	for _, text := range []string{
		rec.UserID, rec.SessionID, rec.DeviceID, rec.CookieID, rec.OpenID, rec.CustomerID,
		rec.ResourceID, rec.Page, rec.Type, rec.EventID, rec.RequestID,
	} {
		cells = append(cells, csvcell.Write(text))
	}
	return w.out.Write(append(cells, numberCell(rec.Lat), numberCell(rec.Lon), amountCell(rec.Amount)))
}

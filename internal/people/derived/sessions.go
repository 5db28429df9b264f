package derived

import (
	"context"
	"encoding/binary"
	"time"

	"lbs/internal/base/wire"
)

// Trail is a person's events in time order, cut into sessions.
type Trail struct {
	Person PersonID
	// UserIDs are the first few of the person's.
	UserIDs []string
	Steps   []Step
}

// Step is one event of a trail.
type Step struct {
	Time time.Time
	// Opens is set on the first event of a session.
	Opens bool
	// Page is the event's page or else its resource, and may be empty.
	Page string
}

// TrailEncoder builds a stored trail a step at a time:
//
//	[ user id ] | { microseconds since the last step << 1 | opens, page }…
type TrailEncoder struct {
	steps []byte
	last  int64
}

// Add appends a step that is no earlier than the last.
func (t *TrailEncoder) Add(micros int64, opens bool, page []byte) {
	packed := uint64(micros-t.last) << 1
	t.last = micros
	if opens {
		packed |= 1
	}
	t.steps = wire.AppendBytes(binary.AppendUvarint(t.steps, packed), page)
}

// Trail writes a person's trail, if it has any steps.
func (w *Writer) Trail(ctx context.Context, person PersonID, userIDs []string, trail *TrailEncoder) error {
	if len(trail.steps) == 0 {
		return nil
	}
	data := binary.AppendUvarint(nil, uint64(len(userIDs)))
	for _, id := range userIDs {
		data = wire.AppendBytes(data, id)
	}
	return w.addParts(ctx, personKey(w.run, kindSessions, person), personColumn(person), append(data, trail.steps...))
}

func decodeTrail(person PersonID, data []byte) (*Trail, error) {
	r := wire.NewReader(data)
	trail := &Trail{Person: person, UserIDs: make([]string, r.Count(1))}
	for i := range trail.UserIDs {
		trail.UserIDs[i] = r.Text()
	}
	for micros := int64(0); r.More(); {
		packed := r.Uvarint()
		micros += int64(packed >> 1)
		trail.Steps = append(trail.Steps, Step{time.UnixMicro(micros).UTC(), packed&1 == 1, r.Text()})
	}
	return trail, r.Err()
}

// Trail reads a person's trail, which is nil if they have none.
func (p Person) Trail(ctx context.Context) (*Trail, error) {
	return readValue(ctx, p, kindSessions, decodeTrail)
}

// EachTrail calls visit with everyone's trail, in order of person id.
func (r *Reader) EachTrail(ctx context.Context, visit func(*Trail) error) error {
	return eachValue(ctx, r, kindSessions, decodeTrail, visit)
}

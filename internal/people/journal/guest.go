package journal

import (
	"bytes"
	"strings"

	"lbs/index/event"
)

// GuestPrefix starts the ids that an app sent with no user token. Anyone can
// send any such id, so it must not be mistaken for one that a backend vouches for.
const GuestPrefix = "app:"

// GuestID returns the name under which an app's own device, cookie or session id is stored.
func GuestID(value string) string {
	if event.IsPlaceholder(value) {
		return value
	}
	return GuestPrefix + strings.TrimSpace(value)
}

// IsGuest reports whether nothing vouches for an id.
func IsGuest(id event.ID) bool {
	return !id.Kind.Account() && strings.HasPrefix(strings.TrimSpace(id.Value), GuestPrefix)
}

// HasGuest reports whether e has a guest's id of a kind.
func (e *Entry) HasGuest(kind event.Kind) bool {
	return !kind.Account() && bytes.HasPrefix(e.IDs[kind], []byte(GuestPrefix))
}

// Guests reports whether any of e's ids is a guest's.
func (e *Entry) Guests() bool {
	return e.HasGuest(event.Device) || e.HasGuest(event.Cookie) || e.HasGuest(event.Session)
}

// Unvouched reports whether all of them are.
func (e *Entry) Unvouched() bool {
	for kind, id := range e.IDs {
		if id != nil && !e.HasGuest(event.Kind(kind)) {
			return false
		}
	}
	return true
}

// LinkTimes has when a backend first linked each guest's id to one that it vouches for.
// What the guest had sent by then joins that person's history. What comes later does
// not, or whoever learned the id could write to an account. An event's own time is
// the sender's word, so this goes by the time of receipt.
type LinkTimes map[Key]int64

// Note takes in any entry.
func (j LinkTimes) Note(e *Entry) {
	if e.Unvouched() {
		return
	}
	for kind := range event.Kind(event.Kinds) {
		if !e.HasGuest(kind) {
			continue
		}
		guest := KeyOf(kind, e.IDs[kind])
		if first, known := j[guest]; !known || e.Received < first {
			j[guest] = e.Received
		}
	}
}

// Precedes reports whether an unvouched entry came before its id was linked.
func (j LinkTimes) Precedes(e *Entry) bool {
	linked, known := j[e.FirstKey()]
	return known && e.Received <= linked
}

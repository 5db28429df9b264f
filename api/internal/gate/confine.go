package gate

import (
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"lbs/api/access"
	"lbs/api/lbsv1"
	"lbs/index/event"
	"lbs/index/resource"
	"lbs/internal/people/journal"
)

const maxAppEvents = 1000

var errAnotherUser = status.Error(codes.PermissionDenied, "an app key may name only the subject of the user token in X-User-Token")

var errWhy = status.Error(codes.PermissionDenied, "why needs a backend key")

// confine keeps a request to the people whom its caller may act as. Every
// request that an app key may send, and that can name a person, is here. A
// batch brings each of its queries by itself.
func (c *Call) confine(request any) error {
	switch request := request.(type) {
	case *lbsv1.NearbyRequest:
		return c.confineQuery(request)
	case *lbsv1.TrackRequest:
		if request.Query != nil {
			return c.confineQuery(request.Query)
		}
	case *lbsv1.RecordEventsRequest:
		return c.confineEvents(request.Events)
	}
	return nil
}

// Personal reports whether the answer to a request is for this caller alone.
func (c *Call) Personal(request any) bool {
	asker, namesUser := request.(interface{ GetUserId() string })
	if query, isList := request.(*lbsv1.NearbyRequest); isList && query.Why != "" {
		return true
	}
	return c.user != nil || c.method.role != access.App || namesUser && asker.GetUserId() != ""
}

// Trusted reports whether the caller may act as anyone, and see private attributes.
func (c *Call) Trusted() bool { return c.account.role.Includes(access.Backend) }

func (c *Call) confineQuery(query *lbsv1.NearbyRequest) error {
	if query.Why != "" && !c.Trusted() {
		return errWhy
	}
	if query.IdKind == "" || query.IdKind == event.User.String() {
		return c.confineUser(&query.UserId)
	}
	if c.Trusted() {
		return nil
	}
	// A token vouches for a user id, not for another kind of account that is spelled alike.
	if kind, err := event.ParseKind(query.IdKind); err != nil || kind.Account() {
		return errAnotherUser
	}
	query.UserId = journal.GuestID(query.UserId)
	return nil
}

// confineUser fills in the token's subject where a request names nobody.
func (c *Call) confineUser(id *string) error {
	switch {
	case c.user != nil && (*id == c.user.ID || event.IsPlaceholder(*id)):
		*id = c.user.ID
	case !c.Trusted() && !event.IsPlaceholder(*id):
		return errAnotherUser
	}
	return nil
}

func (c *Call) confineEvents(events []*lbsv1.Event) error {
	if !c.Trusted() && len(events) > maxAppEvents {
		return resource.Invalid("events", "has %d items; the limit for an app key is %d", len(events), maxAppEvents)
	}
	for _, e := range events {
		if err := c.confineUser(&e.UserId); err != nil {
			return err
		}
		if c.Trusted() {
			continue
		}
		if !event.IsPlaceholder(e.CustomerId) || !event.IsPlaceholder(e.OpenId) {
			return errAnotherUser
		}
		// Ids that share an event become one person, so only the strongest stays.
		kept := event.Event{UserID: e.UserId, DeviceID: e.DeviceId, CookieID: e.CookieId, SessionID: e.SessionId}.Unlinked()
		e.DeviceId, e.CookieId, e.SessionId = journal.GuestID(kept.DeviceID), journal.GuestID(kept.CookieID), journal.GuestID(kept.SessionID)
	}
	return nil
}

package gate

import (
	"time"

	"google.golang.org/protobuf/proto"

	"lbs/api/internal/admission"
	"lbs/api/lbsv1"
)

const (
	// eventsSaved is how many seconds' worth of events may come at once, as
	// from a phone that has been offline.
	eventsSaved = 10 * time.Second
	// userEventShare is the share of an app key's rates of events that one user may spend.
	userEventShare = 0.1
	// rememberedUsers is how many users' allowances are kept.
	rememberedUsers = 20_000
)

// eventAllowance limits events by number and by size, since they are stored for long.
type eventAllowance struct{ count, bytes *admission.Allowance }

func newEventAllowance(limits Limits, share float64) eventAllowance {
	return eventAllowance{
		count: admission.NewAllowance(share*limits.EventRate, eventsSaved),
		bytes: admission.NewAllowance(share*limits.EventBytesRate, eventsSaved),
	}
}

func (a eventAllowance) left(now time.Time) bool { return a.count.Left(now) && a.bytes.Left(now) }

func (a eventAllowance) spend(now time.Time, count, bytes int) {
	a.count.Spend(now, count)
	a.bytes.Spend(now, bytes)
}

// spendEvents takes a request's events from the allowances of an app key and its user.
func (c *Call) spendEvents(request *lbsv1.RecordEventsRequest) error {
	if !c.account.public {
		return nil
	}
	var user eventAllowance
	if c.user != nil {
		user, _ = c.gate.userEvents.SetIfAbsent(c.user.ID, newEventAllowance(c.gate.config.Limits, userEventShare))
	}
	now := time.Now()
	if !user.left(now) || !c.account.events.left(now) {
		return c.gate.eventRate.refuse()
	}
	size := proto.Size(request)
	user.spend(now, len(request.Events), size)
	c.account.events.spend(now, len(request.Events), size)
	return nil
}

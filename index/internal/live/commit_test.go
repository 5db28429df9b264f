package live

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"lbs/index/resource"
	"lbs/index/store"
	"lbs/internal/layout/calendar"
	"lbs/internal/layout/changelog"
	"lbs/internal/testkit/faultstore"
)

// commitTogether stands in for the follower, so that some writes surely wait at once. It returns their answers.
func commitTogether(t *testing.T, c *Catalogue, writes ...[]Decision) []error {
	c.Close()
	var queue []*write
	var answered []chan error
	for _, decisions := range writes {
		w := &write{decisions: decisions, done: make(chan error, 1)}
		queue = append(queue, w)
		answered = append(answered, w.done)
	}
	for len(queue) > 0 {
		must(t, c.catchUp(t.Context()))
		queue = c.commit(t.Context(), queue)
	}
	answers := make([]error, len(writes))
	for i := range answers {
		answers[i] = <-answered[i]
	}
	return answers
}

func expectAnswers(t *testing.T, got []error, want ...error) {
	t.Helper()
	for i := range want {
		if !errors.Is(got[i], want[i]) {
			t.Errorf("write %d: got %v, want %v", i, got[i], want[i])
		}
	}
}

func TestARefusalHoldsOnlyIfItsEntryCommits(t *testing.T) {
	a := resource.Resource{ID: "a"}
	faulty := faultstore.Wrap(memory(t))
	c, rival := open(t, faulty), open(t, faulty.Store)
	must(t, c.Write(t.Context(), put(a)))

	faulty.SetHook(func(store.Table, faultstore.Write) error { return faultstore.ErrInjected })
	expectAnswers(t, commitTogether(t, c, []Decision{take("a")}, []Decision{take("a")}), faultstore.ErrInjected, faultstore.ErrInjected)

	// The rival takes the entry's number, and b with it. So the first write fails whole, and a is left for the second.
	must(t, rival.Write(t.Context(), put(resource.Resource{ID: "b"})))
	faulty.SetHook(func(_ store.Table, write faultstore.Write) error {
		faulty.SetHook(nil)
		return errors.Join(rival.Write(t.Context(), take("b")), write())
	})
	expectAnswers(t, commitTogether(t, c, []Decision{take("a"), take("b")}, []Decision{take("a")}), ErrNotFound, nil)
}

func TestWritesThatOverfillAnEntryTakeTheNext(t *testing.T) {
	large := func(prefix string, count int) (decisions []Decision) {
		for i := range count {
			decisions = append(decisions, put(resource.Resource{ID: fmt.Sprint(prefix, i), Name: strings.Repeat("x", changelog.MaxEntryBytes/100)}))
		}
		return decisions
	}
	c := open(t, memory(t))
	answers := commitTogether(t, c, large("a", 60), large("b", 60), []Decision{take("b0")}, large("c", 101))
	expectAnswers(t, answers, nil, nil, nil)
	if _, tooLarge := errors.AsType[*resource.FieldError](answers[3]); !tooLarge {
		t.Errorf("the write that no entry holds got %v", answers[3])
	}
	if s := c.Current(); s.Overlay.Entry != 2 || s.Resources != 119 {
		t.Errorf("%d entries hold %d resources", s.Overlay.Entry, s.Resources)
	}
}

func TestADecisionSeesTheNightsThatEarlierOnesLeft(t *testing.T) {
	date, errSoldOut := resource.DateOf(time.Now())+10, errors.New("sold out")
	leave := func(units int32) changelog.Change {
		night := calendar.NightOf(&resource.Night{Date: date, Units: &units})
		return changelog.Change{Kind: changelog.SetNights, Nights: calendar.Changes{}.With(night)}
	}
	stock := Decision{ID: "hotel", Decide: func(State) (changelog.Change, error) { return leave(2), nil }}
	sell := Decision{ID: "hotel", Decide: func(state State) (changelog.Change, error) {
		rooms, err := state.Rooms(t.Context())
		booking := calendar.Booking{Stay: calendar.Stay{CheckIn: date, CheckOut: date + 1, Units: 1}}
		if !rooms.Next() {
			return NoChange, errors.Join(errSoldOut, err)
		}
		if _, obstacle := rooms.Quote(&booking.Stay, 0, new(calendar.Night)); obstacle != calendar.NoObstacle {
			return NoChange, errSoldOut
		}
		return changelog.Change{Kind: changelog.SetNights, Nights: booking.Changes()}, nil
	}}
	c, hotel := open(t, memory(t)), put(resource.Resource{ID: "hotel"})
	must(t, c.Write(t.Context(), hotel, stock))

	// The refused write's own sale is taken back.
	expectAnswers(t, commitTogether(t, c, []Decision{sell}, []Decision{sell, sell}, []Decision{sell}, []Decision{sell}), nil, errSoldOut, nil, errSoldOut)
	// A calendar goes with its resource.
	expectAnswers(t, commitTogether(t, c, []Decision{stock, take("hotel"), hotel}, []Decision{sell}), nil, errSoldOut)
}

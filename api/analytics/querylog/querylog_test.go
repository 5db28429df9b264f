package querylog

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"

	"lbs/index/event"
	"lbs/index/store"
	"lbs/internal/people/journal"
	"lbs/internal/people/queryentry"
	"lbs/internal/testkit/modeltest"
)

func idAt(t time.Time, n int) (id ID) {
	binary.BigEndian.PutUint64(id[:], uint64(t.UnixMilli())<<16)
	binary.BigEndian.PutUint64(id[8:], uint64(n))
	return id
}

func resultID(rank int) []byte { return []byte("abcdefghij")[rank:] }

func whole(g Group) Group { return g }

func TestReportJoinsOnceWhateverTheOrder(t *testing.T) {
	log := &Log{store: modeltest.Memory(t), retention: defaultRetention}
	buffer := NewBuffer(func(ctx context.Context, segment []byte) error {
		return errors.Join(log.Save(ctx, segment), log.Save(ctx, segment))
	})
	kathmandu := time.FixedZone("", 5*3600+45*60)
	year, month, day := time.Now().In(kathmandu).AddDate(0, 0, -2).Date()
	midnight := time.Date(year, month, day, 0, 0, 0, 0, kathmandu)
	late, early := idAt(midnight.Add(-time.Millisecond), 1), idAt(midnight, 2)
	join := func(id string, kind event.Type) {
		e := event.Event{RequestID: id, Type: kind}
		modeltest.Must(t, log.Join(t.Context(), log.AppendOutcome(log.AppendOutcome(nil, &e), &e)))
	}
	want := func(want string) {
		t.Helper()
		report, err := log.Report(t.Context(), midnight.AddDate(0, 0, -1), midnight.AddDate(0, 0, 1), whole)
		modeltest.Must(t, err)
		lines := report.Lines
		var got [][]int64
		for _, l := range lines {
			got = append(got, []int64{l.Requests, l.Empty.Count, l.Clicked.Count, l.Converted.Count})
		}
		if fmt.Sprint(got) != want || lines[1].Day != midnight.Format(time.DateOnly) {
			t.Fatalf("got %v on %s, want %s", got, lines[1].Day, want)
		}
	}
	join(late.String(), event.Click)
	buffer.Add(&Entry{ID: late}, 3, resultID)
	buffer.Add(&Entry{ID: early}, 3, resultID)
	buffer.Add(&Entry{ID: idAt(midnight, 3)}, 0, resultID)
	modeltest.Must(t, buffer.Flush(t.Context()))
	want("[[1 0 1 0] [2 1 0 0]]")
	join(late.String(), event.Visit)
	join(early.String(), event.Order)
	join(early.String(), event.View)
	join(idAt(midnight, 99).String(), event.Click)
	join("not an id", event.Click)
	want("[[1 0 1 0] [2 1 0 1]]")
	want("[[1 0 1 0] [2 1 0 1]]")
}

func TestEntriesComeBackAndExpire(t *testing.T) {
	s := modeltest.Memory(t)
	_, err := Open(t.Context(), s, time.Hour)
	modeltest.Must(t, err)
	log, err := Open(t.Context(), s, 0)
	modeltest.Must(t, err)
	buffer, now := NewBuffer(log.Save), time.Now()
	entry := Entry{ID: idAt(now, 1), Cell: 12345, Generation: 300, Asked: 2, Served: 1, Cohort: 63, Stale: true, Variant: "b", Category: "酒店", Promoted: []int{2}}
	buffer.Add(&Entry{ID: idAt(now.Add(-2*time.Hour), 2)}, 0, resultID)
	buffer.Add(&entry, 2, resultID)
	modeltest.Must(t, buffer.Flush(t.Context()))
	seen := 0
	modeltest.Must(t, log.Each(t.Context(), now.Add(-24*time.Hour), now.Add(time.Hour), func(r Request) error {
		seen++
		if !reflect.DeepEqual(*r.Entry, entry) || !reflect.DeepEqual(r.Results, [][]byte{resultID(0), resultID(1)}) {
			t.Errorf("got %+v with %q", r.Entry, r.Results)
		}
		return nil
	}))
	modeltest.Must(t, s.Scan(t.Context(), store.Queries, store.Range{}, func(row store.Row) error {
		if row.Expires.IsZero() {
			t.Errorf("row %q never expires", row.Key)
		}
		return nil
	}))
	if seen != 1 {
		t.Errorf("%d entries, want 1", seen)
	}
}

func TestBufferDropsWhileAwayAndThenResumes(t *testing.T) {
	away, received := true, 0
	buffer := NewBuffer(func(_ context.Context, segment []byte) error {
		if away {
			return store.ErrUnavailable
		}
		return queryentry.Each(segment, func(*Entry, [][]byte) error { received++; return nil })
	})
	const requests = 400_000
	now := time.Now()
	for i := range requests {
		buffer.Add(&Entry{ID: idAt(now, i)}, 10, resultID)
	}
	if buffer.Flush(t.Context()) == nil || buffer.Dropped.Load() == 0 || buffer.waitingBytes > maxWaitingBytes+segmentBytes {
		t.Fatalf("%d dropped, %d bytes waiting", buffer.Dropped.Load(), buffer.waitingBytes)
	}
	away = false
	modeltest.Must(t, buffer.Flush(t.Context()))
	buffer.Add(&Entry{ID: idAt(now, requests)}, 10, resultID)
	buffer.Close()
	if sent := buffer.Sent.Load(); sent != int64(received) || sent+buffer.Dropped.Load() != requests+1 || buffer.waitingBytes != 0 {
		t.Fatalf("%d received, %d sent, %d dropped, %d bytes waiting", received, sent, buffer.Dropped.Load(), buffer.waitingBytes)
	}
}

func TestCallersCannotMakeEndlessGroups(t *testing.T) {
	counted := newTally(groupsInPeriod, peopleInPeriod)
	for i := range 3 * groupsInPeriod {
		counted.add(Request{Entry: &Entry{Category: fmt.Sprint(i)}})
	}
	if len(counted.groups) != groupsInPeriod+1 || counted.groups[Group{Category: otherCategories}].sum(countRequests) != 2*groupsInPeriod {
		t.Fatalf("%d groups", len(counted.groups))
	}
}

func TestCallersCannotMakeAnEndlessReport(t *testing.T) {
	log := &Log{store: modeltest.Memory(t), retention: defaultRetention}
	buffer := NewBuffer(log.Save)
	const requests = groupsInReport + groupsInPeriod
	from := time.Now().Add(-24 * time.Hour)
	for i := range requests {
		asked := from.Add(time.Duration(i/groupsInPeriod) * periodLength)
		buffer.Add(&Entry{ID: idAt(asked, i), Category: fmt.Sprint(i)}, 0, resultID)
	}
	modeltest.Must(t, buffer.Flush(t.Context()))
	report, err := log.Report(t.Context(), from, from.Add(24*time.Hour), func(g Group) Group { return Group{Category: g.Category} })
	modeltest.Must(t, err)
	if first := report.Lines[0]; len(report.Lines) != groupsInReport+1 || first.Category != otherCategories || first.Requests != groupsInPeriod {
		t.Fatalf("%d lines, and the first has %d requests for %q", len(report.Lines), first.Requests, first.Category)
	}
}

func TestIntervalIsWilsonsForOneCohort(t *testing.T) {
	r := (&counts{{countRequests: 100, countClicked: 10}}).rate(countClicked)
	if math.Abs(r.Low-0.0552) > 1e-4 || math.Abs(r.High-0.1744) > 1e-4 {
		t.Fatalf("got %+v", r)
	}
}

// In the second audience a fifth of the people click on everything, and the rest on nothing.
func TestIntervalsCoverTheTruth(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, requestsEach := range []float64{1, 40} {
		const trials = 2000
		covered := 0
		for range trials {
			var c counts
			for range 500 {
				cohort := &c[random.IntN(Cohorts)]
				cohort[countRequests] += requestsEach
				if random.Float64() < 0.2 {
					cohort[countClicked] += requestsEach
				}
			}
			if r := c.rate(countClicked); r.Low <= 0.2 && 0.2 <= r.High {
				covered++
			}
		}
		share := float64(covered) / trials
		t.Logf("%v requests each: %.3f", requestsEach, share)
		if share < 0.93 || share > 0.975 {
			t.Errorf("the intervals cover the truth %.1f%% of the time", 100*share)
		}
	}
}

func FuzzRows(f *testing.F) {
	f.Add((&Entry{Category: "hotel"}).Append([]byte{queryentry.SegmentFormat}, 3, resultID))
	counted := newTally(groupsInPeriod, peopleInPeriod)
	counted.add(Request{Entry: &Entry{Asker: 1}})
	f.Add(counted.encode("mark"))
	f.Fuzz(func(t *testing.T, data []byte) {
		_, _, _ = decodeTally(data)
		if _, err := check(data); err == nil {
			modeltest.Must(t, queryentry.Each(data, func(e *Entry, results [][]byte) error {
				newTally(groupsInPeriod, 1).add(Request{Entry: e, Results: results})
				return nil
			}))
		}
	})
}

func BenchmarkAdd(b *testing.B) {
	buffer := NewBuffer(func(context.Context, []byte) error { return nil })
	go buffer.Run(b.Context())
	entry, id := Entry{ID: idAt(time.Now(), 1), Category: "hotel"}, []byte("r1234567")
	for b.Loop() {
		buffer.Add(&entry, 10, func(int) []byte { return id })
	}
}

func TestLiftIntervalsCoverTheTruth(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	const trials, trueLift = 2000, 0.25
	covered := map[int]int{}
	for range trials {
		var control, variant counts
		for side, c := range []*counts{&control, &variant} {
			for range 600 {
				cohort := &c[random.IntN(Cohorts)]
				cohort[countRequests] += 10
				if random.Float64() < 0.2*(1+trueLift*float64(side)) {
					cohort[countClicked] += 10
					cohort[sumRevenue] += 100 * random.ExpFloat64()
				}
			}
		}
		for _, counter := range []int{countClicked, sumRevenue} {
			if lift := variant.liftOver(&control, counter); lift.Low <= trueLift && trueLift <= lift.High {
				covered[counter]++
			}
		}
	}
	for _, counter := range []int{countClicked, sumRevenue} {
		if share := float64(covered[counter]) / trials; share < 0.93 || share > 0.975 {
			t.Errorf("counter %d: the intervals cover the truth %.1f%% of the time", counter, 100*share)
		}
	}
}

func TestPeopleAreCountedInBoundedMemoryAndALopsidedSplitIsNamed(t *testing.T) {
	arms := map[string]Arm{"a": {Experiment: "e", Control: "a", Share: 0.5}, "b": {Experiment: "e", Control: "a", Share: 0.5}}
	for peopleInB, wantWarnings := range map[int]int{20_000: 0, 14_000: 2} {
		random := rand.New(rand.NewPCG(5, 6))
		const maxHeld = 4000
		counted := newTally(groupsInPeriod, maxHeld)
		for variant, people := range []int{20_000, peopleInB} {
			for range people {
				r := Request{Entry: &Entry{Variant: "ab"[variant : variant+1], Asker: random.Uint64()}}
				counted.add(r)
				counted.add(r)
			}
		}
		stored, _, err := decodeTally(counted.encode("mark"))
		modeltest.Must(t, err)
		if got := stored.lines()[1].People; stored.held > maxHeld || math.Abs(float64(got)/float64(peopleInB)-1) > 0.1 {
			t.Errorf("%d people counted as %d, from a sample of %d", peopleInB, got, stored.held)
		}
		if warnings := lopsided(stored, arms); len(warnings) != wantWarnings {
			t.Errorf("20000 against %d people: %q", peopleInB, warnings)
		}
	}
}

func TestScrubBlanksAnErasedAskerInTheStore(t *testing.T) {
	s := modeltest.Memory(t)
	log, err := Open(t.Context(), s, 0)
	modeltest.Must(t, err)
	modeltest.Must(t, log.NameAskers(t.Context()))
	buffer := NewBuffer(log.Save)
	asked := time.Now().Add(-time.Hour)
	send := func() {
		for i, user := range []string{"ann", "bob"} {
			buffer.Add(&Entry{ID: idAt(asked, i), Asker: log.Asker(event.ID{Value: user})}, 1, func(int) []byte { return []byte("home-of-" + user) })
		}
		modeltest.Must(t, buffer.Flush(t.Context()))
	}
	send()
	_, err = journal.New(s).Purge(t.Context(), &journal.Subject{IDs: map[journal.Key]bool{journal.KeyOf(event.User, "ann"): true}})
	modeltest.Must(t, err)
	modeltest.Must(t, log.Scrub(t.Context()))
	send() // as Kafka may
	modeltest.Must(t, log.Scrub(t.Context()))
	var stored string
	modeltest.Must(t, s.Scan(t.Context(), store.Queries, store.Range{}, func(row store.Row) error {
		stored += string(row.Value(valueColumn))
		if row.Expires.IsZero() {
			t.Errorf("row %q never expires", row.Key)
		}
		return nil
	}))
	if strings.Contains(stored, "home-of-ann") || !strings.Contains(stored, "home-of-bob") {
		t.Errorf("the log holds %q", stored)
	}
}

func TestCancelTakesBackItsOwnOrder(t *testing.T) {
	log := &Log{retention: defaultRetention}
	request := NewID().String()
	at := func(second int64, kind event.Type, id string, amount float64) event.Event {
		return event.Event{Time: time.Unix(second, 0), Type: kind, EventID: id, ResourceID: "a", RequestID: request, Amount: &amount}
	}
	for name, events := range map[string][]event.Event{
		"the first, by its id":     {at(1, event.Order, "x", 100), at(2, event.Order, "y", 80), at(3, event.Cancel, "x", 0)},
		"the second, by its id":    {at(1, event.Order, "x", 80), at(2, event.Order, "y", 100), at(3, event.Cancel, "y", 0)},
		"the latest":               {at(1, event.Order, "", 80), at(2, event.Order, "", 100), at(3, event.Cancel, "", 0)},
		"not one that comes later": {at(3, event.Order, "", 80), at(1, event.Order, "", 100), at(2, event.Cancel, "", 0)},
		"any, if nothing tells":    {at(1, event.Order, "x", 80), at(2, event.Order, "y", 80), at(3, event.Cancel, "", 0)},
	} {
		var outcomes []Outcome
		for i := range events {
			outcomes = log.AppendOutcome(outcomes, &events[i])
		}
		r := Request{Entry: new(Entry), Results: [][]byte{[]byte("a")}}
		r.apply(outcomes)
		if r.Revenue != 80 {
			t.Errorf("%s: the revenue is %v, want 80", name, r.Revenue)
		}
	}
}

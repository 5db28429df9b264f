package calendar

import (
	"math/rand/v2"
	"slices"
	"testing"

	"lbs/index/resource"
	"lbs/internal/testkit/seed"
)

func TestWhatFormat2WroteIsReadAndWrittenAlike(t *testing.T) {
	nights := []Night{{Date: 20000, Units: 2, Price: 300_000}, {Date: 20002, Units: 0, Price: Unset}}
	stored := Calendar{0x20, 0x4e, 0, 0, 0xe0, 0x93, 4, 0, 0, 0, 0, 0, 1, 1, 3, 2, 0, 0, 1, 0}
	if got := stored.Decode(nil); !slices.Equal(got, nights) || !slices.Equal(Encode(nights), stored) {
		t.Errorf("read %v, and wrote %x", got, Encode(nights))
	}
	logged := Changes{0xa0, 0x9c, 1, 3, 0xe1, 0xa7, 0x12}
	if got, err := logged.Decode(nil); err != nil || !slices.Equal(got, nights[:1]) {
		t.Errorf("read %v: %v", got, err)
	}
}

// Servers settle the log's changes apart from the stored nights, and a refresh one by one on top of them.
func TestChangesGiveTheSameNightsHoweverTheyAreGrouped(t *testing.T) {
	random := rand.New(rand.NewPCG(seed.Fresh(t), 0))
	draw := func(count int) (changes []Night) {
		for range count {
			n := Night{Room: []string{"", "suite", "twin"}[random.IntN(3)], Date: 10 + resource.Date(random.IntN(2)), Units: Unset, Price: Unset}
			*[]*int32{&n.Units, &n.Reserved, &n.Reserved, &n.Released, &n.Released, &n.MaxGuests, &n.MinNights}[random.IntN(7)] = 1 + random.Int32N(300)
			changes = append(changes, n)
		}
		return changes
	}
	for range 1000 {
		first, changes := draw(40), draw(20)
		for i := range first {
			first[i].Price = random.Int64N(1000)
		}
		stored := Encode(Settle(first, 0))
		var logged Changes
		for _, n := range changes {
			logged = logged.With(n)
		}
		oneByOne, err := logged.Decode(stored.Decode(nil))
		grouped := slices.Concat(stored.Decode(nil), Settle(changes, 0))
		if a, b := Encode(Settle(oneByOne, 0)), Encode(Settle(grouped, 0)); err != nil || a.check() != nil || !slices.Equal(a, b) {
			t.Fatalf("one by one %v, grouped %v: %v", a.Decode(nil), b.Decode(nil), err)
		}
	}
}

func TestABookingIsStoredWholeAndLapsesAfterItsDays(t *testing.T) {
	want := Booking{Stay: Stay{CheckIn: 20000, CheckOut: 20002, Units: 2, Guests: 3}, Released: true, Price: 640.5, ID: "h1", Room: "twin"}
	stored := want.Encode()
	if got, err := DecodeBooking(stored); err != nil || *got != want {
		t.Errorf("%+v: %v", got, err)
	}
	if last := want.CheckOut + BookingDays; BookingHasLapsed(stored, last) || !BookingHasLapsed(stored, last+1) {
		t.Errorf("it does not lapse just after %v", last)
	}
}

package generation

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
)

const testSlots = 2000

// valueOf is of any size from a byte to more than a small cache's slab.
func valueOf(number int) []byte {
	return bytes.Repeat([]byte{byte(number), byte(number >> 8)}, 1+number*number%(10+number%7*100))
}

func TestTheCacheReturnsTheRightBytesWithinItsBudget(t *testing.T) {
	for _, budget := range []int64{0, 50, 10_000, 200_000, 10 << 20} {
		c := newCache(testSlots, budget)
		for shift := range 5 {
			var users sync.WaitGroup
			for user := range 3 {
				users.Go(func() {
					random := rand.New(rand.NewPCG(uint64(shift), uint64(user)))
					for range 5000 {
						slot := Slot(random.IntN(testSlots))
						want := valueOf((int(slot) + shift) % testSlots)
						if got := c.get(slot); got == nil {
							c.add(slot, want)
						} else if !bytes.Equal(got, want) {
							t.Errorf("budget %d: slot %d holds %x", budget, slot, got)
						}
						if c.bytes() > budget+int64(c.slabBytes) {
							t.Errorf("budget %d: %d bytes are held", budget, c.bytes())
						}
					}
				})
			}
			// The next generation moves every value down a slot, and drops some, while this one is in use.
			next, newSlots := newCache(testSlots, budget), make([]Slot, testSlots)
			for slot := range newSlots {
				newSlots[slot] = Slot(slot - 1)
				if slot%(2+3*shift) == 0 {
					newSlots[slot] = noSlot
				}
			}
			next.inherit(t.Context(), c, newSlots)
			users.Wait()
			c = next
		}
	}
}

func TestValuesInUseOutliveAFloodAndAGeneration(t *testing.T) {
	const hot = 50
	c, value := newCache(testSlots, 64_000), make([]byte, 100)
	for slot := range Slot(testSlots) {
		c.add(slot, value)
		for i := Slot(0); i <= min(slot, hot); i += 2 {
			if c.get(i) == nil {
				t.Fatalf("slot %d was evicted for %d", i, slot)
			}
		}
	}
	next, newSlots := newCache(testSlots, 64_000), slices.Repeat([]Slot{noSlot}, testSlots)
	for slot := range hot {
		newSlots[slot] = Slot(slot + 1)
	}
	next.inherit(t.Context(), c, newSlots)
	if next.get(1) == nil || next.get(2) != nil || next.bytes() > 8000 {
		t.Errorf("the next generation holds %d bytes, with %x and %x", next.bytes(), next.get(1), next.get(2))
	}
}

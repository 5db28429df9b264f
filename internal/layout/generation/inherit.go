package generation

import (
	"context"
	"slices"

	"lbs/internal/base/pace"
)

// A refresh leaves most rows unchanged, so the cache of a new generation starts
// with the unchanged values of the old one's, and need not read them again.
//
// A cache keeps its values packed in slabs, large blocks of bytes that are never
// overwritten. Each slab of the old cache is passed on in one of two ways:
//
//   - Shared: the new cache points into the same bytes. That takes no more
//     memory, but the slab's replaced values go on taking room.
//   - Copied: its unchanged values are packed into new slabs. That frees the room
//     of the replaced ones, but only once the old cache has gone.
const (
	// A slab is shared if more than this fraction of its bytes is unchanged.
	sharedAbove = 0.75
	// Both caches are in memory for a while, so copying stops at this fraction of
	// the old one's size. The slabs that are too large for what is left are shared.
	maxCopiedFraction = 0.25
)

// noSlot stands for the new slot of a value that has been replaced.
const noSlot Slot = -1

// keptValue is an unchanged value of the old cache.
type keptValue struct {
	newSlot Slot
	// extent is where its bytes are in the old slab.
	extent extent
}

// inherit fills a new cache, which nobody uses yet, from one that is in use.
// newSlots is indexed by the old generation's slots.
func (c *cache) inherit(ctx context.Context, old *cache, newSlots []Slot) {
	bytesLeftToCopy := int(maxCopiedFraction * float64(old.bytes()))
	for _, oldSlab := range old.slabs() {
		pace.Step(ctx) // Give way to queries.
		kept, keptBytes := c.keptValues(old, oldSlab, newSlots)
		mostlyUnchanged := float64(keptBytes) > sharedAbove*float64(len(oldSlab.data))
		if mostlyUnchanged || keptBytes > bytesLeftToCopy {
			shared := c.enqueue(oldSlab.data)
			for _, value := range kept {
				c.point(value.newSlot, shared, value.extent)
			}
			continue
		}
		bytesLeftToCopy -= keptBytes
		for _, value := range kept {
			c.pack(value.newSlot, value.extent.in(oldSlab))
		}
	}
}

// keptValues returns the values of an old slab that c should take, and their total size.
func (c *cache) keptValues(old *cache, oldSlab *slab, newSlots []Slot) (kept []keptValue, bytes int) {
	for _, oldSlot := range old.slotsIn(oldSlab) {
		if newSlots[oldSlot] == noSlot {
			continue
		}
		// Queries still use the old cache, so it may evict a value at any time, or
		// move it to a newer slab. One that c took before it moved is not taken again.
		address := old.address(oldSlot)
		stillInSlab := address != 0 && address.slabNumber() == oldSlab.number
		if stillInSlab && !c.holds(newSlots[oldSlot]) {
			kept = append(kept, keptValue{newSlots[oldSlot], address.extent()})
			bytes += len(address.extent().in(oldSlab))
		}
	}
	return kept, bytes
}

// slabs returns the cache's slabs, oldest first.
func (c *cache) slabs() []*slab {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.queue)
}

// slotsIn returns the slots of the values that have been packed into a slab.
func (c *cache) slotsIn(s *slab) []Slot {
	c.mu.Lock()
	defer c.mu.Unlock()
	return s.slots
}

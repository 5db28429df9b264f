package generation

import (
	"math/bits"
	"sync"
	"sync/atomic"
)

const (
	// maxSlabBytes must fit in an extent's offset.
	maxSlabBytes = 256 << 10
	// leastSlabs keeps the slabs of a small cache small, so that evicting one loses little.
	leastSlabs = 16
	// A value that is larger than one part in this many of a slab has a slab to itself.
	largeOneIn = 4
	// sparedShare of an evicted slab may be packed again. The rest comes free, even if it is in use.
	sparedShare = 0.75
)

// cache holds one generation's values by slot, within a budget of bytes.
//
// Values are packed into large slabs, and a slot holds its value's address as a
// number. So a hit takes no hashing, lock or allocation, and the garbage
// collector, whose every cycle holds up queries, has next to nothing to trace.
//
// When the cache is over its budget, the oldest slab goes. Those of its values
// that have been used since they were put there get a second chance: they are
// packed again into the newest.
type cache struct {
	budget, slabBytes int

	// Readers use these two without the lock.
	addresses []atomic.Uint64 // by slot
	// ring holds each slab at its number, modulo the ring's length.
	ring []atomic.Pointer[slab]

	mu    sync.Mutex
	queue []*slab // oldest first
	size  int     // of those slabs
	// aside is the part of the budget that summaries take.
	aside int
	// filling is the slab that takes small values, and filled how much of it they take.
	filling    *slab
	filled     int
	lastNumber uint32
}

// slab is many values, or one large one. Its bytes are written once and never
// reused, so a reader may keep a value that has been evicted.
type slab struct {
	number uint32
	data   []byte
	slots  []Slot // of its values; guarded by cache.mu
}

func newCache(slots int, budget int64) *cache {
	c := &cache{budget: int(budget), addresses: make([]atomic.Uint64, slots)}
	c.slabBytes = max(largeOneIn, min(maxSlabBytes, c.budget/leastSlabs))
	// Every slab has a value of its own.
	mostSlabs := leastSlabs + min(slots, largeOneIn*c.budget/c.slabBytes)
	// The ring is a power of two, with twice the room needed, since slabs are added before others are evicted.
	c.ring = make([]atomic.Pointer[slab], 2<<bits.Len(uint(mostSlabs)))
	return c
}

func (c *cache) inRing(number uint32) *atomic.Pointer[slab] {
	return &c.ring[int(number)&(len(c.ring)-1)]
}

func (c *cache) address(slot Slot) address { return address(c.addresses[slot].Load()) }

func (c *cache) holds(slot Slot) bool { return c.address(slot) != 0 }

// get returns a value, or nil if it is not cached.
func (c *cache) get(slot Slot) []byte {
	a := c.address(slot)
	if a == 0 {
		return nil
	}
	s := c.inRing(a.slabNumber()).Load()
	if s == nil || s.number != a.slabNumber() {
		return nil // It was evicted just now.
	}
	if !a.used() {
		c.addresses[slot].CompareAndSwap(uint64(a), uint64(a|usedBit))
	}
	return a.extent().in(s)
}

// add caches a value that is not empty. It keeps a large one, and copies any other.
func (c *cache) add(slot Slot, value []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(value) > c.budget || c.holds(slot) {
		return
	}
	c.pack(slot, value)
	c.shrink()
}

// setAside takes some of the budget for what is kept elsewhere, in the place of any earlier amount.
func (c *cache) setAside(bytes int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.aside = bytes
	c.shrink()
}

func (c *cache) shrink() {
	for c.size+c.aside > c.budget {
		c.evictOldest()
	}
}

// pack puts a value at the young end of the queue, with no regard to the budget.
func (c *cache) pack(slot Slot, value []byte) {
	if len(value) > c.slabBytes/largeOneIn {
		c.point(slot, c.enqueue(value), wholeSlab)
		return
	}
	if c.filling == nil || c.filled+len(value) > c.slabBytes {
		c.filling = c.enqueue(make([]byte, c.slabBytes))
		c.filled = 0
	}
	copy(c.filling.data[c.filled:], value)
	c.point(slot, c.filling, extentAt(c.filled, len(value)))
	c.filled += len(value)
}

// enqueue makes some bytes the newest slab.
func (c *cache) enqueue(data []byte) *slab {
	c.lastNumber = (c.lastNumber + 1) % (1 << numberBits)
	s := &slab{number: c.lastNumber, data: data}
	c.queue = append(c.queue, s)
	c.size += len(data)
	c.inRing(s.number).Store(s)
	return s
}

// point shows readers where a slot's value is.
func (c *cache) point(slot Slot, s *slab, e extent) {
	s.slots = append(s.slots, slot)
	c.addresses[slot].Store(uint64(addressOf(s, e)))
}

func (c *cache) evictOldest() {
	oldest := c.queue[0]
	c.queue[0] = nil
	c.queue = c.queue[1:]
	c.size -= len(oldest.data)
	if oldest == c.filling {
		c.filling = nil
	}
	spare := int(sparedShare * float64(c.slabBytes))
	for _, slot := range oldest.slots {
		a := c.address(slot)
		value := a.extent().in(oldest)
		if a.used() && (a.extent() == wholeSlab || len(value) <= spare) {
			spare -= len(value)
			c.pack(slot, value)
		} else {
			c.addresses[slot].Store(0)
		}
	}
	c.inRing(oldest.number).Store(nil)
}

func (c *cache) bytes() int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return int64(c.size + c.aside)
}

// address is where a cached value is, or 0 if it is not cached. It is a number
// and not a pointer, so that the garbage collector need not look at the slots.
//
//	bit 63      always set
//	bit 62      set if the value has been used since it was put there
//	bits 61-38  the number of its slab
//	bits 37-0   its extent
type address uint64

// extent is the part of a slab that a value takes: its offset(19) and then its length(19).
type extent uint64

// wholeSlab is the extent of a large value, which has a slab to itself.
const wholeSlab extent = 0

const (
	lengthBits = 19
	extentBits = 2 * lengthBits
	numberBits = 24

	presentBit address = 1 << 63
	usedBit    address = 1 << 62
)

func extentAt(offset, length int) extent { return extent(offset)<<lengthBits | extent(length) }

func addressOf(s *slab, e extent) address {
	return presentBit | address(s.number)<<extentBits | address(e)
}

func (a address) used() bool { return a&usedBit != 0 }

func (a address) slabNumber() uint32 { return uint32(a>>extentBits) % (1 << numberBits) }

func (a address) extent() extent { return extent(a % (1 << extentBits)) }

// in returns the value, given its slab.
func (e extent) in(s *slab) []byte {
	if e == wholeSlab {
		return s.data
	}
	start := int(e >> lengthBits)
	end := start + int(e%(1<<lengthBits))
	return s.data[start:end:end]
}

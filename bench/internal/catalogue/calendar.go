package catalogue

import (
	"fmt"
	"iter"
	"math"
	"strings"

	"lbs/index/resource"
)

const (
	// maxNights bounds the days from a resource's first night to its last.
	maxNights = 1000
	notOnSale = -1
)

// Calendar holds the price of each night for which a resource has a unit left. The zero value is empty.
type Calendar struct {
	// First and Last are the earliest and the latest night of any resource.
	First, Last resource.Date
	byID        map[string]*nights
}

type nights struct {
	first resource.Date
	cents []int32
}

// Add takes one resource's nights in order of date.
func (c *Calendar) Add(id string, night resource.Date, price float64, units int) error {
	if c.byID == nil {
		*c = Calendar{First: night, Last: night, byID: map[string]*nights{}}
	}
	n := c.byID[id]
	if n == nil {
		n = &nights{first: night}
		c.byID[strings.Clone(id)] = n
	}
	at := int(night - n.first)
	cents := math.Round(100 * price)
	switch {
	case at < len(n.cents) || at >= maxNights:
		return fmt.Errorf("the nights of %q must be in order of date, and span at most %d days", id, maxNights)
	case !(cents >= 0 && cents <= math.MaxInt32):
		return fmt.Errorf("%v is not a price", price)
	}
	for len(n.cents) <= at {
		n.cents = append(n.cents, notOnSale)
	}
	if units > 0 {
		n.cents[at] = int32(cents)
	}
	c.First = min(c.First, night)
	c.Last = max(c.Last, night)
	return nil
}

// Has reports whether a resource has any night, even a sold-out one.
func (c *Calendar) Has(id []byte) bool { return c.byID[string(id)] != nil }

// StayPrice returns the sum of some nights, if all are on sale.
func (c *Calendar) StayPrice(id []byte, checkIn resource.Date, length int) (float64, bool) {
	n := c.byID[string(id)]
	if n == nil || checkIn < n.first || int(checkIn-n.first)+length > len(n.cents) {
		return 0, false
	}
	sum := 0
	for _, cents := range n.cents[checkIn-n.first:][:length] {
		if cents == notOnSale {
			return 0, false
		}
		sum += int(cents)
	}
	return float64(sum) / 100, true
}

// OnSale yields the nights that a resource has on sale, with their prices in cents.
func (c *Calendar) OnSale(id []byte) iter.Seq2[resource.Date, int32] {
	return func(yield func(resource.Date, int32) bool) {
		n := c.byID[string(id)]
		if n == nil {
			return
		}
		for i, cents := range n.cents {
			if cents != notOnSale && !yield(n.first+resource.Date(i), cents) {
				return
			}
		}
	}
}

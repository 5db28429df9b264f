package synthetic

import (
	"fmt"
	"iter"
	"math/rand/v2"
	"strings"

	"lbs/index/resource"
)

// Suppliers are the sources of Listings, the more trusted first.
var Suppliers = []string{"first", "second"}

// Of every ten places that the first supplier lists, the second lists so many.
const sharedOfTen = 7

// IsShared reports whether both suppliers list the place with a number, and so give it the same id after the colon.
func IsShared(number int) bool { return number%10 < sharedOfTen }

// Listings yields the first so many listings of a supplier, 0 or 1.
func (c *Country) Listings(supplier, count int) iter.Seq[resource.Resource] {
	return func(yield func(resource.Resource) bool) {
		for number := 0; number < count && yield(c.Listing(supplier, number)); {
			number++
		}
	}
}

// Listing returns a Resource as a supplier lists it, with an address and perhaps a phone number.
// The second supplier has its own price, position and spelling, and some places of its own.
func (c *Country) Listing(supplier, number int) resource.Resource {
	const (
		ownPlaces                    = 1 << 40
		housesPerStreet, phoneShare  = 900, 0.5
		offsetM, priceSpread         = 15, 0.3
		unbranchedShare, suffixShare = 0.5, 0.2
	)
	if supplier > 0 && !IsShared(number) {
		number += ownPlaces
	}
	r := c.Resource(number)
	r.ID = Suppliers[supplier] + ":" + r.ID
	random := rand.New(rand.NewPCG(c.seed+uint64(number)*goldenRatio, 2))
	r.Attributes["address"] = fmt.Sprintf("%s%d号", c.street(r.Position), 1+random.IntN(housesPerStreet))
	if random.Float64() < phoneShare {
		r.Attributes["phone"] = fmt.Sprintf("%08d", random.IntN(1e8))
	}
	if supplier == 0 {
		return r
	}
	r.Position = rounded(r.Position.Move(360*random.Float64(), offsetM*random.ExpFloat64()))
	r.Price = new(float64(int(*r.Price*(1+priceSpread*(random.Float64()-0.5))) + 1))
	if random.Float64() < unbranchedShare {
		r.Name, _, _ = strings.Cut(r.Name, "(")
	}
	if random.Float64() < suffixShare {
		r.Name += "店"
	}
	return r
}

package ranking

import (
	"slices"

	"lbs/grid"
)

// Person is a history digested for ranking, so that a query need not go
// through it again. It is read-only once built.
//
// NewPerson builds it in passes. findKnownPlaces lists the distinct places, tally
// sums the choices at each, follow sums what came after the latest places on
// earlier occasions, and findTastes sums the places by category and by trait.
type Person struct {
	// places are all that they have chosen, strongest first.
	places     []knownPlace
	placeByKey table
	// latest are the indexes of the last few distinct known places, newest first.
	latest []int32
	// moments has one for each choice, in time order.
	moments []moment
	// anchors are the positions of the strongest known places.
	anchors []grid.Origin
	// disliked are keys of places, sorted.
	disliked []uint64
	// borrows is set if any choice is another account's.
	borrows bool

	tastes     []taste
	tasteByKey table
	// favourites are their leading categories, strongest first.
	favourites []Category
	traits     traitShares

	// list is the places that refresh found for them.
	list []Entry
	// links are those of the latest known places. Holding them spares each query three pages.
	links [latestKnownPlaces]Links

	lastTime int64
	// total is the weight of all choices, and season the same faded by HalfLife.
	total, season float32
	// departures is the weight of the earlier steps from the latest place.
	departures float32
	// roaming is the recent share of first visits, and staying that of immediate repeats.
	roaming, staying float32
	// fame is the mean of their known places' Visitors.
	fame float32
	// outingLength counts the choices within an Outing of the last, the first of which was at outingStart.
	outingLength float32
	outingStart  int64
	// absence is the last pause longer than an Outing, and run the weight of the choices since.
	absence int64
	run     float32
}

// NewPerson digests choices, which are in time order, and the list that
// refresh made for the person.
func NewPerson(world World, choices []Choice, likings []Liking, list []Entry) *Person {
	p := &Person{list: usable(list)}
	choices, p.disliked = settle(choices)
	choices = choices[max(0, len(choices)-MaxHistory):]
	if len(choices) > 0 {
		p.findKnownPlaces(choices)
		p.findMoments(choices)
		p.tally(choices)
		p.follow(choices)
	}
	for age, h := range p.latest {
		if number := p.places[h].Number; number != Unnumbered {
			p.links[age] = world.Links(number)
		}
	}
	p.findTastes(likings)
	p.traits = shareTraits(p.places)
	return p
}

// usable copies the head of each category on a list. No query takes candidates
// from further down, and the rest would be most of a person's memory.
func usable(list []Entry) []Entry {
	var (
		categories table
		counts     []int
	)
	categories.reset(len(list))
	kept := make([]Entry, 0, len(list))
	for _, entry := range list {
		i, added := categories.add(uint64(entry.Category), len(counts))
		if added {
			counts = append(counts, 0)
		}
		counts[i]++
		if counts[i] <= usableInCategory {
			kept = append(kept, entry)
		}
	}
	return slices.Clone(kept)
}

// Stranger reports whether nothing is known of p's taste. A stranger may still have dislikes.
func (p *Person) Stranger() bool { return len(p.favourites) == 0 }

// Whereabouts returns the position of p's latest place, if they have one.
func (p *Person) Whereabouts() (grid.Point, bool) {
	if len(p.latest) == 0 {
		return grid.Point{}, false
	}
	return p.places[p.latest[0]].Spot.Point(), true
}

// Favourites returns up to three of p's categories, strongest first.
func (p *Person) Favourites() []Category { return p.favourites }

// HasVisited reports whether p, under their own account, has visited or ordered from a place.
func (p *Person) HasVisited(key uint64) bool {
	h := p.knownPlace(key)
	return h >= 0 && p.places[h].been
}

// Dislikes reports whether p has asked not to see a place.
func (p *Person) Dislikes(key uint64) bool {
	_, found := slices.BinarySearch(p.disliked, key)
	return found
}

// knownPlace returns the index of the known place with a key, or -1.
func (p *Person) knownPlace(key uint64) int {
	if len(p.places) == 0 {
		return -1
	}
	return p.placeByKey.get(key)
}

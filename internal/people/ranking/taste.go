package ranking

import (
	"cmp"
	"slices"
)

const (
	favourites = 3
	// A label of weight 1 counts as much as all of a person's history, and at least as this many visits.
	labelVisits = 5
)

// Liking is a category's weight in labels that were imported for a person.
type Liking struct {
	Category Category
	Weight   float32
}

// taste is a person's record in one category.
type taste struct {
	category Category
	// share is its part of their choices, faded by HalfLife, and of their labels.
	share float32
	// places counts their known places in it, and explored the same with the stale ones faded.
	places, explored float32
	// after and lately sum the known places' afterCategory and lately.
	after, lately float32
	// price sums the known places' prices by weight, and priced the weights.
	price, priced float32
}

func (p *Person) findTastes(likings []Liking) {
	var seen table
	seen.reset(len(p.places) + len(likings))
	tasteFor := func(category Category) *taste {
		i, added := seen.add(uint64(category), len(p.tastes))
		if added {
			p.tastes = append(p.tastes, taste{category: category})
		}
		return &p.tastes[i]
	}
	var total float32
	for i := range p.places {
		h := &p.places[i]
		t := tasteFor(h.Category)
		total += h.season
		t.share += h.season
		t.places++
		t.explored += h.season / h.count
		t.after += h.afterCategory
		t.lately += h.lately
		if h.Price >= 0 {
			t.price += h.season * h.Price
			t.priced += h.season
		}
	}
	fullLabel := max(total, labelVisits)
	for _, liking := range likings {
		weight := fullLabel * max(0, min(1, liking.Weight))
		tasteFor(liking.Category).share += weight
		total += weight
	}
	p.tasteByKey.reset(len(p.tastes))
	for i := range p.tastes {
		p.tasteByKey.add(uint64(p.tastes[i].category), i)
		// The added visit keeps one choice from being all of a taste.
		p.tastes[i].share /= total + 1
	}
	leading := slices.Clone(p.tastes)
	slices.SortStableFunc(leading, func(a, b taste) int { return cmp.Compare(b.share, a.share) })
	for _, t := range leading[:min(favourites, len(leading))] {
		if t.share > 0 {
			p.favourites = append(p.favourites, t.category)
		}
	}
}

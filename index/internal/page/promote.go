package page

import (
	"math"
	"slices"

	"lbs/index/internal/pagetoken"
	"lbs/internal/layout/record"
)

// Promote gives some results a slot each on the first page, counted from 1 and rising. It comes before any offer.
// The tokens carry their ids, so that no page has them again, whatever is written meanwhile.
func (p *Page) Promote(items []Item, slots []int) {
	p.promoted = slices.Clone(items)
	p.slots = slots
	p.size -= len(items)
	for i := range items {
		p.promoted[i].Promoted = true
		p.Next.Promoted = append(p.Next.Promoted, string(items[i].Record.ID()))
		p.CountShown(items[i].Record)
	}
	// If they fill the page, the next one begins with the list itself.
	p.Next.Part = p.part
	p.Next.Last = pagetoken.Position{Cost: math.Inf(-1)}
}

// CountShown tells the rules of a promoted result, which comes before all that are offered.
func (p *Page) CountShown(r record.Record) {
	for _, rule := range p.rules {
		rule.Admit(r)
	}
}

func (p *Page) wasPromoted(r record.Record) bool {
	return slices.ContainsFunc(p.Next.Promoted, r.IsOfPlace)
}

// Shown returns the finished page: its Items, with the promoted among them. A short list closes up.
func (p *Page) Shown() []Item {
	shown := slices.Clip(p.Items())
	for i, item := range p.promoted {
		shown = slices.Insert(shown, min(p.slots[i]-1, len(shown)), item)
	}
	return shown
}

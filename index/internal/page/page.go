// Package page is the last stage of every list: plain, grouped or personal.
//
// A list has one or more parts, each in an order of its own. Whoever makes the
// list offers its results in order, for as long as the page has room. The page
// alone decides which are shown, where it ends, and what its token says.
package page

import (
	"sync"

	"lbs/index/internal/pagetoken"
	"lbs/index/internal/search"
	"lbs/internal/layout/record"
)

// Item is a result on a page.
type Item struct {
	search.Hit
	// Score and Reason are the maker's to fill in.
	Score  float64
	Reason string
	// Promoted is true if it has a slot, and not its place in the order.
	Promoted bool
}

// Rule leaves results out of a list for what came before them, as collect.Groups does.
type Rule interface {
	// Admit is called with the list's results in order, from the very first.
	Admit(record.Record) bool
}

// Page collects one page of a list.
type Page struct {
	// Previous is the token of the page before. Next starts as a copy, so
	// whatever the maker of the first page puts in it reaches every later one.
	Previous, Next pagetoken.Token
	// Stats sums the searches that were run for the page.
	Stats search.Stats
	// Spare is about how many results Fill will skip, and so reads beyond the page's room.
	Spare int

	size int
	// items takes one more than size, which tells whether there is another page.
	items []Item
	// part is the part that is being offered.
	part  uint8
	rules []Rule
	// The page takes only quota more of the results for which rationed is true.
	rationed func(record.Record) bool
	quota    int
	// promoted have a slot each, and take no part of size.
	promoted []Item
	slots    []int

	// Buffers, kept for the next page.
	hits         []search.Hit
	tie, lastTie []byte
}

var pages = sync.Pool{New: func() any { return new(Page) }}

// New starts the page of up to size results that follows a token. The caller releases it.
func New(size int, previous pagetoken.Token) *Page {
	p := pages.Get().(*Page)
	p.size = size
	p.part = 1
	p.Previous, p.Next = previous, previous
	p.Stats.Proven = true
	return p
}

// Release ends the use of p and its items. It drops all that points into a cache.
func (p *Page) Release() {
	clear(p.items)
	clear(p.hits)
	clear(p.rules)
	*p = Page{items: p.items[:0], hits: p.hits[:0], rules: p.rules[:0], tie: p.tie, lastTie: p.lastTie[:0]}
	pages.Put(p)
}

// AddRule adds a rule, which sees only what the earlier ones admit. With any
// rule, even a later page reads the list from its start.
func (p *Page) AddRule(rule Rule) { p.rules = append(p.rules, rule) }

// Ration shows at most quota of the results for which rationed is true. Every page has that quota anew.
func (p *Page) Ration(quota int, rationed func(record.Record) bool) {
	p.quota, p.rationed = quota, rationed
	for i := range p.promoted {
		if rationed(p.promoted[i].Record) {
			p.quota--
		}
	}
}

// NextPart ends one part of the list, and begins the next.
func (p *Page) NextPart() { p.part++ }

// IsFirst reports whether no page came before.
func (p *Page) IsFirst() bool { return p.Previous.Part == 0 }

// Room returns how many more results the page takes.
func (p *Page) Room() int { return p.size + 1 - len(p.items) }

// Needs reports whether the result at a place in this part must be offered. The others need not be looked up.
func (p *Page) Needs(cost float64, tie []byte) bool {
	return len(p.rules) > 0 || p.followsPrevious(cost, tie)
}

func (p *Page) followsPrevious(cost float64, tie []byte) bool {
	last := &p.Previous.Last
	switch {
	case p.part != p.Previous.Part:
		return p.part > p.Previous.Part
	case cost != last.Cost:
		return cost > last.Cost
	}
	return string(tie) > last.ID
}

// Offer takes the part's next result: they go by cost, and then by tie. It
// returns the item for the caller to complete, or nil if it is not shown.
func (p *Page) Offer(hit *search.Hit, tie []byte) *Item {
	if p.Room() == 0 || p.wasPromoted(hit.Record) {
		return nil
	}
	for _, rule := range p.rules {
		if !rule.Admit(hit.Record) {
			return nil
		}
	}
	if !p.followsPrevious(hit.Cost, tie) {
		return nil
	}
	// The result beyond the page stands for the next page, which has a quota of its own.
	if len(p.items) < p.size && p.rationed != nil && p.rationed(hit.Record) {
		if p.quota <= 0 {
			return nil
		}
		p.quota--
	}
	p.items = append(p.items, Item{Hit: *hit})
	if len(p.items) == p.size {
		p.Next.Part = p.part
		p.Next.Last.Cost = hit.Cost
		p.lastTie = append(p.lastTie[:0], tie...)
	}
	return &p.items[len(p.items)-1]
}

// Items returns the offers that the page has taken so far.
func (p *Page) Items() []Item { return p.items[:min(len(p.items), p.size)] }

// HasNext reports whether the list goes on after the page.
func (p *Page) HasNext() bool { return len(p.items) > p.size }

// End returns the token for the next page.
func (p *Page) End() pagetoken.Token {
	next := p.Next
	next.Last.ID = string(p.lastTie)
	return next
}

// NextToken returns its text, for the query with that fingerprint.
func (p *Page) NextToken(query uint64) string {
	next := p.End()
	return next.Encode(query)
}

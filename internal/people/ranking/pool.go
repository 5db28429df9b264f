package ranking

import (
	"slices"

	"lbs/grid"
)

// Breadth is the most candidates that each source gives. It bounds the cost of a query.
type Breadth struct {
	// Nearest, Best and Favourite are for the caller's searches of the catalogue.
	// The last is for the best in each of the person's favourite categories.
	Nearest, Best, Favourite int

	known, list, next, tile int
	rules                   int // for each of the latest places
	peers                   int // the tile's list for the person's segment
}

var (
	usualBreadth = Breadth{Nearest: 10, Best: 10, Favourite: 4, known: 96, list: 24, next: 16, tile: 20, rules: 6, peers: 8}
	// New places are far harder to guess than returns, so a query for them looks at more.
	discoveryBreadth = Breadth{Nearest: 30, Best: 50, Favourite: 8, known: 32, list: 48, next: 16, tile: 48, rules: 6, peers: 8}
)

// BreadthFor returns the breadth of a query, which is discovering if it limits visited places.
func BreadthFor(discovering bool) *Breadth {
	if discovering {
		return &discoveryBreadth
	}
	return &usualBreadth
}

const (
	// WiderSearch is how many of the best matches join a pool that is Monotonous.
	WiderSearch = 80
	// usableInCategory is how many entries of one category on a person's list are heeded.
	usableInCategory = 24
	// MinReach is how far, in metres, a candidate may always lie. Beyond that
	// the places of a traveller's home town are no answer.
	MinReach = 50_000
)

// Request is what a pool is gathered for.
type Request struct {
	Position grid.Point
	Time     int64 // Unix seconds
	// Categories is empty for all.
	Categories []Category
	// Candidates lie from Nearest to Farthest metres away.
	Nearest, Farthest float64
	ExcludeVisited    bool
	Breadth           *Breadth
}

// Candidate is a place that may be recommended, and the evidence for it.
type Candidate struct {
	Place *Place
	// Found is its index among the results of searches, or -1.
	Found int32
	// Handicap is for the caller to set. Order takes it off the log of the odds.
	Handicap   float32
	metres     float32
	knownPlace int32

	next, rule, list, tile, peers evidence
}

type evidence struct{ first, second float32 }

// Pool holds the candidates of one request. It is reused to spare allocations.
type Pool struct {
	Candidates []Candidate

	request   Request
	person    *Person
	stats     *CategoryStats
	origin    grid.Origin
	byKey     table
	byNumber  table
	numbers   []int32
	places    []*Place
	clock     clock
	usualArea usualArea
	// original is set in a pool of similar places.
	original *Place

	order      []Ranked
	kinds      table
	kindCounts []int
}

// source is a ranked list, and where its strengths go in a candidate.
type source struct {
	entries []Entry
	limit   int
	weight  float32
	into    func(*Candidate) *evidence
}

// Gather fills the pool from found, which are the results of searching the catalogue,
// the nearest first, and from the person's and the world's lists. The pool points into found.
func (p *Pool) Gather(world World, person *Person, request Request, found []Place) {
	p.start(world, person, request, found)
	for i, taken := 0, 0; i < len(person.places) && taken < request.Breadth.known; i++ {
		if p.add(&person.places[i].Place, -1) {
			taken++
		}
	}
	var buffer [8]source
	p.addSources(world, p.sources(buffer[:0], world))
	p.clock.set(person, request.Time, request.Position.Spot())
	p.usualArea.set(person, &p.clock, request.Position)
}

// start empties the pool, and adds the results of searches.
func (p *Pool) start(world World, person *Person, request Request, found []Place) {
	p.request = request
	p.person = person
	p.stats = world.CategoryStats()
	p.origin = grid.NewOrigin(request.Position)
	p.Candidates = p.Candidates[:0]
	p.numbers = p.numbers[:0]
	b := request.Breadth
	most := len(found) + b.known + b.list + b.next + latestKnownPlaces*b.rules + b.tile + b.peers
	p.byKey.reset(most)
	p.byNumber.reset(most)
	for i := range found {
		p.add(&found[i], int32(i))
	}
}

// addSources adds the head of each list, and then gives every candidate its strengths from all of them.
func (p *Pool) addSources(world World, sources []source) {
	for _, s := range sources {
		taken := 0
		for _, entry := range s.entries {
			if p.mayWant(entry) {
				if p.byNumber.get(uint64(entry.Place)) < 0 {
					p.numbers = append(p.numbers, entry.Place)
				}
				taken++
				if taken == s.limit {
					break
				}
			}
		}
	}
	p.places = world.Places(p.places[:0], p.numbers)
	for _, place := range p.places {
		p.add(place, -1)
	}
	for _, s := range sources {
		for _, entry := range s.entries {
			if !p.mayWant(entry) {
				continue
			}
			if i := p.byNumber.get(uint64(entry.Place)); i >= 0 {
				e := s.into(&p.Candidates[i])
				e.first += s.weight * entry.First.value()
				e.second += s.weight * entry.Second.value()
			}
		}
	}
}

func (p *Pool) sources(sources []source, world World) []source {
	b := p.request.Breadth
	tile := world.Tile(p.request.Position.Cell())
	sources = append(sources,
		source{p.person.list, b.list, 1, func(c *Candidate) *evidence { return &c.list }},
		source{tile[0], b.tile, 1, func(c *Candidate) *evidence { return &c.tile }})
	if !p.person.Stranger() {
		if segment := p.stats.Segment(p.person.favourites[0]); segment > 0 {
			sources = append(sources, source{tile[segment], b.peers, 1, func(c *Candidate) *evidence { return &c.peers }})
		}
	}
	sources = append(sources, source{p.person.links[0].Next, b.next, 1, func(c *Candidate) *evidence { return &c.next }})
	for age, links := range p.person.links {
		sources = append(sources, source{links.With, b.rules, 1 / float32(1+age), func(c *Candidate) *evidence { return &c.rule }})
	}
	return sources
}

func (p *Pool) mayWant(entry Entry) bool {
	for _, category := range p.request.Categories {
		if uint16(category) == entry.Category {
			return true
		}
	}
	return len(p.request.Categories) == 0
}

// add reports whether a place suits the request. One that a search matched always does.
func (p *Pool) add(place *Place, found int32) bool {
	matched := found >= 0
	if !matched && len(p.request.Categories) > 0 && !slices.Contains(p.request.Categories, place.Category) {
		return false
	}
	metres := max(0, p.origin.ToSpot(place.Spot))
	if !matched && (metres > p.request.Farthest || metres < p.request.Nearest) {
		return false
	}
	knownPlace := p.person.knownPlace(place.Key)
	if p.request.ExcludeVisited && knownPlace >= 0 && p.person.places[knownPlace].been || p.person.Dislikes(place.Key) {
		return false
	}
	i, added := p.byKey.add(place.Key, len(p.Candidates))
	if added {
		p.Candidates = append(p.Candidates, Candidate{Place: place, Found: found, metres: float32(metres), knownPlace: int32(knownPlace)})
	}
	if place.Number != Unnumbered {
		p.byNumber.add(uint64(place.Number), i)
	}
	return true
}

// Find returns the index of the candidate with a key, or -1.
func (p *Pool) Find(key uint64) int { return p.byKey.get(key) }

// Release drops what the pool points to, so that keeping it pins nothing.
func (p *Pool) Release() {
	clear(p.Candidates)
	clear(p.places)
	p.person = nil
	p.original = nil
	p.stats = nil
	p.request = Request{}
}

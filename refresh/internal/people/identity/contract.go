package identity

import (
	"cmp"
	"iter"
	"slices"

	"lbs/internal/people/derived"
	"lbs/internal/people/journal"
	"lbs/refresh/internal/people/lists"
)

// Before ids can be merged in memory, those that may be one person must be
// brought to one task. That is connected components, on a graph too large for any:
//
//   - While it is, each vertex takes the name of the first in its Neighbourhood,
//     and the edges are drawn again between the names. Stars vanish in one such
//     round, and chains shrink by a steady factor.
//   - Join then names what is left, in memory.
//   - The names are handed back through the rounds.

// Vertex is an id or an earlier person, by their hash. Its low bits are its rank. Two
// that collide only bring some strangers to one task.
type Vertex uint64

const rankBits = 3

// VertexOf returns an id's vertex.
func VertexOf(id journal.Key) Vertex {
	return Vertex(id.Hash()>>rankBits<<rankBits) | Vertex(1+id.Kind())
}

// VertexOfPerson returns that of an earlier person.
func VertexOfPerson(person derived.PersonID) Vertex { return Vertex(person >> rankBits << rankBits) }

// precedence puts earlier people first, and then the strongest ids. A component's name is then
// mostly its person's id, so a task writes neighbouring rows. Within a rank each round shuffles anew.
func (v Vertex) precedence(round int) uint64 {
	const golden = 0x9e3779b97f4a7c15
	mixed := (uint64(v) + uint64(round)) * golden
	mixed = (mixed ^ mixed>>32) * golden
	return uint64(v)<<(64-rankBits) | mixed>>rankBits
}

// Edge joins two vertices, or gives the first the second for its name.
type Edge struct{ From, To Vertex }

// Neighbourhood is a vertex, its name in a round, and its edges.
type Neighbourhood struct {
	Vertex, Name Vertex
	Edges        []Edge
}

// Neighbourhoods sorts edges, which must be all those from their vertices, and yields each vertex's.
func Neighbourhoods(edges []Edge, round int) iter.Seq[Neighbourhood] {
	slices.SortFunc(edges, func(a, b Edge) int { return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To)) })
	edges = slices.Compact(edges)
	return func(yield func(Neighbourhood) bool) {
		for own := range lists.Runs(edges, func(e Edge) Vertex { return e.From }) {
			n := Neighbourhood{Vertex: own[0].From, Name: own[0].From, Edges: own}
			for _, edge := range own {
				if edge.To.precedence(round) < n.Name.precedence(round) {
					n.Name = edge.To
				}
			}
			if !yield(n) {
				return
			}
		}
	}
}

// Names has the name of each vertex that has another's.
type Names map[Vertex]Vertex

// Of returns a vertex's name.
func (n Names) Of(v Vertex) Vertex {
	if name, named := n[v]; named {
		return name
	}
	return v
}

// Root follows names to the last, which Join makes the same for a whole component.
func (n Names) Root(v Vertex) Vertex {
	for name := n.Of(v); name != v; name = n.Of(v) {
		// Skipping a name keeps the paths short.
		next := n.Of(name)
		n[v] = next
		v = next
	}
	return v
}

// Join gives the two vertices of an edge one root.
func (n Names) Join(e Edge) {
	a, b := n.Root(e.From), n.Root(e.To)
	if b.precedence(0) < a.precedence(0) {
		a, b = b, a
	}
	if a != b {
		n[b] = a
	}
}

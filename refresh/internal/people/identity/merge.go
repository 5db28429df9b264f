package identity

import (
	"cmp"
	"slices"

	"lbs/internal/people/derived"
	"lbs/internal/people/journal"
)

// Merger turns a graph into people. Tell it who each id was with SetPrevious, then call AssignPeople.
type Merger struct {
	graph *Graph
	// parent is a union-find forest. A root holds its tree's size, negated.
	parent []int32
	shared []int32
	// groups has the root that a node had before cuts took its tree apart.
	groups map[int32]int32
	// person is, by root, the best claim so far to an earlier person's id.
	person []derived.PersonID
	claim  []claim
	// successors has the ids of earlier people whose founding id is gone, and who takes each over.
	successors map[derived.PersonID]successor
}

// claim orders a tree's claims to earlier people's ids.
type claim uint8

const (
	noClaim claim = iota
	byGuest
	byAccount
)

type successor struct {
	node  int32
	claim claim
}

// nobody is the parent of a shared id.
const nobody = -1 << 31

// Merge joins linked ids, transitively. It joins nothing through a shared id, and never the two ids of a cut.
func Merge(g *Graph, shared map[journal.Key]derived.Accounts, cuts []journal.Pair) *Merger {
	m := &Merger{graph: g, parent: make([]int32, len(g.keys)), groups: map[int32]int32{}, successors: map[derived.PersonID]successor{}}
	for node, id := range g.keys {
		m.parent[node] = -1
		if _, is := shared[id]; is {
			m.parent[node] = nobody
			m.shared = append(m.shared, int32(node))
		}
	}
	for _, link := range g.links {
		if m.usable(link) {
			m.join(m.root(link[0]), m.root(link[1]))
		}
	}
	m.cut(cuts)
	m.person, m.claim = make([]derived.PersonID, len(g.keys)), make([]claim, len(g.keys))
	return m
}

func (m *Merger) present(node int32) bool { return node >= 0 && m.parent[node] != nobody }

func (m *Merger) usable(link [2]int32) bool { return m.present(link[0]) && m.present(link[1]) }

func (m *Merger) root(node int32) int32 {
	for m.parent[node] >= 0 {
		if above := m.parent[m.parent[node]]; above >= 0 {
			m.parent[node] = above
		}
		node = m.parent[node]
	}
	return node
}

// join hangs the smaller tree under the larger, and returns their roots in that order.
func (m *Merger) join(a, b int32) (small, large int32) {
	if m.parent[a] < m.parent[b] {
		a, b = b, a
	}
	if a != b {
		m.parent[b] += m.parent[a]
		m.parent[a] = b
	}
	return a, b
}

// cut takes apart each group that holds both ids of a cut. It joins its links
// again, those of the strongest kinds first, and skips any that would undo a cut.
func (m *Merger) cut(cuts []journal.Pair) {
	broken, apart := map[int32]bool{}, map[int32][]int32{}
	for _, cut := range cuts {
		a, b := m.graph.find(cut[0]), m.graph.find(cut[1])
		if a != b && m.usable([2]int32{a, b}) && m.root(a) == m.root(b) {
			broken[m.root(a)] = true
			apart[a], apart[b] = append(apart[a], b), append(apart[b], a)
		}
	}
	if len(broken) == 0 {
		return
	}
	var links [][2]int32
	keys := m.graph.keys
	for _, link := range m.graph.links {
		if m.usable(link) && broken[m.root(link[0])] {
			m.groups[link[0]] = m.root(link[0])
			m.groups[link[1]] = m.root(link[0])
			if stronger(keys[link[1]], keys[link[0]]) < 0 {
				link = [2]int32{link[1], link[0]}
			}
			links = append(links, link)
		}
	}
	slices.SortFunc(links, func(a, b [2]int32) int {
		return cmp.Or(cmp.Compare(keys[a[0]].Kind(), keys[b[0]].Kind()), stronger(keys[a[1]], keys[b[1]]), stronger(keys[a[0]], keys[b[0]]))
	})
	for _, link := range links {
		m.parent[link[0]], m.parent[link[1]] = -1, -1
	}
	for _, link := range links {
		a, b := m.root(link[0]), m.root(link[1])
		if len(apart[a]) > len(apart[b]) {
			a, b = b, a
		}
		if a == b || slices.ContainsFunc(apart[a], func(other int32) bool { return m.root(other) == b }) {
			continue
		}
		if small, large := m.join(a, b); len(apart[small]) > 0 {
			apart[large] = append(apart[large], apart[small]...)
		}
	}
}

func stronger(a, b journal.Key) int { return cmp.Or(cmp.Compare(a.Kind(), b.Kind()), a.Compare(b)) }

// SetPrevious says which person an id belonged to at the last refresh.
//
// A person's id is the hash of the id that founded them. It stays with that
// id's tree or, once that id is gone, with the tree of their strongest other.
// When people merge, one who had an account prevails over a guest.
func (m *Merger) SetPrevious(node int32, person derived.PersonID) {
	id := m.graph.keys[node]
	if !m.present(node) || person == derived.Shared {
		return
	}
	strength := byGuest
	if id.Kind().Account() {
		strength = byAccount
	}
	if founder := m.graph.findHash(uint64(person)); m.present(founder) {
		if m.root(founder) != m.root(node) {
			strength = byGuest
		}
		m.offer(founder, person, strength)
	} else if old, known := m.successors[person]; !known || stronger(id, m.graph.keys[old.node]) < 0 {
		m.successors[person] = successor{node, strength}
	}
}

func (m *Merger) offer(node int32, person derived.PersonID, strength claim) {
	root := m.root(node)
	if strength > m.claim[root] || strength == m.claim[root] && person < m.person[root] {
		m.person[root], m.claim[root] = person, strength
	}
}

// AssignPeople gives each tree its person id.
func (m *Merger) AssignPeople() {
	for person, h := range m.successors {
		m.offer(h.node, person, h.claim)
	}
	// A new person is founded by their strongest id. Until that is known, person holds its node plus one.
	keys := m.graph.keys
	for node := range int32(len(keys)) {
		if !m.present(node) {
			continue
		}
		if root := m.root(node); m.claim[root] == noClaim && (m.person[root] == 0 || stronger(keys[node], keys[m.person[root]-1]) < 0) {
			m.person[root] = derived.PersonID(node + 1)
		}
	}
	for root, founder := range m.person {
		if m.claim[root] == noClaim && founder != 0 {
			m.person[root] = derived.PersonID(keys[founder-1].Hash())
		}
	}
}

// Person returns the person of a node, after AssignPeople. It may be derived.Shared.
func (m *Merger) Person(node int32) derived.PersonID {
	if !m.present(node) {
		return derived.Shared
	}
	return m.person[m.root(node)]
}

// Group returns a number that two nodes have in common if links join them, whatever the cuts. The node must not be shared.
func (m *Merger) Group(node int32) int32 {
	if group, cut := m.groups[node]; cut {
		return group
	}
	return m.root(node)
}

// LacksFounder reports whether a person lacks the id that founded them.
func (m *Merger) LacksFounder(person derived.PersonID) bool {
	return !m.present(m.graph.findHash(uint64(person)))
}

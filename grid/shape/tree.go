package shape

import "math/bits"

// edgesPerLeaf consecutive edges share the smallest bounds.
const edgesPerLeaf = 8

// tree holds the bounds of runs of consecutive edges. Edges that follow one
// another lie close together, so it needs no sorting and is built in one pass.
// Node 1 is the root, and node n has the children 2n and 2n+1.
type tree[Bounds any] struct {
	nodes []Bounds
	edges int
}

const root = 1

// newTree takes the bounds of nothing, those of the edges from first up to end, and those of two others together.
func newTree[Bounds any](edges int, empty Bounds, of func(first, end int) Bounds, join func(a, b Bounds) Bounds) tree[Bounds] {
	leaves := 1 << bits.Len(uint(max(0, edges-1)/edgesPerLeaf))
	t := tree[Bounds]{nodes: make([]Bounds, 2*leaves), edges: edges}
	for node := len(t.nodes) - 1; node >= root; node-- {
		switch first, end, isLeaf := t.leaf(node); {
		case !isLeaf:
			t.nodes[node] = join(t.nodes[2*node], t.nodes[2*node+1])
		case first == end:
			t.nodes[node] = empty
		default:
			t.nodes[node] = of(first, end)
		}
	}
	return t
}

// leaf returns the edges of a node from first up to end, if it is a leaf.
func (t *tree[Bounds]) leaf(node int) (first, end int, isLeaf bool) {
	first = (node - len(t.nodes)/2) * edgesPerLeaf
	if first < 0 {
		return 0, 0, false
	}
	return min(first, t.edges), min(first+edgesPerLeaf, t.edges), true
}

// skip returns the node that follows all of one's descendants, in the order of the edges, or 0 at the end.
func skip(node int) int {
	next := node + 1
	next >>= bits.TrailingZeros(uint(next))
	if next == root {
		return 0
	}
	return next
}

// search calls visit with the edges of each leaf whose bounds, and whose
// ancestors' bounds, pass a test, in order, until visit returns false.
func (t *tree[Bounds]) search(tests *int, test func(*Bounds) bool, visit func(edge int) bool) {
	for node := root; node != 0; {
		first, end, isLeaf := t.leaf(node)
		*tests++
		switch {
		case !test(&t.nodes[node]):
			node = skip(node)
		case !isLeaf:
			node *= 2
		default:
			*tests += end - first
			for edge := first; edge < end; edge++ {
				if !visit(edge) {
					return
				}
			}
			node = skip(node)
		}
	}
}

// Package places gathers the records of several sources into places.
//
// Records are the nodes of a graph. An edge joins two that likeness scores well,
// or that a person has said are one. Each connected part is settled alone:
// edges are taken best first, while a place has one record of each source and no
// two that a person has parted. So a place depends only on its part of the graph,
// which is explored from any of its records, across any border between tasks.
package places

import (
	"context"
	"slices"

	"lbs/grid"
	"lbs/internal/base/pace"
	"lbs/internal/layout/tile"
	"lbs/refresh/internal/likeness"
)

// Graph explores the records around some that it is given. It is not safe for concurrent use.
type Graph struct {
	rules    *Rules
	read     func(context.Context, grid.Cell) ([]tile.Member, error)
	matcher  likeness.Matcher
	cells    map[grid.Cell]*cell
	verdicts map[string][]*Verdict
}

// cell has a block for each source that it has records of.
type cell struct {
	blocks []*block
	// byID is made when it is first needed.
	byID map[string]*node
}

type block struct {
	likeness.Block
	// source is its place in the order of trust. All the unlisted come last, as one.
	source int
	nodes  []node
	// settled is set once all its nodes have been. linked counts those that are.
	settled bool
	linked  int
}

type node struct {
	*tile.Member
	block *block
	index int
	edges []*edge
	// seen is set once the node is in a part, and linked once it has all its edges.
	seen, linked bool
	place        *place
}

type edge struct {
	ends  [2]*node // the more trusted first
	score float64
	// verdict is nil if the matcher made the edge.
	verdict *Verdict
}

// NewGraph returns the graph of the records that read gives for each cell.
func NewGraph(rules *Rules, read func(context.Context, grid.Cell) ([]tile.Member, error)) *Graph {
	g := &Graph{rules: rules, read: read, cells: map[grid.Cell]*cell{}, verdicts: map[string][]*Verdict{}}
	g.matcher.Private = rules.Private
	for i := range rules.Verdicts {
		for _, id := range rules.Verdicts[i].IDs {
			g.verdicts[id] = append(g.verdicts[id], &rules.Verdicts[i])
		}
	}
	return g
}

func (g *Graph) cell(ctx context.Context, at grid.Cell) (*cell, error) {
	if c := g.cells[at]; c != nil {
		return c, nil
	}
	members, err := g.read(ctx, at)
	if err != nil || len(members) == 0 {
		g.cells[at] = &noRecords
		return &noRecords, err
	}
	c := new(cell)
	for _, member := range members {
		source := g.rules.trust(member.Record)
		i := slices.IndexFunc(c.blocks, func(b *block) bool { return b.source == source })
		if i < 0 {
			i = len(c.blocks)
			c.blocks = append(c.blocks, &block{source: source})
		}
		c.blocks[i].Members = append(c.blocks[i].Members, member)
	}
	for _, b := range c.blocks {
		b.nodes = make([]node, len(b.Members))
		for i := range b.nodes {
			b.nodes[i] = node{Member: &b.Members[i], block: b, index: i}
		}
	}
	g.cells[at] = c
	return c, nil
}

// noRecords is never changed.
var noRecords cell

// find returns nil if the cell of a spot has no such record.
func (g *Graph) find(ctx context.Context, spot grid.Spot, id []byte) (*node, error) {
	c, err := g.cell(ctx, spot.Cell())
	if err != nil || c == &noRecords {
		return nil, err
	}
	if c.byID == nil {
		c.byID = map[string]*node{}
		for _, b := range c.blocks {
			for i := range b.nodes {
				c.byID[string(b.nodes[i].Record.ID())] = &b.nodes[i]
			}
		}
	}
	return c.byID[string(id)], nil
}

// explore returns a node and all that edges lead to from it.
func (g *Graph) explore(ctx context.Context, from *node) ([]*node, error) {
	from.seen = true
	part := []*node{from}
	for i := 0; i < len(part); i++ {
		pace.Step(ctx)
		n := part[i]
		if err := g.linkAlike(ctx, n); err != nil {
			return nil, err
		}
		if err := g.linkByVerdicts(ctx, n); err != nil {
			return nil, err
		}
		n.linked = true
		n.block.linked++
		for _, e := range n.edges {
			for _, end := range e.ends {
				if !end.seen {
					end.seen = true
					part = append(part, end)
				}
			}
		}
	}
	return part, nil
}

// linkAlike gives a node its edges to the records like it. Those that are linked have given it theirs.
func (g *Graph) linkAlike(ctx context.Context, n *node) error {
	unlisted := len(g.rules.Sources)
	if n.block.source == unlisted {
		return nil
	}
	for at := range likeness.CellsAround(n.Spot, likeness.ReachM) {
		c, err := g.cell(ctx, at)
		if err != nil {
			return err
		}
		for _, b := range c.blocks {
			if b.source == n.block.source || b.source == unlisted || b.linked == len(b.nodes) {
				continue
			}
			for _, i := range g.matcher.Candidates(&n.block.Block, n.index, &b.Block) {
				if other := &b.nodes[i]; !other.linked {
					g.linkIfAlike(n, other)
				}
			}
		}
	}
	return nil
}

func (g *Graph) linkIfAlike(a, b *node) {
	if compareTrust(a, b) > 0 {
		a, b = b, a
	}
	if score := g.matcher.Score(&a.block.Block, a.index, &b.block.Block, b.index); score >= likeness.Threshold {
		addEdge(&edge{ends: [2]*node{a, b}, score: score})
	}
}

func (g *Graph) linkByVerdicts(ctx context.Context, n *node) error {
	for _, v := range g.verdictsOn(n) {
		for side, id := range v.IDs {
			if !v.Same || id == string(n.Record.ID()) {
				continue
			}
			other, err := g.find(ctx, v.Spots[side], []byte(id))
			if err != nil {
				return err
			}
			if other != nil && !other.linked && !g.rules.hides(n.Record) && !g.rules.hides(other.Record) {
				addEdge(&edge{ends: [2]*node{n, other}, score: 1, verdict: v})
			}
		}
	}
	return nil
}

func (g *Graph) verdictsOn(n *node) []*Verdict {
	if len(g.verdicts) == 0 {
		return nil
	}
	return g.verdicts[string(n.Record.ID())]
}

func addEdge(e *edge) {
	for _, end := range e.ends {
		end.edges = append(end.edges, e)
	}
}

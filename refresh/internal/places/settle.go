package places

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"lbs/grid"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/idpage"
	"lbs/internal/layout/record"
	"lbs/internal/layout/tile"
	"lbs/internal/layout/verdict"
)

// Change is a record whose place is not the one that it has.
type Change struct {
	tile.Member
	// Place is nil if it is joined to nothing.
	Place record.Place
}

// Regroups reports whether the place has other records than in a base generation.
// The record itself cannot tell: if it has moved, it has come without its place.
func (c *Change) Regroups(ctx context.Context, base *generation.Reader) (bool, error) {
	locators, err := base.Locate(ctx, []string{string(c.Record.ID())})
	if err != nil || !locators[0].Exists {
		return true, err
	}
	stored, err := base.Records(ctx, locators)
	if err != nil {
		return false, err
	}
	before := stored[0].Place()
	if before == nil || c.Place == nil || before.Rank() != c.Place.Rank() {
		return true, nil
	}
	return !slices.Equal(before.OtherIDs(), c.Place.OtherIDs()), nil
}

// Emit is given each change once. Graphs of the same records may give the same change, and never contradict each other.
type Emit func(*Change) error

// SettleCell settles every record of a cell.
func (g *Graph) SettleCell(ctx context.Context, at grid.Cell, emit Emit) error {
	c, err := g.cell(ctx, at)
	for i := 0; err == nil && i < len(c.blocks); i++ {
		err = g.settleBlock(ctx, c.blocks[i], emit)
	}
	return err
}

// JoinedSource counts a source's records, and those of them that are joined to others.
type JoinedSource struct {
	Source          string
	Records, Joined int
}

// Count counts each listed source in some cells, which have been settled.
func (g *Graph) Count(cells []grid.Cell) []JoinedSource {
	counts := make([]JoinedSource, len(g.rules.Sources)+1)
	for i, source := range g.rules.Sources {
		counts[i].Source = source
	}
	for _, at := range cells {
		for _, b := range g.cells[at].blocks {
			counts[b.source].Records += len(b.nodes)
			for i := range b.nodes {
				if b.nodes[i].place != nil {
					counts[b.source].Joined++
				}
			}
		}
	}
	return counts[:len(g.rules.Sources)]
}

// SettleAround settles what a record can affect by coming, going or changing its texts:
// its whole block, whose words it helps to weigh, and those that it was joined to.
func (g *Graph) SettleAround(ctx context.Context, changed tile.Member, emit Emit) error {
	c, err := g.cell(ctx, changed.Spot.Cell())
	if err != nil {
		return err
	}
	source := g.rules.trust(changed.Record)
	for _, b := range c.blocks {
		if b.source == source && !b.settled {
			if err := g.settleBlock(ctx, b, emit); err != nil {
				return err
			}
		}
	}
	return g.settleOthers(ctx, changed.Record.Place(), emit)
}

// SettleRecord settles one record, if it exists.
func (g *Graph) SettleRecord(ctx context.Context, spot grid.Spot, id []byte, emit Emit) error {
	n, err := g.find(ctx, spot, id)
	if err != nil || n == nil {
		return err
	}
	return g.settle(ctx, n, emit)
}

// SettleNewVerdicts settles the records of new verdicts, in the cells that are wanted.
func (g *Graph) SettleNewVerdicts(ctx context.Context, wanted func(grid.Cell) bool, emit Emit) error {
	for _, v := range g.rules.Verdicts {
		for side, spot := range v.Spots {
			if !v.IsNew || !wanted(spot.Cell()) {
				continue
			}
			if err := g.SettleRecord(ctx, spot, []byte(v.IDs[side]), emit); err != nil {
				return err
			}
		}
	}
	return nil
}

func (g *Graph) settleBlock(ctx context.Context, b *block, emit Emit) error {
	b.settled = true
	for i := range b.nodes {
		if err := g.settle(ctx, &b.nodes[i], emit); err != nil {
			return err
		}
	}
	return nil
}

func (g *Graph) settleOthers(ctx context.Context, p record.Place, emit Emit) error {
	for link := range p.Others() {
		if err := g.SettleRecord(ctx, link.Spot, link.ID, emit); err != nil {
			return err
		}
	}
	return nil
}

// settle finds the places in a node's part of the graph, and then those of any records that have left them.
func (g *Graph) settle(ctx context.Context, from *node, emit Emit) error {
	if from.seen {
		return nil
	}
	part, err := g.explore(ctx, from)
	if err != nil {
		return err
	}
	g.gather(part)
	for _, n := range part {
		before, after := n.Record.Place(), n.place.of(n)
		if bytes.Equal(before, after) {
			continue
		}
		if err := emit(&Change{Member: *n.Member, Place: after}); err != nil {
			return err
		}
		if err := g.settleOthers(ctx, before, emit); err != nil {
			return err
		}
	}
	return nil
}

// place is two or more records.
type place struct {
	nodes []*node // in order of trust
	score float64
}

// gather takes the edges of a part best first, and gives its nodes their places.
func (g *Graph) gather(part []*node) {
	var edges []*edge
	for _, n := range part {
		for _, e := range n.edges {
			if e.ends[0] == n {
				edges = append(edges, e)
			}
		}
	}
	slices.SortFunc(edges, compareEdges)
	for _, e := range edges {
		a, b := e.ends[0].placeSoFar(), e.ends[1].placeSoFar()
		if a.nodes[0] == b.nodes[0] || !g.mayJoin(a.nodes, b.nodes, e.verdict) {
			continue
		}
		joined := &place{nodes: slices.Concat(a.nodes, b.nodes), score: min(a.score, b.score, e.score)}
		slices.SortFunc(joined.nodes, compareTrust)
		for _, n := range joined.nodes {
			n.place = joined
		}
	}
}

// placeSoFar may be n alone.
func (n *node) placeSoFar() place {
	if n.place == nil {
		return place{nodes: []*node{n}, score: 1}
	}
	return *n.place
}

// compareEdges puts verdicts first, the latest first, and then the rest by score.
func compareEdges(a, b *edge) int {
	switch {
	case a.verdict != nil && b.verdict != nil:
		return cmp.Or(cmp.Compare(b.verdict.Micros, a.verdict.Micros), slices.Compare(a.verdict.IDs[:], b.verdict.IDs[:]))
	case a.verdict != nil:
		return -1
	case b.verdict != nil:
		return 1
	case a.score != b.score:
		return cmp.Compare(b.score, a.score)
	}
	return cmp.Or(compareTrust(a.ends[0], b.ends[0]), compareTrust(a.ends[1], b.ends[1]))
}

func compareTrust(a, b *node) int {
	if a.block.source != b.block.source {
		return cmp.Compare(a.block.source, b.block.source)
	}
	return bytes.Compare(a.Record.ID(), b.Record.ID())
}

// mayJoin reports whether two places may become one, by a verdict or, if that is nil, by likeness.
func (g *Graph) mayJoin(these, those []*node, by *Verdict) bool {
	if len(these)+len(those) > record.MaxPlaceRecords {
		return false
	}
	for _, a := range these {
		for _, b := range those {
			if by == nil && a.block.source == b.block.source || g.areParted(a, b, by) {
				return false
			}
			// Two that likeness joins alone are near enough.
			mayBeFar := by != nil || len(these)+len(those) > 2
			if mayBeFar && grid.Distance(a.Record.Position(), b.Record.Position()) > verdict.MaxSpanM {
				return false
			}
		}
	}
	return true
}

// areParted reports whether a verdict keeps two records apart, and is later than another, if that is given.
func (g *Graph) areParted(a, b *node, since *Verdict) bool {
	return slices.ContainsFunc(g.verdictsOn(a), func(v *Verdict) bool {
		return !v.Same && slices.Contains(v.IDs[:], string(b.Record.ID())) && (since == nil || v.Micros > since.Micros)
	})
}

// of returns the place as one of its records stores it. That of nil is nil.
func (p *place) of(own *node) record.Place {
	if p == nil {
		return nil
	}
	links := make([]record.Link, len(p.nodes))
	for i, n := range p.nodes {
		if n != own {
			tiling := idpage.TilingOf(string(n.Record.Category()))
			links[i] = record.Link{ID: n.Record.ID(), Tiling: []byte(tiling), Spot: n.Spot, Until: n.Record.OnSaleUntil()}
		}
	}
	return record.NewPlace(links, slices.Index(p.nodes, own), p.score)
}

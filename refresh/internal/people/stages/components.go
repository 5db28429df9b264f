package stages

import (
	"cmp"
	"context"
	"encoding/binary"
	"maps"
	"slices"

	"lbs/internal/base/wire"
	"lbs/refresh/internal/people/identity"
	"lbs/refresh/internal/scratch"
)

// Each of these has two vertices(8 each), by the first, and a round for each contraction.
const (
	// edgesShuffle has each edge both ways.
	edgesShuffle = "edges"
	// halvesShuffle has each edge once, with its far end renamed.
	halvesShuffle = "halves"
	// renamedShuffle has each vertex and its name in the next round, and membersShuffle the reverse.
	renamedShuffle, membersShuffle = "renamed", "members"
	// namesShuffle has each vertex and its component's name, where those differ.
	namesShuffle = "names"
)

// findComponents sends each group's entries to one task of the people stage.
func (d *driver) findComponents(ctx context.Context) error {
	if err := d.findShared(ctx); err != nil {
		return err
	}
	// With a single task there is nothing to decide, but link also checks an incremental run's scope.
	if d.PeopleTasks > 1 || d.incremental() {
		if _, err := d.runStage(ctx, "link", d.IDTasks); err != nil {
			return err
		}
	}
	if d.PeopleTasks > 1 {
		if err := d.nameComponents(ctx, 1); err != nil {
			return err
		}
	}
	for round := 1; round <= 2; round++ {
		routed, err := d.runRound(ctx, "route", round, inRound(entriesShuffle, round))
		if err != nil {
			return err
		}
		d.sharedNames = append(d.sharedNames, routed.SharedNames...)
	}
	return nil
}

// nameComponents makes a round's names from its edges.
func (d *driver) nameComponents(ctx context.Context, round int) error {
	edges := inRound(edgesShuffle, round)
	if total := d.shuffle(edges).Total(); total <= d.Limits.JoinEdges {
		d.Round = round
		_, err := d.runStage(ctx, "join", min(1, total))
		return err
	}
	for _, name := range []string{"contract", "relink"} {
		if _, err := d.runRound(ctx, name, round, edges); err != nil {
			return err
		}
	}
	if err := d.nameComponents(ctx, round+1); err != nil {
		return err
	}
	_, err := d.runRound(ctx, "expand", round, edges)
	return err
}

// pairSender sends pairs of vertices, and keeps the first error.
type pairSender struct {
	writer     *scratch.Writer
	partitions int
	err        error
}

func (t *task) newPairSender(shuffle string, round int) *pairSender {
	return &pairSender{writer: t.sender(inRound(shuffle, round)), partitions: t.IDTasks}
}

func (p *pairSender) send(ctx context.Context, first, second identity.Vertex) {
	if p.err != nil {
		return
	}
	var item [16]byte
	binary.LittleEndian.PutUint64(item[:], uint64(first))
	binary.LittleEndian.PutUint64(item[8:], uint64(second))
	p.err = p.writer.Add(ctx, partitionOf(uint64(first), p.partitions), item[:])
}

// edgeSender sends each edge both ways, and spares recent repeats.
type edgeSender struct {
	*pairSender
	sent map[identity.Edge]bool
}

func (t *task) newEdgeSender(round int) *edgeSender {
	return &edgeSender{t.newPairSender(edgesShuffle, round), map[identity.Edge]bool{}}
}

func (e *edgeSender) send(ctx context.Context, a, b identity.Vertex) {
	edge := identity.Edge{From: min(a, b), To: max(a, b)}
	if a == b || e.sent[edge] {
		return
	}
	if len(e.sent) == remembered {
		clear(e.sent)
	}
	e.sent[edge] = true
	e.pairSender.send(ctx, a, b)
	e.pairSender.send(ctx, b, a)
}

func (t *task) readPairs(ctx context.Context, shuffle string, round, partition int, visit func(identity.Edge)) error {
	return t.shuffle(inRound(shuffle, round)).Read(ctx, t.store, partition, func(item []byte) error {
		r := wire.NewReader(item)
		visit(identity.Edge{From: identity.Vertex(r.Uint64()), To: identity.Vertex(r.Uint64())})
		return r.Err()
	})
}

func (t *task) receiveNames(ctx context.Context, shuffle string, round int) (identity.Names, error) {
	names := identity.Names{}
	return names, t.readPairs(ctx, shuffle, round, t.number, func(e identity.Edge) { names[e.From] = e.To })
}

func (t *task) contract(ctx context.Context) error {
	var edges []identity.Edge
	if err := t.readPairs(ctx, edgesShuffle, t.Round, t.number, func(e identity.Edge) { edges = append(edges, e) }); err != nil {
		return err
	}
	halves := t.newPairSender(halvesShuffle, t.Round)
	renamed := t.newPairSender(renamedShuffle, t.Round)
	members := t.newPairSender(membersShuffle, t.Round)
	for n := range identity.Neighbourhoods(edges, t.Round) {
		renamed.send(ctx, n.Vertex, n.Name)
		members.send(ctx, n.Name, n.Vertex)
		for _, edge := range n.Edges {
			if edge.From < edge.To {
				halves.send(ctx, edge.To, n.Name)
			}
		}
	}
	return cmp.Or(halves.err, renamed.err, members.err)
}

func (t *task) relink(ctx context.Context) error {
	names, err := t.receiveNames(ctx, renamedShuffle, t.Round)
	if err != nil {
		return err
	}
	edges := t.newEdgeSender(t.Round + 1)
	err = t.readPairs(ctx, halvesShuffle, t.Round, t.number, func(e identity.Edge) { edges.send(ctx, names.Of(e.From), e.To) })
	return cmp.Or(err, edges.err)
}

func (t *task) join(ctx context.Context) error {
	forest := identity.Names{}
	for partition := range t.IDTasks {
		if err := t.readPairs(ctx, edgesShuffle, t.Round, partition, forest.Join); err != nil {
			return err
		}
	}
	names := t.newPairSender(namesShuffle, t.Round)
	for _, vertex := range slices.Sorted(maps.Keys(forest)) {
		names.send(ctx, vertex, forest.Root(vertex))
	}
	return names.err
}

func (t *task) expand(ctx context.Context) error {
	above, err := t.receiveNames(ctx, namesShuffle, t.Round+1)
	if err != nil {
		return err
	}
	names := t.newPairSender(namesShuffle, t.Round)
	err = t.readPairs(ctx, membersShuffle, t.Round, t.number, func(e identity.Edge) {
		if name := above.Of(e.From); name != e.To {
			names.send(ctx, e.To, name)
		}
	})
	return cmp.Or(err, names.err)
}

package build

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"slices"

	"lbs/grid"
	"lbs/index/store"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/idpage"
	"lbs/internal/layout/tile"
	"lbs/refresh/internal/places"
	"lbs/refresh/internal/scratch"
	"lbs/refresh/internal/stage"
)

const rejoinsName = "rejoins"

type matchOutput struct {
	// Rejoins are edits that give records other places.
	Rejoins scratch.Shuffle
	// Regrouped is true if a place that people have chosen has other records now.
	Regrouped bool
	// Sources counts the task's own records, in a full refresh.
	Sources []places.JoinedSource
}

// matchAll runs the match stage. next has its id pages by now.
func (w *Worker) matchAll(ctx context.Context, job *Job, p *plan, rules *places.Rules, edits *scratch.Shuffle, next *generation.Manifest, result *Result) (*scratch.Shuffle, error) {
	rejoins := new(scratch.Shuffle)
	if len(rules.Sources) == 0 && !job.Base.HasJoins() {
		return rejoins, nil
	}
	if err := next.Link(); err != nil {
		return nil, err
	}
	if err := rules.Locate(ctx, generation.NewReader(w.store, next, 0, 0)); err != nil {
		return nil, err
	}
	// A dislike adds no popularity, and must follow its record when that is parted.
	if slices.ContainsFunc(rules.Verdicts, func(v places.Verdict) bool { return v.IsNew && !v.Same }) {
		next.Joins.Regrouped = w.run
	}
	// The tiling of all categories comes first, and its tile tasks' shares are the match tasks'.
	tasks := 1 + p.tileTask(Position{generation.All, grid.World.Last()})
	err := stage.Run(ctx, w.runner, job.Executor, stageMatch, tasks, &input{Plan: p, Items: edits, Joining: rules}, func(_ int, output *matchOutput) {
		rejoins.Include(&output.Rejoins)
		if result.JoinedSources == nil {
			result.JoinedSources = output.Sources
		} else {
			for i, counted := range output.Sources {
				result.JoinedSources[i].Records += counted.Records
				result.JoinedSources[i].Joined += counted.Joined
			}
		}
		if output.Regrouped {
			next.Joins.Regrouped = w.run
		}
	})
	return rejoins, err
}

// match settles the places that a task's edits can affect, wherever those lie.
func (w *Worker) match(ctx context.Context, in *input, base *generation.Reader, task int) (output matchOutput, err error) {
	p := in.Plan
	cells := newNextCells(w.store, base, p, in.Items)
	graph := places.NewGraph(in.Joining, cells.read)
	rejoins := scratch.NewWriter(w.store, w.run, rejoinsName, task)
	var item []byte
	emit := func(c *places.Change) (err error) {
		if !output.Regrouped && c.Record.Popularity() > 0 {
			if output.Regrouped, err = c.Regroups(ctx, base); err != nil {
				return err
			}
		}
		e := edit{kind: rejoin, spot: c.Spot, id: c.Record.ID(), place: c.Place}
		for _, tiling := range slices.Compact([]string{generation.All, idpage.TilingOf(string(c.Record.Category()))}) {
			item = e.append(item[:0], tiling)
			if err := rejoins.Add(ctx, p.tileTask(Position{tiling, c.Spot.Cell()}), item); err != nil {
				return err
			}
		}
		return nil
	}
	own, err := cells.prepare(ctx, task)
	for i := 0; i < len(own) && err == nil; i++ {
		if p.Full {
			err = graph.SettleCell(ctx, own[i], emit)
		} else {
			err = settleEdits(ctx, graph, cells, own[i], emit)
		}
	}
	if err == nil {
		err = graph.SettleNewVerdicts(ctx, p.share(task, generation.All).holds, emit)
	}
	if err != nil {
		return output, err
	}
	if p.Full {
		output.Sources = graph.Count(own)
	}
	output.Rejoins, err = rejoins.Close(ctx)
	return output, err
}

// settleEdits compares a cell's records before and after its edits.
func settleEdits(ctx context.Context, graph *places.Graph, cells *nextCells, cell grid.Cell, emit places.Emit) error {
	before, err := cells.base.Members(ctx, cell)
	if err != nil {
		return err
	}
	after, err := cells.read(ctx, cell)
	for err == nil && len(before)+len(after) > 0 {
		switch order := compareFirst(before, after); {
		case order < 0:
			err = graph.SettleAround(ctx, before[0], emit)
			before = before[1:]
		case order > 0:
			err = graph.SettleAround(ctx, after[0], emit)
			after = after[1:]
		default:
			// Most changes are of prices and the like, which no place depends on.
			if old, now := before[0].Record, after[0].Record; !bytes.Equal(old.Texts(), now.Texts()) {
				// A private category takes a record out of its source's block.
				err = cmp.Or(graph.SettleAround(ctx, before[0], emit), graph.SettleAround(ctx, after[0], emit))
			} else if old.OnSaleUntil() != now.OnSaleUntil() && old.Place() != nil {
				err = graph.SettleRecord(ctx, after[0].Spot, now.ID(), emit)
			}
			before, after = before[1:], after[1:]
		}
	}
	return err
}

// compareFirst orders the first members of two lists in one cell. An empty list comes last.
func compareFirst(a, b []tile.Member) int {
	switch {
	case len(a) == 0 || len(b) == 0:
		return len(b) - len(a)
	case a[0].Spot != b[0].Spot:
		return compareSpots(a[0].Spot, b[0].Spot)
	}
	return bytes.Compare(a[0].Record.ID(), b[0].Record.ID())
}

// nextCells reads any cell as the tile stage will write it: the base's members after the merge stage's edits.
type nextCells struct {
	store   store.Store
	plan    *plan
	shuffle *scratch.Shuffle
	base    *places.Cells
	// edits has those of each tile task that has been read, by cell.
	edits map[int]map[grid.Cell][]edit
}

func newNextCells(s store.Store, base *generation.Reader, p *plan, edits *scratch.Shuffle) *nextCells {
	return &nextCells{store: s, plan: p, shuffle: edits, base: places.NewCells(base), edits: map[int]map[grid.Cell][]edit{}}
}

// prepare returns the cells that a task must look at, in order, and reads ahead what that takes.
func (c *nextCells) prepare(ctx context.Context, task int) ([]grid.Cell, error) {
	edits, err := c.editsOf(ctx, task)
	if err != nil {
		return nil, err
	}
	cells := slices.Sorted(maps.Keys(edits))
	if !c.plan.Full {
		return cells, c.base.FetchAround(ctx, cells)
	}
	share := c.plan.share(task, generation.All)
	stored, err := c.base.Occupied(ctx, share.first, share.end-1)
	cells = append(cells, stored...)
	slices.Sort(cells)
	return slices.Compact(cells), err
}

func (c *nextCells) editsOf(ctx context.Context, task int) (map[grid.Cell][]edit, error) {
	if c.edits[task] != nil {
		return c.edits[task], nil
	}
	byCell := map[grid.Cell][]edit{}
	c.edits[task] = byCell
	return byCell, c.shuffle.Read(ctx, c.store, task, func(item []byte) error {
		tiling, e, err := decodeEdit(item)
		if string(tiling) == generation.All {
			byCell[e.spot.Cell()] = append(byCell[e.spot.Cell()], e)
		}
		return err
	})
}

func (c *nextCells) read(ctx context.Context, cell grid.Cell) ([]tile.Member, error) {
	members, err := c.base.Members(ctx, cell)
	if err != nil {
		return nil, err
	}
	byCell, err := c.editsOf(ctx, c.plan.tileTask(Position{generation.All, cell}))
	edits := byCell[cell]
	if err != nil || len(edits) == 0 {
		return members, err
	}
	sortEdits(edits)
	return applyEdits(members, edits, c.plan.Quality, func(tile.Entry) {})
}

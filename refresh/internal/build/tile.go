package build

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sort"

	"lbs/grid"
	"lbs/index/store"
	"lbs/internal/layout/blob"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/quality"
	"lbs/internal/layout/tile"
)

// tileCapacity is how many resources a prefix holds before it splits.
const tileCapacity = 32

// retiled is what a task changed in one tiling.
type retiled struct {
	// Tiles replace those that they overlap. ListsRun is 0 for a new prefix.
	Tiles []generation.Tile
	// Disturbed are the places that applyEdits reported.
	// If they are too many to be worth tracing, Everywhere is set.
	Disturbed  []tile.Entry
	Everywhere bool
}

// tiler is one tile task's work on one tiling.
type tiler struct {
	retiled
	plan   *plan
	run    uint32
	reader *generation.Reader
	rows   *blob.Writer
	packed []byte

	name  string
	base  *generation.Tiling // nil for a new category
	share span
}

func (w *Worker) tile(ctx context.Context, in *input, base *generation.Reader, task int) (map[string]retiled, error) {
	p := in.Plan
	edits, err := w.readEdits(ctx, in, task)
	if err != nil {
		return nil, err
	}
	names := slices.Collect(maps.Keys(edits))
	for _, cut := range p.Cuts[max(0, task-1):min(task+1, len(p.Cuts))] {
		names = append(names, cut.Tiling)
	}
	for i := 0; p.Full && i < len(base.Tilings); i++ {
		names = append(names, base.Tilings[i].Name)
	}
	slices.Sort(names)
	output := map[string]retiled{}
	rows := &blob.Writer{Store: w.store, Table: store.Tiles}
	for _, name := range slices.Compact(names) {
		t := tiler{plan: p, run: w.run, reader: base, rows: rows, name: name, base: base.Tiling(name), share: p.share(task, name)}
		if t.share.first == t.share.end {
			continue
		}
		var sorted []edit
		if edits[name] != nil {
			sorted = *edits[name]
			sortEdits(sorted)
		}
		if t.base == nil || p.Full {
			err = t.tileAfresh(ctx, sorted)
		} else {
			err = t.editTiles(ctx, sorted)
		}
		if err != nil {
			return nil, err
		}
		output[name] = t.retiled
	}
	return output, rows.Flush(ctx)
}

func (w *Worker) readEdits(ctx context.Context, in *input, task int) (map[string]*[]edit, error) {
	edits := map[string]*[]edit{}
	add := func(item []byte) error {
		tiling, e, err := decodeEdit(item)
		list := edits[string(tiling)]
		if list == nil {
			list = new([]edit)
			edits[string(tiling)] = list
		}
		*list = append(*list, e)
		return err
	}
	return edits, cmp.Or(in.Items.Read(ctx, w.store, task, add), in.Rejoins.Read(ctx, w.store, task, add))
}

// tileAfresh divides the task's whole share, whatever tiles it had.
func (t *tiler) tileAfresh(ctx context.Context, edits []edit) error {
	var members []tile.Member
	if t.base != nil {
		err := t.reader.EachTile(ctx, t.base, t.base.Span(t.share.first, t.share.end-1), func(_ int, stored tile.Members) error {
			members = t.appendOwn(members, stored)
			return nil
		})
		if err != nil {
			return err
		}
	}
	for i := range members {
		members[i].Penalty = t.plan.Quality.Penalty(members[i].Record)
	}
	t.Everywhere = true
	members, err := applyEdits(members, edits, t.plan.Quality, t.disturb)
	if err != nil {
		return err
	}
	return t.divide(ctx, grid.World, members)
}

// editTiles rewrites the tiles that have edits, or that a cut goes through, and joins those that have grown thin.
func (t *tiler) editTiles(ctx context.Context, edits []edit) error {
	var touched []int
	for _, cell := range []grid.Cell{t.share.first, t.share.end - 1} {
		if number := t.base.Find(cell); !t.share.holdsAll(t.base.Prefix(number)) {
			touched = append(touched, number)
		}
	}
	for i := range edits {
		touched = append(touched, t.base.Find(edits[i].spot.Cell()))
	}
	slices.Sort(touched)
	var (
		regions []grid.Prefix
		numbers []int // of the regions' tiles
	)
	census := t.takeCensus(edits)
	for _, number := range touched {
		if len(numbers) == 0 || number > numbers[len(numbers)-1] {
			region := t.region(number, census)
			regions = append(regions, region)
			numbers = append(numbers, t.base.Span(region.First(), region.Last())...)
		}
	}
	var members []tile.Member
	return t.reader.EachTile(ctx, t.base, numbers, func(number int, stored tile.Members) error {
		members = t.appendOwn(members, stored)
		old := &t.base.Tiles[number]
		region := regions[0]
		if old.Prefix.Last() < region.Last() {
			return nil
		}
		inside := sort.Search(len(edits), func(i int) bool { return edits[i].spot.Cell() > region.Last() })
		edited, err := applyEdits(members, edits[:inside], t.plan.Quality, t.disturb)
		if err != nil {
			return err
		}
		if err := t.divide(ctx, region, edited); err != nil {
			return err
		}
		if last := &t.Tiles[len(t.Tiles)-1]; last.Prefix == old.Prefix {
			last.ListsRun = old.ListsRun
			last.NearestBound = old.NearestBound
			last.BestBound = old.BestBound
		}
		members = members[:0]
		edits = edits[inside:]
		regions = regions[1:]
		return nil
	})
}

// appendOwn appends the stored members that lie in the task's share, in cell order.
func (t *tiler) appendOwn(members []tile.Member, stored tile.Members) []tile.Member {
	start := len(members)
	for i := range stored.Len() {
		if t.share.holds(stored.Spot(i).Cell()) {
			members = append(members, tile.Member{Spot: stored.Spot(i), Penalty: stored.Penalty(i), Record: stored.Record(i)})
		}
	}
	slices.SortStableFunc(members[start:], func(a, b tile.Member) int { return compareSpots(a.Spot, b.Spot) })
	return members
}

// tracedPlaces is how many disturbed places are always worth tracing.
const tracedPlaces = 1024

func (t *tiler) disturb(place tile.Entry) {
	if t.Everywhere {
		return
	}
	t.Disturbed = append(t.Disturbed, place)
	if len(t.Disturbed) > max(tracedPlaces, len(t.base.Tiles)/4) {
		t.Disturbed = nil
		t.Everywhere = true
	}
}

// divide writes the tiles of a prefix, whose members are in cell order.
func (t *tiler) divide(ctx context.Context, prefix grid.Prefix, members []tile.Member) error {
	if !t.share.overlaps(prefix) {
		return nil
	}
	if !prefix.IsCell() && (len(members) > tileCapacity || !t.share.holdsAll(prefix)) {
		low, high := prefix.Halves()
		split := sort.Search(len(members), func(i int) bool { return members[i].Spot.Cell() >= high.First() })
		if err := t.divide(ctx, low, members[:split]); err != nil {
			return err
		}
		return t.divide(ctx, high, members[split:])
	}
	t.Tiles = append(t.Tiles, generation.Tile{Prefix: prefix, Count: uint32(len(members)), Best: quality.Hidden})
	if len(members) == 0 {
		return nil
	}
	entry := &t.Tiles[len(t.Tiles)-1]
	for _, member := range members {
		entry.Best = min(entry.Best, member.Penalty)
	}
	entry.Totals = tile.TotalsOf(t.name, members)
	slices.SortStableFunc(members, func(a, b tile.Member) int { return cmp.Compare(a.Spot, b.Spot) })
	t.packed = tile.PackMembers(t.packed[:0], members)
	entry.Members = generation.Rows{Run: t.run, Parts: uint32(blob.Parts(len(t.packed)))}
	return t.rows.Add(ctx, generation.MembersKey(t.run, t.name, prefix), t.packed)
}

package build

import (
	"cmp"
	"context"
	"slices"

	"lbs/grid"
	"lbs/internal/base/pace"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/postings"
	"lbs/internal/layout/record"
	"lbs/internal/layout/tile"
	"lbs/internal/text/traits"
	"lbs/internal/text/words"
	"lbs/refresh/internal/scratch"
	"lbs/refresh/internal/stage"
)

// resourcesPerTextTask bounds a task's memory: a resource has some forty postings.
const resourcesPerTextTask = 32 << 10

// textPlan is what the tasks that index text need to know.
type textPlan struct {
	// Afresh means that the base's postings are not used.
	Afresh   bool
	Searched []string
	// Shares has the changed tiles of each terms task, by their numbers among all categories.
	Shares [][]int
}

// tasks is how many tasks each of the two stages has.
func (p *textPlan) tasks() int { return len(p.Shares) }

// postingsTask returns the task that writes a shard.
func (p *textPlan) postingsTask(shard int) int { return shard * p.tasks() / postings.Shards }

// isIndexedWith reports whether a generation's postings are of some attributes, and by this release's tables of words.
func isIndexedWith(m *generation.Manifest, searched []string) bool {
	return slices.Equal(m.Searched, searched) && (m.Postings.Len() == 0 || m.TraitsVersion == traits.Version())
}

func newTextPlan(full bool, base, next *generation.Manifest) *textPlan {
	p := &textPlan{
		Afresh:   full || base.Postings.Len() == 0 || !isIndexedWith(base, next.Searched),
		Searched: next.Searched,
	}
	before, after := base.Tiling(generation.All), next.Tiling(generation.All)
	var changed []int
	resources := 0
	for number := range after.Tiles {
		now := &after.Tiles[number]
		if !p.Afresh {
			if was := &before.Tiles[before.Find(now.Prefix.First())]; was.Prefix == now.Prefix && was.Members == now.Members {
				continue
			}
		}
		changed = append(changed, number)
		resources += int(now.Count)
	}
	if len(changed) > 0 {
		tasks := min(max(taskCount(resources), resources/resourcesPerTextTask), postings.Shards)
		p.Shares = slices.Collect(slices.Chunk(changed, (len(changed)+tasks-1)/tasks))
	}
	return p
}

// indexText runs the terms and postings stages, and gives next its postings.
func (w *Worker) indexText(ctx context.Context, job *Job, runPlan *plan, next *generation.Manifest) error {
	if next.ResourceCount() == 0 {
		delete(next.Shelves, generation.Postings)
		return nil
	}
	next.TraitsVersion = traits.Version()
	p := newTextPlan(runPlan.Full, job.Base, next)
	if p.tasks() == 0 {
		return nil
	}
	in := &input{Plan: runPlan, Text: p}
	w.addDraft(in, job, next)
	var changes scratch.Shuffle
	err := stage.Run(ctx, w.runner, job.Executor, stageTerms, p.tasks(), in, func(_ int, output *scratch.Shuffle) { changes.Include(output) })
	// Most changes are of prices and the like, which leave the postings as they are.
	if err != nil || changes.Total() == 0 {
		return err
	}
	var shelf generation.Shelf
	in = &input{Plan: runPlan, Text: p, Items: &changes}
	err = stage.Run(ctx, w.runner, job.Executor, stagePostings, p.tasks(), in, func(_ int, pages *generation.Shelf) { shelf = append(shelf, *pages...) })
	next.Shelves[generation.Postings] = shelf
	return err
}

// differ is one terms task. It compares tiles with the base's, and emits the postings that come and go.
type differ struct {
	indexer traits.Indexer
	batches *batchWriter
	// came and went are the resources of one tile.
	came, went []placed
}

type placed struct {
	place  postings.Place
	record record.Record
}

// tilesPerComparison bounds the memory of a terms task.
const tilesPerComparison = 256

func (w *Worker) terms(ctx context.Context, in *input, base *generation.Reader, task int) (*scratch.Shuffle, error) {
	p := in.Text
	draft, err := w.loadDraft(in)
	if err != nil {
		return nil, err
	}
	d := differ{
		indexer: traits.Indexer{Indexer: words.Indexer{Attributes: words.Attributes{Extra: p.Searched}}},
		batches: &batchWriter{plan: p, shuffle: scratch.NewWriter(w.store, w.run, postingChangesName, task)},
	}
	next := draft.reader.Uncached()
	tiling := next.Tiling(generation.All)
	for numbers := range slices.Chunk(p.Shares[task], tilesPerComparison) {
		var before map[grid.Prefix][]tile.Members
		if !p.Afresh {
			if before, err = readOverlapping(ctx, base, tiling, numbers); err != nil {
				return nil, err
			}
		}
		err := next.EachTile(ctx, tiling, numbers, func(number int, members tile.Members) error {
			prefix := tiling.Prefix(number)
			d.compare(prefix, before[prefix], members)
			return d.emit(ctx)
		})
		if err != nil {
			return nil, err
		}
	}
	return d.batches.close(ctx)
}

// readOverlapping returns the members of the base's tiles that overlap each of some later ones.
func readOverlapping(ctx context.Context, base *generation.Reader, later *generation.Tiling, numbers []int) (map[grid.Prefix][]tile.Members, error) {
	tiling := base.Tiling(generation.All)
	var (
		slots    []generation.Slot
		prefixes []grid.Prefix
	)
	for _, number := range numbers {
		prefix := later.Prefix(number)
		for _, overlapping := range tiling.Span(prefix.First(), prefix.Last()) {
			slots = append(slots, tiling.MembersSlot(overlapping))
			prefixes = append(prefixes, prefix)
		}
	}
	rows, err := base.Read(ctx, slots...)
	members := map[grid.Prefix][]tile.Members{}
	for i, row := range rows {
		members[prefixes[i]] = append(members[prefixes[i]], row)
	}
	return members, err
}

// compare finds the resources of a prefix whose place or text is not as before.
func (d *differ) compare(prefix grid.Prefix, before []tile.Members, after tile.Members) {
	d.came = d.came[:0]
	d.went = d.went[:0]
	unchanged := make([]bool, after.Len())
	for _, members := range before {
		for i := range members.Len() {
			spot, old := members.Spot(i), members.Record(i)
			if !prefix.Contains(spot.Cell()) {
				continue
			}
			if at, stays := after.Find(spot, string(old.ID())); stays && after.Spot(at) == spot && traits.IndexedAlike(after.Record(at), old) {
				unchanged[at] = true
			} else {
				d.went = append(d.went, placed{postings.PlaceOf(spot), old})
			}
		}
	}
	for i := range after.Len() {
		if !unchanged[i] {
			d.came = append(d.came, placed{postings.PlaceOf(after.Spot(i)), after.Record(i)})
		}
	}
	// In this order the postings take little room on their way, and little sorting.
	slices.SortStableFunc(d.came, func(a, b placed) int { return cmp.Compare(a.place, b.place) })
}

func (d *differ) emit(ctx context.Context) error {
	for _, r := range d.went {
		pace.Step(ctx)
		for _, term := range d.indexer.Terms(r.record) {
			d.batches.add(removedPostings, term, r.place)
		}
	}
	enter := func(heading postings.Term, entry postings.Place) { d.batches.add(addedEntries, heading, entry) }
	for _, r := range d.came {
		pace.Step(ctx)
		for _, term := range d.indexer.Terms(r.record) {
			d.batches.add(addedPostings, term, r.place)
		}
		d.indexer.Entries(enter)
	}
	return d.batches.flushIfFull(ctx)
}

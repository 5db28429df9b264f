package refresh_test

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"lbs/grid"
	"lbs/index"
	"lbs/index/resource"
	"lbs/index/store"
	"lbs/internal/layout/mask"
	"lbs/internal/testkit/faultstore"
	"lbs/internal/testkit/modeltest"
	"lbs/internal/testkit/seed"
	"lbs/refresh"
)

// cells is a resource with its nights, as small numbers by name. 0 is no value.
// They are small so that writes often agree by chance.
type cells map[string]int

var (
	fieldCells = []string{"name", "price", "lat", "sold out", "tag", "attribute a", "attribute b"}
	nightCells = []string{"units 0", "night price 0", "units 1", "night price 1"}
	cellMasks  = map[string]mask.Mask{
		"name": {Fields: mask.Name}, "price": {Fields: mask.Price}, "lat": {Fields: mask.Position}, "sold out": {Fields: mask.Available},
		"tag": {Fields: mask.Tags}, "attribute a": {Attributes: []string{"a"}}, "attribute b": {Attributes: []string{"b"}},
	}
)

func (c cells) resource(id string) resource.Resource {
	r := resource.Resource{
		ID: id, Name: strings.Repeat("n", c["name"]), Position: grid.MustPoint(float64(c["lat"]), 0), Unavailable: c["sold out"] > 0,
	}
	if c["price"] > 0 {
		r.Price = new(float64(c["price"]))
	}
	if c["tag"] > 0 {
		r.Tags = []string{"tag"}
	}
	for _, name := range []string{"a", "b"} {
		if value := c["attribute "+name]; value > 0 {
			r.Attributes = maps.Collect(maps.All(r.Attributes))
			r.Attributes[name] = fmt.Sprint(value)
		}
	}
	return r
}

func (c cells) nights(id string) (nights []resource.Night) {
	for day := range 2 {
		n := resource.Night{ID: id, Date: modeltest.FirstNight + resource.Date(day)}
		if units := c[fmt.Sprint("units ", day)]; units > 0 {
			n.Units = new(int32(units))
		}
		if price := c[fmt.Sprint("night price ", day)]; price > 0 {
			n.Price = new(float64(price))
		}
		if n.Units != nil || n.Price != nil {
			nights = append(nights, n)
		}
	}
	return nights
}

// place is what the model knows of an id.
type place struct {
	cells cells // nil if there is no resource
	// edited are the fields that live writes have set since an import changed them.
	edited map[string]bool
	// replaced is the number of imports that came before its last upsert or delete.
	replaced int
}

// set writes some cells of a resource that exists. A night with a price has at least one unit.
func (p *place) set(given cells) {
	if p.cells == nil {
		return
	}
	maps.Copy(p.cells, given)
	for day := range 2 {
		if units := fmt.Sprint("units ", day); p.cells[units] == 0 && p.cells[fmt.Sprint("night price ", day)] > 0 {
			p.cells[units] = 1
		}
	}
}

func (p *place) put(given cells) {
	if p.cells == nil {
		p.cells = cells{}
	}
	p.set(given)
}

type places map[string]*place

func (m places) clone() places {
	cloned := places{}
	for id, p := range m {
		cloned[id] = &place{maps.Clone(p.cells), maps.Clone(p.edited), p.replaced}
	}
	return cloned
}

// pastImport is the model's history: whole states, where the store keeps differences.
type pastImport struct{ before, after places }

// undoRun is a store, and the model that it must agree with.
type undoRun struct {
	*rand.Rand
	t       *testing.T
	store   store.Store
	index   *index.Index
	ids     []string
	model   places
	imports []pastImport
	kills   bool
}

// write is a live write that has been acknowledged.
type write struct {
	id    string
	whole bool
	apply func(*place)
}

func (m places) apply(writes []write) {
	for _, w := range writes {
		w.apply(m[w.id])
	}
}

func (u *undoRun) draw(names []string, least int) cells {
	drawn := cells{}
	for _, name := range names {
		drawn[name] = least + u.IntN(3-least)
		if name == "sold out" || name == "tag" {
			drawn[name] = min(1, drawn[name])
		}
	}
	return drawn
}

func (u *undoRun) some(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(string) bool { return u.IntN(2) == 0 })
}

// writeLive makes some live writes, which come after that many imports, and so after some state.
func (u *undoRun) writeLive(imports int, state places) (writes []write) {
	ctx := u.t.Context()
	for range u.IntN(4) {
		w := write{id: u.ids[u.IntN(len(u.ids))]}
		var err error
		field := fieldCells[u.IntN(len(fieldCells))]
		switch u.IntN(10) {
		case 0:
			given := u.draw(fieldCells, 0)
			err = u.index.Upsert(ctx, given.resource(w.id))
			w.whole, w.apply = true, func(p *place) { p.put(given); p.replaced = imports }
		case 1:
			err = u.index.Delete(ctx, w.id)
			w.whole, w.apply = true, func(p *place) { p.cells, p.replaced = nil, imports }
		case 2:
			given := u.draw(nightCells[u.IntN(4):][:1], 1)
			if state[w.id].cells == nil {
				continue // If an import is about to remove it, the night would wait for its return.
			}
			err = u.index.SetCalendar(ctx, given.nights(w.id)...)
			w.apply = func(p *place) { p.set(given) }
		case 3:
			given := u.draw([]string{"sold out"}, 0)
			err = u.index.SetAvailability(ctx, w.id, given["sold out"] == 0)
			w.apply = func(p *place) { p.set(given); p.edited["sold out"] = true }
		default:
			given := u.draw([]string{field}, 0)
			err = setFields(ctx, u.index, cellMasks[field], given.resource(w.id))
			w.apply = func(p *place) { p.set(given); p.edited[field] = cellMasks[field].Fields != 0 }
		}
		if !errors.Is(err, index.ErrNotFound) {
			must(u.t, err)
			writes = append(writes, w)
		}
	}
	return writes
}

// job runs an import or an undo. It calls reading as it begins to read, if it has a source.
type job func(s store.Store, options refresh.Options, reading func()) (refresh.Report, error)

func (u *undoRun) importResources() (job, func(places, []write)) {
	how := refresh.ImportOptions{Force: true, SkipConflicts: true, Merge: u.IntN(2) == 0, Replace: u.IntN(4) == 0}
	rows := map[string]cells{}
	for _, id := range u.some(u.ids) {
		rows[id] = u.draw(fieldCells, 0)
		if how.Merge {
			rows[id] = u.draw(u.some(fieldCells), 1)
		}
	}
	run := func(s store.Store, options refresh.Options, reading func()) (refresh.Report, error) {
		how.Options = options
		return refresh.Import(u.t.Context(), s, func(add func(refresh.Row) error) (err error) {
			reading()
			for id, row := range rows {
				err = errors.Join(err, add(refresh.Row{Resource: row.resource(id), Unplaced: how.Merge && row["lat"] == 0}))
			}
			return err
		}, how)
	}
	return run, func(m places, meanwhile []write) {
		for id, p := range m {
			switch row, listed := rows[id]; {
			case slices.ContainsFunc(meanwhile, func(w write) bool { return w.id == id && w.whole }):
			case listed && how.Merge && row["lat"] == 0:
				p.set(row)
			case listed:
				p.put(row)
			case how.Replace:
				p.cells = nil
			}
		}
	}
}

func (u *undoRun) importNights() (job, func(places, []write)) {
	rows := map[string]cells{}
	var nights []resource.Night
	for _, id := range u.some(u.ids) {
		rows[id] = u.draw(u.some(nightCells), 1)
		nights = append(nights, rows[id].nights(id)...)
	}
	run := func(s store.Store, options refresh.Options, _ func()) (refresh.Report, error) {
		return refresh.ImportCalendar(u.t.Context(), s, modeltest.NightsOf(nights...), refresh.ImportOptions{Options: options, SkipConflicts: true})
	}
	return run, func(m places, _ []write) {
		for id, row := range rows {
			m[id].set(row)
		}
	}
}

func (u *undoRun) undo(number int) (job, func(places, []write)) {
	run := func(s store.Store, options refresh.Options, _ func()) (refresh.Report, error) {
		_, report, err := refresh.Undo(u.t.Context(), s, number, options)
		return report, err
	}
	return run, func(m places, _ []write) {
		for id, p := range m {
			before, after := u.imports[number-1].before[id].cells, u.imports[number-1].after[id].cells
			revert := func(names []string) {
				restored := cells{}
				for _, name := range names {
					if p.cells[name] == after[name] && !p.edited[name] {
						restored[name] = before[name]
					}
				}
				p.set(restored)
			}
			revert(nightCells)
			switch {
			case p.replaced >= number:
			case before == nil && after != nil:
				changed := slices.ContainsFunc(fieldCells, func(name string) bool { return p.cells[name] != after[name] })
				if !changed && p.cells.nights(id) == nil && !slices.Contains(slices.Collect(maps.Values(p.edited)), true) {
					p.cells = nil
				}
			case before != nil && after == nil && p.cells == nil:
				p.put(before)
			case before != nil && after != nil:
				revert(fieldCells)
			}
		}
	}
}

func differing(a, b cells) []string {
	return slices.DeleteFunc(slices.Concat(fieldCells, nightCells), func(name string) bool { return a[name] == b[name] })
}

// runJob runs a job beside live writes, and may kill it at any of its writes.
func (u *undoRun) runJob(run job, apply func(places, []write)) {
	ctx, count := u.t.Context(), len(u.imports)
	var meanwhile, late []write
	reading := func() {
		meanwhile = u.writeLive(count, u.model)
		if u.IntN(3) == 0 {
			_, err := refresh.Run(ctx, u.store, noGrace)
			must(u.t, err)
		}
	}
	// A write made while it builds follows it in the log.
	building := sync.OnceFunc(func() {
		imported := u.model.clone()
		apply(imported, meanwhile)
		imported.apply(meanwhile)
		late = u.writeLive(count+1, imported)
	})
	dying, writesLeft := faultstore.Wrap(u.store), new(atomic.Int32)
	if u.kills && u.IntN(3) == 0 {
		writesLeft.Store(u.Int32N(40))
		lastApplies := u.IntN(2) == 0
		dying.SetHook(func(_ store.Table, write faultstore.Write) error {
			if left := writesLeft.Add(-1); left >= 0 {
				return write()
			} else if left == -1 && lastApplies {
				return errors.Join(write(), faultstore.ErrInjected)
			}
			return faultstore.ErrInjected
		})
	}
	report, err := run(dying, refresh.Options{Grace: -1, Watch: func(refresh.Stage) func() { return building }}, reading)
	killed := errors.Is(err, faultstore.ErrInjected)
	if !killed {
		must(u.t, err)
	}
	u.account(apply, meanwhile, late, report, killed)
}

// account brings the model up to date after a job. One that was killed has taken effect if it is in the history.
func (u *undoRun) account(apply func(places, []write), meanwhile, late []write, report refresh.Report, killed bool) {
	listed, err := refresh.History(u.t.Context(), u.store)
	must(u.t, err)
	recorded := len(listed) > len(u.imports)
	before, after := u.model.clone(), u.model.clone()
	before.apply(meanwhile)
	if recorded || !killed {
		apply(after, meanwhile)
	}
	after.apply(meanwhile)
	var want refresh.Report
	for id, p := range after {
		changed := differing(before[id].cells, p.cells)
		p.edited = maps.Clone(before[id].edited)
		switch existed, exists := before[id].cells != nil, p.cells != nil; {
		case exists && !existed:
			want.Added++
			clear(p.edited)
		case existed && !exists:
			want.Removed++
			clear(p.edited)
		case len(changed) > 0 && slices.Contains(fieldCells, changed[0]):
			want.Updated++
			maps.DeleteFunc(p.edited, func(name string, _ bool) bool { return slices.Contains(changed, name) })
		}
	}
	if !killed && (report.Added != want.Added || report.Updated != want.Updated || report.Removed != want.Removed) {
		u.t.Fatalf("reported %+v, want %+v", report, want)
	}
	if recorded {
		u.imports = append(u.imports, pastImport{before, after})
	}
	u.model = after.clone()
	u.model.apply(late)
	for _, p := range u.model {
		p.replaced = min(p.replaced, len(u.imports))
	}
}

func (u *undoRun) check() {
	var resources []resource.Resource
	catalogue, calendars := modeltest.Model{}, modeltest.Calendars{}
	for id, p := range u.model {
		if p.cells != nil {
			resources = append(resources, p.cells.resource(id))
			calendars.Set(p.cells.nights(id)...)
		}
	}
	catalogue.Put(resources...)
	expectContents(u.t, u.store, resources)
	must(u.t, u.index.Sync(u.t.Context()))
	must(u.t, calendars.Check(u.t.Context(), u.index, catalogue))
}

func TestImportsUndosWritesAndKillsMatchAModel(t *testing.T) {

	runUndoModel(t, modeltest.Memory(t), 80, true)

}

func runUndoModel(t *testing.T, s store.Store, steps int, kills bool) {
	u := &undoRun{Rand: seed.Rand(t), t: t, store: s, index: modeltest.Open(t, s, index.Options{}), ids: strings.Fields("a b c d e f"), model: places{}, kills: kills}
	for _, id := range u.ids {
		u.model[id] = &place{edited: map[string]bool{}}
	}
	for range steps {
		listed, err := refresh.History(t.Context(), s)
		must(t, err)
		listed = slices.DeleteFunc(listed, func(past refresh.PastImport) bool { return past.UndoneBy != 0 })
		switch way := u.IntN(10); {
		case way < 3 || len(listed) == 0:
			u.runJob(u.importResources())
		case way < 5:
			u.runJob(u.importNights())
		case way < 8:
			at := u.IntN(min(4, len(listed)))
			// A later undo that was partial must be taken back first.
			for later, past := range slices.Backward(listed[:at]) {
				if past.Partial && past.Undoes < listed[at].Number {
					at = later
				}
			}
			u.runJob(u.undo(listed[at].Number))
		case way < 9:
			u.model.apply(u.writeLive(len(u.imports), u.model))
		default:
			_, err := refresh.Run(t.Context(), s, noGrace)
			must(t, err)
		}
		u.check()
	}
	if checked, err := refresh.Check(t.Context(), s); err != nil || len(checked.Problems) > 0 {
		t.Errorf("%+v, %v", checked, err)
	}
}

// Package shelve applies edits to a shelf of keyed pages. Tasks share the work by ranges of keys, and rewrite only the pages that change.
package shelve

import (
	"bytes"
	"context"
	"encoding/binary"
	"math"
	"slices"
	"sort"
	"strings"

	"lbs/index/store"
	"lbs/internal/base/wire"
	"lbs/internal/layout/blob"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/keyed"
	"lbs/refresh/internal/scratch"
)

// Cuts divide the keys among one task more than there are cuts.
type Cuts []keyed.Key

// Task returns the task that a key belongs to.
func (c Cuts) Task(key keyed.Key) int {
	return sort.Search(len(c), func(i int) bool { return c[i] > key })
}

// With returns c with a later cut. One inside a page would split it, so the page's start is preferred.
func (c Cuts) With(cut keyed.Key, shelf generation.Shelf) Cuts {
	var previous keyed.Key
	if len(c) > 0 {
		previous = c[len(c)-1]
	}
	if page := shelf.FindKey(cut); page >= 0 && keyed.KeyNamed(shelf[page].Name) > previous {
		cut = keyed.KeyNamed(shelf[page].Name)
	}
	if cut <= previous {
		return c
	}
	return append(c, cut)
}

// Send sends an edit to its task. A run sends at most one for a key and an id.
func (c Cuts) Send(ctx context.Context, to *scratch.Writer, edit keyed.Entry) error {
	item := binary.LittleEndian.AppendUint64(make([]byte, 0, edit.Size()), uint64(edit.Key))
	return to.Add(ctx, c.Task(edit.Key), append(wire.AppendBytes(item, edit.ID), edit.Value...))
}

// Output is what one task did.
type Output struct {
	// Replaced are the numbers of the base's pages that Written take the place of.
	Replaced []int
	Written  []generation.Page
}

// Include adds what another task did.
func (o *Output) Include(other *Output) {
	o.Replaced = append(o.Replaced, other.Replaced...)
	o.Written = append(o.Written, other.Written...)
}

// Shelf returns what all the tasks have made of the base's shelf.
func (o *Output) Shelf(old generation.Shelf) generation.Shelf {
	replaced := make([]bool, len(old))
	for _, number := range o.Replaced {
		replaced[number] = true
	}
	shelf := slices.Clone(o.Written)
	for number, page := range old {
		if !replaced[number] {
			shelf = append(shelf, page)
		}
	}
	slices.SortFunc(shelf, func(a, b generation.Page) int { return strings.Compare(a.Name, b.Name) })
	return shelf
}

// Editor is one task.
type Editor struct {
	Store store.Store
	Run   uint32
	Base  *generation.Reader
	Kind  generation.Kind
	Cuts  Cuts
	// Full rewrites every page.
	Full bool
	// Apart, if not zero, is a key that no page straddles.
	Apart keyed.Key
	// Apply returns the value that an edit leaves, given the stored one. Either is empty if there is none.
	Apply func(edit keyed.Entry, stored []byte) ([]byte, error)
	// Tidy, if set, sees each value on a page that is rewritten, and returns what to store.
	Tidy func(value []byte) []byte

	shelf generation.Shelf
	// Its share is the keys from first up to but not including end.
	first, end keyed.Key
	pages      packer
	replaced   []int
}

// Do applies the edits that were sent to a task.
func (e *Editor) Do(ctx context.Context, sent *scratch.Shuffle, task int) (*Output, error) {
	var edits []keyed.Entry
	err := sent.Read(ctx, e.Store, task, func(item []byte) error {
		r := wire.NewReader(item)
		edits = append(edits, keyed.Entry{Key: keyed.Key(r.Uint64()), ID: r.Bytes(), Value: r.Rest()})
		return r.Err()
	})
	if err != nil {
		return nil, err
	}
	slices.SortFunc(edits, keyed.Compare)
	edges := slices.Concat(Cuts{0}, e.Cuts, Cuts{math.MaxUint64})
	e.first, e.end = edges[task], edges[task+1]
	e.shelf = e.Base.Shelves[e.Kind]
	e.pages = packer{kind: e.Kind, run: e.Run, apart: e.Apart, rows: blob.Writer{Store: e.Store, Table: store.Tiles}}
	// Page -1 stands for the keys before the first page.
	for number := e.shelf.FindKey(e.first); number <= e.shelf.FindKey(e.end-1); number++ {
		own := sort.Search(len(edits), func(i int) bool { return e.shelf.FindKey(edits[i].Key) > number })
		if err := e.rewrite(ctx, number, edits[:own]); err != nil {
			return nil, err
		}
		edits = edits[own:]
	}
	written, err := e.pages.close(ctx)
	return &Output{Replaced: e.replaced, Written: written}, err
}

// isCut reports whether another task has some of a page's keys. Then each rewrites its own part.
func (e *Editor) isCut(number int) bool {
	return keyed.KeyNamed(e.shelf[number].Name) < e.first || e.end != math.MaxUint64 && e.shelf.FindKey(e.end) == number
}

// rewrite applies a page's edits, and passes what results to the packer unless it is the same.
func (e *Editor) rewrite(ctx context.Context, number int, edits []keyed.Entry) error {
	changed := number >= 0 && (e.Full || e.isCut(number))
	if !changed && len(edits) == 0 {
		return e.pages.skip(ctx)
	}
	stored, err := e.ownEntries(ctx, number)
	if err != nil {
		return err
	}
	var entries []keyed.Entry
	for _, edit := range edits {
		at, found := slices.BinarySearchFunc(stored, edit, keyed.Compare)
		entries = append(entries, stored[:at]...)
		stored = stored[at:]
		var before []byte
		if found {
			before = stored[0].Value
			stored = stored[1:]
		}
		after, err := e.Apply(edit, before)
		if err != nil {
			return err
		}
		changed = changed || !bytes.Equal(before, after)
		entries = append(entries, keyed.Entry{Key: edit.Key, ID: edit.ID, Value: after})
	}
	if !changed {
		return e.pages.skip(ctx)
	}
	if number >= 0 {
		e.replaced = append(e.replaced, number)
	}
	for _, entry := range append(entries, stored...) {
		if e.Tidy != nil {
			entry.Value = e.Tidy(entry.Value)
		}
		if err := e.pages.add(ctx, entry); err != nil {
			return err
		}
	}
	return nil
}

// ownEntries returns those of a page's entries that are in the task's share.
func (e *Editor) ownEntries(ctx context.Context, number int) ([]keyed.Entry, error) {
	if number < 0 {
		return nil, nil
	}
	pages, err := e.Base.Read(ctx, e.Base.PageSlot(e.Kind, number))
	if err != nil {
		return nil, err
	}
	var entries []keyed.Entry
	page := keyed.Page(pages[0])
	for i := page.Search(e.first); i < page.Len() && page.Key(i) < e.end; i++ {
		entries = append(entries, page.Entry(i))
	}
	return entries, nil
}

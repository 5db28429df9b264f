package build

import (
	"context"
	"sort"

	"lbs/index/store"
	"lbs/internal/base/wire"
	"lbs/internal/layout/calendar"
	"lbs/internal/layout/changelog"
	"lbs/internal/layout/history"
	"lbs/internal/layout/idpage"
	"lbs/internal/layout/mask"
	"lbs/internal/layout/record"
)

// news is everything new about one id.
type news struct {
	carried    record.Record // in an upgrade, what the base holds
	logged     []loggedChange
	row        row               // its record is nil if there is none
	stored     record.Record     // what the base holds, if needsRecord
	revision   *history.Revision // to take back
	imported   *nightRun
	popularity int32
}

type loggedChange struct {
	entry  uint64
	change changelog.Change
}

// loggedAfter returns the changes that follow a log entry.
func (n *news) loggedAfter(entry uint64) []loggedChange {
	return n.logged[sort.Search(len(n.logged), func(i int) bool { return n.logged[i].entry > entry }):]
}

// inbox is the news of one merge task, by id page and then id.
type inbox struct {
	plan   *plan
	pages  map[int]map[string]*news
	counts Counts
	fault  *fault           // the first
	nights []calendar.Night // a buffer
}

func (in *inbox) of(id string) *news {
	page := idpage.HashOf(id).Page(in.plan.IDBits)
	if in.pages[page] == nil {
		in.pages[page] = map[string]*news{}
	}
	n := in.pages[page][id]
	if n == nil {
		n = new(news)
		in.pages[page][id] = n
	}
	return n
}

func (in *inbox) read(ctx context.Context, s store.Store, partition int) error {
	err := in.plan.Log.Read(ctx, s, partition, func(item []byte) error {
		r := wire.NewReader(item)
		logged := loggedChange{r.Uvarint(), changelog.ReadChange(&r)}
		if logged.change.Kind == changelog.Put {
			logged.change.Record = currentRecord(logged.change.Record)
		}
		n := in.of(logged.change.ID)
		n.logged = append(n.logged, logged)
		return r.Err()
	})
	if err == nil && in.plan.Carried != nil {
		err = in.plan.Carried.Read(ctx, s, partition, in.addCarried)
	}
	if err == nil && in.plan.Import != nil {
		addRow := in.addRow
		if in.plan.Import.Undoes != nil {
			addRow = in.addRevision
		}
		err = in.plan.Import.Rows.Read(ctx, s, partition, addRow)
	}
	if err == nil && in.plan.Import != nil {
		err = in.plan.Import.Nights.Read(ctx, s, partition, in.addNights)
	}
	if err == nil && in.plan.Popularity != nil {
		err = in.plan.Popularity.Counts.Read(ctx, s, partition, func(item []byte) error {
			r := wire.NewReader(item)
			n := in.of(r.Text())
			n.popularity += int32(r.Uint32())
			return r.Err()
		})
	}
	return err
}

func (in *inbox) addCarried(item []byte) error {
	r := record.Record(item)
	if err := r.Check(); err != nil {
		return err
	}
	in.of(string(r.ID())).carried = currentRecord(r)
	return nil
}

// needsRecord reports whether an id's news cannot be applied without the record that the base has for it.
func (in *inbox) needsRecord(stored *idpage.Locator, n *news) bool {
	for _, logged := range n.loggedAfter(in.plan.Absorbed) {
		switch change := &logged.change; {
		case change.Kind == changelog.Update:
			// It brings its whole result, which holds unless an import came before it.
			return change.Base != stored.Fingerprint
		case change.Kind == changelog.Put || change.Removes():
			return false
		}
	}
	if n.row.record == nil {
		return n.revision != nil && n.revision.Kind == history.Changed
	}
	// Which of the edited fields a row changes shows only beside the record.
	return in.plan.Import.Merge || len(in.plan.Import.Hidden) > 0 ||
		stored.Edited&^mask.Available != 0 && stored.Fingerprint != n.row.record.Fingerprint()
}

// settle returns an id's live state: that after all its news but the import's.
func (in *inbox) settle(s state, n *news) state {
	if n.carried != nil {
		s.put(n.carried)
	}
	for _, logged := range n.loggedAfter(in.plan.Absorbed) {
		s.apply(&logged)
	}
	if in.plan.Popularity.replaces() {
		s.Popularity = 0
	}
	s.Popularity += n.popularity
	return s
}

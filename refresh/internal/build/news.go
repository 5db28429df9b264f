package build

import (
	"context"

	"lbs/index/store"
	"lbs/internal/base/wire"
	"lbs/internal/layout/changelog"
	"lbs/internal/layout/idpage"
	"lbs/internal/layout/record"
)

// news is everything new about one id.
type news struct {
	carried    record.Record // in an upgrade, what the base holds
	logged     []loggedChange
	row        row           // its record is nil if there is none
	stored     record.Record // for a row to merge into, what the base holds
	imported   *nightRun
	popularity int32
}

type loggedChange struct {
	entry  uint64
	change changelog.Change
}

// inbox is the news of one merge task, by id page and then id.
type inbox struct {
	plan   *plan
	pages  map[int]map[string]*news
	counts Counts
	fault  *fault // the first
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
		err = in.plan.Import.Rows.Read(ctx, s, partition, in.addRow)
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

// settle returns an id's locator after all its news but the import's, and its record if that is new.
func (in *inbox) settle(locator idpage.Locator, n *news) (idpage.Locator, record.Record) {
	latest := n.carried
	if latest != nil {
		locator.Hold(latest)
	}
	for i := range n.logged {
		logged := &n.logged[i]
		if logged.entry <= in.plan.Absorbed {
			continue
		}
		locator.Apply(&logged.change, logged.entry)
		if logged.change.Kind == changelog.Put {
			latest = logged.change.Record
		}
	}
	if in.plan.Popularity.replaces() {
		locator.Popularity = 0
	}
	locator.Popularity += n.popularity
	return locator, latest
}

package live

import (
	"context"
	"slices"

	"lbs/grid"
	"lbs/index/internal/movers"
	"lbs/index/internal/overlay"
	"lbs/internal/layout/idpage"
)

// The follower keeps the table of movers in step with the catalogue: it enrols
// resources as they first move, and relists them when a write or a refresh changes them.

// listingsPerRead bounds the rows that one look at the catalogue holds.
const listingsPerRead = 8192

// Version returns how far the catalogue's history had gone by s.
func (s *Snapshot) Version() idpage.Version {
	return idpage.Version{Entry: s.Overlay.Entry, Run: s.Reader.ID}
}

// listing returns what an item, with its record, says of a mover.
func (s *Snapshot) listing(item *overlay.Item) movers.Listing {
	listed := movers.Listing{ID: item.ID, Record: item.Record, Tiling: item.Tiling, Placed: item.Placed, Spot: item.Spot}
	if item.Record != nil {
		listed.Record = item.Record.Alone()
		listed.Area = item.Area.Polygons()
		listed.Joined = item.Record.Place() != nil
		listed.Penalty = s.Reader.Quality.Penalty(item.Record)
		listed.Stored = overlay.Find(&s.Overlay, item.ID) == nil
	}
	return listed
}

// listings calls visit with that of each id, in order.
func (s *Snapshot) listings(ctx context.Context, ids []string, visit func(movers.Listing)) error {
	for some := range slices.Chunk(ids, listingsPerRead) {
		state, err := s.lookupRecords(ctx, some)
		if err != nil {
			return err
		}
		for _, id := range some {
			visit(s.listing(state[id]))
		}
	}
	return nil
}

// enrol makes movers of those of some distinct ids that exist, up to a limit on all movers, and returns the rest of those.
// The catalogue has caught up by then, so it knows of a resource that another server has just written.
func (c *Catalogue) enrol(ctx context.Context, ids []string, limit int) (turnedAway map[string]bool, err error) {
	turnedAway = map[string]bool{}
	enrolment := &task{done: make(chan error, 1)}
	enrolment.run = func(ctx context.Context) error {
		next := *c.current.Load()
		count, _ := c.movers.Counts()
		var enrolled []movers.Listing
		err := next.listings(ctx, ids, func(listed movers.Listing) {
			switch {
			case listed.Record == nil:
			case count+len(enrolled) >= limit:
				turnedAway[listed.ID] = true
			default:
				enrolled = append(enrolled, listed)
			}
		})
		if err != nil || len(enrolled) == 0 {
			return err
		}
		next.Overlay.Movers = c.movers.Update(next.Overlay.Movers, enrolled, next.Reader.Searched, nil)
		c.current.Store(&next)
		return nil
	}
	if err := ask(ctx, c, c.tasks, enrolment, enrolment.done); err != nil {
		return nil, err
	}
	return turnedAway, nil
}

// relistAll returns the listings that have changed, if the next snapshot is of another generation.
func (c *Catalogue) relistAll(ctx context.Context, next *Snapshot) (changed []movers.Listing, err error) {
	if current := c.current.Load(); current == nil || current.Reader == next.Reader {
		return nil, nil
	}
	err = next.listings(ctx, c.movers.IDs(), func(listed movers.Listing) {
		if before, _ := c.movers.Listed(listed.ID); !before.Equal(&listed) {
			changed = append(changed, listed)
		}
	})
	return changed, err
}

// relistChanged returns the listings of the movers that the latest entries of the log have changed.
func (c *Catalogue) relistChanged(next *Snapshot) (changed []movers.Listing) {
	for _, change := range next.changes {
		if _, moves := c.movers.Listed(change.Item.ID); moves && !change.OfCalendar {
			changed = append(changed, next.listing(change.Item))
		}
	}
	return changed
}

// observer returns what adds the changes of movers to a list, or nil if nobody is watching.
func (c *Catalogue) observer(changes *[]Change) movers.Observer {
	if !c.watchers.any() {
		return nil
	}
	return func(listed *movers.Listing, from grid.Point, now movers.Sighting) {
		item := &overlay.Item{Locator: idpage.Locator{ID: listed.ID, Tiling: listed.Tiling}, Penalty: now.Penalty, Area: now.Area}
		if now.Listed != nil {
			item.Record = now.AppendRecord(nil)
		}
		*changes = append(*changes, Change{Place: from, Item: item}, Change{Place: now.Point, Item: item})
	}
}

package stages

import (
	"cmp"
	"context"
	"time"

	"lbs/internal/people/derived"
	"lbs/internal/people/journal"
	"lbs/internal/people/ranking"
	"lbs/refresh/internal/people/identity"
)

// writePeople writes everyone whose entries the run has read, and brings the sums over all people up to date.
func (d *driver) writePeople(ctx context.Context) error {
	written, err := d.runStage(ctx, "people", d.PeopleTasks)
	if err != nil {
		return err
	}
	d.Next.Counts = written.Counts
	d.Next.Newest = written.Newest
	for region, size := range written.Sizes {
		d.Regions[region].Size += size
	}
	switch d.Extent {
	case Incremental:
		if err := d.carrySums(&written); err != nil {
			return err
		}
	case Rebuild:
		grown := d.Next.Entries() - d.Base.Entries()
		d.Next.Changed += max(grown, -grown)
	case Refit:
	}
	return d.writeOwners(ctx)
}

// carrySums adds what the people who were left alone count for.
func (d *driver) carrySums(written *output) error {
	d.Next.Add(d.Base.Counts)
	d.Next.Subtract(d.retired.Counts)
	d.Next.Newest = later(d.Next.Newest, d.Base.Newest)
	if d.retired.Newest.Equal(d.Base.Newest) && written.Newest.Before(d.Base.Newest) {
		// The newest event has been erased, and only a full pass finds the next.
		return Outgrown{Rebuild}
	}
	for id := range d.WasShared {
		accounts := d.Exceptions.Shared[id]
		for kind := range accounts {
			accounts[kind] += written.Shared[id][kind] - d.retired.Shared[id][kind]
		}
		if !identity.Exceeds(id, accounts, d.Settings.MaxAccounts) {
			// It now joins people of whom the run has read nothing.
			return Outgrown{Rebuild}
		}
		d.Exceptions.Shared[id] = accounts
	}
	return nil
}

// peopleWriter writes the people of one task.
type peopleWriter struct {
	*task
	places *chosenPlaces
	zone   *time.Location
}

func (t *task) people(ctx context.Context) (err error) {
	b := peopleWriter{task: t}
	if b.zone, err = time.LoadLocation(t.Settings.Timezone); err != nil {
		return err
	}
	if b.places, err = t.readChosen(ctx); err != nil {
		return err
	}
	c, err := t.mergeGroups(ctx)
	if err != nil {
		return err
	}
	for entries := range c.byPerson() {
		if err := b.write(ctx, entries, c.contributionOf(entries[0].node)); err != nil {
			return err
		}
	}
	return t.writeContributions(ctx, c)
}

// write stores one person, and adds them to their group's contribution.
func (b *peopleWriter) write(ctx context.Context, entries []personEntry, contribution *derived.Contribution) error {
	person := entries[0].person
	l := b.newPersonBuilder(entries, contribution)
	for i := range entries {
		l.add(i, &entries[i])
	}
	contribution.Counts.People++
	// The entries of a very large person are most of the memory in use.
	clear(entries)
	labels := l.profile.labels()
	history := derived.History{Choices: l.history.choices(), Followed: l.ids.followed(), Likings: l.profile.likings(), Paired: l.ids.paired()}
	err := cmp.Or(l.ids.write(ctx, b.rows, person), b.rows.Trail(ctx, person, l.ids.userIDs(), &l.trail), b.rows.History(ctx, person, &history))
	for i := range labels {
		err = cmp.Or(err, b.rows.Labels(ctx, person, &labels[i]))
	}
	// A guest who is linked to nothing has the person's history to itself.
	if len(history.Followed) > 1 {
		for guest, own := range l.guests {
			err = cmp.Or(err, b.rows.GuestHistory(ctx, person, guest, own.choices()))
		}
	}
	if l.profile.isBot() {
		contribution.Counts.Bots++
		return err
	}
	for region, excerpt := range excerpts(b.Regions, latest(l.learned, ranking.MaxHistory), l.vouched) {
		contribution.Regions = append(contribution.Regions, region)
		add(&b.out.Sizes, region, excerpt.Size())
		err = cmp.Or(err, b.rows.Excerpt(ctx, region, person, excerpt))
	}
	return err
}

// placeOf returns an event's place, if it has one that is in the catalogue.
func (b *peopleWriter) placeOf(e *journal.Entry) (derived.PlaceSummary, bool) {
	if len(e.Resource) == 0 {
		return derived.PlaceSummary{}, false
	}
	place, known := b.places.summaries[ranking.KeyOf(e.Resource)]
	return place, known
}

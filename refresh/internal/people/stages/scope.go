package stages

import (
	"context"
	"encoding/binary"
	"maps"
	"slices"

	"lbs/index/event"
	"lbs/internal/base/wire"
	"lbs/internal/people/derived"
	"lbs/internal/people/journal"
)

// An incremental refresh works again only on the people whom something has touched
// since the last refresh, which is called the base. This file finds those people and
// reads all of their entries, old and new. The later stages then treat the entries
// as a full refresh treats everyone's.
//
// It goes by linked groups, not single people, since one new event can merge or split
// the people of a group. The base stored a contribution for each group: what it added
// to the totals, which ids are its own, and which buckets of the journal hold its entries.
//
// There are four stages, whose tasks pass data on through shuffles:
//
//  1. news reads the new entries, and lists their ids.
//  2. scope looks up who had those ids in the base, and reads their groups' contributions.
//  3. retire marks those groups' stored rows as replaced, and sums what must be subtracted from the totals.
//  4. gather reads the entries of those groups, and the new ones, from the journal.
const (
	// newIDsShuffle goes from news to scope. An item is the key of an id in a new entry, and is routed by that key.
	newIDsShuffle = "new ids"
	// contributionsShuffle goes from scope to retire. An item is  the run that stored it(4) | contribution.
	// It is routed by the group's first person, so that one task gets every copy.
	contributionsShuffle = "contributions"
	// These go to gather, from news and from retire. An item is  bucket(2) | key(12),  and is routed by the bucket.
	newBucketsShuffle, oldBucketsShuffle = "new buckets", "old buckets"
	// retiredIDsShuffle goes from retire to the later stages link and owners. An item is the key of a retired group's id.
	retiredIDsShuffle = "retired ids"
)

// readTouched runs the four stages, and returns the summed output of gather.
// Its error is an Outgrown as soon as so much has changed that the refresh should work on everyone.
func (d *driver) readTouched(ctx context.Context) (output, error) {
	if err := d.loadExceptions(ctx); err != nil {
		return output{}, err
	}
	// Tasks are sized for a quarter of all entries: a refresh that touches more seldom stays incremental.
	const entriesPerTouched = 4
	d.IDTasks = d.Limits.taskCount(d.Base.Entries()/entriesPerTouched, journal.Buckets)
	// The run's rows will be a layer over the base's, so its summary starts from the base's.
	d.Next.Earlier = d.Base.Layers()
	d.Next.Oldest = d.Base.Oldest
	d.Next.Resources = d.Base.Resources

	news, err := d.runStage(ctx, "news", d.IDTasks)
	if err != nil {
		return output{}, err
	}
	// Changed counts the entries added or erased since the model was last fitted.
	d.Next.Changed += news.Entries
	if err := d.outgrown(); err != nil {
		return output{}, err
	}

	if _, err := d.runStage(ctx, "scope", d.IDTasks); err != nil {
		return output{}, err
	}
	if d.retired, err = d.runStage(ctx, "retire", d.IDTasks); err != nil {
		return output{}, err
	}
	expected := d.retired.Counts.Entries() + news.Entries
	// Reworked counts the entries that incremental refreshes have worked on since the last full one.
	d.Next.Reworked = d.Base.Reworked + expected
	if err := d.outgrown(); err != nil {
		return output{}, err
	}

	found, err := d.runStage(ctx, "gather", d.IDTasks)
	if err != nil {
		return output{}, err
	}
	erased := max(0, expected-found.Entries)
	d.Next.Changed += erased
	return found, d.outgrown()
}

// loadExceptions starts the run with the base's shared ids. It also adds to
// Recheck, which so far has the erased ids, both ids of each cut made or undone since the base.
func (d *driver) loadExceptions(ctx context.Context) error {
	old, err := d.base.Exceptions(ctx)
	if err != nil {
		return err
	}
	d.Exceptions.Shared = old.Shared
	d.WasShared = map[journal.Key]bool{}
	for id := range old.Shared {
		d.WasShared[id] = true
	}
	// A shared id is in no group, so no contribution says whom its erasure touches.
	if slices.ContainsFunc(d.Recheck, d.shared) {
		return Outgrown{Rebuild}
	}
	timesListed := map[journal.Pair]int{}
	for _, cut := range slices.Concat(old.Cuts, d.Exceptions.Cuts) {
		timesListed[cut]++
	}
	for cut, times := range timesListed {
		// A cut that is in only one of the two lists has been made or undone.
		if times == 1 {
			d.Recheck = append(d.Recheck, cut[:]...)
		}
	}
	d.sharedNames, err = d.base.SharedIDs(ctx)
	return err
}

// news reads the new entries in the task's share of the buckets. As it reads, it also
// archives the live ones and removes those that are erased, as a full refresh's sweep does.
func (t *task) news(ctx context.Context) error {
	from, to := t.share(journal.Buckets)
	return t.journal.SweepNews(ctx, t.Pass, from, to, func(e *journal.Entry) error {
		t.out.Entries++
		var buffer [event.Kinds]journal.Key
		ids := e.AppendKeys(buffer[:0])
		first := t.firstUnshared(ids)
		if first < 0 {
			return nil // With only shared ids, it is nobody's.
		}
		if err := t.sendKeys(ctx, newIDsShuffle, ids); err != nil {
			return err
		}
		// An entry is stored in the bucket of its first id, even if that one is shared.
		return t.sendBucketRef(ctx, newBucketsShuffle, derived.BucketRef{Bucket: ids[0].Bucket(), ID: ids[first]})
	})
}

// sendBucketRef asks gather to read, from one bucket, the entries whose first unshared id is ref.ID.
func (t *task) sendBucketRef(ctx context.Context, shuffle string, ref derived.BucketRef) error {
	item := binary.LittleEndian.AppendUint16(nil, uint16(ref.Bucket))
	item = append(item, ref.ID[:]...)
	return t.sender(shuffle).Add(ctx, ref.Bucket*t.IDTasks/journal.Buckets, item)
}

// scope sends on the contributions of the people who had the task's share of the
// new and the rechecked ids, and of its share of those who have been erased.
func (t *task) scope(ctx context.Context) error {
	ids, err := t.receiveKeys(ctx, newIDsShuffle)
	if err != nil {
		return err
	}
	for _, id := range t.Recheck {
		if partitionOf(id.Hash(), t.Tasks) == t.number {
			ids = append(ids, id)
		}
	}
	// In this order, each stored page of owners is read once.
	slices.SortFunc(ids, journal.Key.Compare)
	sent := map[derived.Person]bool{}
	sendOnce := func(person derived.Person) error {
		// derived.Shared is the owner both of a shared id and of one that the base did not know.
		if person.ID == derived.Shared || sent[person] {
			return nil
		}
		sent[person] = true
		return t.sendContribution(ctx, person)
	}
	owners := newOwnerFinder(t.base)
	for _, id := range ids {
		person, err := owners.find(ctx, id)
		if err != nil {
			return err
		}
		if err := sendOnce(person); err != nil {
			return err
		}
	}
	// An erased id no longer leads to its person, so an erasure leaves a mark on the person instead.
	from, to := t.share(derived.Cohorts)
	return t.base.EachErased(ctx, from, to, func(person derived.Person) error {
		retired, err := t.base.Retired(ctx, person)
		if err != nil {
			return err
		}
		if retired {
			// An earlier refresh has subtracted their contribution. It and the mark can now go.
			return person.Forget(ctx)
		}
		return sendOnce(person)
	})
}

func (t *task) sendContribution(ctx context.Context, person derived.Person) error {
	contribution, err := person.Contribution(ctx)
	if err != nil || contribution == nil {
		return err
	}
	item := binary.LittleEndian.AppendUint32(nil, person.Layer.Run)
	item = append(item, contribution.Encode()...)
	return t.sender(contributionsShuffle).Add(ctx, partitionOf(uint64(contribution.People[0]), t.IDTasks), item)
}

// retire takes each group that scope found out of the base. The driver subtracts its output from the totals.
func (t *task) retire(ctx context.Context) error {
	// A group comes once for each task and each of its people by which scope found it.
	type storedGroup struct {
		run         uint32
		firstPerson derived.PersonID
	}
	done := map[storedGroup]bool{}
	return t.receive(ctx, contributionsShuffle, func(item []byte) error {
		r := wire.NewReader(item)
		run := r.Uint32()
		contribution, err := derived.DecodeContribution(r.Rest())
		if err != nil {
			return err
		}
		group := storedGroup{run, contribution.People[0]}
		if done[group] {
			return nil
		}
		done[group] = true
		t.addToTotals(contribution)
		// These regions learned from the group, so they must learn again.
		t.out.RetiredRegions = append(t.out.RetiredRegions, contribution.Regions...)
		for _, ref := range contribution.Buckets {
			if err := t.sendBucketRef(ctx, oldBucketsShuffle, ref); err != nil {
				return err
			}
		}
		if err := t.sendKeys(ctx, retiredIDsShuffle, contribution.IDs); err != nil {
			return err
		}
		return t.rows.Retire(ctx, run, contribution)
	})
}

// addToTotals adds a contribution to the sums in the task's output.
func (t *task) addToTotals(contribution *derived.Contribution) {
	t.out.Counts.Add(contribution.Counts)
	t.out.Newest = later(t.out.Newest, contribution.Newest)
	for _, link := range contribution.SharedLinks {
		// Only the base's shared ids need their counts of accounts adjusted. This run counts any others in full.
		if t.WasShared[link.Shared] {
			t.out.addAccounts(link.Shared, int(link.Kind), 1)
		}
	}
}

// gather reads from the journal the entries that news and retire asked for, and passes them to the later stages.
func (t *task) gather(ctx context.Context) error {
	idsByBucket := map[int]map[journal.Key]bool{}
	for _, shuffle := range []string{newBucketsShuffle, oldBucketsShuffle} {
		err := t.receive(ctx, shuffle, func(item []byte) error {
			if len(item) != 2+keyBytes {
				return wire.ErrCorrupt
			}
			bucket := int(binary.LittleEndian.Uint16(item))
			if idsByBucket[bucket] == nil {
				idsByBucket[bucket] = map[journal.Key]bool{}
			}
			idsByBucket[bucket][journal.Key(item[2:])] = true
			return nil
		})
		if err != nil {
			return err
		}
	}
	sender := t.newEntrySender()
	for _, bucket := range slices.Sorted(maps.Keys(idsByBucket)) {
		wanted := idsByBucket[bucket]
		err := t.journal.Read(ctx, t.Pass, bucket, bucket+1, func(e *journal.Entry) error {
			id, owned := t.ownerID(e)
			if !owned || !wanted[id] {
				return nil
			}
			return sender.add(ctx, e)
		})
		if err != nil {
			return err
		}
	}
	return sender.flush(ctx)
}

package stages

import (
	"context"
	"encoding/binary"
	"maps"
	"slices"
	"time"

	"lbs/index/event"
	"lbs/internal/layout/idpage"
	"lbs/internal/people/journal"
	"lbs/refresh/internal/people/identity"
	"lbs/refresh/internal/scratch"
)

const (
	// entriesShuffle has entries, by their first id. Later stages read these and not
	// the journal, so they all see the same ones. Its second round is for route.
	entriesShuffle = "entries"
	// linksShuffle has  from(12) to(12),  by the first. Its second round is for screen.
	linksShuffle = "links"
	// wantedShuffle has  choices(4) | resource id,  by the id's hash.
	wantedShuffle = "wanted"

	keyBytes = len(journal.Key{})
	// remembered is how many links or resources a task keeps in mind to spare repeats.
	remembered = 1 << 16
)

// readEntries passes on the entries that the run works on.
func (d *driver) readEntries(ctx context.Context) error {
	const maxPeopleTasks = 1 << 14
	read := d.readAll
	if d.incremental() {
		read = d.readTouched
	}
	found, err := read(ctx)
	d.Next.Oldest = earlier(d.Next.Oldest, found.Oldest)
	d.PeopleTasks = d.Limits.taskCount(found.Entries, maxPeopleTasks)
	return err
}

func (d *driver) readAll(ctx context.Context) (output, error) {
	entries, err := d.journal.Estimate(ctx)
	if err != nil {
		return output{}, err
	}
	d.IDTasks = d.Limits.taskCount(max(entries, d.Base.Entries()), journal.Buckets)
	return d.runStage(ctx, "sweep", d.IDTasks)
}

func (t *task) sweep(ctx context.Context) error {
	s := t.newEntrySender()
	from, to := t.share(journal.Buckets)
	if err := t.journal.Sweep(ctx, t.Pass, from, to, func(e *journal.Entry) error { return s.add(ctx, e) }); err != nil {
		return err
	}
	return s.flush(ctx)
}

// entrySender passes on entries, the links between their ids, and the resources that they name.
type entrySender struct {
	*task
	entries, links *scratch.Writer
	listed         map[identity.Link]bool
	choices        map[string]*uint32
	item           []byte
}

func (t *task) newEntrySender() *entrySender {
	return &entrySender{
		task: t, entries: t.sender(inRound(entriesShuffle, 1)), links: t.sender(inRound(linksShuffle, 1)),
		listed: map[identity.Link]bool{}, choices: map[string]*uint32{},
	}
}

func (s *entrySender) add(ctx context.Context, e *journal.Entry) error {
	s.out.Entries++
	if !e.IsTag {
		s.out.Oldest = earlier(s.out.Oldest, time.UnixMicro(e.Micros).UTC())
	}
	var buffer [event.Kinds]journal.Key
	for link := range identity.Links(e.AppendKeys(buffer[:0])) {
		if err := s.list(ctx, link); err != nil {
			return err
		}
	}
	if err := s.want(ctx, e.Resource); err != nil {
		return err
	}
	return s.entries.Add(ctx, s.number, e.Raw)
}

func (s *entrySender) list(ctx context.Context, link identity.Link) error {
	if s.listed[link] {
		return nil
	}
	if len(s.listed) == remembered {
		clear(s.listed)
	}
	s.listed[link] = true
	s.item = appendLink(s.item[:0], link)
	return s.links.Add(ctx, partitionOf(link.From.Hash(), s.IDTasks), s.item)
}

func (s *entrySender) want(ctx context.Context, resource []byte) error {
	if len(resource) == 0 {
		return nil
	}
	if choices := s.choices[string(resource)]; choices != nil {
		*choices++
		return nil
	}
	s.choices[string(resource)] = new(uint32(1))
	if len(s.choices) < remembered {
		return nil
	}
	return s.flush(ctx)
}

func (s *entrySender) flush(ctx context.Context) error {
	defer clear(s.choices)
	wanted := s.sender(wantedShuffle)
	for _, id := range slices.Sorted(maps.Keys(s.choices)) {
		s.item = append(binary.LittleEndian.AppendUint32(s.item[:0], *s.choices[id]), id...)
		if err := wanted.Add(ctx, partitionOf(uint64(idpage.HashOf(id)), s.IDTasks), s.item); err != nil {
			return err
		}
	}
	return nil
}

package stages

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"slices"

	"lbs/index/event"
	"lbs/internal/base/wire"
	"lbs/internal/people/derived"
	"lbs/internal/people/journal"
	"lbs/internal/people/ranking"
	"lbs/refresh/internal/people/identity"
	"lbs/refresh/internal/people/lists"
)

// The earlier stages have sent all the entries of each linked group to one task of the
// people stage. This file is the first and the last step of such a task:
//
//   - mergeGroups merges the entries' ids into people, and sorts the entries by person and time.
//   - people.go then writes each person, and adds their counts to their group's contribution.
//   - writeContributions stores the contributions, by which a later, incremental refresh can redo one group alone.
//
// A node is an id's number in the task's graph of ids.

// personEntry is an entry of the journal, still encoded, with its person and what it is sorted by.
// A task holds some 400,000 of them, so they are decoded only when needed.
type personEntry struct {
	raw []byte
	// These three are copies of the entry's own fields. Two entries with one key count as one.
	key      uint64
	micros   int64
	strength ranking.Strength
	// hasGuestID is set if any of its ids is a guest's.
	hasGuestID bool

	// node is that of its first id that is not shared, which decides whose entry it is.
	node int32
	// idCount is how many ids it has.
	idCount byte
	// ownKinds has a bit for each kind of id that it has and that is its person's: not shared, nor cut off.
	ownKinds byte
	person   derived.PersonID
}

func (p *personEntry) decode() (e journal.Entry) {
	_, _ = e.Read(p.raw) // It has been read once already, so it cannot fail.
	return e
}

// groups is the entries of one task, with their ids merged into people.
type groups struct {
	graph   *identity.Graph
	merger  *identity.Merger
	entries []personEntry
	// contributions are by the number that the merger gives each linked group.
	contributions map[int32]*derived.Contribution
}

// contributionOf returns that of the group which a node is in. It starts empty.
func (g *groups) contributionOf(node int32) *derived.Contribution {
	group := g.merger.Group(node)
	if g.contributions[group] == nil {
		g.contributions[group] = new(derived.Contribution)
	}
	return g.contributions[group]
}

// mergeGroups reads the task's entries, and returns them by person and time, without repeats.
func (t *task) mergeGroups(ctx context.Context) (*groups, error) {
	// The route stage runs twice, since an entry whose first id is shared must go by way of
	// the task that knows its first unshared one. Each round has its own shuffle.
	shuffles := []string{inRound(routedShuffle, 1), inRound(routedShuffle, 2)}
	count := t.shuffle(shuffles[0]).Len(t.number) + t.shuffle(shuffles[1]).Len(t.number)
	const usualLinksPerEntry = 2
	g := &groups{
		graph: identity.NewGraph(usualLinksPerEntry * count), entries: make([]personEntry, 0, count),
		contributions: map[int32]*derived.Contribution{},
	}
	var (
		e journal.Entry
		// nodes has those of the first entry's ids, then those of the second's, and so on.
		nodes []int32
		// previousPerson has, by node, whose the id was at the last refresh.
		previousPerson = map[int32]derived.PersonID{}
	)
	for _, shuffle := range shuffles {
		// An item is  the previous person of the entry's first unshared id(8) | entry.
		err := t.receive(ctx, shuffle, func(item []byte) error {
			r := wire.NewReader(item)
			previous := derived.PersonID(r.Uint64())
			if _, err := e.Read(r.Rest()); err != nil {
				return err
			}
			var buffer [event.Kinds]journal.Key
			ids := e.AppendKeys(buffer[:0])
			start := len(nodes)
			nodes = g.graph.Link(nodes, ids)
			node := nodes[start+t.firstUnshared(ids)]
			// derived.Shared stands for nobody: here, for an id that is new.
			if previous != derived.Shared {
				previousPerson[node] = previous
			}
			g.entries = append(g.entries, personEntry{
				raw: e.Raw, key: e.Key, micros: e.Micros, strength: e.Strength, hasGuestID: e.Guests(), node: node, idCount: byte(len(ids)),
			})
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	g.merger = identity.Merge(g.graph, t.Exceptions.Shared, t.Exceptions.Cuts)
	// This lets a person keep their person id from one refresh to the next.
	for node, person := range previousPerson {
		g.merger.SetPrevious(node, person)
	}
	g.merger.AssignPeople()
	g.assignEntries(nodes)
	g.dropRepeats()
	g.sortByTime()
	return g, nil
}

// assignEntries gives each entry its person. It also notes in their group's
// contribution which bucket of the journal holds the entry, so that a later refresh can find it.
func (g *groups) assignEntries(nodes []int32) {
	keys := g.graph.Keys()
	noted := map[derived.BucketRef]bool{}
	for i := range g.entries {
		entry := &g.entries[i]
		entryNodes := nodes[:entry.idCount]
		nodes = nodes[entry.idCount:]
		entry.person = g.merger.Person(entry.node)
		for _, node := range entryNodes {
			if g.merger.Person(node) == entry.person {
				entry.ownKinds |= 1 << keys[node].Kind()
			}
		}
		// An entry is stored in the bucket of its first id, even if that one is shared.
		ref := derived.BucketRef{Bucket: keys[entryNodes[0]].Bucket(), ID: keys[entry.node]}
		if !noted[ref] {
			noted[ref] = true
			contribution := g.contributionOf(entry.node)
			contribution.Buckets = append(contribution.Buckets, ref)
		}
	}
}

// dropRepeats sorts the entries by person, and keeps one of those that share a key.
// Of an event that was sent twice it keeps the earliest, and of a tag the latest import.
func (g *groups) dropRepeats() {
	slices.SortFunc(g.entries, func(a, b personEntry) int {
		if a.person != b.person {
			return cmp.Compare(a.person, b.person)
		}
		if a.key != b.key {
			return cmp.Compare(a.key, b.key)
		}
		x, y := a.decode(), b.decode()
		return cmp.Or(
			cmp.Compare(x.Micros, y.Micros),
			cmp.Compare(x.Received, y.Received),
			cmp.Compare(y.Imported, x.Imported),
			slices.Compare(x.Raw, y.Raw), // so that every run keeps the same one
		)
	})
	g.entries = slices.CompactFunc(g.entries, func(a, b personEntry) bool { return a.key == b.key && a.person == b.person })
}

// sortByTime orders each person's entries. Within one moment, a cancel or a dislike comes after what it may undo.
func (g *groups) sortByTime() {
	for entries := range g.byPerson() {
		slices.SortFunc(entries, func(a, b personEntry) int {
			return cmp.Or(cmp.Compare(a.micros, b.micros), a.strength.Compare(b.strength), cmp.Compare(a.key, b.key))
		})
	}
}

// byPerson yields each person's entries, once dropRepeats has brought them together.
func (g *groups) byPerson() iter.Seq[[]personEntry] {
	return lists.Runs(g.entries, func(e personEntry) derived.PersonID { return e.person })
}

// writeContributions completes and stores the contributions, once every person has been written.
func (t *task) writeContributions(ctx context.Context, g *groups) error {
	// A shared id stays shared only while enough accounts use it, so each group lists its own that do.
	for sharedID, accountNode := range g.merger.SharedLinks() {
		link := derived.SharedLink{Shared: sharedID, Kind: g.graph.Keys()[accountNode].Kind()}
		contribution := g.contributionOf(accountNode)
		contribution.SharedLinks = append(contribution.SharedLinks, link)
	}
	if err := t.listIDs(ctx, g); err != nil {
		return err
	}
	byFirstPerson := func(a, b *derived.Contribution) int { return cmp.Compare(a.People[0], b.People[0]) }
	for _, contribution := range slices.SortedFunc(maps.Values(g.contributions), byFirstPerson) {
		slices.Sort(contribution.Regions)
		contribution.Regions = slices.Compact(contribution.Regions)
		t.addToTotals(contribution)
		if err := t.rows.Contribution(ctx, contribution); err != nil {
			return err
		}
	}
	return nil
}

// listIDs gives each contribution its group's people and ids, and tells the owners stage whose each id is.
func (t *task) listIDs(ctx context.Context, g *groups) error {
	for node, id := range g.graph.Keys() {
		person := g.merger.Person(int32(node))
		if person == derived.Shared {
			continue
		}
		contribution := g.contributionOf(int32(node))
		owned := []journal.Key{id}
		if !slices.Contains(contribution.People, person) {
			contribution.People = append(contribution.People, person)
			// A person id is the hash of the id that they began with, their founder. If they no longer
			// have that id, a stand-in for it keeps their person id from being given out a second time.
			if g.merger.LacksFounder(person) {
				owned = append(owned, derived.ReservedKey(person))
			}
		}
		contribution.IDs = append(contribution.IDs, owned...)
		for _, key := range owned {
			if err := t.sendOwner(ctx, derived.Owner{ID: key, Person: person}); err != nil {
				return err
			}
		}
	}
	return nil
}

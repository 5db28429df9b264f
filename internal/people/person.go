package people

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"lbs/index/event"
	"lbs/internal/base/safely"
	"lbs/internal/layout/quality"
	"lbs/internal/layout/record"
	"lbs/internal/people/derived"
	"lbs/internal/people/journal"
	"lbs/internal/people/ranking"
)

// Catalogue gives the places of live events.
type Catalogue interface {
	// Records returns each id's resource, or nil for one that does not exist.
	Records(ctx context.Context, ids []string) ([]record.Record, error)
	Quality() quality.Constants
	PrivateAttributes() []string
}

// loadedPerson is a cached person, good until one of the ids that it follows has news.
type loadedPerson struct {
	person ranking.Person
	ids    []journal.Key
	stamps []uint32
	// read is a duration since the registry's epoch.
	read time.Duration
}

// Person returns all that is known of the owner of an id, the latest events included.
func (w *World) Person(id event.ID, catalogue Catalogue) (*ranking.Person, error) {
	key, err := KeyOf(id)
	if err != nil {
		return nil, err
	}
	v := w.census
	name := cacheKey{run: v.rows.Run, kind: cachedPerson, id: key}
	if c, ok := v.registry.cache.GetIfPresent(name); ok && c.value.(*loadedPerson).current(v.registry) {
		return &c.value.(*loadedPerson).person, nil
	}
	g := personReader{census: v, loadedPerson: &loadedPerson{read: time.Since(v.registry.epoch)}}
	gather := g.gatherPerson
	if journal.IsGuest(id) {
		gather = g.gatherGuest
	}
	if err := v.registry.patiently(w.ctx, func(ctx context.Context) error { return gather(ctx, key) }); err != nil {
		return nil, err
	}
	choices, err := g.choices(w, catalogue)
	if err != nil {
		return nil, err
	}
	g.person = *ranking.NewPerson(w, choices, g.history.LikingsAt(v.rows.Newest), g.history.List)
	if w.err != nil {
		return nil, w.err
	}
	const bytesPerID = len(journal.Key{}) + 4
	v.registry.cache.Set(name, cached{g.loadedPerson, g.person.Bytes() + bytesPerID*cap(g.ids)})
	return &g.person, nil
}

func (k *loadedPerson) current(r *Registry) bool {
	for i, id := range k.ids {
		if r.Stamp(id) != k.stamps[i] {
			return false
		}
	}
	return time.Since(r.epoch)-k.read < cacheLifetime
}

// choices joins the stored choices and the live ones, each once, in time order.
func (g *personReader) choices(w *World, catalogue Catalogue) ([]ranking.Choice, error) {
	var (
		choices []ranking.Choice
		numbers []int32
	)
	own := authorshipOf(g.ids[0], &g.history)
	seen := map[uint32]bool{}
	for _, c := range g.history.Choices {
		if !seen[c.Key] {
			seen[c.Key] = true
			choices = append(choices, ranking.Choice{Time: c.Time, Strength: c.Strength, Borrowed: own.borrows(c.Author)})
			numbers = append(numbers, c.Place)
		}
	}
	for i, place := range w.Places(nil, numbers) {
		choices[i].Place = place
	}
	live, _ := journal.SplitLatest(slices.DeleteFunc(g.live, func(e journal.Entry) bool {
		repeated := seen[uint32(e.Key)]
		seen[uint32(e.Key)] = true
		return repeated || len(e.Resource) == 0
	}))
	places, err := w.placesOf(live, catalogue)
	if err != nil {
		return nil, err
	}
	for _, e := range live {
		if place := places[string(e.Resource)]; place != nil {
			choices = append(choices, ranking.Choice{Place: place, Time: e.Micros / 1e6, Strength: e.Strength, Borrowed: own.borrows(e.FirstKey())})
		}
	}
	slices.SortStableFunc(choices, func(a, b ranking.Choice) int { return cmp.Compare(a.Time, b.Time) })
	return choices, w.err
}

// placesOf returns, by id, the places of some events. One that is not in the catalogue is nil.
func (w *World) placesOf(events []journal.Entry, catalogue Catalogue) (map[string]*ranking.Place, error) {
	places := map[string]*ranking.Place{}
	for i := range events {
		places[string(events[i].Resource)] = nil
	}
	records, err := catalogue.Records(w.ctx, slices.Collect(maps.Keys(places)))
	if err != nil {
		return nil, err
	}
	records = slices.DeleteFunc(records, func(r record.Record) bool { return r == nil })
	described := w.Describe(nil, records, catalogue)
	for i := range described {
		place := &described[i]
		place.ID = string(records[i].PlaceID())
		places[string(records[i].ID())] = place
	}
	return places, nil
}

// owner returns the person of an id, who may be derived.Shared, unless they are unknown or erased.
func (v *Census) owner(ctx context.Context, id journal.Key) (_ derived.Person, found bool, _ error) {
	gone, err := v.erasedSince(ctx)
	if err != nil || gone[id] {
		return derived.Person{}, false, err
	}
	return v.storedOwner(ctx, id)
}

func (v *Census) storedOwner(ctx context.Context, id journal.Key) (_ derived.Person, found bool, _ error) {
	pageOf := func(ctx context.Context, layer, number int) (derived.Owners, error) {
		page, err := v.page(ctx, cachedOwners+uint32(layer), number)
		if err != nil {
			return nil, err
		}
		return page.(derived.Owners), nil
	}
	// Reading every layer's page at once makes a cold id cost one round trip.
	if layers := v.rows.Stack; len(layers) > 1 && v.registry.store.Shared() {
		err := safely.InParallel(ctx, len(layers), parallelReads, func(ctx context.Context, i int) error {
			_, err := pageOf(ctx, i, layers[i].OwnerPage(id))
			return err
		})
		if err != nil {
			return derived.Person{}, false, err
		}
	}
	return v.rows.OwnerIn(ctx, id, pageOf)
}

func (v *Census) history(ctx context.Context, id journal.Key) (owner derived.Person, found bool, h derived.History, err error) {
	owner, found, err = v.owner(ctx, id)
	if err != nil || !found || owner.ID == derived.Shared {
		return owner, found, h, err
	}
	if h, err = owner.History(ctx); err != nil {
		return derived.Person{}, false, h, err
	}
	gone, err := v.erasedSince(ctx)
	if slices.ContainsFunc(h.Followed, func(id journal.Key) bool { return gone[id] }) {
		return derived.Person{}, false, derived.History{}, err
	}
	return owner, true, h, err
}

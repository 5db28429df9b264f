package people

import (
	"context"
	"slices"

	"lbs/index/event"
	"lbs/internal/people/derived"
	"lbs/internal/people/journal"
)

// subject works out whose ids an erasure takes.
type subject struct {
	journal.Subject
	registry *Registry
	rows     *derived.Reader
	named    journal.Key
	// known is set if the last refresh knew the named id.
	known       bool
	accountOnly bool
	// alone is set if the named id is an account that may lead to no other.
	alone bool
	// reached has an account of each person that unread links have led to.
	reached []journal.Key
	// spared are the ids of the same person that stay.
	spared []journal.Key
}

// findSubject starts from the owner of an id as the last refresh knew them, if it did.
func (s *Registry) findSubject(ctx context.Context, rows *derived.Reader, id event.ID, accountOnly bool) (*subject, error) {
	sub := &subject{registry: s, rows: rows, named: journal.KeyOf(id.Kind, id.Value), accountOnly: accountOnly, alone: accountOnly}
	sub.Subject = journal.Subject{IDs: map[journal.Key]bool{}, Free: sub.isFree}
	sub.Add(id)
	person, known, err := rows.Owner(ctx, sub.named)
	if err != nil || !known {
		return sub, err
	}
	sub.known = true
	if person.ID == derived.Shared {
		if !id.Kind.Account() {
			return nil, errShared(sub.named)
		}
		// Such an account has its own events, but the ids beside it are other people's.
		sub.alone = true
		sub.Free = func(context.Context, journal.Key) (bool, error) { return false, nil }
		return sub, nil
	}
	identity, err := person.Identity(ctx)
	if err != nil || identity == nil {
		return sub, err
	}
	if accountOnly {
		sub.includeOnly(identity, slices.Index(identity.IDs, id))
	} else {
		sub.include(identity)
	}
	return sub, nil
}

func (s *subject) include(identity *derived.Identity) {
	s.Buckets = append(s.Buckets, identity.Buckets...)
	for _, id := range identity.IDs {
		s.Add(id)
	}
}

// includeOnly takes those of a person's ids that no path leads to from another
// account, unless through the one with that index.
func (s *subject) includeOnly(identity *derived.Identity, account int) {
	neighbours := map[int][]int{}
	for _, link := range identity.Links {
		neighbours[link.A] = append(neighbours[link.A], link.B)
		neighbours[link.B] = append(neighbours[link.B], link.A)
	}
	var others []int
	reached := map[int]bool{account: true}
	for i, id := range identity.IDs {
		// An id with no link is past the limit of links kept, and could be anyone's.
		if i != account && (id.Kind.Account() || len(neighbours[i]) == 0) {
			others = append(others, i)
			reached[i] = true
		}
	}
	for next := 0; next < len(others); next++ {
		for _, i := range neighbours[others[next]] {
			if !reached[i] {
				others = append(others, i)
				reached[i] = true
			}
		}
	}
	s.Buckets = append(s.Buckets, identity.Buckets...)
	for i, id := range identity.IDs {
		if !reached[i] {
			s.Add(id)
		} else if i != account {
			s.spared = append(s.spared, journal.KeyOf(id.Kind, id.Value))
		}
	}
}

// isFree judges an id that was linked since the last refresh. It goes too, unless it is, or leads to, another's account.
func (s *subject) isFree(ctx context.Context, id journal.Key) (bool, error) {
	if cut, err := s.registry.IsCut(ctx, journal.PairOf(s.named, id)); cut || err != nil {
		return false, err
	}
	if s.accountOnly {
		if shared, err := s.leadsToAnotherAccount(ctx, id); shared || err != nil {
			return false, err
		}
	}
	identity, shared, err := s.identityOf(ctx, id)
	if err != nil || shared {
		return false, err
	}
	if identity == nil {
		return true, nil
	}
	if identity.IDs[0].Kind.Account() {
		return false, nil
	}
	s.include(identity)
	return true, nil
}

// identityOf returns the owner of an id at the last refresh, or nil if it had none.
func (s *subject) identityOf(ctx context.Context, id journal.Key) (identity *derived.Identity, shared bool, err error) {
	person, found, err := s.rows.Owner(ctx, id)
	if err != nil || !found {
		return nil, false, err
	}
	if person.ID == derived.Shared {
		return nil, true, nil
	}
	identity, err = person.Identity(ctx)
	return identity, false, err
}

// leadsToAnotherAccount goes by the live events.
func (s *subject) leadsToAnotherAccount(ctx context.Context, id journal.Key) (bool, error) {
	if id.Kind().Account() {
		return true, nil
	}
	live, err := s.registry.Live(ctx, []journal.Key{id})
	return slices.ContainsFunc(live[0], func(e journal.Entry) bool {
		first := e.FirstKey()
		return first.Kind().Account() && first != s.named
	}), err
}

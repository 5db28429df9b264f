package people

import (
	"context"
	"slices"

	"lbs/index/event"
	"lbs/index/resource"
	"lbs/internal/people/derived"
	"lbs/internal/people/journal"
)

// resume takes the accounts that an unfinished erasure of the named id had reached.
func (s *subject) resume(ctx context.Context) (err error) {
	if s.alone {
		return nil
	}
	if s.reached, err = s.registry.Erasing(ctx, s.named); err != nil {
		return err
	}
	for _, account := range s.reached {
		identity, _, err := s.identityOf(ctx, account)
		if err != nil {
			return err
		}
		if identity != nil {
			s.include(identity)
		}
		s.IDs[account] = true
	}
	return nil
}

// followUnread takes the ids that events since the last refresh link to the subject's.
// Such an event is filed under its strongest id, where a survey of the others does not look.
func (s *subject) followUnread(ctx context.Context) error {
	for {
		if _, err := s.registry.Survey(ctx, &s.Subject); err != nil {
			return err
		}
		links, err := s.registry.UnreadLinks(ctx, s.rows.Run, s.IDs)
		if err != nil || len(links) == 0 {
			return err
		}
		before := len(s.IDs)
		if err := s.reachAccounts(ctx, links); err != nil {
			return err
		}
		if err := s.takeFree(ctx, links); err != nil || len(s.IDs) == before {
			return err
		}
	}
}

// reachAccounts takes the people with an account that the named id belongs to: those of a stronger id that came
// beside it or, if it has no account so far, any that links lead to. Whether other accounts merge is left to a refresh.
func (s *subject) reachAccounts(ctx context.Context, links []journal.Link) error {
	settings, err := s.registry.Settings(ctx)
	if err != nil {
		return err
	}
	cuts, err := s.registry.Cuts(ctx)
	if err != nil {
		return err
	}
	var touched [event.Kinds]int
	for _, account := range s.Accounts {
		touched[account.Kind]++
	}
	ownerless := len(s.Accounts)+len(s.reached) == 0
	for _, link := range links {
		to := journal.KeyOf(link.To.Kind, link.To.Value)
		besideNamed := link.From == s.named && to.Kind() < s.named.Kind()
		// An erasure forgets its cuts, so repeating it must not reach those whom it spared.
		if s.alone || link.Erased || s.IDs[to] || !ownerless && !besideNamed {
			continue
		}
		identity, shared, err := s.identityOf(ctx, to)
		if err != nil {
			return err
		}
		if identity == nil {
			identity = &derived.Identity{IDs: []event.ID{link.To}}
		}
		account := identity.IDs[0]
		if shared || !account.Kind.Account() || s.isCutFrom(identity, cuts) {
			continue
		}
		touched[account.Kind]++
		if touched[account.Kind] > settings.MaxAccounts {
			return resource.Invalid("user_id", "that %s id leads to over %d accounts, and may be a shared one; erase by an account, or refresh first",
				s.named.Kind(), settings.MaxAccounts)
		}
		s.include(identity)
		s.reached = append(s.reached, journal.KeyOf(account.Kind, account.Value))
	}
	return nil
}

// takeFree takes the linked devices, cookies and sessions that are nobody else's.
func (s *subject) takeFree(ctx context.Context, links []journal.Link) error {
	for _, link := range links {
		to := journal.KeyOf(link.To.Kind, link.To.Value)
		if to.Kind().Account() || s.IDs[to] {
			continue
		}
		// The event is the subject's even if this id is not.
		s.Buckets = append(s.Buckets, to.Bucket())
		free, err := s.Free(ctx, to)
		if err != nil {
			return err
		}
		if free {
			s.Add(link.To)
		}
	}
	return nil
}

func (s *subject) isCutFrom(other *derived.Identity, cuts []journal.Pair) bool {
	return slices.ContainsFunc(cuts, func(cut journal.Pair) bool {
		return s.IDs[cut[0]] && hasAny(other, map[journal.Key]bool{cut[1]: true}) ||
			s.IDs[cut[1]] && hasAny(other, map[journal.Key]bool{cut[0]: true})
	})
}

package people

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"lbs/index/event"
	"lbs/index/resource"
	"lbs/internal/layout/blob"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/head"
	"lbs/internal/people/derived"
	"lbs/internal/people/erasurelog"
	"lbs/internal/people/journal"
)

// erased is the ids that were erased after a run read the journal.
type erased struct {
	run, stamp uint32
	ids        map[journal.Key]bool
}

// erasedSince returns the ids whose rows in v, if they are still there, must be ignored.
func (v *Census) erasedSince(ctx context.Context) (map[journal.Key]bool, error) {
	s := v.registry
	next := &erased{run: v.rows.Run, stamp: s.ErasureStamp()}
	if last := s.erased.Load(); last != nil && last.run == next.run && last.stamp == next.stamp {
		return last.ids, nil
	}
	erasures, err := s.Erasures(ctx)
	if err != nil {
		return nil, err
	}
	for _, name := range v.rows.Erasures {
		delete(erasures, name)
	}
	next.ids = map[journal.Key]bool{}
	for _, ids := range erasures {
		for _, id := range ids {
			next.ids[id] = true
		}
	}
	s.erased.Store(next)
	return next.ids, nil
}

// EraseOptions vary an erasure.
type EraseOptions struct {
	// DryRun only reports what would go.
	DryRun bool
	// AccountOnly removes one account, with the ids that only it has used, and leaves the person's other accounts.
	AccountOnly bool
}

// Erased says what an erasure removed. It is zero if the id led to no events or tags.
type Erased struct {
	IDs, Entries int
	Accounts     []event.ID
}

// Erase removes the person who has an id: all their ids, events, labels and
// lists, from every generation. If it fails, calling it again completes it.
func (s *Registry) Erase(ctx context.Context, id event.ID, options EraseOptions) (Erased, error) {
	if _, err := KeyOf(id); err != nil {
		return Erased{}, err
	}
	if options.AccountOnly && !id.Kind.Account() {
		return Erased{}, resource.Invalid("account_only", "needs a user, customer or open id, not a %s id", id.Kind)
	}
	id.Value = strings.TrimSpace(id.Value)
	if id.Kind.Account() || journal.IsGuest(id) {
		return s.erase(ctx, id, options)
	}
	// An app knows its guest by the id that it sent, which is stored with a prefix.
	guest, err := s.erase(ctx, event.ID{Kind: id.Kind, Value: journal.GuestID(id.Value)}, options)
	if err != nil {
		return Erased{}, err
	}
	plain, err := s.erase(ctx, id, options)
	// Both ids may be one person's, whom a dry run then finds twice.
	if len(guest.Accounts) > 0 && len(plain.Accounts) > 0 && slices.Contains(plain.Accounts, guest.Accounts[0]) {
		return plain, err
	}
	return Erased{IDs: guest.IDs + plain.IDs, Entries: guest.Entries + plain.Entries, Accounts: append(guest.Accounts, plain.Accounts...)}, err
}

func (s *Registry) erase(ctx context.Context, id event.ID, options EraseOptions) (Erased, error) {
	runs, err := s.retained(ctx)
	if err != nil {
		return Erased{}, err
	}
	subject, err := s.findSubject(ctx, runs[0], id, options.AccountOnly)
	if err != nil {
		return Erased{}, err
	}
	if err := subject.resume(ctx); err != nil {
		return Erased{}, err
	}
	if err := subject.followUnread(ctx); err != nil {
		return Erased{}, err
	}
	var entries int
	if options.DryRun {
		entries, err = s.Survey(ctx, &subject.Subject)
	} else {
		entries, err = s.remove(ctx, subject)
	}
	if err != nil || !subject.known && entries == 0 {
		return Erased{}, err
	}
	return Erased{IDs: len(subject.IDs), Entries: entries, Accounts: subject.Accounts}, nil
}

func (s *Registry) remove(ctx context.Context, subject *subject) (entries int, err error) {
	if len(subject.reached) > 0 {
		if err := s.BeginErasing(ctx, subject.named, subject.reached); err != nil {
			return 0, err
		}
	}
	if entries, err = s.Purge(ctx, &subject.Subject); err != nil {
		return 0, err
	}
	// Even with nothing found: an earlier call may have got this far and no farther.
	if err := s.removeDerived(ctx, slices.SortedFunc(maps.Keys(subject.IDs), journal.Key.Compare)); err != nil {
		return 0, err
	}
	// This also makes the next refresh due, should one have slipped in since the note.
	if err := s.Announce(ctx, append(subject.spared, subject.named)); err != nil {
		return 0, err
	}
	if err := erasurelog.Update(ctx, s.store); err != nil || len(subject.reached) == 0 {
		return entries, err
	}
	return entries, s.EndErasing(ctx, subject.named)
}

// EraseAgain applies another copy's erasures to a store that nothing else is
// using. It returns how many of the ids were not yet erased here.
func (s *Registry) EraseAgain(ctx context.Context, erased journal.Tombstones) (ids int, err error) {
	applied, err := s.Tombstones(ctx)
	if err != nil {
		return 0, err
	}
	missing := erased.Beyond(applied)
	if len(missing) == 0 {
		return 0, nil
	}
	if err := s.PurgeBlocked(ctx, missing); err != nil {
		return 0, err
	}
	if err := s.removeDerived(ctx, slices.SortedFunc(maps.Keys(missing), journal.Key.Compare)); err != nil {
		return 0, err
	}
	// These come last, since they say that the rest is done.
	return len(missing), s.PutTombstones(ctx, missing)
}

// removeDerived removes what refreshes have made of some purged ids, from every generation.
func (s *Registry) removeDerived(ctx context.Context, ids []journal.Key) error {
	if err := s.NoteErasure(ctx, ids); err != nil {
		return err
	}
	// A refresh that publishes after this reading sees the note, and erases its own rows.
	runs, err := s.retained(ctx)
	if err != nil {
		return err
	}
	done := map[uint32]bool{}
	for _, rows := range slices.Backward(runs) {
		for _, layer := range rows.Stack {
			if done[layer.Run] {
				continue
			}
			done[layer.Run] = true
			if err := layer.Erase(ctx, ids); err != nil {
				return err
			}
		}
	}
	return nil
}

// retained returns the people of the current generation, and then of those not yet collected.
func (s *Registry) retained(ctx context.Context) ([]*derived.Reader, error) {
	h, err := head.Load(ctx, s.store)
	if err != nil {
		return nil, err
	}
	var runs []*derived.Reader
	for _, g := range append([]head.Generation{h.Current}, h.Retired...) {
		manifest, err := generation.Load(ctx, s.store, g.ID)
		if errors.Is(err, blob.ErrMissing) && len(runs) > 0 {
			continue
		} else if err != nil {
			return nil, err
		}
		summary, err := derived.ParseSummary(manifest.People)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(runs, func(r *derived.Reader) bool { return r.Run == summary.Run }) {
			runs = append(runs, derived.NewReader(s.store, summary))
		}
	}
	return runs, nil
}

package querylog

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"lbs/internal/people/journal"
	"lbs/internal/text/words"
)

// EmptySearch is something that people typed, and found nothing by.
type EmptySearch struct {
	// Text is folded, as the search box compares it.
	Text     string
	Requests int64

	// askers stops growing once there are enough.
	askers []uint64
}

const (
	// maxEmptySearches is how many are reported.
	maxEmptySearches = 100
	// maxCountedSearches bounds the memory. At that many, those that have come only once are forgotten.
	maxCountedSearches = 200_000
)

// EmptySearches returns the commonest of a span of time. It leaves out any that fewer than the setting
// MinPeople of distinct ids typed, since that may be one person's address. It reads every request of the span.
func (l *Log) EmptySearches(ctx context.Context, from, until time.Time) ([]EmptySearch, error) {
	settings, err := journal.New(l.store).Settings(ctx)
	if err != nil {
		return nil, err
	}
	minPeople := settings.MinPeople
	counted := map[string]*EmptySearch{}
	room := maxCountedSearches
	err = l.Each(ctx, from, until, func(r Request) error {
		if r.Typed == "" || len(r.Results) > 0 || r.LaterPage {
			return nil
		}
		text := strings.Join(strings.Fields(words.Fold(r.Typed)), " ")
		if counted[text] == nil {
			if len(counted) >= room {
				maps.DeleteFunc(counted, func(_ string, s *EmptySearch) bool { return s.Requests == 1 })
				room = max(room, 2*len(counted))
			}
			counted[text] = &EmptySearch{Text: text}
		}
		counted[text].count(r.Asker, minPeople)
		return nil
	})
	var commonest []EmptySearch
	for _, s := range counted {
		if len(s.askers) >= minPeople {
			commonest = append(commonest, EmptySearch{Text: s.Text, Requests: s.Requests})
		}
	}
	slices.SortFunc(commonest, func(a, b EmptySearch) int {
		return cmp.Or(cmp.Compare(b.Requests, a.Requests), strings.Compare(a.Text, b.Text))
	})
	return commonest[:min(len(commonest), maxEmptySearches)], err
}

// count takes a request. One with no id, whose asker is 0, shows no further person.
func (s *EmptySearch) count(asker uint64, enough int) {
	s.Requests++
	if asker != 0 && len(s.askers) < enough && !slices.Contains(s.askers, asker) {
		s.askers = append(s.askers, asker)
	}
}

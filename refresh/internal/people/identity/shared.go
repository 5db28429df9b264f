package identity

import (
	"cmp"
	"iter"
	"slices"

	"lbs/index/event"
	"lbs/internal/people/derived"
	"lbs/internal/people/journal"
)

// accountLeeway multiplies the limit for an id that is itself an account: one
// open id may well have an account in each of dozens of shops.
const accountLeeway = 10

// Link tells the id From of another that came with it. One from an id to itself says that it came first.
type Link struct{ From, To journal.Key }

// Links yields those of an entry's ids, which are in order of kind. An id hears only
// of stronger ones and of accounts, since nothing is decided by the rest.
func Links(ids []journal.Key) iter.Seq[Link] {
	return func(yield func(Link) bool) {
		for i, from := range ids {
			for j, to := range ids {
				heard := j < i || i == 0 && j == 0 || j > i && to.Kind().Account()
				if heard && !yield(Link{from, to}) {
					return
				}
			}
		}
	}
}

// Neighbours sorts links, and yields each id with the distinct ones that it links to. The slice is reused.
func Neighbours(links []Link) iter.Seq2[journal.Key, []journal.Key] {
	slices.SortFunc(links, func(a, b Link) int { return cmp.Or(a.From.Compare(b.From), a.To.Compare(b.To)) })
	links = slices.Compact(links)
	return func(yield func(journal.Key, []journal.Key) bool) {
		var others []journal.Key
		for i, link := range links {
			others = append(others, link.To)
			if i+1 < len(links) && links[i+1].From == link.From {
				continue
			}
			if !yield(link.From, others) {
				return
			}
			others = others[:0]
		}
	}
}

// Exceeds reports whether an id touches too many accounts of one kind to link
// them: it is a kiosk's, a bot's, or a default value that many apps send.
func Exceeds(id journal.Key, accounts derived.Accounts, limit int) bool {
	if id.Kind().Account() {
		limit *= accountLeeway
	}
	return accounts.Most() > limit
}

// Screen finds shared ids, in two passes that each need only one id's links at a time.
//
// A device or a cookie also touches the accounts of its sessions, since people sign
// in to a kiosk's sessions one by one. So the first pass judges the other kinds, and
// sends on the links to accounts that the second judges these two by.
type Screen struct {
	Limit int
	// Known are ids that are already judged to be shared.
	Known map[journal.Key]derived.Accounts
	// Found gets the others that are.
	Found map[journal.Key]derived.Accounts
}

func judgedSecond(id journal.Key) bool { return id.Kind() == event.Device || id.Kind() == event.Cookie }

// First takes an id and its neighbours, and appends links for Judge.
func (s *Screen) First(onward []Link, id journal.Key, others []journal.Key) []Link {
	if !judgedSecond(id) && s.Judge(id, others) {
		return onward
	}
	for _, account := range others {
		if !account.Kind().Account() {
			continue
		}
		if judgedSecond(id) {
			onward = append(onward, Link{id, account})
		}
		if id.Kind() != event.Session {
			continue
		}
		for _, device := range others {
			if judgedSecond(device) {
				onward = append(onward, Link{device, account})
			}
		}
	}
	return onward
}

// Judge reports whether an id with these neighbours is shared.
func (s *Screen) Judge(id journal.Key, others []journal.Key) bool {
	if _, known := s.Known[id]; known {
		return true
	}
	var accounts derived.Accounts
	for _, other := range others {
		if other.Kind().Account() && other != id {
			accounts[other.Kind()]++
		}
	}
	shared := Exceeds(id, accounts, s.Limit)
	if shared {
		s.Found[id] = accounts
	}
	return shared
}

// SharedLinks yields, once each, a shared id and the node of an account that is not shared and that it touches.
func (m *Merger) SharedLinks() iter.Seq2[journal.Key, int32] {
	g := m.graph
	kind := func(node int32) event.Kind { return g.keys[node].Kind() }
	return func(yield func(journal.Key, int32) bool) {
		if len(m.shared) == 0 {
			return
		}
		near := g.neighbours(func(from, to int32) bool {
			return m.present(to) && (kind(to).Account() || !m.present(from) && judgedSecond(g.keys[from]) && kind(to) == event.Session)
		})
		var touched []int32
		for _, node := range m.shared {
			touched = touched[:0]
			for _, other := range slices.Compact(slices.Sorted(slices.Values(near.Of(node)))) {
				if kind(other).Account() {
					touched = append(touched, other)
				} else {
					touched = append(touched, near.Of(other)...)
				}
			}
			slices.Sort(touched)
			for _, account := range slices.Compact(touched) {
				if !yield(g.keys[node], account) {
					return
				}
			}
		}
	}
}

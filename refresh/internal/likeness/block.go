// Package likeness says how likely two suppliers' records are to be one place.
// It needs no labels, and does no I/O.
//
// Records are compared by blocks: those of one source in one cell. A block
// indexes its records by keys, which are the beginnings of words, pairs of
// characters, whole names and phone numbers. That serves twice:
//
//   - Only records that share some keys are scored, and a key that many have is
//     passed over. So a crowd takes time in proportion to its size.
//   - A word counts for less the more of its block's names have it. So the name of
//     the town or of the mall says little, in any language.
//
// A score thus depends on two records and their blocks, and on nothing else.
package likeness

import (
	"slices"

	"lbs/grid"
	"lbs/index/resource"
	"lbs/internal/layout/record"
	"lbs/internal/layout/tile"
	"lbs/internal/text/words"
)

// Version changes with every change to the scores, so that the next refresh joins afresh.
const Version = 6

const (
	// A key that over crowdedKey records of a block have finds none of them.
	crowdedKey = 32
	// Two records are scored if they share a whole key, or one in keysPerShared of the fewer's.
	keysPerShared = 4
)

// Block is the records of one source in one cell.
type Block struct {
	Members []tile.Member

	// The rest is made when it is first needed.
	keys map[key]keyUse
	// postings are in the order of the members, and starts has where each one's begin.
	postings []posting
	starts   []int32
	profiles []*profile
}

// keyUse is how many members have a key, and the last posting of it.
type keyUse struct{ count, last int32 }

type posting struct {
	key key
	// previous is the posting of the same key before this one, or -1.
	member, previous int32
}

// Matcher compares records. It is not safe for concurrent use.
type Matcher struct {
	// Private attributes are not read: a join would confirm a guess at one.
	Private resource.Private

	tokens     words.Tokens
	roles      map[string]role
	texts      texts
	name       name
	keys       []key
	sharers    []sharer
	candidates []int32
	// The slabs hold what profiles keep, in few allocations.
	letterSlab slab[rune]
	wordSlab   slab[word]
	byteSlab   slab[byte]
	keySlab    slab[key]
}

type slab[T any] []T

// keep returns a copy of some items.
func (s *slab[T]) keep(items []T) []T {
	const slabItems = 4096
	if len(*s)+len(items) > cap(*s) {
		*s = make([]T, 0, max(slabItems, len(items)))
	}
	*s = append(*s, items...)
	return slices.Clip((*s)[len(*s)-len(items):])
}

// Candidates returns the members of another block that are worth scoring against
// member i of a block. The relation is symmetric. They are valid until the next call.
func (m *Matcher) Candidates(own *Block, i int, other *Block) []int32 {
	m.index(own)
	m.index(other)
	m.sharers = m.sharers[:0]
	from := own.Members[i].Spot
	for _, p := range own.postingsOf(i) {
		theirs, shared := other.keys[p.key]
		if !shared || max(theirs.count, own.keys[p.key].count) > crowdedKey {
			continue
		}
		for at := theirs.last; at >= 0; at = other.postings[at].previous {
			if j := other.postings[at].member; isWithin(from, other.Members[j].Spot, ReachM) {
				m.sharers = append(m.sharers, sharer{j, p.key.isWhole()})
			}
		}
	}
	slices.SortFunc(m.sharers, func(a, b sharer) int { return int(a.member - b.member) })
	m.candidates = m.candidates[:0]
	for rest := m.sharers; len(rest) > 0; {
		j, shared, whole := rest[0].member, 0, false
		for ; len(rest) > 0 && rest[0].member == j; rest = rest[1:] {
			shared++
			whole = whole || rest[0].whole
		}
		if whole || shared*keysPerShared >= min(len(own.postingsOf(i)), len(other.postingsOf(int(j)))) {
			m.candidates = append(m.candidates, j)
		}
	}
	return m.candidates
}

// sharer is a member that has one key in common with another.
type sharer struct {
	member int32
	whole  bool
}

func (b *Block) postingsOf(member int) []posting {
	return b.postings[b.starts[member]:b.starts[member+1]]
}

// Namesake returns where the only member of another block lies that has
// a whole name or a phone number which member i alone has in its own.
func (m *Matcher) Namesake(own *Block, i int, other *Block) (grid.Spot, bool) {
	m.index(own)
	m.index(other)
	for _, p := range own.postingsOf(i) {
		if theirs := other.keys[p.key]; p.key.isWhole() && theirs.count == 1 && own.keys[p.key].count == 1 {
			return other.Members[other.postings[theirs.last].member].Spot, true
		}
	}
	return 0, false
}

func (m *Matcher) index(b *Block) {
	if b.keys != nil {
		return
	}
	const usualKeys = 10
	b.keys = make(map[key]keyUse, usualKeys*len(b.Members))
	b.postings = make([]posting, 0, usualKeys*len(b.Members))
	b.starts = make([]int32, len(b.Members)+1)
	b.profiles = make([]*profile, len(b.Members))
	for i := range b.Members {
		for _, k := range m.keysOf(b.Members[i].Record) {
			use, known := b.keys[k]
			if !known {
				use.last = -1
			} else if use.last >= b.starts[i] {
				continue // The member has it twice.
			}
			b.keys[k] = keyUse{count: use.count + 1, last: int32(len(b.postings))}
			b.postings = append(b.postings, posting{key: k, member: int32(i), previous: use.last})
		}
		b.starts[i+1] = int32(len(b.postings))
	}
}

// keysOf returns the keys of a record, which are valid until the next call.
func (m *Matcher) keysOf(r record.Record) []key {
	m.keys = m.keys[:0]
	texts := m.textsOf(r)
	for _, text := range texts.names {
		core, _ := splitBranch(text)
		m.name.read(&m.tokens, core)
		m.keys = m.name.appendKeys(m.keys, &m.tokens)
	}
	for _, text := range texts.phones {
		m.keys = appendPhones(m.keys, text)
	}
	return m.keys
}

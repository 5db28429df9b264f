package postings

import (
	"math/bits"
	"slices"
	"sort"
)

// Shards is how many parts the index is built in. No page is in two.
const Shards = 256

// Shard returns the shard of a term, which is its first byte.
func (t Term) Shard() int { return int(t >> termInShardBits) }

// Posting is a term of a known shard, and a place. Postings sort as they are stored.
//
//	bits 63-40  the term without its first byte
//	bits 39-0   the place
type Posting uint64

const termInShardBits = 64 - placeBits

// NewPosting returns the posting of a term at a place.
func NewPosting(t Term, p Place) Posting { return Posting(t)<<placeBits | Posting(p) }

// Term returns the term of a posting in a shard.
func (p Posting) Term(shard int) Term { return Term(shard)<<termInShardBits | Term(p>>placeBits) }

// Place returns the place of a posting.
func (p Posting) Place() Place { return Place(p) & (1<<placeBits - 1) }

// SameTerm returns how many postings, from the first on, have the first one's term.
func SameTerm(postings []Posting) int {
	count := 1
	for count < len(postings) && (postings[count]^postings[0])>>placeBits == 0 {
		count++
	}
	return count
}

// Sort orders postings, using spare for room, which it returns. It is quickest
// when each term's places are in order already, as a pass over the tiles leaves them.
func Sort(postings, spare []Posting) []Posting {
	const digitBits = termInShardBits / 2
	if len(postings) < 1<<digitBits/8 {
		slices.Sort(postings)
		return spare
	}
	spare = slices.Grow(spare[:0], len(postings))[:len(postings)]
	sortByDigit := func(to, from []Posting, shift int) {
		var next [1 << digitBits]int32
		for _, p := range from {
			next[int(p>>shift)&(len(next)-1)]++
		}
		total := int32(0)
		for digit, count := range next {
			next[digit] = total
			total += count
		}
		for _, p := range from {
			at := &next[int(p>>shift)&(len(next)-1)]
			to[*at] = p
			*at++
		}
	}
	sortByDigit(spare, postings, placeBits)
	sortByDigit(postings, spare, placeBits+digitBits)
	for rest := postings; len(rest) > 0; {
		count := SameTerm(rest)
		if !slices.IsSorted(rest[:count]) {
			slices.Sort(rest[:count])
		}
		rest = rest[count:]
	}
	return spare
}

// Cancel drops the postings that are both added and removed, as most are when a name changes a little.
func Cancel(added, removed []Posting) (stillAdded, stillRemoved []Posting) {
	if len(removed) == 0 {
		return added, removed
	}
	stillAdded, stillRemoved = added[:0], removed[:0]
	for _, p := range added {
		for len(removed) > 0 && removed[0] < p {
			stillRemoved = append(stillRemoved, removed[0])
			removed = removed[1:]
		}
		if len(removed) > 0 && removed[0] == p {
			removed = removed[1:]
		} else {
			stillAdded = append(stillAdded, p)
		}
	}
	return stillAdded, append(stillRemoved, removed...)
}

// Apply appends the stored postings after some are added and others removed. All are in order.
// A heading keeps each word once, and nothing counts who has it, so it is never removed.
func Apply(dst, stored, added, removed []Posting) []Posting {
	start := len(dst)
	for len(stored)+len(added) > 0 {
		from := &added
		if len(added) == 0 || len(stored) > 0 && stored[0] <= added[0] {
			from = &stored
		}
		p := (*from)[0]
		*from = (*from)[1:]
		for len(removed) > 0 && removed[0] < p {
			removed = removed[1:]
		}
		switch {
		case len(removed) > 0 && removed[0] == p:
			removed = removed[1:]
		case p.Term(0)&HeadingBit == 0 || len(dst) == start || dst[len(dst)-1] != p:
			dst = append(dst, p)
		}
	}
	return dst
}

// AppendPostings appends all that a page holds.
func (p Page) AppendPostings(dst []Posting) []Posting {
	for i := range p.Len() {
		term, list := p.Term(i), p.List(i)
		for j := range list.Len() {
			dst = append(dst, NewPosting(term, list.At(j)))
		}
	}
	return dst
}

// PageCapacity is the most places that a page has, unless they are all alike.
// Larger pages would shorten the manifest, and make each change rewrite more.
const PageCapacity = 1024

// Cut makes packed pages of a shard's postings, and calls write with each, which must
// not keep it. They were the page that began at was, or were in none if that is zero.
func Cut(shard int, postings []Posting, was Start, write func(start Start, packed []byte) error) error {
	var page []byte
	for previous := (Start{}); len(postings) > 0; {
		start := Start{Term: postings[0].Term(shard)}
		count := SameTerm(postings[:min(len(postings), 2*PageCapacity)])
		first := postings[0].Place()
		switch {
		case previous.Own && previous.Term == start.Term:
			start.Own = true
			start.Place = roundest(previous.Place, first)
		case was.Own && was.Term == start.Term:
			start.Own = true
			start.Place = min(was.Place, first)
		case count > PageCapacity:
			start.Own = true
		}
		if start.Own {
			count = ownCut(postings, count)
		} else {
			count = sharedCut(postings, shard, was)
		}
		page = pack(page[:0], shard, postings[:count])
		if err := write(start, page); err != nil {
			return err
		}
		previous = start
		previous.Place = postings[count-1].Place()
		postings = postings[count:]
	}
	return nil
}

// roundest returns the place with the shortest geohash that is above one and not above another.
func roundest(above, most Place) Place {
	return most &^ (1<<(bits.Len64(uint64(above^most))-1) - 1)
}

// ownCut returns how many of a term's postings go in its next page. It cuts at
// the edge of the widest prefix that it can, so that a search reads few pages.
func ownCut(postings []Posting, count int) int {
	if count <= PageCapacity {
		return count
	}
	low := postings[PageCapacity/2]
	high := postings[min(PageCapacity, count-PageCapacity/4)]
	edge := low + 1
	if low != high {
		edge = Posting(roundest(Place(low), Place(high)))
	}
	return sort.Search(len(postings), func(i int) bool { return postings[i] >= edge })
}

// sharedCut returns how many postings go in the next shared page, which leaves room to grow.
func sharedCut(postings []Posting, shard int, was Start) int {
	room := PageCapacity
	if len(postings) > PageCapacity {
		room = PageCapacity * 3 / 4
	}
	count := SameTerm(postings)
	for count < min(len(postings), room) {
		more := SameTerm(postings[count:min(len(postings), room+1)])
		if count+more > room || was.Own && postings[count].Term(shard) == was.Term {
			break
		}
		count += more
	}
	return count
}

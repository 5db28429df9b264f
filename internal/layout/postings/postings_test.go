package postings

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"lbs/grid"
	"lbs/internal/testkit/seed"
)

func TestAPlaceHoldsItsSpots(t *testing.T) {
	random := seed.Rand(t)
	for range 2000 {
		point := grid.MustPoint(max(-90, min(90, 200*random.Float64()-100)), max(-180, min(180, 400*random.Float64()-200)))
		place := PlaceOf(point.Spot())
		southWest, northEast := place.Corners()
		if place.Cell() != point.Cell() || PlaceOf(southWest) != place || PlaceOf(northEast) != place || point.Spot() < southWest || point.Spot() > northEast {
			t.Fatalf("%v is not in its place %#x", point, place)
		}
		if distance := grid.Distance(point, place.Centre().Point()); distance > Slack {
			t.Fatalf("%v is %g m from the centre of its place", point, distance)
		}
	}
}

// shelf is the pages of shard 0 by name.
type shelf map[string]Page

func (s shelf) directory(t *testing.T) (Directory, []string) {
	names := slices.Sorted(maps.Keys(s))
	d, err := NewDirectory(len(names), func(page int) string { return names[page] })
	if err != nil {
		t.Fatal(err)
	}
	return d, names
}

// edit does as a refresh does.
func (s shelf) edit(t *testing.T, added, removed []Posting) {
	d, names := s.directory(t)
	for page := range max(1, d.Len()) {
		adds, removals := len(added), len(removed)
		if page+1 < d.Len() {
			adds, _ = slices.BinarySearch(added, d.Floor(page+1))
			removals, _ = slices.BinarySearch(removed, d.Floor(page+1))
		}
		var (
			was    Start
			stored []Posting
		)
		if d.Len() > 0 {
			was = d.Start(page)
			stored = s[names[page]].AppendPostings(nil)
			delete(s, names[page])
		}
		err := Cut(0, Apply(nil, stored, added[:adds], removed[:removals]), was, func(start Start, packed []byte) (err error) {
			s[start.Name()], err = Unpack(packed)
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
		added = added[adds:]
		removed = removed[removals:]
	}
}

// from does as a search does: it returns a term's places from one on.
func (s shelf) from(t *testing.T, term Term, at Place) (places []Place) {
	d, names := s.directory(t)
	pages := d.Find(term, term)
	if pages.Len() > 0 && d.Start(int(pages.First)).Own {
		_, pages = d.Split(pages, at)
	}
	for _, name := range names[pages.First:pages.End] {
		if i := s[name].Seek(term); i < s[name].Len() && s[name].Term(i) == term {
			_, list := s[name].List(i).Split(at)
			for j := range list.Len() {
				places = append(places, list.At(j))
			}
		}
	}
	return places
}

func TestPagesHoldWhatWasAddedAndNotRemoved(t *testing.T) {
	random := seed.Rand(t)
	// A few terms are common, and many postings are alike.
	draw := func() Posting {
		term := Term(random.IntN(1+random.IntN(1+random.IntN(12)))*5+random.IntN(2)*random.IntN(5)) << 10
		return NewPosting(term, Place(random.Uint64N(1<<placeBits)>>(20*random.IntN(3))))
	}
	s := shelf{}
	var model []Posting
	for range 20 {
		added := make([]Posting, []int{0, 5, 9000}[random.IntN(3)])
		for i := range added {
			added[i] = draw()
		}
		removed, kept := takeSome(random, model)
		model = slices.Concat(kept, added)
		slices.Sort(model)
		Sort(added, nil)
		added, removed = Cancel(added, removed)
		s.edit(t, added, removed)
		for range 20 {
			probe := draw()
			var want []Place
			for _, p := range model {
				if p >= probe && p.Term(0) == probe.Term(0) {
					want = append(want, p.Place())
				}
			}
			if got := s.from(t, probe.Term(0), probe.Place()); !slices.Equal(got, want) {
				t.Fatalf("from %#x there are %d places, want %d", probe, len(got), len(want))
			}
		}
	}
}

// takeSome takes a stretch of postings, so that whole pages empty, and a few others.
func takeSome(random *rand.Rand, all []Posting) (taken, kept []Posting) {
	first := random.IntN(len(all) + 1)
	end := first + random.IntN(3000)
	for i, p := range all {
		if first <= i && i < end || random.IntN(50) == 0 {
			taken = append(taken, p)
		} else {
			kept = append(kept, p)
		}
	}
	return taken, kept
}

func FuzzPage(f *testing.F) {
	f.Add(pack(nil, 0, []Posting{NewPosting(1, 2), NewPosting(1, 3), NewPosting(4, 2)}))
	f.Fuzz(func(t *testing.T, packed []byte) {
		data, err := Unpack(packed)
		if err != nil {
			return
		}
		page := Page(data)
		if page.Check() != nil {
			t.Fatalf("unpacked the unsafe %x", data)
		}
		var terms []Term
		listed := 0
		for i := range page.Len() {
			terms = append(terms, page.Term(i))
			listed += page.List(i).Len()
		}
		if got := len(page.AppendPostings(nil)); got != listed || listed*placeBytes > len(data)-countBytes-len(terms)*termBytes {
			t.Errorf("%d postings in lists of %d, in %d bytes", got, listed, len(data))
		}
		for _, term := range terms {
			want, _ := slices.BinarySearch(terms, term)
			if got := page.Seek(term); got != want && slices.IsSorted(terms) {
				t.Errorf("term %d is found at %d, not %d", term, got, want)
			}
		}
	})
}

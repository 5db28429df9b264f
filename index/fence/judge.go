package fence

import (
	"cmp"
	"context"
	"slices"
	"unique"

	"lbs/grid"
	"lbs/grid/shape"
	"lbs/internal/layout/category"
	"lbs/internal/layout/crossing"
	"lbs/internal/layout/idpage"
	"lbs/internal/layout/movelog"
)

// areas is what a judge needs of the catalogue's snapshot.
type areas interface {
	EachAreaAt(ctx context.Context, tiling string, p grid.Point, asker []byte, visit func(id []byte)) error
	AreaOf(ctx context.Context, id string) (shape.Area, error)
}

// judge finds the crossings that positions show, under fences and areas that do not change.
type judge struct {
	areas  areas
	fences []Fence
	// byCategory has the fences of each category of mover met so far.
	byCategory map[string][]activeFence

	// The rest is about one position under one fence. covered has an item for each of visits.
	visits  []crossing.Visit
	covered []bool
	fresh   []string // the areas that cover it and have no visit
	// note is noteArea, bound once so that a position allocates nothing.
	note func(id []byte)
}

type activeFence struct {
	*Fence
	areaTiling string
}

func newJudge(a areas, fences []Fence) *judge {
	j := &judge{areas: a, fences: fences, byCategory: map[string][]activeFence{}}
	j.note = j.noteArea
	return j
}

// fencesOf returns those that watch a category of mover, given as its tiling's name.
func (j *judge) fencesOf(tiling string) []activeFence {
	active, known := j.byCategory[tiling]
	if known {
		return active
	}
	names := slices.Collect(category.Names(tiling))
	for i, f := range j.fences {
		if slices.Contains(names, idpage.TilingOf(f.MoverCategory)) {
			active = append(active, activeFence{&j.fences[i], idpage.TilingOf(f.AreaCategory)})
		}
	}
	j.byCategory[tiling] = active
	return active
}

// appendCrossings appends what a position shows under a fence: exits and dwells, and
// then entries, each in the order of their areas. It leaves the mover as it was.
func (j *judge) appendCrossings(ctx context.Context, found []crossing.Crossing, f activeFence, m *crossing.Mover, p *movelog.Position) ([]crossing.Crossing, error) {
	j.visits = visitsUnder(m, f.Since)
	j.covered = append(j.covered[:0], make([]bool, len(j.visits))...)
	j.fresh = j.fresh[:0]
	if err := j.areas.EachAreaAt(ctx, f.areaTiling, p.Point, p.ID, j.note); err != nil {
		return nil, err
	}
	add := func(kind crossing.Kind, area string) {
		found = append(found, crossing.Crossing{Kind: kind, Fence: f.ID, Since: f.Since, Mover: string(p.ID), Area: area, Time: p.Time, Point: p.Point})
	}
	for i, visit := range j.visits {
		if !j.covered[i] {
			left, err := j.isClearOfEdge(ctx, visit.Area.Value(), p)
			if err != nil {
				return nil, err
			}
			if left {
				add(crossing.Exit, visit.Area.Value())
				continue
			}
		}
		if f.Dwell > 0 && !visit.Dwelt && p.Time-visit.Entered >= int64(f.Dwell) {
			add(crossing.Dwell, visit.Area.Value())
		}
	}
	slices.Sort(j.fresh)
	for _, area := range j.fresh {
		entered, err := j.isClearOfEdge(ctx, area, p)
		if err != nil {
			return nil, err
		}
		if entered {
			add(crossing.Enter, area)
		}
	}
	return found, nil
}

func (j *judge) noteArea(id []byte) {
	// This is slices.BinarySearchFunc, which would copy the id to compare it.
	low, high := 0, len(j.visits)
	for low < high {
		middle := (low + high) / 2
		switch area := j.visits[middle].Area.Value(); {
		case area == string(id):
			j.covered[middle] = true
			return
		case area < string(id):
			low = middle + 1
		default:
			high = middle
		}
	}
	j.fresh = append(j.fresh, string(id))
}

// isClearOfEdge reports whether a position is too far from an area's edge for its error to put it on the other side.
func (j *judge) isClearOfEdge(ctx context.Context, id string, p *movelog.Position) (bool, error) {
	if p.AccuracyM == 0 {
		return true, nil
	}
	area, err := j.areas.AreaOf(ctx, id)
	return area.Locate(p.Point, float64(p.AccuracyM)) != shape.Partly, err
}

func visitsUnder(m *crossing.Mover, since int64) []crossing.Visit {
	start := 0
	for start < len(m.Visits) && m.Visits[start].Since < since {
		start++
	}
	end := start
	for end < len(m.Visits) && m.Visits[end].Since == since {
		end++
	}
	return m.Visits[start:end]
}

// apply is the one place where a mover's visits change: for a crossing just found, and for one read from the log.
func apply(m *crossing.Mover, c *crossing.Crossing) {
	i, inside := slices.BinarySearchFunc(m.Visits, c, func(v crossing.Visit, c *crossing.Crossing) int {
		return cmp.Or(cmp.Compare(v.Since, c.Since), cmp.Compare(v.Area.Value(), c.Area))
	})
	switch {
	case c.Kind == crossing.Enter && !inside:
		m.Visits = slices.Insert(m.Visits, i, crossing.Visit{Since: c.Since, Area: unique.Make(c.Area), Entered: c.Time})
	case c.Kind == crossing.Exit && inside:
		m.Visits = slices.Delete(m.Visits, i, i+1)
	case c.Kind == crossing.Dwell && inside:
		m.Visits[i].Dwelt = true
	}
}

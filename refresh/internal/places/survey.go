package places

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/cespare/xxhash/v2"

	"lbs/grid"
	"lbs/internal/layout/category"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/head"
	"lbs/internal/layout/record"
	"lbs/internal/layout/tile"
	"lbs/refresh/internal/likeness"
)

// A Survey keeps no more than so many cells and rows.
const surveyedCells, surveyedRows = 512, 16 << 10

// Survey keeps a sample of the rows of a source, to say how many look like stored places.
// It keeps whole cells, since a word is weighed by its neighbours. The zero value is ready.
type Survey struct {
	source []byte
	// mixed is set once a row has come with no source, or with another.
	mixed bool
	// A cell is kept if its hash ends in so many zero bits.
	level      int
	cells      map[grid.Cell][]tile.Member
	rows, kept int
}

// Add takes note of a row. It copies what it keeps.
func (s *Survey) Add(r record.Record) {
	if s.mixed {
		return
	}
	source := sourceOf(r.ID())
	if s.rows == 0 {
		s.source = slices.Clone(source)
		s.cells = map[grid.Cell][]tile.Member{}
	}
	s.rows++
	s.mixed = source == nil || !bytes.Equal(source, s.source)
	spot := r.Position().Spot()
	// One crowded cell must not take all the room.
	if at := spot.Cell(); s.keeps(at) && len(s.cells[at]) < surveyedRows/2 {
		s.cells[at] = append(s.cells[at], tile.Member{Spot: spot, Record: slices.Clone(r)})
		s.kept++
	}
	for len(s.cells) > surveyedCells || s.kept > surveyedRows {
		s.level++
		for at, members := range s.cells {
			if !s.keeps(at) {
				s.kept -= len(members)
				delete(s.cells, at)
			}
		}
	}
}

func (s *Survey) keeps(at grid.Cell) bool {
	hash := xxhash.Sum64([]byte{byte(at), byte(at >> 8), byte(at >> 16), byte(at >> 24)})
	return hash%(1<<s.level) == 0
}

// sourceOf returns what comes before the colon in an id, or nil.
func sourceOf(id []byte) []byte {
	if source, _, found := bytes.Cut(id, []byte(":")); found && len(source) > 0 {
		return source
	}
	return nil
}

// Lookalikes says how the rows of a source compare with the stored records of others.
type Lookalikes struct {
	Source string
	// Rows look like stored places. It is an estimate if Sampled is true.
	Rows    int
	Sampled bool
	// Like is the source that most of them look like. It is empty for records of no source.
	Like string
	// Joined is true if the settings list both sources.
	Joined bool
	// OffsetM, unless it is 0, is how far most rows lie from their namesakes, all in much the same direction.
	OffsetM int
}

// Compare returns nil if the rows are not of one source, or are like nothing.
func (s *Survey) Compare(ctx context.Context, stored *generation.Reader, settings head.Settings) (*Lookalikes, error) {
	if s.mixed || s.kept == 0 || stored.ResourceCount() == 0 {
		return nil, nil
	}
	c := comparison{
		source: s.source, hidden: settings.PrivateCategories, cells: NewCells(stored), matcher: likeness.Matcher{Private: settings.PrivateAttributes},
		blocks: map[grid.Cell]*likeness.Block{}, alike: map[string]bool{},
	}
	sampled := slices.Sorted(maps.Keys(s.cells))
	if err := c.cells.FetchAround(ctx, sampled); err != nil {
		return nil, err
	}
	for _, at := range sampled {
		rows := &likeness.Block{Members: s.cells[at]}
		for i := range rows.Members {
			if err := c.add(ctx, rows, i); err != nil {
				return nil, err
			}
		}
	}
	found := &Lookalikes{Source: string(s.source), Rows: len(c.alike) * s.rows / s.kept, Sampled: s.kept < s.rows, OffsetM: steadyOffset(c.offsets)}
	if found.Rows == 0 && found.OffsetM == 0 {
		return nil, nil
	}
	bySource := map[string]int{}
	for _, id := range slices.Sorted(maps.Keys(c.alike)) {
		source := string(sourceOf([]byte(id)))
		bySource[source]++
		if bySource[source] > bySource[found.Like] {
			found.Like = source
		}
	}
	found.Joined = slices.Contains(settings.JoinSources, found.Source) && slices.Contains(settings.JoinSources, found.Like)
	return found, nil
}

// comparison sets sampled rows beside the stored records of all other sources.
type comparison struct {
	source []byte
	// hidden are the private categories, of which an importer must learn nothing.
	hidden  category.Set
	cells   *Cells
	matcher likeness.Matcher
	blocks  map[grid.Cell]*likeness.Block
	// alike has the ids of the stored records that rows look most like.
	alike map[string]bool
	// offsets lead from stored records to the rows of their names, in the order of the rows' cells.
	offsets []offset
}

type offset struct{ east, north float64 }

// datumsApartM is beyond the greatest shift between two datums, that of BD-09.
const datumsApartM = 1600

func (c *comparison) add(ctx context.Context, rows *likeness.Block, i int) error {
	spot := rows.Members[i].Spot
	var (
		best      record.Record
		bestScore = likeness.Threshold
		namesakes []grid.Spot
	)
	for at := range likeness.CellsAround(spot, datumsApartM) {
		stored, err := c.block(ctx, at)
		if err != nil {
			return err
		}
		for _, j := range c.matcher.Candidates(rows, i, stored) {
			if score := c.matcher.Score(rows, i, stored, int(j)); score >= bestScore {
				best, bestScore = stored.Members[j].Record, score
			}
		}
		if namesake, exists := c.matcher.Namesake(rows, i, stored); exists {
			namesakes = append(namesakes, namesake)
		}
	}
	if best != nil {
		c.alike[string(best.ID())] = true
	}
	if len(namesakes) == 1 {
		east, north := likeness.Offset(namesakes[0], spot)
		c.offsets = append(c.offsets, offset{east, north})
	}
	return nil
}

func (c *comparison) block(ctx context.Context, at grid.Cell) (*likeness.Block, error) {
	if c.blocks[at] != nil {
		return c.blocks[at], nil
	}
	members, err := c.cells.Members(ctx, at)
	others := slices.DeleteFunc(slices.Clone(members), func(m tile.Member) bool {
		return bytes.Equal(sourceOf(m.Record.ID()), c.source) || c.hidden.Finds(m.Record.Category())
	})
	c.blocks[at] = &likeness.Block{Members: others}
	return c.blocks[at], err
}

// steadyOffset returns the median length of the offsets if it is long, and most are
// like the one before. They are not all alike, since a datum's shift varies across a country.
func steadyOffset(offsets []offset) int {
	const leastOffsets, leastM = 3, 150
	// Suppliers disagree by some tens of metres as it is.
	const steadyM = 120
	if len(offsets) < leastOffsets {
		return 0
	}
	steady := 0
	for i, o := range offsets[1:] {
		if math.Hypot(o.east-offsets[i].east, o.north-offsets[i].north) <= steadyM {
			steady++
		}
	}
	length := func(o offset) float64 { return math.Hypot(o.east, o.north) }
	slices.SortFunc(offsets, func(a, b offset) int { return cmp.Compare(length(a), length(b)) })
	median := length(offsets[len(offsets)/2])
	if 2*steady < len(offsets)-1 || median < leastM {
		return 0
	}
	return int(math.Round(median))
}

package derived

import (
	"context"
	"encoding/binary"
	"math"

	"lbs/grid"
	"lbs/index/store"
	"lbs/internal/base/wire"
	"lbs/internal/people/ranking"
)

// Excerpt is the part of one person's history that one region learns from.
type Excerpt struct {
	// Vouched is false for someone who has only guests' ids.
	Vouched bool
	// Resident is set in the region where they choose most, which gets all their
	// choices. Any other gets those at its own places, and the choices around them.
	Resident bool
	Choices  []TrainingChoice
	// Foreign describes the choices' places in other regions.
	Foreign []PlaceSummary
}

// TrainingChoice is a choice as learning sees it.
type TrainingChoice struct {
	Time     uint32 // Unix seconds
	Place    int32
	Strength ranking.Strength
	// Opens is set on the first choice of a session.
	Opens bool
}

// Counts reports whether a choice is evidence about its place for other people.
// A view is not: it may only show what was put in front of someone.
func (p TrainingChoice) Counts() bool { return p.Strength != ranking.Viewed }

// PlaceSummary is the little that profiles and other regions need of a place. Its fields are as in ranking.Place.
type PlaceSummary struct {
	Spot     grid.Spot
	Number   int32
	Category ranking.Category
	Price    float32
}

// SummaryOf returns a place's summary.
func SummaryOf(p *ranking.Place) PlaceSummary {
	return PlaceSummary{p.Spot, p.Number, p.Category, p.Price}
}

// Append encodes s as  spot(8) number(4) category(4) price(4).
func (s PlaceSummary) Append(dst []byte) []byte {
	dst = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint64(dst, uint64(s.Spot)), uint32(s.Number))
	return wire.AppendFloat32(binary.LittleEndian.AppendUint32(dst, uint32(s.Category)), s.Price)
}

// ReadPlaceSummary reverses Append.
func ReadPlaceSummary(r *wire.Reader) PlaceSummary {
	return PlaceSummary{grid.Spot(r.Uint64()), int32(r.Uint32()), ranking.Category(r.Uint32()), r.Float32()}
}

// Size is about the memory that an excerpt takes in learning, in choices.
func (l *Excerpt) Size() int {
	const choicesPerPerson = 2
	return len(l.Choices) + choicesPerPerson
}

const opensBit = 1 << ranking.StrengthBits

// encode gives  vouched(1) resident(1) | [ seconds since the last, place << 4 | opens << 3 | strength ] | [ summary ].
func (l *Excerpt) encode() []byte {
	data := wire.AppendBool(wire.AppendBool(make([]byte, 0, 8+8*len(l.Choices)), l.Vouched), l.Resident)
	data = binary.AppendUvarint(data, uint64(len(l.Choices)))
	var last uint32
	for _, p := range l.Choices {
		packed := uint64(p.Place)<<(ranking.StrengthBits+1) | uint64(p.Strength)
		if p.Opens {
			packed |= opensBit
		}
		data = binary.AppendUvarint(binary.AppendUvarint(data, uint64(p.Time-last)), packed)
		last = p.Time
	}
	data = binary.AppendUvarint(data, uint64(len(l.Foreign)))
	for _, summary := range l.Foreign {
		data = summary.Append(data)
	}
	return data
}

// decode reuses l's slices.
func (l *Excerpt) decode(data []byte) error {
	const summaryBytes = 20
	r := wire.NewReader(data)
	*l = Excerpt{Vouched: r.Bool(), Resident: r.Bool(), Choices: l.Choices[:0], Foreign: l.Foreign[:0]}
	var last uint32
	for range r.Count(2) {
		last += uint32(r.Uvarint())
		packed := r.Uvarint()
		place := int32(packed >> (ranking.StrengthBits + 1) & math.MaxInt32)
		l.Choices = append(l.Choices, TrainingChoice{Time: last, Place: place, Strength: ranking.Strength(packed % opensBit), Opens: packed&opensBit != 0})
	}
	for range r.Count(summaryBytes) {
		l.Foreign = append(l.Foreign, ReadPlaceSummary(&r))
	}
	return r.Err()
}

// Cohorts is how many rows a region's excerpts take. The first byte of a person's id chooses theirs.
const Cohorts = 256

// Cohort returns a person's.
func (p PersonID) Cohort() int { return int(p >> 56) }

// excerptKey gives all of a region's rows one salt, so that one scan reads them.
func excerptKey(run uint32, region, cohort int) string {
	return rowKey(saltOf(uint32(region)), run, kindExcerpts, uint32(region*Cohorts+cohort))
}

// Excerpt writes one.
func (w *Writer) Excerpt(ctx context.Context, region int, person PersonID, excerpt *Excerpt) error {
	return w.add(ctx, excerptKey(w.run, region, person.Cohort()), personColumn(person), excerpt.encode())
}

// EachExcerpt calls visit with a region's excerpts that no layer supersedes, of the
// cohorts from one up to another. visit must not keep the excerpt or its slices.
func (r *Reader) EachExcerpt(ctx context.Context, region, from, to int, visit func(Person, *Excerpt) error) error {
	var excerpt Excerpt
	retired := map[string]bool{}
	for _, layer := range r.Stack {
		keys := store.Range{Start: excerptKey(layer.Run, region, from), End: excerptKey(layer.Run, region, to)}
		err := r.store.Scan(ctx, store.People, keys, func(row store.Row) error {
			for _, column := range row.Columns {
				if len(column.Name) != len(personColumn(0)) {
					retired[column.Name] = true
					continue
				}
				person := PersonID(binary.BigEndian.Uint64([]byte(column.Name)))
				if len(retired) > 0 && retired[retiredColumn(person, layer.Run)] {
					continue
				}
				if err := excerpt.decode(column.Value); err != nil {
					return err
				}
				if err := visit(Person{person, layer}, &excerpt); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

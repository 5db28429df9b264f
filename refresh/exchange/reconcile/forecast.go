package reconcile

import (
	"bytes"
	"context"
	"strings"

	"lbs/grid"
	"lbs/index/resource"
	"lbs/internal/layout/idpage"
	"lbs/internal/layout/mask"
	"lbs/internal/layout/record"
	"lbs/refresh"
)

// FarM is how far a resource must move to count as moved far. A corrected
// position moves less; a wrong datum, or another place with the same id, more.
const FarM = 250

// Forecast says what an import would do to a catalogue as it is now.
type Forecast struct {
	Added, Changed, Unchanged int
	// MovedFar of the changed ones would move by over FarM, and Farthest by the most.
	MovedFar  int
	Farthest  string
	FarthestM float64
	// Removed of the Replaceable ones are not among the rows.
	Removed, Replaceable int
	// Conflicting rows have an earlier one's id at another position, and Unknown
	// ones neither a position nor a resource to merge into.
	Conflicting, Unknown int
	// Fault is the first of those rows.
	Fault refresh.Row
}

// Catalogue is what an import is held against.
type Catalogue struct {
	Lookup Lookup
	// Each shows every resource. It is called only if the import replaces.
	Each func(ctx context.Context, visit func(*resource.Resource) error) error
}

type forecaster struct {
	Forecast
	options     *refresh.ImportOptions
	faultNumber uint64
}

// Foresee reads a source to its end, and changes nothing.
func Foresee(ctx context.Context, catalogue Catalogue, source refresh.Source, options refresh.ImportOptions) (Forecast, error) {
	var held spill
	defer held.close()
	err := source(func(next refresh.Row) error {
		row := Row{Value: next.Resource, File: next.File, Line: next.Line}
		row.StatesAvailability = next.StatesAvailability
		row.Unplaced = next.Unplaced
		return held.add(row.Value.ID, &row)
	})
	f := &forecaster{options: &options}
	if err == nil && options.Replace {
		err = catalogue.Each(ctx, func(r *resource.Resource) error {
			if f.replaces(r) {
				f.Replaceable++
				f.Removed++ // unless a row turns out to have it
			}
			return nil
		})
	}
	if err == nil {
		err = held.eachBatch(func(batch []numbered) error { return f.compareBatch(ctx, catalogue.Lookup, batch) })
	}
	return f.Forecast, err
}

func (f *forecaster) replaces(r *resource.Resource) bool {
	o := f.options
	return o.Replace && strings.HasPrefix(r.ID, o.ReplacePrefix) &&
		(o.ReplaceCategory == "" || idpage.TilingOf(o.ReplaceCategory) == idpage.TilingOf(r.Category))
}

func (f *forecaster) compareBatch(ctx context.Context, lookup Lookup, batch []numbered) error {
	var ids []string
	rows := map[string]*numbered{}
	for i := range batch {
		next := &batch[i]
		earlier := rows[next.Value.ID]
		switch {
		case earlier == nil:
			ids = append(ids, next.Value.ID)
		case !earlier.Unplaced && !next.Unplaced && earlier.Value.Position != next.Value.Position:
			f.Conflicting++
			f.noteFault(next)
			continue
		case f.options.Merge:
			next.Value = mask.Merge(&earlier.Value, &next.Value, stated(&next.Row))
			next.Unplaced = next.Unplaced && earlier.Unplaced
			next.StatesAvailability = next.StatesAvailability || earlier.StatesAvailability
		}
		rows[next.Value.ID] = next
	}
	stored, err := lookUpAll(ctx, lookup, ids)
	for _, id := range ids {
		switch current, exists := stored[id]; {
		case exists:
			f.compare(&current, &rows[id].Row)
		case rows[id].Unplaced:
			f.Unknown++
			f.noteFault(rows[id])
		default:
			f.Added++
		}
	}
	return err
}

func (f *forecaster) noteFault(row *numbered) {
	if f.faultNumber == 0 || row.number < f.faultNumber {
		f.faultNumber = row.number
		f.Fault = importRow(&row.Row)
	}
}

func stated(row *Row) mask.Field {
	return mask.Stated(&row.Value, !row.Unplaced, row.StatesAvailability)
}

func (f *forecaster) compare(current *resource.Resource, row *Row) {
	if f.replaces(current) {
		f.Removed--
	}
	next := row.Value
	if f.options.Merge {
		next = mask.Merge(current, &row.Value, stated(row))
	} else if f.options.KeepAvailability && stated(row)&mask.Available == 0 {
		next.Unavailable = current.Unavailable
	}
	if bytes.Equal(record.Append(nil, current), record.Append(nil, &next)) {
		f.Unchanged++
		return
	}
	f.Changed++
	if moved := grid.Distance(current.Position, next.Position); moved > FarM {
		f.MovedFar++
		if moved > f.FarthestM {
			f.Farthest = current.ID
			f.FarthestM = moved
		}
	}
}

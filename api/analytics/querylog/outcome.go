package querylog

import (
	"cmp"
	"context"
	"encoding/binary"
	"encoding/hex"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"

	"lbs/index/event"
	"lbs/index/store"
	"lbs/internal/base/wire"
)

// effect is what followed a request. The values are stored.
type effect byte

const (
	clicked effect = 1 << iota
	ordered
	cancelled
)

// A visit is also what an event with a resource and no type is.
var effects = map[event.Type]effect{event.Click: clicked, event.Visit: clicked, event.Order: ordered, event.Cancel: cancelled}

// Outcome is an event that names a request. It is stored as a column. A name may end after the effect.
//
//	request id(16) | effect(1) | hash of the resource(8) | hash of the event(8) → an order's amount(8)
type Outcome struct {
	request ID
	effect  effect
	// resource is 0 if the event names none.
	resource uint64
	// event tells two orders from one that was sent twice: it is the hash of the event's id, or else its time. It is 0 for a click.
	event  uint64
	amount float64
}

const minNameBytes = len(ID{}) + 1

// AppendOutcome adds an event, if it counts and names a request that the log could hold.
func (l *Log) AppendOutcome(outcomes []Outcome, e *event.Event) []Outcome {
	id, err := hex.DecodeString(e.RequestID)
	if err != nil || len(id) != len(ID{}) {
		return outcomes
	}
	o := Outcome{request: ID(id), effect: effects[e.Action()]}
	if age := time.Since(o.request.Time()); o.effect == 0 || age > l.retention || age < -event.MaxAhead {
		return outcomes
	}
	if !event.IsPlaceholder(e.ResourceID) {
		o.resource = xxhash.Sum64String(e.ResourceID)
	}
	if o.effect != clicked {
		o.event = uint64(e.Time.UnixMicro())
		if !event.IsPlaceholder(e.EventID) {
			o.event = xxhash.Sum64String(e.EventID)
		}
	}
	if o.effect == ordered && e.Amount != nil {
		o.amount = *e.Amount
	}
	return append(outcomes, o)
}

func (o *Outcome) column() store.Column {
	name := o.request[:]
	name = append(name, byte(o.effect))
	name = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(name, o.resource), o.event)
	if o.amount == 0 {
		return store.Column{Name: string(name)}
	}
	return store.Column{Name: string(name), Value: wire.AppendFloat64(nil, o.amount)}
}

func outcomeOf(column store.Column) (Outcome, error) {
	if len(column.Name) < minNameBytes {
		return Outcome{}, wire.ErrCorrupt
	}
	o := Outcome{request: ID([]byte(column.Name)), effect: effect(column.Name[len(ID{})])}
	r := wire.NewReader(append([]byte(column.Name[minNameBytes:]), column.Value...))
	if r.More() {
		o.resource, o.event = r.Uint64(), r.Uint64()
	}
	if r.More() {
		o.amount = r.Float64()
	}
	return o, r.Err()
}

// outcomesPerWrite keeps a row's share of them under the store's limit.
const outcomesPerWrite = 20_000

// Join stores outcomes. They may come before their requests' entries, or more than once.
func (l *Log) Join(ctx context.Context, outcomes []Outcome) error {
	for some := range slices.Chunk(outcomes, outcomesPerWrite) {
		if err := l.join(ctx, some); err != nil {
			return err
		}
	}
	return nil
}

func (l *Log) join(ctx context.Context, outcomes []Outcome) error {
	rows := map[string]store.Row{}
	seen := map[string]bool{}
	periods := map[period]bool{}
	for _, o := range outcomes {
		column := o.column()
		if seen[column.Name] {
			continue
		}
		seen[column.Name] = true
		p := periodAt(o.request.Millis())
		periods[p] = true
		key := p.key(rowOutcomes, o.request[len(ID{})-1])
		rows[key] = store.Row{Key: key, Expires: l.expiry(p), Columns: append(rows[key].Columns, column)}
	}
	return l.put(ctx, slices.Sorted(maps.Keys(periods)), slices.Collect(maps.Values(rows))...)
}

// outcomesIn returns a period's outcomes, by request.
func (l *Log) outcomesIn(ctx context.Context, p period) (map[ID][]Outcome, error) {
	outcomes := map[ID][]Outcome{}
	return outcomes, l.store.Scan(ctx, store.Queries, store.Prefix(p.key(rowOutcomes)), func(row store.Row) error {
		for _, column := range row.Columns {
			o, err := outcomeOf(column)
			if err != nil {
				return err
			}
			outcomes[o.request] = append(outcomes[o.request], o)
		}
		return nil
	})
}

// pairCancels takes out each cancel with its order: the one that has its event id or, without ids, the
// latest before it. It counts, by resource, the cancels that find none, which take back any order there.
func pairCancels(outcomes []Outcome) (rest []Outcome, unpaired map[uint64]int) {
	slices.SortStableFunc(outcomes, func(a, b Outcome) int {
		return cmp.Or(cmp.Compare(a.event, b.event), cmp.Compare(a.effect, b.effect))
	})
	for _, o := range slices.Backward(outcomes) {
		switch {
		case o.effect == cancelled:
			if unpaired == nil {
				unpaired = map[uint64]int{}
			}
			unpaired[o.resource]++
		case o.effect == ordered && unpaired[o.resource] > 0:
			unpaired[o.resource]--
		default:
			rest = append(rest, o)
		}
	}
	return rest, unpaired
}

// apply sets what came of a request. An outcome at a resource that the request did not show is not its doing.
func (r *Request) apply(outcomes []Outcome) {
	outcomes, cancels := pairCancels(outcomes)
	for _, o := range outcomes {
		rank := 1 + slices.IndexFunc(r.Results, func(id []byte) bool { return xxhash.Sum64(id) == o.resource })
		// Without both resources, the event's word is all there is.
		if rank == 0 && o.resource != 0 && !r.Erased {
			continue
		}
		promoted := slices.Contains(r.Promoted, rank)
		switch {
		case o.effect == clicked:
			r.Clicked = true
			r.OfPromoted.Clicked = r.OfPromoted.Clicked || promoted
			if rank > 0 {
				r.ClickRanks = append(r.ClickRanks, rank)
			}
		case o.effect == ordered && cancels[o.resource] > 0:
			cancels[o.resource]--
		case o.effect == ordered:
			r.Converted = true
			r.Revenue = math.Min(r.Revenue+o.amount, math.MaxFloat32)
			if promoted {
				r.OfPromoted.Converted = true
				r.OfPromoted.Revenue = math.Min(r.OfPromoted.Revenue+o.amount, math.MaxFloat32)
			}
		}
	}
}

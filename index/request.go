package index

import (
	"cmp"
	"context"
	"encoding/binary"
	"math"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"

	"lbs/index/internal/filter"
	"lbs/index/internal/match"
	"lbs/index/internal/search"
	"lbs/index/resource"
	"lbs/internal/base/wire"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/idpage"
)

// request checks a query for a list, and gives it a position if it has none.
func (ix *Index) request(ctx context.Context, q *Query, meter *search.Meter) (r search.Request, err error) {
	switch {
	case q.K < 0 || q.K > MaxK:
		return r, resource.Invalid("k", "%d is outside 1 to %d", q.K, MaxK)
	case q.Sort < Nearest || q.Sort > AlongRoute:
		return r, resource.Invalid("sort", "%d is not a sort", q.Sort)
	}
	if err := ix.checkRanking(ctx, q); err != nil {
		return r, err
	}
	if err := ix.checkPromotion(q); err != nil {
		return r, err
	}
	if len(q.Why) > resource.MaxIDBytes {
		return r, resource.Invalid("why", "is %d bytes long; the limit is %d", len(q.Why), resource.MaxIDBytes)
	}
	r.K = cmp.Or(q.K, DefaultK)
	r.Meter = meter
	if err := ix.match(ctx, q, &r); err != nil {
		return r, err
	}
	// The text may name a place to stand in for the caller.
	if q.Unplaced && q.Text == "" {
		return r, errUnplaced
	}
	err = addOrder(q, &r)
	return r, err
}

// newMeter returns the meter of one query, which the caller closes.
func (ix *Index) newMeter() *search.Meter {
	return search.NewMeter(ix.options.MaxWork, ix.options.AdmitLong)
}

// match checks the conditions of a query, and puts them in the request's match, all but its text (text.go).
// A new kind of condition is added here, and then holds for every kind of query.
func (ix *Index) match(ctx context.Context, q *Query, r *search.Request) error {
	m := &r.Match
	m.Now = q.Time
	if m.Now.IsZero() {
		m.Now = time.Now()
	}
	hidden := ix.hiddenFrom(q)
	if len(hidden.Attributes)+len(hidden.Categories) > 0 {
		m.Conditions = append(m.Conditions, new(hidden))
	}
	if err := addDistances(q, m); err != nil {
		return err
	}
	if err := addCategories(q, m); err != nil {
		return err
	}
	if err := addStay(q, m); err != nil {
		return err
	}
	if err := ix.addFilter("filter", q.Filter, m); err != nil {
		return err
	}
	if err := ix.addAreas(ctx, q, r); err != nil {
		return err
	}
	m.PlaceAt(q.Position)
	if q.OpenNow {
		if err := ix.addOpen(ctx, q, m); err != nil {
			return err
		}
	}
	return checkText(q)
}

func (ix *Index) addOpen(ctx context.Context, q *Query, m *match.Match) error {
	holidays, err := ix.Holidays(ctx)
	if err == nil {
		m.AddOpen(ix.hiddenFrom(q).Attributes, holidays)
	}
	return err
}

// hiddenFrom returns what a query's caller may not see.
func (ix *Index) hiddenFrom(q *Query) match.Hiding {
	if !q.HidePrivate {
		return match.Hiding{}
	}
	settings := ix.catalogue.Current().Settings()
	return match.Hiding{Attributes: settings.PrivateAttributes, Categories: settings.PrivateCategories}
}

func addDistances(q *Query, m *match.Match) error {
	m.MinDistance, m.Radius = q.MinDistanceM, math.Inf(1)
	if q.RadiusM != nil {
		m.Radius = *q.RadiusM
	}
	switch {
	case !(m.Radius >= 0):
		return resource.Invalid("radius_m", "%v is not a distance of zero or more", m.Radius)
	case !(m.MinDistance >= 0):
		return resource.Invalid("min_distance_m", "%v is not a distance of zero or more", m.MinDistance)
	case m.MinDistance > m.Radius:
		return resource.Invalid("min_distance_m", "%v is beyond the radius, %v", m.MinDistance, m.Radius)
	}
	return nil
}

func addCategories(q *Query, m *match.Match) error {
	if len(q.Categories) > MaxCategories {
		return resource.Invalid("category", "has %d values; the limit is %d", len(q.Categories), MaxCategories)
	}
	m.Tilings = make([]string, 0, len(q.Categories))
	for _, category := range q.Categories {
		if name := idpage.TilingOf(category); name != generation.All {
			m.Tilings = append(m.Tilings, name)
		}
	}
	slices.Sort(m.Tilings)
	m.Tilings = slices.Compact(m.Tilings)
	if len(m.Tilings) == 0 {
		m.Tilings = allTilings
	}
	return nil
}

var allTilings = []string{generation.All}

func (ix *Index) compileFilter(parameter, text string) (*filter.Compiled, error) {
	if compiled, known := ix.filters.GetIfPresent(text); known {
		return compiled, nil
	}
	compiled, err := filter.Compile(text)
	if err != nil {
		return nil, resource.Invalid(parameter, "%v", err)
	}
	ix.filters.Set(text, &compiled)
	return &compiled, nil
}

func (ix *Index) addFilter(parameter, text string, m *match.Match) error {
	if text == "" {
		return nil
	}
	compiled, err := ix.compileFilter(parameter, text)
	if err != nil {
		return err
	}
	m.AddFilter(text, compiled)
	return nil
}

// fingerprint covers what must stay the same from page to page.
func fingerprint(q *Query, r *search.Request) uint64 {
	var buffer [128]byte
	data := binary.AppendUvarint(buffer[:0], uint64(q.Sort))
	data = r.AppendKey(data)
	data = wire.AppendBytes(data, q.Text)
	data = wire.AppendBool(data, q.Literal)
	data = wire.AppendBytes(data, q.OrderBy)
	data = wire.AppendBytes(data, q.GroupBy)
	data = binary.AppendUvarint(data, uint64(q.GroupLimit))
	data = wire.AppendBytes(data, q.Promote)
	for _, slot := range q.PromoteSlots {
		data = binary.AppendUvarint(data, uint64(slot))
	}
	if q.isRanked() {
		data = q.ranking().AppendKey(data)
	}
	return xxhash.Sum64(data)
}

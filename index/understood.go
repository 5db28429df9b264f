package index

import (
	"context"
	"slices"
	"time"

	"lbs/index/internal/match"
	"lbs/internal/layout/record"
	"lbs/internal/text/meaning"
	"lbs/internal/text/words"
)

// Understood says how a query's Text was read. A text that was taken for a name sets nothing in it.
type Understood struct {
	// Kinds are kinds of place, such as "hot_pot", any of which will do.
	Kinds []string
	Brand string
	// Near is the place that stood in for the caller, or nil. It has no distance or score.
	Near *Result
	// Country is the ISO 3166 code that results have.
	Country string
	OpenNow bool
	// Ignored are the words that played no part.
	Ignored []string
}

// understood returns nil for a query with no text, or a literal one.
func (ix *Index) understood(q *Query, reading *meaning.Reading) *Understood {
	if q.Text == "" || q.Literal {
		return nil
	}
	u := &Understood{Kinds: reading.Kinds(), Brand: reading.Brand, Country: reading.Country, OpenNow: reading.OpenNow, Ignored: reading.Ignored}
	if reading.Anchor != nil && reading.Anchor.Record != nil {
		u.Near = &Result{record: slices.Clone(ix.catalogue.Current().Shown(reading.Anchor.Record))}
	}
	return u
}

// findAnchor gives the anchor of a page token its record, as the caller may see it, unless that is gone.
func (ix *Index) findAnchor(ctx context.Context, anchor *meaning.Anchor, hiding []match.Condition) error {
	_, err := ix.catalogue.Read(ctx, func(s *Snapshot) error {
		records, err := s.Records(ctx, []string{anchor.ID})
		if err != nil || records[0] == nil {
			return err
		}
		c := match.Candidate{Record: records[0]}
		for _, condition := range hiding {
			if !condition.Admits(&c, time.Time{}) {
				return nil
			}
		}
		anchor.Record = c.Record
		return nil
	})
	return err
}

// Highlight is a part of a result's field that the query's Text matched, in code points from Start up to End.
type Highlight struct {
	// Field is "name", "category", or an attribute, as in "attributes.name_en".
	Field      string
	Start, End int
}

// highlight gives some results their matches, if the query asks for them.
func (ix *Index) highlight(q *Query, reading *meaning.Reading, results []Result) {
	if !q.Highlight {
		return
	}
	own, others := reading.Highlighters(q.Text)
	attributes := words.Attributes{Extra: ix.catalogue.Current().Reader.Searched}
	for i := range results {
		r := &results[i]
		r.Matches = highlights(own, r.record, &attributes)
		if r.Matches == nil {
			r.Matches = highlights(others, r.record, &attributes)
		}
	}
}

func highlights(query *words.Query, r record.Record, attributes *words.Attributes) (found []Highlight) {
	add := func(field string, text []byte) {
		for _, part := range query.Highlight(text) {
			found = append(found, Highlight{Field: field, Start: part.Start, End: part.End})
		}
	}
	add("name", r.Name())
	r.AnyAttribute(func(name, value []byte) bool {
		if attributes.Searched(name) {
			add("attributes."+string(name), value)
		}
		return false
	})
	add("category", r.Category())
	return found
}

// DisplayName returns the resource's name in the first of some languages, such as "zh-TW", in which it has one, or else its own.
func (r *Result) DisplayName(languages []string) string {
	return meaning.DisplayName(r.record, languages)
}

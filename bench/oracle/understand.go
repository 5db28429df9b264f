package oracle

import (
	"cmp"
	"slices"

	"lbs/internal/layout/record"
	"lbs/internal/text/meaning"
)

// Understand reads a query's text as the search should, by answering the reader's
// questions with scans. Only the query's position, clock and IsOpen play a part.
func Understand(q Query, synonyms *meaning.Synonyms, catalogue []record.Record) *meaning.Reading {
	return meaning.Understand(q.Text, synonyms, Scanner{Query{Position: q.Position, Time: q.Time, IsOpen: q.IsOpen}, catalogue})
}

// Scanner is a meaning.Catalogue of some resources, as seen by the caller of a query.
type Scanner struct {
	Query     Query
	Resources []record.Record
}

type scanned struct {
	Match
	resource record.Record
}

func (s Scanner) scan(reading *meaning.Reading) (matches []scanned) {
	q := s.Query
	q.Reading = reading
	if !reading.OpenNow {
		q.IsOpen = nil
	}
	judge, _ := New(q) // A reading is never refused.
	for _, r := range s.Resources {
		if m, ok := judge.Match(r); ok {
			matches = append(matches, scanned{m, r})
		}
	}
	return matches
}

// First implements meaning.Catalogue.
func (s Scanner) First(reading *meaning.Reading, count int) (found []meaning.Found) {
	matches := s.scan(reading)
	slices.SortFunc(matches, func(a, b scanned) int {
		return cmp.Or(cmp.Compare(a.Cost, b.Cost), slices.Compare(a.resource.ID(), b.resource.ID()))
	})
	for _, m := range matches[:min(count, len(matches))] {
		found = append(found, meaning.Found{Record: m.resource, Distance: m.Distance})
	}
	return found
}

// Presence implements meaning.Catalogue.
func (s Scanner) Presence(reading *meaning.Reading, within float64) meaning.Presence {
	switch matches := s.scan(reading); {
	case slices.ContainsFunc(matches, func(m scanned) bool { return m.Distance <= within }):
		return meaning.Nearby
	case len(matches) > 0:
		return meaning.FarAway
	}
	return meaning.Absent
}

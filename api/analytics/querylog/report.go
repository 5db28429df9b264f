// Package querylog keeps what each request was answered, joins it to what
// people then did, and reports the rates. docs/reports.md describes it.
package querylog

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"lbs/internal/base/wire"
	"lbs/internal/people/queryentry"
)

// Line is a group's figures. Each rate is a share of its requests.
type Line struct {
	Group
	Requests                  int64
	Empty, Clicked, Converted Rate
	// People counts the distinct ids that asked.
	People  int64
	Revenue float64
	// MeanClickRank counts from 1. It is 0 if no click's rank is known.
	MeanClickRank float64
	Promoted      Promoted
}

// Promoted is the part of a line that came of promoted results.
type Promoted struct {
	// Requests showed any. In Clicked of them one was clicked, and in Converted one was ordered.
	Requests, Clicked, Converted float64
	Revenue                      float64
}

// Report is the figures of a span of time.
type Report struct {
	Lines []Line
	// Variants has one for each that answered, over the whole span.
	Variants []Comparison
	Warnings []string
}

// Report has days in from's zone. Groups that keep returns the same for are added together.
func (l *Log) Report(ctx context.Context, from, until time.Time, keep func(Group) Group) (Report, error) {
	total, byVariant := newTally(groupsInReport, peopleInReport), newTally(groupsInReport, peopleInReport)
	err := l.eachPeriod(ctx, from, until, func(p period, mark string) error {
		t, err := l.tally(ctx, p, mark)
		if err != nil {
			return err
		}
		day := p.start().In(from.Location()).Format(time.DateOnly)
		total.include(t, func(g Group) Group {
			g.Day = day
			return keep(g)
		})
		byVariant.include(t, func(g Group) Group { return Group{Variant: g.Variant} })
		return nil
	})
	if err != nil {
		return Report{}, err
	}
	arms, err := l.arms(ctx)
	delete(byVariant.groups, Group{})
	return Report{Lines: total.lines(), Variants: compare(byVariant, arms), Warnings: lopsided(byVariant, arms)}, err
}

func (t *tally) lines() (lines []Line) {
	for _, g := range slices.SortedFunc(maps.Keys(t.groups), compareGroups) {
		f := t.groups[g]
		lines = append(lines, Line{
			Group: g, Requests: int64(f.sum(countRequests)), People: t.people(f), Revenue: f.sum(sumRevenue),
			Empty: f.rate(countEmpty), Clicked: f.rate(countClicked), Converted: f.rate(countConverted),
			MeanClickRank: f.sum(sumRanks) / max(1, f.sum(countRanked)),
			Promoted: Promoted{
				Requests: f.sum(countPromoted), Clicked: f.sum(countPromotedClicked),
				Converted: f.sum(countPromotedConverted), Revenue: f.sum(sumPromotedRevenue),
			},
		})
	}
	return lines
}

func compareGroups(a, b Group) int {
	return cmp.Or(cmp.Compare(a.Day, b.Day), cmp.Compare(a.Sort, b.Sort), cmp.Compare(a.Category, b.Category), cmp.Compare(a.Variant, b.Variant))
}

type (
	// ID is a request's.
	ID = queryentry.ID
	// Entry is one request.
	Entry = queryentry.Entry
)

// Cohorts is how many groups people are hashed into.
const Cohorts = queryentry.Cohorts

// NewID returns an id for a request that is answered now.
func NewID() ID { return queryentry.NewID() }

// period counts quarters of an hour since 1970. Every zone's day begins with one.
type period uint32

const (
	periodLength  = 15 * time.Minute
	periodsPerDay = period(24 * time.Hour / periodLength)
)

func periodAt(millis int64) period { return period(max(millis, 0) / periodLength.Milliseconds()) }

func (p period) start() time.Time { return time.UnixMilli(int64(p) * periodLength.Milliseconds()) }

// check returns the period of a sound segment.
func check(segment []byte) (p period, err error) {
	first := true
	err = queryentry.Each(segment, func(e *Entry, _ [][]byte) error {
		if first {
			p, first = periodAt(e.ID.Millis()), false
		} else if periodAt(e.ID.Millis()) != p {
			return wire.ErrCorrupt
		}
		return nil
	})
	return p, err
}

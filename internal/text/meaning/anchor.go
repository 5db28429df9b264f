package meaning

import (
	"cmp"
	"slices"

	"lbs/internal/text/traits"
)

func anchorAt(f Found) *Anchor {
	return &Anchor{ID: string(f.Record.ID()), Position: f.Record.Position(), Record: f.Record, distance: f.Distance}
}

// wholeAnchor returns the place that a span is the whole name of, or nil. It is one that is near, famous or a town, unless any will do.
func (u *reader) wholeAnchor(s span, anywhere bool) *Anchor {
	cores := u.cores(s, beforeName, afterName)
	for _, core := range cores[:min(len(cores), maxCores)] {
		bearers := slices.DeleteFunc(slices.Clone(u.bearers(core)), func(f Found) bool {
			return !anywhere && f.Distance > Near && traits.Reach(f.Record) == 1 && !traits.IsTown(f.Record)
		})
		if len(bearers) > 0 {
			return anchorAt(likeliestOf(bearers, append(u.withSynonyms(core), u.text(core))))
		}
	}
	return u.romanisedCity(u.bare(s))
}

// likeliestOf returns the nearest branch of a chain. Otherwise it prefers a town or a famous place, and a name with nothing added.
func likeliestOf(bearers []Found, names []string) Found {
	_, isChain := chainOf(bearers)
	cost := func(f Found) float64 {
		reach := traits.Reach(f.Record)
		metres := traits.Shortened(f.Distance, reach)
		if isChain || traits.IsTown(f.Record) {
			return metres
		}
		isIdentical := func(name string) bool { return traits.LikenessOf(f.Record, traits.KeyOfName(name)) == traits.Identical }
		if !slices.ContainsFunc(names, isIdentical) {
			metres += Namesake
		}
		if reach == 1 {
			metres += Namesake
		}
		return metres
	}
	return slices.MinFunc(bearers, func(a, b Found) int { return cmp.Compare(cost(a), cost(b)) })
}

// maxCityCharacters is the length of 乌鲁木齐.
const maxCityCharacters = 4

// romanised returns the ways in which a gazetteer may spell a span, if that could be a Chinese city.
func (q *query) romanised(s span) []string {
	if s.len() > 0 && q.folded(span{s.end - 1, s.end})[0] == '市' {
		s.end--
	}
	if s.len() < 2 || s.len() > maxCityCharacters {
		return nil
	}
	return q.tokens.Pinyin(s.first, s.end)
}

// romanisedCity returns the famous town that a gazetteer has as Hangzhou for 杭州, or nil.
func (u *reader) romanisedCity(s span) *Anchor {
	probe := &Reading{Famous: true}
	probe.addEach(u.romanised(s), Sense{As: asFamous})
	if len(probe.Senses) == 0 {
		return nil
	}
	for _, f := range u.first(probe, sampled) {
		if traits.IsTown(f.Record) && traits.Reach(f.Record) >= cityReach {
			return anchorAt(f)
		}
	}
	return nil
}

// cityReach is that of 500,000 people. Some smaller town is spelled like almost any two characters.
const cityReach = 2400

// looseAnchor returns the best match of a span if that is near, or nil. The span may be a kind, as in "hotels near the airport".
func (u *reader) looseAnchor(s span) *Anchor {
	var r *Reading
	if subject := u.subjectOf(s); subject != nil {
		r = u.subject(subject)
	} else if bare := u.bare(s); bare.len() > 0 {
		r = u.name(bare)
	} else {
		return nil
	}
	if found := u.first(r, 1); len(found) > 0 && found[0].Distance <= Near {
		return anchorAt(found[0])
	}
	return nil
}

// anchor returns the place that someone has asked to be near, or nil.
func (u *reader) anchor(s span) *Anchor {
	isSubject := u.subjectOf(s) != nil
	if isSubject {
		if a := u.looseAnchor(s); a != nil {
			return a
		}
	}
	if a := u.wholeAnchor(s, false); a != nil {
		return a
	}
	if !isSubject {
		if a := u.looseAnchor(s); a != nil {
			return a
		}
	}
	if a := u.wholeAnchor(s, true); a != nil {
		return a
	}
	// 上海人民广场 may be stored without its city.
	for _, part := range u.shortenings(u.bare(s)) {
		if u.isNameNear(part) {
			return u.wholeAnchor(part, false)
		}
	}
	return nil
}

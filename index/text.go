package index

import (
	"lbs/index/internal/match"
	"lbs/index/resource"
	"lbs/internal/text/words"
)

// MaxTextLength is the most characters that a query's Text may have.
const MaxTextLength = words.MaxLength

// addText adds the search box's condition. It is the dearest, so it comes last.
func (ix *Index) addText(q *Query, m *match.Match) error {
	if q.Text == "" {
		return nil
	}
	query, err := words.Parse(q.Text)
	if err != nil {
		return resource.Invalid("q", "%v", err)
	}
	if query == nil {
		return nil
	}
	// A change of the settings waits for the refresh that indexes it.
	m.AddText(q.Text, query, words.Attributes{Extra: ix.catalogue.Current().Reader.Searched})
	return nil
}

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
	s := ix.current.Load()
	if err := s.require("the search box"); err != nil {
		return err
	}
	// A change of the settings waits for the refresh that indexes it.
	m.AddText(q.Text, query, words.Attributes{Extra: s.reader.Searched})
	return nil
}

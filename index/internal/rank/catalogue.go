package rank

import (
	"lbs/index/internal/live"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/quality"
	"lbs/internal/people/ranking"
)

// Catalogue is a snapshot as package people reads it.
type Catalogue struct{ *live.Snapshot }

// Quality returns the generation's constants.
func (c Catalogue) Quality() quality.Constants { return c.Reader.Quality }

// PrivateAttributes returns those of the settings.
func (c Catalogue) PrivateAttributes() []string { return c.Settings().PrivateAttributes }

// categoryNames finds the categories of one generation by their hashes.
type categoryNames struct {
	generation uint32
	names      map[ranking.Category]string
}

func (r *Ranker) categoryName(s *live.Snapshot, category ranking.Category) (name string, exists bool) {
	known := r.categories.Load()
	if known == nil || known.generation != s.Reader.ID {
		known = &categoryNames{s.Reader.ID, map[ranking.Category]string{}}
		for _, tiling := range s.Reader.Tilings {
			if tiling.Name != generation.All {
				known.names[ranking.CategoryOf(tiling.Name)] = tiling.Name
			}
		}
		r.categories.Store(known)
	}
	name, exists = known.names[category]
	return name, exists
}

package index

import (
	"context"

	"lbs/index/resource"
	"lbs/internal/layout/settingfile"
	"lbs/internal/text/meaning"
)

const synonymsFile = "synonyms"

func parseSynonyms(file []byte) (*meaning.Synonyms, error) {
	return meaning.ParseSynonyms(string(file))
}

// SetSynonyms replaces the operator's synonyms with those of a file, in which each line has
// terms that mean the same, with commas between them. Every other index sees them within a second.
func (ix *Index) SetSynonyms(ctx context.Context, file string) error {
	if _, err := meaning.ParseSynonyms(file); err != nil {
		return resource.Invalid("synonyms", "%v", err)
	}
	if err := settingfile.Replace(ctx, ix.store, synonymsFile, []byte(file)); err != nil {
		return err
	}
	return ix.Sync(ctx)
}

// Synonyms returns the file that was last set.
func (ix *Index) Synonyms(ctx context.Context) (string, error) {
	synonyms, err := ix.synonyms.Get(ctx, ix.store, ix.catalogue.Current().Settings())
	if err != nil {
		return "", err
	}
	return synonyms.File(), nil
}

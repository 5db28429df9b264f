package check

import (
	"context"
	"errors"

	"lbs/index/store"
	"lbs/internal/people/derived"
	"lbs/internal/people/journal"
)

// checkJournal decodes every event and tag, and what governs them.
func checkJournal(ctx context.Context, s store.Store) error {
	j := journal.New(s)
	_, settingsErr := j.Settings(ctx)
	_, cutsErr := j.Cuts(ctx)
	return errors.Join(settingsErr, cutsErr, j.EachEntry(ctx, func(*journal.Entry) error { return nil }))
}

// checkPeople decodes what a refresh has learned from them.
func checkPeople(ctx context.Context, s store.Store, encodedSummary []byte) error {
	summary, err := derived.ParseSummary(encodedSummary)
	if err != nil || summary.Run == 0 {
		return err
	}
	r := derived.NewReader(s, summary)
	directory, err := r.Directory(ctx)
	if err != nil {
		return err
	}
	for page := range directory.Pages {
		if _, err := r.Places(ctx, directory.Regions, page); err != nil {
			return err
		}
	}
	for region := range directory.Regions {
		if err := r.EachExcerpt(ctx, region, 0, derived.Cohorts, func(derived.Person, *derived.Excerpt) error { return nil }); err != nil {
			return err
		}
	}
	return errors.Join(
		r.CheckOwners(ctx),
		r.EachIdentity(ctx, func(*derived.Identity) error { return nil }),
		r.EachTrail(ctx, func(*derived.Trail) error { return nil }),
	)
}

package refresh

import (
	"lbs/refresh/internal/build"
	"lbs/refresh/internal/places"
)

// Lookalikes says how the rows of a new source compare with the stored places.
type Lookalikes = places.Lookalikes

// JoinedSource counts a source's records, and those of them that are joined to others.
type JoinedSource = places.JoinedSource

// Counts says how many resources were Added, Updated and Removed, and what became of an import's rows.
type Counts = build.Counts

// Report says what a refresh or an import did.
type Report struct {
	// Generation is the current one. Published is false if there was nothing to change.
	Generation uint32
	Published  bool
	Resources  int
	// Import is the number by which Undo knows this import, or 0 if it changed nothing.
	Import int
	// Changes is how many live changes were absorbed.
	Changes int
	// Rows is how many an import had, of resources or of nights.
	Rows int
	Counts
	// MovedFar of the updated resources moved by over 250 m. Wrecked says what the
	// guard saw, if anything, as in `2 of 90 stored resources: 2 removed ("h1")`.
	MovedFar int
	Wrecked  string
	// Refusal is the error that a dry run would have had, were it real.
	Refusal string
	// PastNights of a calendar's Rows had passed, and were left out.
	PastNights int
	// ChangedNights are new or differ, and RemovedNights went with their resources or were undone.
	ChangedNights, RemovedNights int
	// Tiles and Shortlists count those rewritten.
	Tiles, Shortlists int
	// Lookalikes is nil unless an import is of a new source, and has some.
	Lookalikes *Lookalikes
	// JoinedSources is set if every place was joined afresh.
	JoinedSources []JoinedSource
	// People is nil unless the refresh learned from events or tags.
	People *PeopleReport

	// regrouped is true if a place that people have chosen has other records now.
	regrouped bool
}

// PeopleReport says what a refresh made of all the events and tags.
type PeopleReport struct {
	Events, Tags, People, Sessions int
	// Bots are kept out of training, and SharedIDs touch too many accounts to link any.
	Bots, SharedIDs int
	// Unplaced events name a resource that is not in the catalogue.
	Unplaced int
	// Examples is how many choices training had, and Fitted whether it beat the default weights.
	Examples int
	Fitted   bool
	// Incremental says that the refresh worked only on the people and places that were touched. The counts are still of all.
	Incremental bool
}

// include adds what the stages counted.
func (r *Report) include(built *build.Result) {
	r.Counts = built.Counts
	r.ChangedNights, r.RemovedNights = built.ChangedNights, built.RemovedNights
	r.MovedFar, r.Wrecked = built.Wrecks.Moved.Count, built.Wrecks.String()
	r.Tiles, r.Shortlists = built.Tiles, built.Shortlists
	r.Lookalikes, r.JoinedSources = built.Lookalikes, built.JoinedSources
	if built.Refusal != nil {
		r.Refusal = built.Refusal.Error()
	}
}

// conceal takes out all that would confirm a guess at a hidden attribute. A row
// that repeats the stored value changes nothing, so it has no number in the history;
// a later import's report must not show that either.
func (r *Report) conceal(guessed, dryRun bool) {
	if guessed {
		r.Updated += r.Unchanged
		r.Unchanged, r.Overtaken = 0, 0
	}
	r.Published = !dryRun && r.Added+r.Updated+r.Removed+r.ChangedNights > 0
	r.Generation, r.Import, r.Changes, r.Tiles, r.Shortlists = 0, 0, 0, 0, 0
	r.People = nil
}

package refresh

import (
	"context"
	"fmt"

	"lbs/index/resource"
	"lbs/index/store"
	"lbs/internal/layout/calendar"
	"lbs/refresh/internal/build"
)

// NightRow is a night to import, and where errors should say that it came from.
type NightRow struct {
	Night resource.Night
	File  string
	Line  int
}

// NightSource passes each row to add, and returns add's error if there is one.
type NightSource func(add func(NightRow) error) error

// ImportCalendar sets any number of nights, in order, and leaves the others
// alone. Like Import it bypasses the change log, takes effect whole or not at
// all, and gives way to a live write made after it began. It can be undone.
//
// A night of an unknown resource fails it, unless SkipConflicts is set.
func ImportCalendar(ctx context.Context, s store.Store, source NightSource, options ImportOptions) (Report, error) {
	if options.Replace {
		return Report{}, resource.Invalid("replace", "is not for calendars; give a night 0 units to take it off sale")
	}
	if err := EnsureFormat(ctx, s, options.Options); err != nil {
		return Report{}, err
	}
	defer collectGarbage(ctx, s, options.Options)
	options.CatalogueOnly = true
	return stageAndPublish(ctx, s, options.Options, options.how(), func(stager *build.Stager) error {
		horizon := calendar.Horizon()
		return source(func(row NightRow) error {
			if err := row.Night.Validate(); err != nil {
				return fmt.Errorf("%s: %w", build.Origin(row.File, row.Line), err)
			}
			return stager.AddNight(ctx, &row.Night, horizon, row.File, row.Line)
		})
	})
}

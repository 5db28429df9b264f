package people

import (
	"context"
	"time"

	"lbs/index/event"
	"lbs/internal/people/derived"
)

// Session is a run of one person's events: those with no long pause between them, or those of one day.
type Session struct {
	Person     derived.PersonID
	UserIDs    []string
	Start, End time.Time
	// Pages has each event's page, or else its resource. An event with neither adds none.
	Pages []string
}

// EachSession calls visit with the sessions of the person who has an id, or of
// everyone if its value is empty. With a zone, it gives whole days there instead.
func (v *Census) EachSession(ctx context.Context, id event.ID, days *time.Location, visit func(*Session) error) error {
	if id.Value != "" {
		person, _, err := v.find(ctx, id)
		if err != nil {
			return err
		}
		trail, err := person.Trail(ctx)
		if err != nil || trail == nil {
			return err
		}
		return cut(trail, days, visit)
	}
	gone, err := v.erasedPeople(ctx)
	if err != nil {
		return err
	}
	return v.rows.EachTrail(ctx, func(trail *derived.Trail) error {
		if gone[trail.Person] {
			return nil
		}
		return cut(trail, days, visit)
	})
}

func cut(trail *derived.Trail, days *time.Location, visit func(*Session) error) error {
	opens := func(step, before derived.Step) bool {
		if days == nil {
			return step.Opens
		}
		now, then := step.Time.In(days), before.Time.In(days)
		return now.YearDay() != then.YearDay() || now.Year() != then.Year()
	}
	for steps := trail.Steps; len(steps) > 0; {
		n := 1
		for n < len(steps) && !opens(steps[n], steps[n-1]) {
			n++
		}
		session := Session{Person: trail.Person, UserIDs: trail.UserIDs, Start: steps[0].Time, End: steps[n-1].Time}
		for _, step := range steps[:n] {
			if step.Page != "" {
				session.Pages = append(session.Pages, step.Page)
			}
		}
		if err := visit(&session); err != nil {
			return err
		}
		steps = steps[n:]
	}
	return nil
}

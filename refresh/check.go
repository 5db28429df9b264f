package refresh

import (
	"context"
	"errors"

	"lbs/index/store"
	"lbs/refresh/internal/check"
)

// CheckReport says what Check read, and what it found wrong.
type CheckReport = check.Report

// checkTries is how often Check starts again on a store that keeps changing generation.
const checkTries = 3

// Check reads every row of a store, and tests the current generation's rows
// against each other. It writes nothing, and the store may be in use. Damage
// is in the report; an error means that the check itself could not be done.
func Check(ctx context.Context, s store.Store) (CheckReport, error) {
	if local, ok := s.(store.Local); ok {
		snapshot := local.Snapshot()
		report, err := check.Store(ctx, snapshot)
		return report, errors.Join(err, snapshot.Close())
	}
	for try := 1; ; try++ {
		report, err := check.Store(ctx, s)
		if !errors.Is(err, check.ErrOvertaken) || try == checkTries {
			return report, err
		}
	}
}

package service

import (
	"context"
	"errors"
	"fmt"

	"lbs/api/analytics/experiment"
	"lbs/api/analytics/querylog"
	"lbs/api/lbsv1"
	"lbs/grid"
	"lbs/index"
	"lbs/index/resource"
)

// inVariant calls answer with a request as its user's variant changes it, and returns the variant's name.
// If the change makes the request fail, it is answered as it came. It still counts for the
// variant, as it would have for the control, so that the two are compared on the same requests.
func (l *QueryLog) inVariant(request *lbsv1.NearbyRequest, answer func(*experiment.Variant) error) (string, error) {
	sort, filter := request.Sort, request.Filter
	variant := l.experiment.Apply(request)
	err := answer(&variant)
	if err == nil || request.Sort == sort && request.Filter == filter {
		return variant.Name, err
	}
	if _, bad := errors.AsType[*resource.FieldError](err); bad || errors.Is(err, index.ErrTooMuchWork) {
		request.Sort, request.Filter = sort, filter
		err = answer(new(experiment.Variant))
	}
	return variant.Name, err
}

// saveArms tells reports which variant is the control, and what share of the users each has.
func (l *QueryLog) saveArms(ctx context.Context) error {
	e := l.experiment
	if e == nil {
		return nil
	}
	arms := map[string]querylog.Arm{}
	for i := range e.Variants {
		arms[e.Variants[i].Name] = querylog.Arm{Experiment: e.Name, Control: e.Control(), Share: e.Share(i)}
	}
	return l.stored.SaveArms(ctx, arms)
}

// CheckVariants finds a bad filter now, and not in the requests of a share of the users.
func (l *QueryLog) CheckVariants(ctx context.Context, ix *index.Index) error {
	if l.experiment == nil {
		return nil
	}
	for _, v := range l.experiment.Variants {
		_, err := ix.Nearby(ctx, index.Query{Position: grid.MustPoint(0, 0), RadiusM: new(0.0), Filter: v.Filter, DistanceWeight: v.DistanceWeight})
		if _, bad := errors.AsType[*resource.FieldError](err); bad {
			return fmt.Errorf("variant %q: %w", v.Name, err)
		}
	}
	return nil
}

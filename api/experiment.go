package api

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
func (s *Server) inVariant(request *lbsv1.NearbyRequest, answer func(*experiment.Variant) error) (string, error) {
	sort, filter := request.Sort, request.Filter
	variant := s.config.Streams.Experiment.Apply(request)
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

// startLogging readies the store for this server's entries in the query log.
func (s *Server) startLogging(ctx context.Context) error {
	if e := s.config.Streams.Experiment; e != nil {
		arms := map[string]querylog.Arm{}
		for i := range e.Variants {
			arms[e.Variants[i].Name] = querylog.Arm{Experiment: e.Name, Control: e.Control(), Share: e.Share(i)}
		}
		if err := s.streams.log.SaveArms(ctx, arms); err != nil {
			return err
		}
	}
	return s.streams.log.NameAskers(ctx)
}

// checkVariants finds a bad filter now, and not in the requests of a share of the users.
func (s *Server) checkVariants(ctx context.Context) error {
	if s.config.Streams.Experiment == nil {
		return nil
	}
	for _, v := range s.config.Streams.Experiment.Variants {
		_, err := s.index.Nearby(ctx, index.Query{Position: grid.MustPoint(0, 0), RadiusM: new(0.0), Filter: v.Filter, DistanceWeight: v.DistanceWeight})
		if _, bad := errors.AsType[*resource.FieldError](err); bad {
			return fmt.Errorf("variant %q: %w", v.Name, err)
		}
	}
	return nil
}

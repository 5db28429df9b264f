package rank

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"google.golang.org/grpc"

	"lbs/api"
	"lbs/api/client"
	"lbs/api/convert"
	"lbs/api/lbsv1"
	"lbs/index/event"
	"lbs/index/store/pebblestore"
	"lbs/refresh"
)

// serve trains a new store, and returns the targets' ranks in each setting.
//
// Without a refresh an event reaches only its own user. So the trials run in
// rounds, each with at most one trial of a user, on a new copy of the store.
func serve(ctx context.Context, d *data, disguise disguise, steps int, settings []string) (_ map[string]ranks, err error) {
	temporary, err := os.MkdirTemp("", "lbs-rank-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(temporary)) }()
	trained, copied := filepath.Join(temporary, "trained"), filepath.Join(temporary, "round")
	if err := withServer(ctx, trained, func(conn grpc.ClientConnInterface) error { return train(ctx, conn, d, disguise, steps) }); err != nil {
		return nil, err
	}
	var rounds [][]trial
	trialsOf := map[string]int{}
	for _, t := range d.trials {
		round := trialsOf[t.target.UserID]
		trialsOf[t.target.UserID]++
		if round == len(rounds) {
			rounds = append(rounds, nil)
		}
		rounds[round] = append(rounds[round], t)
	}
	e := examiner{d, disguise, settings, map[string]ranks{}}
	for _, round := range rounds {
		if err := errors.Join(os.RemoveAll(copied), os.CopyFS(copied, os.DirFS(trained))); err != nil {
			return nil, err
		}
		if err := withServer(ctx, copied, func(conn grpc.ClientConnInterface) error { return e.examine(ctx, conn, round) }); err != nil {
			return nil, err
		}
	}
	return e.found, nil
}

func withServer(ctx context.Context, dir string, use func(grpc.ClientConnInterface) error) (err error) {
	s, err := pebblestore.Open(dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	server, err := api.New(ctx, s, api.Config{})
	if err != nil {
		return err
	}
	return errors.Join(use(server.Conn()), server.Close())
}

// train imports the events in order of time, with a refresh after each of so many steps.
func train(ctx context.Context, conn grpc.ClientConnInterface, d *data, disguise disguise, steps int) error {
	if _, err := client.Import(ctx, conn, refresh.Resources(slices.Values(d.resources)), new(lbsv1.ImportOptions)); err != nil {
		return err
	}
	events := disguise.links(d.train)
	for _, e := range d.train {
		events = append(events, disguise.apply(e))
	}
	slices.SortStableFunc(events, func(a, b event.Event) int { return a.Time.Compare(b.Time) })
	for step := range steps {
		if err := learn(ctx, conn, events[step*len(events)/steps:(step+1)*len(events)/steps]); err != nil {
			return err
		}
	}
	return nil
}

func learn(ctx context.Context, conn grpc.ClientConnInterface, events []event.Event) error {
	_, err := client.ImportEvents(ctx, conn, func(sink client.EventSink) error {
		for i := range events {
			if err := sink.AddEvent(&events[i]); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil {
		_, err = lbsv1.NewCatalogueClient(conn).Refresh(ctx, new(lbsv1.RefreshRequest))
	}
	return err
}

type examiner struct {
	data     *data
	disguise disguise
	settings []string
	found    map[string]ranks
}

func (e *examiner) examine(ctx context.Context, conn grpc.ClientConnInterface, round []trial) error {
	for _, t := range round {
		posted := new(lbsv1.RecordEventsRequest)
		for _, known := range t.known {
			posted.Events = append(posted.Events, convert.EventMessage(new(e.disguise.apply(known))))
		}
		if _, err := lbsv1.NewPeopleClient(conn).RecordEvents(ctx, posted); err != nil {
			return err
		}
		for _, setting := range e.settings {
			if setting == firstVisits && !t.first {
				continue
			}
			at, clock := e.data.byID[t.previous().ResourceID].Position, t.previous().Time
			if setting == live {
				clock = t.target.Time
			}
			response, err := lbsv1.NewSearchClient(conn).Nearby(ctx, &lbsv1.NearbyRequest{
				Lat: new(at.Lat()), Lon: new(at.Lon()), K: depth, Sort: lbsv1.Sort_PERSONAL, Time: convert.Timestamp(clock),
				UserId: e.disguise.apply(*t.previous()).UserID, ExcludeVisited: setting == firstVisits,
			})
			if err != nil {
				return err
			}
			rank := 1 + slices.IndexFunc(response.Results, func(r *lbsv1.Result) bool { return r.Resource.Id == t.target.ResourceID })
			e.found[setting] = append(e.found[setting], rank)
		}
	}
	return nil
}

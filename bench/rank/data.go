package rank

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"lbs/index/event"
	"lbs/index/resource"
	"lbs/refresh/exchange/input"
)

// data is a folder of check-ins, split by time.
type data struct {
	resources []resource.Resource
	byID      map[string]*resource.Resource
	train     []event.Event
	// held is the split, and between what lies between train and it: for the test split, any validation file.
	held, between []event.Event
	// trajectories are by user, and then by time.
	trajectories []trajectory
}

// trajectory is a run of check-ins whose last is to be guessed from the others.
type trajectory struct {
	known  []event.Event
	target event.Event
	// first is true if the user has never been to the target.
	first bool
}

func (t *trajectory) previous() *event.Event { return &t.known[len(t.known)-1] }

func readAll[T any](reader *input.Reader[T]) (values []T, _ error) {
	for row, err := range reader.All() {
		if err != nil {
			return nil, err
		}
		values = append(values, row.Value)
	}
	return values, nil
}

func load(dir, split string) (d *data, err error) {
	file := func(name string) []string { return []string{filepath.Join(dir, name+".csv")} }
	d = &data{byID: map[string]*resource.Resource{}}
	if d.resources, err = readAll(input.Resources(file("resources"), input.Options{})); err != nil {
		return nil, err
	}
	for i := range d.resources {
		d.byID[d.resources[i].ID] = &d.resources[i]
	}
	if d.train, err = readAll(input.Events(file("train"), input.Options{})); err != nil {
		return nil, err
	}
	// The trajectory is read as a session id, and then taken off again.
	held, err := readAll(input.Events(file(split), input.Options{Map: map[string]string{"session_id": "trajectory"}}))
	if err != nil {
		return nil, err
	}
	for _, e := range held {
		e.SessionID = ""
		d.held = append(d.held, e)
	}
	if _, err := os.Stat(file("validation")[0]); err == nil && split == "test" {
		if d.between, err = readAll(input.Events(file("validation"), input.Options{})); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(held, func(a, b event.Event) int {
		return cmp.Or(cmp.Compare(a.UserID, b.UserID), cmp.Compare(a.SessionID, b.SessionID), a.Time.Compare(b.Time))
	})
	been := map[[2]string]bool{}
	for _, e := range d.train {
		been[[2]string{e.UserID, e.ResourceID}] = true
	}
	for len(held) > 0 {
		n, name := 0, held[0].SessionID
		for ; n < len(held) && held[n].SessionID == name && held[n].UserID == held[0].UserID; n++ {
			held[n].SessionID = ""
			if d.byID[held[n].ResourceID] == nil {
				return nil, fmt.Errorf("%s: resource %q is not in resources.csv", file(split)[0], held[n].ResourceID)
			}
		}
		if n > 1 {
			t := trajectory{known: held[:n-1], target: held[n-1]}
			t.first = !been[[2]string{t.target.UserID, t.target.ResourceID}] &&
				!slices.ContainsFunc(t.known, func(e event.Event) bool { return e.ResourceID == t.target.ResourceID })
			d.trajectories = append(d.trajectories, t)
		}
		held = held[n:]
	}
	if len(d.trajectories) == 0 {
		return nil, fmt.Errorf("%s has no trajectory of two or more check-ins", file(split)[0])
	}
	return d, nil
}

package live

import (
	"slices"
	"testing"

	"lbs/grid"
	"lbs/index/resource"
)

// latitudes passes on where each batch of changes was, and is interested only in the north.
type latitudes chan []int

func (l latitudes) TouchedBy(changes []Change) bool {
	var degrees []int
	for _, change := range changes {
		degrees = append(degrees, int(change.Place.Lat()))
	}
	l <- degrees
	return slices.Max(degrees) > 0
}

func TestAWatcherHearsOfBothEndsOfAMove(t *testing.T) {
	c := open(t, memory(t))
	moveTo := func(lat float64) {
		must(t, c.Write(t.Context(), put(resource.Resource{ID: "van", Position: grid.MustPoint(lat, 0)})))
	}
	watcher, heard := c.Watch(), make(latitudes, 1)
	defer watcher.Close()
	watcher.Narrow(heard)
	for _, step := range []struct {
		lat  float64
		want []int
	}{{-10.5, []int{-10}}, {-20.5, []int{-20, -10}}, {30.5, []int{-20, 30}}} {
		if len(watcher.Woken()) > 0 {
			t.Error("a change in the south woke it")
		}
		moveTo(step.lat)
		if got := <-heard; !slices.Equal(got, step.want) {
			t.Errorf("heard of %v, want %v", got, step.want)
		}
	}
	<-watcher.Woken()
}

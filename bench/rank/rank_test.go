package rank

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"lbs/internal/testkit/modeltest"
)

var must = modeltest.Must

// town writes synthetic check-ins, in which each user keeps to a few of 60 places.
// Each has three test trajectories of three check-ins.
func town(t *testing.T) (dir string) {
	const users, places = 12, 60
	random, began := rand.New(rand.NewPCG(1, 1)), time.Date(2024, 1, 1, 9, 0, 0, 0, time.UTC)
	files := map[string][]string{
		"resources": {"id,category,lat,lon"}, "train": {"user_id,resource_id,time"}, "test": {"user_id,resource_id,time,trajectory"},
	}
	for place := range places {
		files["resources"] = append(files["resources"], fmt.Sprintf("p%d,c%d,%.5f,%.5f", place, place%7, 10+random.Float64()/50, 20+random.Float64()/50))
	}
	for user := range users {
		own := random.Perm(places)[:8]
		checkIn := func(day, hour int) string {
			return fmt.Sprintf("u%d,p%d,%s", user, own[random.IntN(len(own))], began.Add(time.Duration(24*day+hour)*time.Hour).Format(time.RFC3339))
		}
		for day := range 24 {
			files["train"] = append(files["train"], checkIn(day, 0))
		}
		for i := range 9 {
			files["test"] = append(files["test"], fmt.Sprintf("%s,t%d", checkIn(30+i/3*2, i%3), i/3))
		}
	}
	dir = t.TempDir()
	for name, lines := range files {
		must(t, os.WriteFile(filepath.Join(dir, name+".csv"), []byte(strings.Join(lines, "\n")), 0o600))
	}
	return dir
}

func TestATrialKnowsNothingOfTheOthers(t *testing.T) {
	d, err := load(town(t), "test")
	must(t, err)
	all := d.trajectories
	ranksOf := func(some ...trajectory) (ranks []int) {
		d.trajectories = some
		trials, err := (&run{steps: 1, settings: []string{strict}}).guessAll(t.Context(), d)
		must(t, err)
		for _, trial := range trials {
			ranks = append(ranks, trial.Rank)
		}
		return ranks
	}
	// Ranks come by round, so the last belong to each user's last trajectory.
	var lasts []trajectory
	for three := range slices.Chunk(all, 3) {
		lasts = append(lasts, three[2])
	}
	together := ranksOf(all...)[len(all)-len(lasts):]
	if alone := slices.Concat(ranksOf(lasts[:6]...), ranksOf(lasts[6:]...)); !slices.Equal(together, alone) || slices.Contains(alone, 0) {
		t.Errorf("the ranks are %v among other trajectories, and %v without them", together, alone)
	}
}

func TestMergingWinsBackWhatSplittingLoses(t *testing.T) {
	scores, _, err := Run(t.Context(), Options{Dir: town(t), Aliases: 6})
	must(t, err)
	of := func(ranker string) Score {
		return scores[slices.IndexFunc(scores, func(s Score) bool { return strings.HasSuffix(s.Ranker, ranker) && s.Setting == strict })]
	}
	if !slices.ContainsFunc(scores, func(s Score) bool { return s.Setting == discovery && s.Ranker == "lbs personal" && s.Targets > 0 }) {
		t.Errorf("no first visit was replayed: %+v", scores)
	}
	whole, unlinked, merged := of("personal"), of("unlinked"), of("merged")
	if whole.Targets != 36 || whole.Acc10 <= of("nearest").Acc10 || unlinked.Acc10 >= whole.Acc10 || math.Abs(merged.Acc10-whole.Acc10) > 1e-9 {
		t.Errorf("scores: %+v", scores)
	}
}

package querylog

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"lbs/index/store"
	"lbs/internal/base/wire"
)

// Arm is what a report must know of a variant. The store keeps it, so that a
// report needs no experiment's file, and still works when the experiment is over.
type Arm struct {
	Experiment string `json:"experiment"`
	// Control is the variant that this one is compared with.
	Control string `json:"control"`
	// Share is that of the experiment's people which it should get.
	Share float64 `json:"share"`
}

const armPrefix = "variant:"

// SaveArms stores the arms of some variants, by name. It refuses a name under
// which the log still has another experiment's requests, since reports would add the two up.
func (l *Log) SaveArms(ctx context.Context, arms map[string]Arm) error {
	if err := l.checkNamesAreFree(ctx, arms); err != nil {
		return err
	}
	row := store.Row{Key: settingsRow}
	for name, arm := range arms {
		value, err := json.Marshal(arm)
		if err != nil {
			return err
		}
		row.Columns = append(row.Columns, store.Column{Name: armPrefix + name, Value: value})
	}
	return l.store.Put(ctx, store.Meta, row)
}

// longestReport is how far back checkNamesAreFree looks.
const longestReport = 366 * 24 * time.Hour

func (l *Log) checkNamesAreFree(ctx context.Context, arms map[string]Arm) error {
	taken, err := l.arms(ctx)
	maps.DeleteFunc(taken, func(name string, stored Arm) bool {
		wanted, isWanted := arms[name]
		return !isWanted || wanted.Experiment == stored.Experiment
	})
	if err != nil || len(taken) == 0 {
		return err
	}
	now := time.Now()
	report, err := l.Report(ctx, now.Add(-longestReport), now.Add(periodLength), func(g Group) Group { return Group{Variant: g.Variant} })
	for _, line := range report.Lines {
		if earlier, isTaken := taken[line.Variant]; isTaken {
			return fmt.Errorf("the query log still has requests of the variant %q from the experiment %q; give this one another name", line.Variant, earlier.Experiment)
		}
	}
	return err
}

func (l *Log) arms(ctx context.Context) (map[string]Arm, error) {
	row, err := l.store.Get(ctx, store.Meta, settingsRow, store.Prefix(armPrefix))
	arms := map[string]Arm{}
	for _, column := range row.Columns {
		var arm Arm
		if err := json.Unmarshal(column.Value, &arm); err != nil {
			return nil, fmt.Errorf("%s: %w: %w", column.Name, wire.ErrCorrupt, err)
		}
		arms[strings.TrimPrefix(column.Name, armPrefix)] = arm
	}
	return arms, err
}

// Comparison is a variant beside its control.
type Comparison struct {
	Line
	// Control is empty for the control itself, and if that is unknown or answered nothing.
	Control string
	// Each of these is nil if it cannot be told. Revenue is compared for each request.
	ClickLift, ConversionLift, RevenueLift *Lift
}

func compare(byVariant *tally, arms map[string]Arm) (comparisons []Comparison) {
	for _, line := range byVariant.lines() {
		c := Comparison{Line: line}
		name := arms[line.Variant].Control
		if control := byVariant.groups[Group{Variant: name}]; control != nil && name != line.Variant {
			variant := byVariant.groups[line.Group]
			c.Control = name
			c.ClickLift = variant.liftOver(&control.counts, countClicked)
			c.ConversionLift = variant.liftOver(&control.counts, countConverted)
			c.RevenueLift = variant.liftOver(&control.counts, sumRevenue)
		}
		comparisons = append(comparisons, c)
	}
	return comparisons
}

const (
	// By chance, a variant is this many standard deviations off its share less than once in 2,000 reports.
	lopsidedDeviations = 3.5
	// The normal distribution is no guide to fewer people than this.
	minExpected = 5
)

// lopsided warns of each variant whose share of the people is further off than chance explains.
func lopsided(byVariant *tally, arms map[string]Arm) (warnings []string) {
	sampled := func(name string) float64 {
		if f := byVariant.groups[Group{Variant: name}]; f != nil {
			return float64(len(f.people))
		}
		return 0
	}
	totals := map[string]float64{}
	for name, arm := range arms {
		totals[arm.Experiment] += sampled(name)
	}
	for _, name := range slices.Sorted(maps.Keys(arms)) {
		arm := arms[name]
		total := totals[arm.Experiment]
		expected := total * arm.Share
		if min(expected, total-expected) >= minExpected && math.Abs(sampled(name)-expected) > lopsidedDeviations*math.Sqrt(expected*(1-arm.Share)) {
			warnings = append(warnings, fmt.Sprintf(
				"the split is lopsided: variant %q has %.1f%% of the people, and should have %.1f%%; if its weight has not changed, some requests are being lost",
				name, 100*sampled(name)/total, 100*arm.Share))
		}
	}
	return warnings
}

package build

import (
	"testing"

	"lbs/grid"
	"lbs/internal/layout/generation"
	"lbs/internal/testkit/seed"
)

func TestCutsShareOutEveryPositionOnceAndEvenly(t *testing.T) {
	const tasks, each = 7, 100
	random := seed.Rand(t)
	samples := make([]Position, tasks*each)
	for i := range samples {
		samples[i] = Position{[]string{generation.All, "hotel", "park"}[random.IntN(3)], grid.Cell(random.IntN(int(grid.World.Last())))}
	}
	p := plan{Cuts: chooseCuts(generation.Empty(), samples, tasks)}
	loads := make([]int, tasks)
	for _, at := range samples {
		owner := p.tileTask(at)
		loads[owner]++
		for task := range tasks {
			if p.share(task, at.Tiling).holds(at.Cell) != (task == owner) {
				t.Fatalf("%v is sent to task %d, and task %d disagrees", at, owner, task)
			}
		}
	}
	for _, load := range loads {
		if load < each-1 || load > each+1 {
			t.Fatalf("the tasks have %v", loads)
		}
	}
}

func TestACrowdInOneCellIsNotCut(t *testing.T) {
	samples := make([]Position, 1000)
	for i := range samples {
		samples[i].Cell = 5
	}
	if cuts := chooseCuts(generation.Empty(), samples, 8); len(cuts) > 1 {
		t.Errorf("the cuts are %v", cuts)
	}
}

package bench

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"time"

	"lbs/bench/internal/report"
	"lbs/bench/internal/usage"
)

// A step of longStep or more reports footprintsPerStep sizes.
const (
	longStep          = 30 * time.Second
	footprintsPerStep = 20
)

// watchFootprint measures some processes and a folder, at even intervals over a length of time.
func watchFootprint(ctx context.Context, pids []int, dir string, length time.Duration) (footprints []report.Footprint, err error) {
	tick := time.NewTicker(length / footprintsPerStep)
	defer tick.Stop()
	start := time.Now()
	for range footprintsPerStep {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-tick.C:
		}
		resident, _, memoryErr := usage.Memory(pids)
		disk, diskErr := folderBytes(dir)
		if err := errors.Join(memoryErr, diskErr); err != nil {
			return nil, err
		}
		footprints = append(footprints, report.Footprint{Second: time.Since(start).Seconds(), Resident: resident, Disk: disk})
	}
	return footprints, nil
}

// folderBytes is 0 for no folder.
func folderBytes(dir string) (bytes uint64, err error) {
	if dir == "" {
		return 0, nil
	}
	err = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		// A file that has just been removed takes no room.
		if info, err := entry.Info(); err == nil {
			bytes += uint64(info.Size())
		}
		return nil
	})
	return bytes, err
}

package servecmd

import (
	"bytes"
	"context"
	"log/slog"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// reloadCheck is how often the files are looked at. A change must last from
// one look to the next, so that a file is not taken half written.
const reloadCheck = time.Second

// reloadable is files that a running server takes up again when they change.
type reloadable struct {
	flag  string
	paths []string
	apply func() error

	applied, seen []byte
}

// contents reads the files whole: they are small, and a mounted secret changes behind links.
func (r *reloadable) contents() []byte {
	all := []byte{}
	for _, path := range r.paths {
		text, _ := os.ReadFile(path) // apply reports a file that has gone.
		all = append(all, text...)
	}
	return all
}

func (r *reloadable) check(asked bool) {
	now := r.contents()
	settled := bytes.Equal(now, r.seen)
	r.seen = now
	if !asked && (!settled || bytes.Equal(now, r.applied)) {
		return
	}
	// The first time, it only catches up with any change since the server began to start.
	first := r.applied == nil
	r.applied = now
	if err := r.apply(); err != nil {
		slog.Error("cannot reload; what was read before stays in use", "flag", r.flag, "error", err)
	} else if asked || !first {
		slog.Info("reloaded", "flag", r.flag)
	}
}

// keepLoaded applies changes of the files until ctx ends, and at once on SIGHUP.
func keepLoaded(ctx context.Context, files []*reloadable) {
	if len(files) == 0 {
		return
	}
	hangUps := make(chan os.Signal, 1)
	signal.Notify(hangUps, syscall.SIGHUP)
	go func() {
		defer signal.Stop(hangUps)
		for {
			asked := false
			select {
			case <-ctx.Done():
				return
			case <-hangUps:
				asked = true
			case <-time.After(reloadCheck):
			}
			for _, file := range files {
				file.check(asked)
			}
		}
	}()
}

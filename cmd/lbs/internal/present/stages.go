package present

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"lbs/internal/base/pace"
)

// logEvery is how often a stage's progress is logged where no bar can show it.
const logEvery = 10 * time.Second

// roundSuffix ends the name of a stage that runs in rounds, as in contract-2.
var roundSuffix = regexp.MustCompile(`-\d+$`)

// Stages shows the progress of a refresh's stages, which run one at a time,
// and keeps their times. It is safe for concurrent use.
type Stages struct {
	began      time.Time
	onTerminal bool

	mu    sync.Mutex
	bar   Bar
	done  int // tasks of the current stage
	times []stageTime
}

type stageTime struct {
	name  string
	tasks int
	took  time.Duration
}

// NewStages starts the clock.
func NewStages() *Stages {
	return &Stages{began: time.Now(), onTerminal: term.IsTerminal(int(os.Stderr.Fd()))}
}

// Begin shows a stage until ended is called: as a bar on a terminal, and else in the log.
func (s *Stages) Begin(stage string, tasks int) (ended func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.bar = NewBar(stage, int64(tasks), false)
	s.bar.draw()
	s.done = 0

	began := time.Now()
	running, stop := context.WithCancel(context.Background())
	var logger sync.WaitGroup
	if !s.onTerminal {
		logger.Go(func() { s.logProgress(running, stage, tasks, began) })
	}
	return func() {
		stop()
		logger.Wait()
		s.end(stageTime{roundSuffix.ReplaceAllString(stage, ""), tasks, time.Since(began)})
	}
}

func (s *Stages) logProgress(ctx context.Context, stage string, tasks int, began time.Time) {
	for pace.Sleep(ctx, logEvery) {
		s.mu.Lock()
		done := s.done
		s.mu.Unlock()
		slog.Info("refreshing", "stage", stage, "done", done, "tasks", tasks, "elapsed", time.Since(began).Round(time.Second))
	}
}

// Progress hears how many of the current stage's tasks are done. A scheduler
// may count a task again when it retries it.
func (s *Stages) Progress(_ string, done, tasks int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if more := min(done, tasks) - s.done; more > 0 {
		s.bar.Add(int64(more))
		s.done += more
	}
}

func (s *Stages) end(stage stageTime) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.bar.Finish()
	i := slices.IndexFunc(s.times, func(earlier stageTime) bool { return earlier.name == stage.name })
	if i < 0 {
		s.times = append(s.times, stage)
		return
	}
	s.times[i].tasks += stage.tasks
	s.times[i].took += stage.took
}

// spent returns the stages' times and then the time outside them, or nothing if no stage ran.
func (s *Stages) spent() (times []stageTime, total time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.times) == 0 {
		return nil, 0
	}
	total = time.Since(s.began)
	outside := stageTime{name: "outside stages", took: total}
	for _, stage := range s.times {
		outside.took -= stage.took
	}
	return append(slices.Clone(s.times), outside), total
}

// WriteTimes writes a table of where the time went.
func (s *Stages) WriteTimes(w io.Writer) error {
	times, total := s.spent()
	if len(times) == 0 {
		return nil
	}
	rows := [][]string{{"STAGE", "TASKS", "SECONDS", "SHARE"}}
	for _, stage := range times {
		tasks := ""
		if stage.tasks > 0 {
			tasks = strconv.Itoa(stage.tasks)
		}
		share := 100 * stage.took.Seconds() / total.Seconds()
		rows = append(rows, []string{stage.name, tasks, fmt.Sprintf("%.2f", stage.took.Seconds()), fmt.Sprintf("%.0f%%", share)})
	}
	return Table(w, rows)
}

// LogTimes logs what WriteTimes would write.
func (s *Stages) LogTimes() {
	times, _ := s.spent()
	for _, stage := range times {
		slog.Info("time spent", "stage", stage.name, "tasks", stage.tasks, "seconds", stage.took.Seconds())
	}
}

// Bar is a progress bar on standard error. It shows only on a terminal, and a
// failure to draw it is no failure of the command.
type Bar struct{ bar *progressbar.ProgressBar }

// NewBar returns a bar that counts up to a total, which is -1 if unknown.
func NewBar(label string, total int64, inBytes bool) Bar {
	return Bar{progressbar.NewOptions64(total,
		progressbar.OptionSetWriter(os.Stderr),
		progressbar.OptionSetVisibility(term.IsTerminal(int(os.Stderr.Fd()))),
		progressbar.OptionSetDescription(label),
		progressbar.OptionShowBytes(inBytes),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionClearOnFinish(),
	)}
}

// draw shows the bar before there is any progress.
func (b Bar) draw() { _ = b.bar.RenderBlank() }

// Add counts progress.
func (b Bar) Add(n int64) { _ = b.bar.Add64(n) }

// Finish removes the bar.
func (b Bar) Finish() { _ = b.bar.Finish() }

// StageBars returns a refresh's Progress function, which shows a bar for each stage.
func StageBars() func(stage string, done, tasks int) {
	var bar Bar
	return func(stage string, done, tasks int) {
		if done == 1 {
			bar = NewBar(stage, int64(tasks), false)
		}
		bar.Add(1)
	}
}

package build

import (
	"context"
	"encoding/binary"
	"fmt"
	"strings"

	"lbs/grid"
	"lbs/index/resource"
	"lbs/index/store"
	"lbs/internal/base/wire"
	"lbs/internal/layout/changelog"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/history"
	"lbs/internal/layout/idpage"
	"lbs/internal/layout/mask"
	"lbs/internal/layout/record"
	"lbs/refresh/internal/places"
	"lbs/refresh/internal/scratch"
)

// What is new reaches the merge stage in shuffles, each partitioned by the first
// byte of the id's hash: imported rows and nights, logged changes, popularity.
const partitionBits = 8

func partitionOf(id string) int { return idpage.HashOf(id).Page(partitionBits) }

// Import is rows that have been staged, and how to apply them.
type Import struct {
	Rows    scratch.Shuffle
	Files   []string
	Samples []Position
	// Nights has NightCount nights, as nightRuns. PastNights were left out.
	Nights                 scratch.Shuffle
	NightCount, PastNights int
	// Since is the last log entry from before the import began. Later ones win over it.
	Since uint64

	SkipConflicts, KeepAvailability, Merge bool
	// Hidden attributes stay as they are stored, unless a row gives them.
	Hidden resource.Private
	// GivesHidden says that some row does.
	GivesHidden bool
	// HiddenCategories are those whose resources the guard does not name.
	HiddenCategories []string
	// Replace removes the resources that the rows lack, in one tiling and with one prefix to their ids.
	Replace                      bool
	ReplaceTiling, ReplacePrefix string
	// Force passes over the guard, and DryRun stops after it.
	Force, DryRun bool
	// Undoes, if set, is the import whose revisions Rows has, in the place of rows.
	Undoes *history.Entry

	// survey stays with the driver.
	survey places.Survey
}

// sampleEvery is how many rows one sample of where they lie stands for.
const sampleEvery = 256

// Stager writes the rows of an import where a build can read them.
type Stager struct {
	staged       Import
	rows, nights *scratch.Writer
	pending      nightRun
	files        map[string]int // their places in staged.Files
	item         []byte
}

// NewStager stages rows under a run of their own, so that they outlast a
// build that has to start again.
func NewStager(s store.Store, run uint32, how Import) *Stager {
	return &Stager{staged: how, rows: scratch.NewWriter(s, run, "rows", 0), nights: scratch.NewWriter(s, run, "nights", 0), files: map[string]int{}}
}

// Add stages a valid resource. stated is as mask.Merge takes it.
func (s *Stager) Add(ctx context.Context, r *resource.Resource, stated mask.Field, file string, line int) error {
	s.staged.GivesHidden = s.staged.GivesHidden || s.staged.Hidden.AnyOf(r)
	hash := idpage.HashOf(r.ID)
	if hash%sampleEvery == 0 && stated&mask.Position != 0 {
		s.sample(r.Position, r.Category)
	}
	s.item = binary.AppendUvarint(s.item[:0], uint64(s.fileNumber(file)))
	s.item = binary.AppendUvarint(s.item, uint64(line))
	s.item = binary.AppendUvarint(s.item, uint64(stated))
	start := len(s.item)
	s.item = record.Append(s.item, r)
	if stated&mask.Position != 0 {
		s.staged.survey.Add(s.item[start:])
	}
	return s.rows.Add(ctx, hash.Page(partitionBits), s.item)
}

func (s *Stager) sample(at grid.Point, category string) {
	s.staged.Samples = append(s.staged.Samples, Position{generation.All, at.Cell()}, Position{strings.Clone(idpage.TilingOf(category)), at.Cell()})
}

func (s *Stager) fileNumber(file string) int {
	number, known := s.files[file]
	if !known {
		number = len(s.staged.Files)
		s.files[file] = number
		s.staged.Files = append(s.staged.Files, file)
	}
	return number
}

// Close returns what was staged.
func (s *Stager) Close(ctx context.Context) (_ *Import, err error) {
	if err := s.flushNights(ctx); err != nil {
		return nil, err
	}
	if s.staged.Nights, err = s.nights.Close(ctx); err != nil {
		return nil, err
	}
	s.staged.Rows, err = s.rows.Close(ctx)
	return new(s.staged), err
}

// row is a staged row.
type row struct {
	file, line int
	stated     mask.Field
	record     record.Record
}

func decodeRow(item []byte) (row, error) {
	r := wire.NewReader(item)
	decoded := row{int(r.Uvarint()), int(r.Uvarint()), mask.Field(r.Uvarint()), r.Rest()}
	return decoded, decoded.record.Check()
}

func (imp *Import) origin(r row) string {
	if r.file < 0 || r.file >= len(imp.Files) { // a damaged row
		return Origin("", r.line)
	}
	return Origin(imp.Files[r.file], r.line)
}

// Origin says where a row came from.
func Origin(file string, line int) string {
	if file == "" {
		return fmt.Sprintf("row %d", line)
	}
	return fmt.Sprintf("%s line %d", file, line)
}

// shuffleLog shuffles the entries that follow the base. Before them come any that the base has
// absorbed since an import began, which must win over it. It also counts the changes to nights.
func shuffleLog(ctx context.Context, s store.Store, job *Job) (log scratch.Shuffle, ofNights int, err error) {
	w := scratch.NewWriter(s, job.Run, "log", 0)
	var item []byte
	add := func(entry changelog.Entry) error {
		for _, change := range entry.Changes {
			if change.Kind == changelog.SetNights {
				ofNights++
			}
			item = change.Append(binary.AppendUvarint(item[:0], entry.Number))
			if err := w.Add(ctx, partitionOf(change.ID), item); err != nil {
				return err
			}
		}
		return nil
	}
	if job.Import != nil {
		if err := changelog.Between(ctx, s, job.Import.Since, job.Base.Absorbed, add); err != nil {
			return log, 0, err
		}
	}
	for _, entry := range job.Entries {
		if err := add(entry); err != nil {
			return log, 0, err
		}
	}
	log, err = w.Close(ctx)
	return log, ofNights, err
}

// Popularity is what learning found of the resources' visitors.
type Popularity struct {
	// Counts is written by AddPopularity. Those of the same id add up.
	Counts scratch.Shuffle
	// Changes is set if the counts add to the stored ones. Otherwise they replace them, and an id with none gets 0.
	Changes bool
}

func (p *Popularity) replaces() bool { return p != nil && !p.Changes }

// AddPopularity writes a count of people, which may be negative, to the shuffle of a Popularity.
func AddPopularity(ctx context.Context, w *scratch.Writer, id string, people int32) error {
	return w.Add(ctx, partitionOf(id), binary.LittleEndian.AppendUint32(wire.AppendBytes(nil, id), uint32(people)))
}

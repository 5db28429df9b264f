package reconcile

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"os"
	"slices"

	"github.com/cespare/xxhash/v2"

	"lbs/grid"
	"lbs/internal/base/wire"
	"lbs/internal/layout/record"
	"lbs/refresh/exchange/input"
)

const (
	partitions = 1024
	// heldBytes is how much a spill keeps in memory before it uses its file.
	heldBytes = 16 << 20
	// rowsPerBatch joins small partitions, so that a small import takes few lookups.
	rowsPerBatch = 1000
)

// spill brings together the rows that share a key, however many rows there are.
// It sorts them into partitions by the key's hash, in a temporary file.
type spill struct {
	held     [partitions][]byte
	heldSize int
	written  [partitions][]extent
	file     *os.File // nil until it is needed
	fileSize int64

	files []string // that the rows came from
	item  []byte
}

type extent struct{ offset, length int64 }

func (s *spill) add(key string, row *numbered) error {
	file := slices.Index(s.files, row.File)
	if file < 0 {
		file = len(s.files)
		s.files = append(s.files, row.File)
	}
	s.item = binary.AppendUvarint(s.item[:0], row.number)
	s.item = binary.AppendUvarint(s.item, uint64(file))
	s.item = appendRow(s.item, &row.Row)

	partition := xxhash.Sum64String(key) % partitions
	s.held[partition] = wire.AppendBytes(s.held[partition], s.item)
	s.heldSize += len(s.item)
	if s.heldSize < heldBytes {
		return nil
	}
	if err := s.flush(); err != nil {
		return fmt.Errorf("keeping rows in a temporary file: %w", err)
	}
	return nil
}

func (s *spill) flush() (err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "lbs-rows-"); err != nil {
			return err
		}
		_ = os.Remove(s.file.Name()) // where an open file can be removed, not even a kill leaves it behind
	}
	for partition, held := range s.held {
		if _, err := s.file.Write(held); err != nil {
			return err
		}
		s.written[partition] = append(s.written[partition], extent{s.fileSize, int64(len(held))})
		s.fileSize += int64(len(held))
		s.held[partition] = nil
	}
	s.heldSize = 0
	return nil
}

func (s *spill) close() {
	if s.file != nil {
		_ = s.file.Close() // nothing in it is needed again
		_ = os.Remove(s.file.Name())
	}
}

// numbered is a row and its place in its source.
type numbered struct {
	number uint64
	Row
}

// eachBatch shows every row once. The rows of a key are in one batch, in the order of their numbers.
func (s *spill) eachBatch(visit func([]numbered) error) (err error) {
	var batch []numbered
	for partition := range partitions {
		if batch, err = s.read(batch, partition); err != nil {
			return fmt.Errorf("reading rows back from a temporary file: %w", err)
		}
		if len(batch) >= rowsPerBatch || partition == partitions-1 && len(batch) > 0 {
			slices.SortFunc(batch, func(a, b numbered) int { return cmp.Compare(a.number, b.number) })
			if err := visit(batch); err != nil {
				return err
			}
			batch = nil
		}
	}
	return nil
}

func (s *spill) read(batch []numbered, partition int) ([]numbered, error) {
	var data []byte
	for _, e := range s.written[partition] {
		start := len(data)
		data = append(data, make([]byte, e.length)...)
		if _, err := s.file.ReadAt(data[start:], e.offset); err != nil {
			return nil, err
		}
	}
	for items := wire.NewReader(append(data, s.held[partition]...)); items.More(); {
		item := wire.NewReader(items.Bytes())
		number := item.Uvarint()
		file := s.files[item.Uvarint()]
		row, err := readRow(&item)
		if err != nil {
			return nil, err
		}
		row.File = file
		batch = append(batch, numbered{number, row})
	}
	return batch, nil
}

func appendRow(item []byte, row *Row) []byte {
	item = binary.AppendUvarint(item, uint64(row.Line))
	for _, note := range []bool{row.MadeUpID, row.StatesAvailability, row.StatesRatingCount, row.Unplaced, row.Former != nil} {
		item = wire.AppendBool(item, note)
	}
	if former := row.Former; former != nil {
		item = wire.AppendFloat64(item, former.Position.Lat())
		item = wire.AppendFloat64(item, former.Position.Lon())
		for _, text := range []string{former.Name, former.IDColumn, former.NameColumn} {
			item = wire.AppendBytes(item, text)
		}
	}
	return record.Append(item, &row.Value)
}

func readRow(item *wire.Reader) (row Row, err error) {
	row.Line = int(item.Uvarint())
	row.Notes = input.Notes{MadeUpID: item.Bool(), StatesAvailability: item.Bool(), StatesRatingCount: item.Bool(), Unplaced: item.Bool()}
	if item.Bool() {
		position, err := grid.NewPoint(item.Float64(), item.Float64())
		if err != nil {
			return row, err
		}
		row.Former = &input.Former{Position: position, Name: item.Text(), IDColumn: item.Text(), NameColumn: item.Text()}
	}
	stored := record.Record(item.Rest())
	if err := cmp.Or(item.Err(), stored.Check()); err != nil {
		return row, err
	}
	row.Value = stored.Resource()
	return row, nil
}

package pebblestore

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/batchrepr"
	"github.com/cockroachdb/pebble/v2/record"
	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/wal"
)

// inspect looks for damage in a store with no inventory, by whether its files
// agree with each other. It cannot tell a newest log that has lost its end
// from one that a crash left.
func inspect(files folder) error {
	for _, marker := range []string{manifestMarker, formatMarker} {
		if !slices.ContainsFunc(files.names, hasPrefix(marker)) {
			return fmt.Errorf("the file %s* is missing", marker)
		}
	}
	described, err := pebble.Peek(files.dir, files.fs)
	if err != nil {
		return err
	}
	manifestName := files.fs.PathBase(described.ManifestFilename)
	m, err := readManifest(files, manifestName)
	if err != nil {
		return err
	}
	logs, err := readLogs(files, m.firstLog)
	if err != nil {
		return err
	}
	// A crash while Pebble was opening leaves a new manifest, and no log after it.
	opened := files.newest(hasPrefix(optionsPrefix)) > fileNumber(manifestName)
	switch {
	case m.nextFile == 0, m.torn && (logs.closed || logs.firstSequence == 0):
		return fmt.Errorf("%s cannot be read to its end", manifestName)
	case logs.firstSequence > m.lastSequence+1:
		return fmt.Errorf("writes are missing between %s and the .log files", manifestName)
	case opened && files.newest(isLog) < m.firstLog:
		return errors.New("the newest .log file is missing")
	case opened && logs.closed && logs.firstSequence == 0 && files.newest(isTable) >= m.nextFile:
		return fmt.Errorf("%s is cut short: it does not know the newest .sst file", manifestName)
	}
	return nil
}

// manifestState is the counters that the edits of a manifest end with.
type manifestState struct {
	// firstLog is the oldest log whose writes are not all in tables.
	firstLog     uint64
	nextFile     uint64
	lastSequence uint64
	// torn says that unreadable bytes follow the last edit.
	torn bool
}

func readManifest(files folder, name string) (m manifestState, err error) {
	err = withFile(files.fs, files.path(name), func(file vfs.File) error {
		for records := record.NewReader(file, 0); ; {
			edit, err := readRecord(records.Next())
			switch {
			case errors.Is(err, io.EOF):
				return nil
			case record.IsInvalidRecord(err):
				m.torn = true
				return nil
			case err != nil:
				return err
			}
			m.apply(edit)
		}
	})
	return m, err
}

func readRecord(r io.Reader, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	return io.ReadAll(r)
}

// The tags of an edit's first fields, from Pebble's internal/manifest/version_edit.go.
// Each is followed by a varint, which for the comparer is the length of a name.
const (
	tagComparer     = 1
	tagFirstLog     = 2
	tagNextFile     = 3
	tagLastSequence = 4
)

func (m *manifestState) apply(edit []byte) {
	for fields := bytes.NewBuffer(edit); ; {
		tag, _ := binary.ReadUvarint(fields) // At the end both give 0.
		value, _ := binary.ReadUvarint(fields)
		switch tag {
		case tagComparer:
			fields.Next(int(value))
		case tagFirstLog:
			m.firstLog = value
		case tagNextFile:
			m.nextFile = value
		case tagLastSequence:
			m.lastSequence = max(value, firstSequence-1)
		default:
			return
		}
	}
}

// firstSequence is the number that Pebble gives to a new store's first write.
const firstSequence = 10

// logState describes the logs that Pebble would replay.
type logState struct {
	// firstSequence numbers their first write, and is 0 if they hold none.
	firstSequence uint64
	// closed says that the newest was closed, and not left by a crash.
	closed bool
}

func readLogs(files folder, first uint64) (state logState, err error) {
	logs, err := wal.Scan(wal.Dir{FS: files.fs, Dirname: files.dir})
	if err != nil {
		return state, err
	}
	for _, log := range logs {
		if uint64(log.Num) < first {
			continue
		}
		if err := state.read(log); err != nil {
			return state, err
		}
	}
	return state, nil
}

func (s *logState) read(log wal.LogicalLog) error {
	records := log.OpenForRead()
	var stopped error
	var offset wal.Offset
	for stopped == nil {
		var r io.Reader
		var batch []byte
		r, offset, stopped = records.NextRecord()
		batch, stopped = readRecord(r, stopped)
		if header, ok := batchrepr.ReadHeader(batch); ok && s.firstSequence == 0 {
			s.firstSequence = uint64(header.SeqNum)
		}
	}
	if err := records.Close(); err != nil {
		return err
	}
	fs, path := log.SegmentLocation(0)
	return withFile(fs, path, func(file vfs.File) error {
		whole, err := io.ReadAll(file)
		if err != nil {
			return err
		}
		rest := whole[min(offset.Physical, int64(len(whole))):]
		s.closed = bytes.Contains(rest, logTrailer(uint32(log.Num)))
		if s.closed && !errors.Is(stopped, io.EOF) {
			return fmt.Errorf("it was closed whole, and cannot be read past byte %d", offset.Physical)
		}
		return nil
	})
}

// logTrailer is what Pebble closes a log with: an empty chunk that bears the next number.
func logTrailer(number uint32) []byte {
	const chunkType = 5
	return binary.LittleEndian.AppendUint32([]byte{0, 0, 0, 0, 0, 0, chunkType}, number+1)
}

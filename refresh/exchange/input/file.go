package input

import (
	"errors"
	"fmt"
	"io"
	"os"
)

// Size returns the bytes in the files, or -1 if a pipe makes that unknown.
func Size(paths []string) (total int64) {
	for _, path := range paths {
		info, err := os.Stat(path)
		if path == "-" || err != nil || !info.Mode().IsRegular() {
			return -1
		}
		total += info.Size()
	}
	return total
}

// file is input that can be read more than once and at any offset.
type file struct {
	*os.File
	name      string
	size      int64
	temporary bool
}

func openFile(path string, stdin io.Reader) (*file, error) {
	if path == "-" {
		if stdin == nil {
			stdin = os.Stdin
		}
		return spool("standard input", stdin)
	}
	opened, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	info, err := opened.Stat()
	if err == nil && info.Mode().IsRegular() {
		return &file{File: opened, name: path, size: info.Size()}, nil
	}
	defer opened.Close() //nolint:errcheck // nothing was written
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		return nil, &Error{File: path, Err: errors.New("is a folder: name the files in it, as in folder/*")}
	}
	return spool(path, opened)
}

// spool copies a pipe to disk: settling a column looks ahead, and Parquet starts at its end.
func spool(name string, pipe io.Reader) (*file, error) {
	copied, err := os.CreateTemp("", "lbs-input-")
	if err != nil {
		return nil, fmt.Errorf("keeping a copy of %s: %w", name, err)
	}
	// Where an open file can be removed, not even a kill leaves it behind.
	f := &file{File: copied, name: name, temporary: os.Remove(copied.Name()) != nil}
	if f.size, err = io.Copy(copied, pipe); err != nil {
		f.close()
		return nil, fmt.Errorf("keeping a copy of %s: %w", name, err)
	}
	return f, nil
}

func (f *file) close() {
	_ = f.Close() // nothing in it is needed again
	if f.temporary {
		_ = os.Remove(f.Name())
	}
}

// meter reports the bytes read from a file, up to its size.
type meter struct {
	file     *file
	report   func(bytes int64)
	reported int64
}

func (m *meter) ReadAt(buffer []byte, offset int64) (int, error) {
	n, err := m.file.ReadAt(buffer, offset)
	m.add(int64(n))
	return n, err
}

func (m *meter) finish() { m.add(m.file.size) }

func (m *meter) add(bytes int64) {
	if bytes = min(bytes, m.file.size-m.reported); bytes > 0 && m.report != nil {
		m.reported += bytes
		m.report(bytes)
	}
}

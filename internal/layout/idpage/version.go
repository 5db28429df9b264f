package idpage

import (
	"encoding/binary"

	"lbs/internal/base/wire"
)

// Version is a point in the catalogue's history, which goes on by log entries and by the runs of imports.
type Version struct {
	Entry uint64
	Run   uint32
}

// Includes reports whether all that another version has seen is in v.
func (v Version) Includes(other Version) bool { return v.Entry >= other.Entry && v.Run >= other.Run }

// Append encodes v.
func (v Version) Append(dst []byte) []byte {
	return binary.AppendUvarint(binary.AppendUvarint(dst, v.Entry), uint64(v.Run))
}

// ReadVersion undoes Append.
func ReadVersion(r *wire.Reader) Version {
	return Version{Entry: r.Uvarint(), Run: uint32(r.Uvarint())}
}

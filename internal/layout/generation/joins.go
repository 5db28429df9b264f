package generation

import (
	"encoding/binary"

	"lbs/internal/base/wire"
)

// Joins says how a generation's records were joined into places.
type Joins struct {
	// Sources are in order of trust. If there are none, no record has a place.
	Sources []string
	// Rules is a hash of the sources and of all else that the matcher went by.
	Rules uint64
	// Verdicts has the hash of each verdict that was obeyed, in order.
	Verdicts []uint64
	// Regrouped is the last run that changed the records of a place that people chose, or parted two by a verdict.
	Regrouped uint32
}

// appendJoins encodes the manifest's section of joins:
//
//	rules | regrouped | verdicts: [ hash(8) ]… | [ source ]…
func appendJoins(dst []byte, m *Manifest) []byte {
	dst = binary.AppendUvarint(dst, m.Joins.Rules)
	dst = binary.AppendUvarint(dst, uint64(m.Joins.Regrouped))
	dst = binary.AppendUvarint(dst, uint64(len(m.Joins.Verdicts)))
	for _, hash := range m.Joins.Verdicts {
		dst = binary.LittleEndian.AppendUint64(dst, hash)
	}
	for _, source := range m.Joins.Sources {
		dst = wire.AppendBytes(dst, source)
	}
	return dst
}

func readJoins(r *wire.Reader, m *Manifest) {
	const hashBytes = 8
	m.Joins.Rules = r.Uvarint()
	m.Joins.Regrouped = uint32(r.Uvarint())
	for range r.Count(hashBytes) {
		m.Joins.Verdicts = append(m.Joins.Verdicts, r.Uint64())
	}
	for r.More() {
		m.Joins.Sources = append(m.Joins.Sources, r.Text())
	}
}

// HasJoins reports whether any record may have a place.
func (m *Manifest) HasJoins() bool { return len(m.Joins.Sources) > 0 }

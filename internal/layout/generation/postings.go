package generation

import (
	"encoding/binary"
	"fmt"

	"lbs/internal/base/wire"
	"lbs/internal/layout/postings"
)

// linkPostings packs the names of the postings' pages for searching.
func (m *Manifest) linkPostings() (err error) {
	shelf := m.Shelves[Postings]
	m.Postings, err = postings.NewDirectory(len(shelf), func(page int) string { return shelf[page].Name })
	if err != nil {
		return fmt.Errorf("the pages of postings: %w", err)
	}
	return nil
}

// appendSearched encodes the manifest's section of searched attributes:
//
//	[ name ]…
func appendSearched(dst []byte, m *Manifest) []byte {
	for _, name := range m.Searched {
		dst = wire.AppendBytes(dst, name)
	}
	return dst
}

func readSearched(r *wire.Reader, m *Manifest) {
	for r.More() {
		m.Searched = append(m.Searched, r.Text())
	}
}

func appendTraitsVersion(dst []byte, m *Manifest) []byte {
	return binary.AppendUvarint(dst, m.TraitsVersion)
}

func readTraitsVersion(r *wire.Reader, m *Manifest) { m.TraitsVersion = r.Uvarint() }

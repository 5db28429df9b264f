// Package lexicon is what the search box knows of language: kinds of place,
// brands, countries, and the words of a query that name no place.
//
//	var t words.Tokens
//	t.Read([]byte("取钱"))
//	kinds := lexicon.KindsTyped(&t, 0, len(t.List)) // atm and bank
//
// The knowledge is in the text files beside the code, and is loaded on first use.
package lexicon

import (
	_ "embed"
	"iter"
	"strings"
	"sync"

	"github.com/cespare/xxhash/v2"
)

// To make the last two again, unpack npm's name-suggestion-index here (they are from 9.0.20261121) and run:
//
//	go run ./internal/tables package/dist/json/nsi.json
var (
	//go:embed kinds.txt
	kindsTable string
	//go:embed particles.txt
	particlesTable string
	//go:embed brands.txt
	brandsTable string
	//go:embed brands_nsi.txt
	moreBrandsTable string
	//go:embed countries.txt
	countriesTable string
)

// Checksum changes with the tables by which resources are classified.
var Checksum = sync.OnceValue(func() uint64 { return xxhash.Sum64String(kindsTable + brandsTable + moreBrandsTable) })

// rows yields the columns of each line of a table that is not blank or a comment.
func rows(table string) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		for line := range strings.Lines(table) {
			if line[0] != '#' && line[0] != '\n' && !yield(strings.Split(line, "|")) {
				return
			}
		}
	}
}

// spaced returns a word of a table as people write it.
func spaced(word string) string { return strings.ReplaceAll(word, "_", " ") }

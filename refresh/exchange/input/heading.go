package input

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// meaning is what a column's name says that it holds. Of two columns for one
// field, that of the lower rank is taken.
type meaning struct {
	field field
	rank  int
}

// A known heading's rank is its place in its list, from 1. These lie around that.
const (
	rankMappedExactly = -4
	rankMapped        = -3 // apart from case and punctuation
	rankDeclared      = -2 // by the file's metadata
	rankDialect       = -1
	rankRemarked      = 100 // is added for a heading with a remark
	rankNested        = 200 // is added for a heading with a prefix
	rankByParts       = 400
	rankHint          = 500
	rankLastResort    = 800
	rankCompound      = 2000
)

// isHint is true of a column that stays an attribute, though it fills a field.
func isHint(rank int) bool { return rankHint <= rank && rank < rankLastResort || rank == rankCompound }

// maxHeadingBytes keeps the cells of a long row from being searched for words.
const maxHeadingBytes = 100

// vocabulary finds fields by their folded headings.
type vocabulary map[string]meaning

func newVocabulary(fields []field) vocabulary {
	v := vocabulary{}
	for _, f := range fields {
		sure, lastResort, _ := strings.Cut(headings[f], "|")
		v.add(f, 0, sure)
		v.add(f, rankHint, hints[f])
		v.add(f, rankLastResort, lastResort)
	}
	return v
}

func (v vocabulary) add(f field, rank int, words string) {
	for i, word := range strings.Fields(words) {
		if _, known := v[fold(word)]; !known {
			v[fold(word)] = meaning{f, rank + i + 1}
		}
	}
}

var (
	// remark is the unit or note in "价格（元）".
	remark = regexp.MustCompile(`\s*[(\[（【].*[)\]）】]\s*$`)
	// holder is an object in which map vendors keep fields.
	holder = regexp.MustCompile(`(?i)^(location|position|coordinates|coords?|geo|point|center|坐标|位置|biz_ext|business|detail_info)\.`)
	// envelope is an object that holds the whole of a resource, as in Google's details or Elasticsearch's hits.
	envelope = regexp.MustCompile(`(?i)^((result|data|_source|properties|fields)\.)+`)
	// carrier is where nginx found a value. Anyone can write there, and ?page=2
	// is not a page, so only ids and coordinates are taken from it.
	carrier = regexp.MustCompile(`^(arg|cookie|http_x|http)_`)

	carriedCoordinates = []string{"lat", "latitude", "lon", "lng", "longitude"}
)

func (v vocabulary) lookUp(column string) meaning {
	if found, ok := v[fold(column)]; ok {
		return found
	}
	if found, ok := v[fold(remark.ReplaceAllString(column, ""))]; ok {
		return meaning{found.field, found.rank + rankRemarked}
	}
	// The id and the type of a location are not those of its place.
	found := v[fold(holder.ReplaceAllString(column, ""))]
	if !slices.Contains([]field{noField, fieldID, fieldType, fieldCategory}, found.field) {
		return meaning{found.field, found.rank + rankNested}
	}
	carried := fold(carrier.ReplaceAllString(column, ""))
	found = v[carried]
	if isID := fieldUserID <= found.field && found.field <= fieldResourceID; isID || found.field != noField && slices.Contains(carriedCoordinates, carried) {
		return meaning{found.field, found.rank + rankNested}
	}
	return meaning{}
}

// fold makes "User ID", user_id and userId the same, and Längengrad and LANGENGRAD.
func fold(heading string) string {
	if !strings.ContainsFunc(heading, func(r rune) bool { return r < 'a' || r > 'z' }) {
		return heading
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFKD.String(heading))
}

package output

import (
	"bufio"
	"encoding/csv"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"lbs/index/resource"
	"lbs/refresh/exchange/csvcell"
)

// csvWriter puts all attributes in one column, as a JSON object: a stream
// cannot know their names when it writes its header.
type csvWriter struct{ out *csv.Writer }

func newCSVWriter(out *bufio.Writer) (*csvWriter, error) {
	// Without a byte-order mark, Excel shows UTF-8 as the system's legacy encoding.
	_, err := out.WriteString("\ufeffid,name,category,lat,lon,rating,rating_count,price,tags,available,expires_at,attributes\n")
	return &csvWriter{csv.NewWriter(out)}, err
}

func (w *csvWriter) Write(r *resource.Resource) (err error) {
	var attributes []byte
	if len(r.Attributes) > 0 {
		if attributes, err = compactJSON(r.Attributes); err != nil {
			return err
		}
	}
	tags, err := tagsCell(r.Tags)
	if err != nil {
		return err
	}
	var expiry string
	if !r.ExpiresAt.IsZero() {
		expiry = r.ExpiresAt.UTC().Format(time.RFC3339Nano)
	}
	return w.out.Write([]string{
		csvcell.Write(r.ID), csvcell.Write(r.Name), csvcell.Write(r.Category),
		numberCell(new(r.Position.Lat())), numberCell(new(r.Position.Lon())),
		amountCell(r.Rating), strconv.Itoa(int(r.RatingCount)), amountCell(r.Price),
		tags, strconv.FormatBool(!r.Unavailable), expiry, string(attributes),
	})
}

func (w *csvWriter) Close() error {
	w.out.Flush()
	return w.out.Error()
}

func numberCell(number *float64) string {
	if number == nil {
		return ""
	}
	return strconv.FormatFloat(*number, 'f', -1, 64)
}

// amountCell writes 1.234 as 1.2340, which nobody reads as a thousand.
func amountCell(amount *float64) string {
	text := numberCell(amount)
	if _, decimals, _ := strings.Cut(text, "."); len(decimals) == 3 {
		return text + "0"
	}
	return text
}

// tagsCell writes plain words as wifi|pool, and anything else as a JSON array.
func tagsCell(tags []string) (string, error) {
	awkward := slices.ContainsFunc(tags, func(tag string) bool {
		return tag == "" || strings.ContainsFunc(tag, func(r rune) bool {
			return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
		})
	})
	if !awkward {
		return csvcell.Write(strings.Join(tags, "|")), nil
	}
	text, err := compactJSON(tags)
	return string(text), err
}

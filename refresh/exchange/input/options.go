// Package input reads resources, nights, events and tags from files as people have
// them. docs/importing.md describes the formats, headers and spellings.
package input

import (
	"fmt"
	"io"
	"regexp"
	"time"
	_ "time/tzdata" // a container often has no zone files

	"lbs/grid/datum"
	"lbs/refresh/exchange/input/internal/spelling"
)

// Options says how to read. Its zero value reads most files. Messages name
// an option as Options.DateOrder, which the command shows as its flag.
type Options struct {
	Map       map[string]string // field or attribute to column; an empty column leaves the field unset
	Category  string            // for resources whose file gives none
	Source    string            // who supplies the resources, whose ids then start with its name: see SourceID
	Datum     datum.Datum       // of the input; what is read is WGS-84
	Timezone  string            // of times that give none: a name or an offset; UTC by default
	PairOrder string            // of a position in one column: lat,lon or lon,lat
	DateOrder string            // dmy, mdy or ymd
	Decimal   string            // point or comma
	EventType map[string]string // a file's word for a type, or * for any other, to view, click, visit, order or skip
	Merge     bool              // a resource that has an id needs no position
	RatingMax float64           // a higher rating gets a warning; 5 by default

	// The rest concerns files, and a Mapper ignores it.

	Format    string   // csv, tsv, hive, xlsx, json, jsonl, geojson, parquet or nginx; by default from the content
	Encoding  string   // of text without a byte-order mark; UTF-8 by default
	Columns   []string // of a table without a header
	LogFormat string   // nginx's log_format
	Sheet     string   // of a workbook; by default the one that has the columns
	Records   string   // the list of records in a JSON object; by default the one that has the fields
	SkipBad   bool     // count bad rows and go on

	Stdin    io.Reader         // what the path "-" reads; os.Stdin by default
	Progress func(bytes int64) // is told of each further part of the files; the parts add up to Size
}

// Zone reads a time zone as Options.Timezone is read.
func Zone(name string) (*time.Location, error) {
	if zone, err := time.LoadLocation(name); err == nil {
		return zone, nil
	}
	moment, err := spelling.Calendar{Zone: time.UTC}.Time("2000-01-01 00:00 " + name)
	if err != nil || moment.Zoneless {
		return nil, fmt.Errorf("Options.Timezone %q is unknown: use a name such as Asia/Shanghai, or an offset such as +08:00", name)
	}
	return moment.Under[0].Location(), nil
}

// sourceName has no colon, so that no source's ids start with another's name.
var sourceName = regexp.MustCompile(`^[\pL\pN_.-]{0,64}$`)

// checkSource refuses a name that cannot be Options.Source.
func checkSource(name string) error {
	if !sourceName.MatchString(name) {
		return fmt.Errorf("the name %.80q cannot be Options.Source: use up to 64 letters, digits, points, hyphens and underscores", name)
	}
	return nil
}

// SourcePrefix returns what every id of a source starts with. It is empty for no source.
func SourcePrefix(source string) string {
	if source == "" {
		return ""
	}
	return source + ":"
}

// SourceID returns the catalogue's id for a source's own, so that two suppliers
// who both count from 1 stay apart. An empty id stays empty.
func SourceID(source, id string) string {
	if id == "" {
		return ""
	}
	return SourcePrefix(source) + id
}

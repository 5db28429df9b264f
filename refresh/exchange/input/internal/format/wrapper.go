package format

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"lbs/grid/geometry"
)

// WholeObject is the Config.Records which says that a JSON object is itself the record.
const WholeObject = "."

var (
	// usualLists are where GeoJSON, Overpass, map vendors and lbs's own requests keep their records.
	// An empty list, such as an order's items, makes a wrapper only under the sure names.
	sureLists  = []string{"features", "elements", "pois", "results", "places", "businesses"}
	usualLists = append(slices.Clone(sureLists), "data", "records", "rows", "items", "resources", "events", "tags", "nights")

	// morePages are the members by which ArcGIS, Google and others say that an answer goes on.
	morePages = []string{"exceededtransferlimit", "next_page_token", "nextpagetoken", "has_more", "hasmore"}

	shiftedDatum = regexp.MustCompile(`(?i)gcj|bd.?09`)
)

// wrapper is a JSON object that holds records, and is walked a member at a time
// since it can be of any size.
type wrapper struct {
	open      []string // the names of the objects within it that the walk is in
	usualOnly bool     // it has a list under a usual name, so no other counts
	list      string   // the dotted name of the last list that was entered
}

// enterIfWrapper looks at the object ahead. One that is too long to be a row is a wrapper.
func (d *jsonDocuments) enterIfWrapper() error {
	n, err := d.measure()
	if err != nil {
		d.wrapper = new(wrapper)
	} else {
		alone := !d.begun && len(bytes.TrimLeft(d.text.data[n:], jsonSpace)) == 0
		if d.wrapper, err = d.asWrapper(d.text.data[:n], alone); err != nil {
			return &Error{Line: d.text.line, Err: err}
		}
	}
	if d.wrapper != nil {
		d.passByte()
	}
	return nil
}

// asWrapper returns nil for an object that is a record. Having a position does
// not make it one: an answer often repeats the position that was asked about.
func (d *jsonDocuments) asWrapper(object []byte, alone bool) (*wrapper, error) {
	if d.config.Records == WholeObject {
		return nil, nil
	}
	if d.config.Records != "" {
		return new(wrapper), nil
	}
	var own Recognition
	if record, err := d.flat.Flatten(object); err == nil && record != nil {
		own = d.config.Recognise(record.Names)
		if record != &d.flat.record { // a feature
			return nil, nil
		}
	}
	usual, ofRecords, others := d.listsIn(&d.flat.record, own)
	switch {
	case !own.Enough && usual:
		return &wrapper{usualOnly: true}, nil
	case ofRecords != "" && (!own.Enough || !own.Named):
		return new(wrapper), nil
	case ofRecords != "" && alone:
		return nil, fmt.Errorf("the object is a record, and holds more under %.40q: read those with Options.Records %[1]s, or the object itself with Options.Records %s",
			ofRecords, WholeObject)
	case ofRecords != "":
		d.config.Warn(d.text.line, fmt.Sprintf("the records under %.40q are kept as one attribute: to read them instead, give Options.Records %.40[1]s", ofRecords))
	case alone && !own.Named && others != "":
		return nil, fmt.Errorf("the object may only hold the records: if they are the list %.40q, give Options.Records %[1]s, and if it is one, Options.Records %s",
			others, WholeObject)
	}
	return nil, nil
}

// listsIn says whether an object has a list under a usual name, and names one
// of its lists of records and one of its other lists of objects.
func (d *jsonDocuments) listsIn(object *Record, own Recognition) (usual bool, ofRecords, others string) {
	for i, name := range object.Names {
		list := object.Values[i]
		key := strings.ToLower(name)
		if list.Kind != JSON || !strings.HasPrefix(list.Text, "[{") {
			usual = usual || list.Kind == JSON && list.Text == "" && slices.Contains(sureLists, key)
			continue
		}
		usual = usual || slices.Contains(usualLists, key)
		// Nameless positions within a named object are its outline or its entrances.
		if first := d.recogniseFirst([]byte(list.Text[1:])); first.Enough && (first.Named || !own.Named) {
			ofRecords = name
		} else if first.Named || !own.Enough {
			others = name
		}
	}
	return usual, ofRecords, others
}

// recogniseFirst looks at the JSON value that some text starts with.
func (d *jsonDocuments) recogniseFirst(text []byte) Recognition {
	n, err := valueLength(text, true)
	if err != nil {
		return Recognition{}
	}
	record, err := new(Flattener).Flatten(text[:n])
	if err != nil || record == nil {
		return Recognition{}
	}
	return d.config.Recognise(record.Names)
}

// wrapperMember passes one member of a wrapper, or enters it if records may be there.
func (d *jsonDocuments) wrapperMember(c byte) error {
	w, line := d.wrapper, d.text.line
	if c == '}' {
		return d.leaveObject()
	}
	quoted, err := d.value()
	if err != nil {
		return err
	}
	key := string(bytes.Trim(quoted, `"`))
	if after, _ := d.peek(); c != '"' || after != ':' {
		return &Error{Line: line, Err: fmt.Errorf("the JSON is invalid at %.40q: a quoted name and a colon belong there", key)}
	}
	d.passByte()
	c, _ = d.peek() // a failure comes again with the value
	switch {
	case c == '[':
		d.passByte()
		return d.enterOrPassList(strings.Join(append(w.open, key), "."))
	case c == '{' && !declaresCRS(key) && len(w.open) < MaxDepth:
		d.passByte()
		w.open = append(w.open, key)
		return nil
	}
	value, err := d.value()
	if err != nil {
		return err
	}
	if err := d.heed(strings.ToLower(key), value); err != nil {
		return &Error{Line: line, Err: err}
	}
	return nil
}

func (d *jsonDocuments) leaveObject() error {
	w := d.wrapper
	d.passByte()
	if len(w.open) > 0 {
		w.open = w.open[:len(w.open)-1]
		return nil
	}
	d.wrapper = nil
	switch {
	case w.list != "":
		return nil
	case d.config.Records != "":
		return &Error{Line: d.text.line, Err: fmt.Errorf("the object has no list %.40q, which Options.Records names", d.config.Records)}
	}
	return &Error{Line: d.text.line, Err: fmt.Errorf("the object has no list of records (Options.Records names one), and %w", errLongRow)}
}

// enterOrPassList is called just inside a list.
func (d *jsonDocuments) enterOrPassList(name string) error {
	w := d.wrapper
	c, err := d.peek()
	switch {
	case err != nil:
		return &Error{Line: d.text.line, Err: errCutShort}
	case d.config.Records != "":
		d.inList = strings.EqualFold(name, d.config.Records)
	case slices.Contains(usualLists, strings.ToLower(name)):
		d.inList, w.usualOnly = true, true
	case c == '{' && !w.usualOnly:
		n, err := d.measure()
		if err != nil {
			return err
		}
		d.inList = d.recogniseFirst(d.text.data[:n]).Enough
		if d.inList && w.list != "" {
			return &Error{Line: d.text.line, Err: fmt.Errorf("%.40q and %.40q both hold records: choose one at a time with Options.Records", w.list, name)}
		}
	}
	if d.inList {
		w.list = name
		return nil
	}
	for c != ']' {
		if _, err := d.value(); err != nil {
			return err
		}
		if c, err = d.peek(); err != nil {
			return &Error{Line: d.text.line, Err: errCutShort}
		}
	}
	d.passByte()
	return nil
}

func declaresCRS(key string) bool {
	return strings.EqualFold(key, "crs") || strings.EqualFold(key, "spatialReference")
}

// heed acts on what a member of a wrapper says about the records.
func (d *jsonDocuments) heed(key string, value []byte) error {
	switch {
	case declaresCRS(key) && len(d.wrapper.open) == 0:
		name := geometry.CRSName(value)
		if !shiftedDatum.MatchString(name) {
			return geometry.CheckCRS(name)
		}
		if !d.config.Shifted {
			return fmt.Errorf("the positions are declared to be in %.40q: give Options.Datum gcj02 or bd09", name)
		}
	case slices.Contains(morePages, key) && !slices.Contains([]string{"false", "null", "0", `""`}, string(value)):
		d.config.Warn(0, "the file is one page of more, as its server says: fetch the other pages too, and import them together")
	case key == "remark" && d.wrapper.list == "elements" && bytes.Contains(value, []byte("error")):
		return fmt.Errorf("the answer from Overpass is incomplete, so run the query again: %.200s", value)
	}
	return nil
}

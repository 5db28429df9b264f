package format

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
)

const jsonSpace = " \t\r\n\x1e" // the last starts each record of a JSON text sequence

var (
	jsonStart = regexp.MustCompile(`^(\{\s*["'}]|\[\s*[\[{]|\[\s*\]\s*$)`)

	errCutShort = errors.New("the JSON is cut short: a bracket or a quote is not closed")
	errDeep     = fmt.Errorf("the JSON is nested deeper than the limit of %d", MaxDepth)
)

func looksLikeJSON(start []byte) bool { return jsonStart.Match(start) }

// jsonDocuments walks arrays of records, objects that hold such an array, and
// bare records. It only finds where each record lies; Flattener reads it.
type jsonDocuments struct {
	text   *window
	config Config
	flat   Flattener

	inArray   bool     // at the top of the file
	ofRecords bool     // that array has shown itself to hold no wrappers
	wrapper   *wrapper // nil outside one
	inList    bool     // of the wrapper
	begun     bool     // a value has been read
}

func openJSON(text *window, config Config) (*Source, error) {
	d := &jsonDocuments{text: text, config: config}
	source := &Source{Format: "JSON", Next: d.next}
	if _, err := d.peek(); err != nil {
		return nil, err
	}
	if d.isLines() {
		source.Format, source.Next = "JSON Lines", d.nextLine
	} else if bytes.Contains(text.data, []byte(`"FeatureCollection"`)) {
		source.Format = "GeoJSON"
	}
	return source, nil
}

// isLines is true if each line is a record, so that a broken one can be skipped.
func (d *jsonDocuments) isLines() bool {
	first, rest, _ := bytes.Cut(d.text.data, []byte("\n"))
	if !bytes.HasPrefix(first, []byte("{")) || !bytes.HasPrefix(bytes.TrimLeft(rest, jsonSpace), []byte("{")) {
		return false
	}
	first = bytes.TrimRight(first, jsonSpace+",")
	if n, err := valueLength(first, true); err == nil && n == len(first) {
		w, _ := d.asWrapper(first, false) // only an object that is alone can be in doubt
		return w == nil
	}
	return !bytes.HasSuffix(first, []byte("[")) && !bytes.Contains(first, []byte("[{")) && !bytes.Contains(first, []byte(`"features"`))
}

func (d *jsonDocuments) nextLine() (*Record, error) {
	for {
		text, line, err := d.text.nextLine()
		if err != nil {
			return nil, err
		}
		if record, err := d.record(bytes.Trim(text, jsonSpace+","), line); record != nil || err != nil {
			return record, err
		}
	}
}

// record returns nil, nil for an object that is rightly left out.
func (d *jsonDocuments) record(object []byte, line int) (*Record, error) {
	record, err := d.flat.Flatten(object)
	if err != nil {
		return nil, badRow(line, err)
	}
	if record == nil {
		d.config.Warn(line, "left out an OpenStreetMap element that has no tags")
		return nil, nil
	}
	record.Line = line
	return record, nil
}

func (d *jsonDocuments) next() (*Record, error) {
	for {
		c, err := d.peek()
		if errors.Is(err, io.EOF) && (d.inArray || d.wrapper != nil) {
			return nil, &Error{Line: d.text.line, Err: errCutShort}
		}
		if err != nil {
			return nil, err
		}
		record, err := d.step(c)
		d.begun = true
		if record != nil || err != nil {
			return record, err
		}
	}
}

// step passes what starts with c, and returns it if it is a record.
func (d *jsonDocuments) step(c byte) (*Record, error) {
	switch {
	case d.inList && c == ']':
		d.inList = false
		d.passByte()
		return nil, nil
	case d.inList:
	case d.wrapper != nil:
		return nil, d.wrapperMember(c)
	case c == '[' && !d.inArray, c == ']' && d.inArray:
		d.inArray = !d.inArray
		d.ofRecords = false
		d.passByte()
		return nil, nil
	case c == '{' && !d.ofRecords:
		if err := d.enterIfWrapper(); err != nil || d.wrapper != nil {
			return nil, err
		}
		d.ofRecords = d.inArray
	}
	line := d.text.line
	object, err := d.value()
	if err != nil {
		return nil, err
	}
	return d.record(object, line)
}

func (d *jsonDocuments) passByte() { d.text.data = d.text.data[1:] }

// peek passes space and commas, and returns the byte after them.
func (d *jsonDocuments) peek() (byte, error) {
	for {
		n := len(d.text.data) - len(bytes.TrimLeft(d.text.data, jsonSpace+","))
		more := n == len(d.text.data)
		if more && !d.text.ended && bytes.HasSuffix(d.text.data, []byte("\r")) {
			n-- // may be half of a line end
		}
		if _, err := d.text.take(n); err != nil {
			return 0, err
		}
		if !more {
			return d.text.data[0], nil
		}
		if d.text.ended {
			return 0, io.EOF
		}
		if err := d.text.grow(); err != nil {
			return 0, err
		}
	}
}

func (d *jsonDocuments) value() ([]byte, error) {
	n, err := d.measure()
	if err != nil {
		return nil, err
	}
	return d.text.take(n)
}

func (d *jsonDocuments) measure() (int, error) {
	for {
		n, err := valueLength(d.text.data, d.text.ended)
		if err == nil {
			return n, nil
		}
		if !errors.Is(err, errNeedMore) {
			return 0, &Error{Line: d.text.line, Err: err}
		}
		if err := d.text.grow(); err != nil {
			return 0, err
		}
	}
}

// valueLength finds the end of the JSON value that data starts with, by its
// brackets and quotes alone.
func valueLength(data []byte, ended bool) (int, error) {
	depth, inString := 0, false
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case inString && c == '\\':
			i++
			continue
		case c == '"':
			inString = !inString
		case inString:
			continue
		case c == '{' || c == '[':
			if depth++; depth > MaxDepth {
				return 0, errDeep
			}
		case depth > 0 && (c == '}' || c == ']'):
			depth--
		case depth == 0 && (c == '}' || c == ']' || c == ',' || c <= ' '):
			return max(i, 1), nil
		default:
			continue
		}
		if depth == 0 && !inString {
			return i + 1, nil
		}
	}
	if ended {
		return 0, errCutShort
	}
	return 0, errNeedMore
}

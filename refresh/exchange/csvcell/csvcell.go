// Package csvcell says how text is written in, and read from, a cell of a CSV file.
package csvcell

import (
	"encoding/json"
	"strconv"
	"strings"
	"unicode"
)

// Read returns the text that a cell stands for: without the space around it,
// empty for a marker such as N/A, and with the work of Write undone.
func Read(cell string) string {
	text := strings.TrimSpace(cell)
	if isEmptyMarker(text) {
		return ""
	}
	if len(text) > 3 && strings.HasPrefix(text, `="`) && strings.Count(text, `"`) == 2 && strings.HasSuffix(text, `"`) {
		return text[2 : len(text)-1] // ="007" is how other exporters keep an id's zeros from Excel
	}
	rest, marked := strings.CutPrefix(text, "'")
	if !marked {
		return text
	}
	if needsApostrophe(rest) {
		return rest
	}
	if exact, ok := unquote(rest); ok {
		return exact
	}
	return text // 's-Hertogenbosch
}

// Write returns a cell that a spreadsheet will not run as a formula and that
// Read turns back into text. Most text is its own cell. The rest follows an
// apostrophe, as a JSON string if it has space that a reader would change.
func Write(text string) string {
	switch {
	case needsQuoting(text):
		quoted, _ := json.Marshal(text) // a string always marshals
		return "'" + string(quoted)
	case needsApostrophe(text):
		return "'" + text
	}
	return text
}

// isEmptyMarker leaves out NA, None and Nan, which are names of places.
func isEmptyMarker(text string) bool {
	switch text {
	case "[]", "N/A", "n/a", "#N/A", `\N`, "NULL", "null":
		return true
	}
	return false
}

func needsApostrophe(text string) bool {
	bare := strings.TrimLeft(text, "'")
	if bare == "" {
		return false
	}
	if _, ok := unquote(bare); ok {
		return len(bare) < len(text)
	}
	if bare[0] == '-' && strings.Trim(bare[1:], "0123456789.") == "" {
		_, err := strconv.ParseFloat(bare, 64)
		return err != nil
	}
	return isEmptyMarker(bare) || strings.ContainsRune("=+-@＝＋－＠", []rune(bare[:min(len(bare), 4)])[0])
}

func needsQuoting(text string) bool {
	return text != strings.TrimSpace(text) || strings.ContainsFunc(text, func(r rune) bool {
		return r != '\n' && unicode.IsControl(r)
	})
}

func unquote(quoted string) (text string, ok bool) {
	if !strings.HasPrefix(quoted, `"`) {
		return "", false
	}
	var exact string
	err := json.Unmarshal([]byte(quoted), &exact)
	return exact, err == nil && needsQuoting(exact)
}

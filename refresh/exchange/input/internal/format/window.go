package format

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const windowBytes = 256 << 10

var errLongRow = fmt.Errorf("the row is longer than the limit of %d MiB", MaxRowBytes>>20)

// codePages are the names that Windows and Python give some encodings, and WHATWG does not.
var codePages = map[string]string{
	"cp874": "windows-874", "cp932": "shift_jis", "cp936": "gbk", "cp949": "euc-kr", "cp950": "big5", "latin-1": "latin1", "utf-8-sig": "utf-8",
}

// window is the unread part of a text, as UTF-8, with the line that it starts on.
type window struct {
	data  []byte
	line  int
	ended bool // data is all that is left
	// strayBytes is set for a log, where any visitor can put them. Elsewhere
	// they mean a wrong encoding, which also spoils rows that happen to decode.
	strayBytes bool

	reader   io.Reader
	buffer   []byte
	encoding string // empty for UTF-8
}

func newWindow(reader io.Reader, encoding string) (*window, error) {
	w := &window{line: 1}
	var decoder transform.Transformer = transform.Nop
	if encoding != "" {
		named, err := htmlindex.Get(cmp.Or(codePages[strings.ToLower(encoding)], encoding))
		if err != nil {
			return nil, fmt.Errorf("Options.Encoding %q is unknown: use a name such as gb18030, big5, utf-16le or windows-1252", encoding)
		}
		if named == simplifiedchinese.GBK {
			named = simplifiedchinese.GB18030 // its superset, as WHATWG has it
		}
		if named != unicode.UTF8 {
			decoder, w.encoding = named.NewDecoder(), encoding
		}
	}
	w.reader = transform.NewReader(reader, unicode.BOMOverride(decoder))
	return w, w.grow()
}

// grow reads more of the text. The window doubles when one row fills it, so
// scanning a row again after each call takes linear time in all.
func (w *window) grow() error {
	if len(w.data) > MaxRowBytes {
		return &Error{Line: w.line, Err: errLongRow}
	}
	if size := min(max(windowBytes, 2*len(w.data)), MaxRowBytes+1); size > len(w.buffer) {
		w.buffer = make([]byte, size)
	}
	filled := copy(w.buffer, w.data)
	var err error
	for filled < len(w.buffer) && err == nil { // io.ReadFull would hide a gzip file that is cut short
		var n int
		n, err = w.reader.Read(w.buffer[filled:])
		filled += n
	}
	w.data, w.ended = w.buffer[:filled], errors.Is(err, io.EOF)
	if err != nil && !w.ended {
		return &Error{Line: w.line + countLines(w.data), Err: fmt.Errorf("the file is damaged or cut short: %w", err)}
	}
	return nil
}

// take consumes n bytes, which last until the window grows.
func (w *window) take(n int) ([]byte, error) {
	taken := w.data[:n]
	err := w.checkEncoding(taken)
	w.data, w.line = w.data[n:], w.line+countLines(taken)
	return taken, err
}

// checkEncoding checks a prefix of the window. Decoders mark invalid bytes with U+FFFD.
func (w *window) checkEncoding(text []byte) error {
	if utf8.Valid(text) && (w.encoding == "" || !bytes.Contains(text, []byte("\ufffd"))) {
		return nil
	}
	line := w.line + countLines(text[:bytes.IndexRune(text, utf8.RuneError)])
	err := errors.New("the text is not UTF-8: name its encoding with Options.Encoding. Excel saves that of the system's language, " +
		"such as windows-1252 (Western), windows-1251 (Cyrillic), gb18030 or big5 (Chinese), cp932 (Japanese) or cp949 (Korean)")
	if w.encoding != "" {
		err = fmt.Errorf("the text is not %s: give the right name with Options.Encoding", w.encoding)
	}
	return &Error{Line: line, Err: err, Skippable: w.strayBytes}
}

// nextLine consumes the next line that is not blank, and returns it without its end.
func (w *window) nextLine() (text []byte, line int, err error) {
	for len(bytes.TrimLeft(text, jsonSpace)) == 0 {
		n := lineLength(w.data, w.ended)
		switch {
		case n < 0:
			err = w.grow()
		case n == 0:
			err = io.EOF
		default:
			line = w.line
			text, err = w.take(n)
			text = bytes.TrimRight(text, "\r\n")
		}
		if err != nil {
			return nil, 0, err
		}
	}
	return text, line, nil
}

// lineLength measures the first line with its end, or is -1 if more must be read.
func lineLength(data []byte, ended bool) int {
	for i, c := range data {
		switch {
		case c == '\n':
			return i + 1
		case c != '\r':
		case i+1 < len(data) && data[i+1] == '\n':
			return i + 2
		case i+1 < len(data):
			return i + 1
		}
	}
	if ended {
		return len(data)
	}
	return -1
}

// countLines counts LF, CRLF and CR.
func countLines(text []byte) int {
	lines := bytes.Count(text, []byte("\n"))
	if bytes.IndexByte(text, '\r') >= 0 {
		lines += bytes.Count(text, []byte("\r")) - bytes.Count(text, []byte("\r\n"))
	}
	return lines
}

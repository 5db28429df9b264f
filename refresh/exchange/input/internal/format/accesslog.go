package format

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// combinedFormat is nginx's default.
const combinedFormat = `$remote_addr - $remote_user [$time_local] "$request" $status $body_bytes_sent "$http_referer" "$http_user_agent"`

var (
	accessLogStart = regexp.MustCompile(`^\S+ \S+ \S+ \[\d\d/\w{3}/\d{4}:`)
	logVariable    = regexp.MustCompile(`\$(?:(\w+)|\{(\w+)\})`)
	logDirective   = regexp.MustCompile(`^(?:log_format\s+)?(?:[\w-]+\s+)?(?:escape=\w+\s+)?((?:'[^']*'\s*)+|"(?:[^"\\]|\\.)*"\s*);?$`)
	quotedPiece    = regexp.MustCompile(`'([^']*)'|"((?:[^"\\]|\\.)*)"`)
	confEscapes    = strings.NewReplacer(`\t`, "\t", `\"`, `"`, `\\`, `\`, `\x01`, "\x01")
)

func looksLikeAccessLog(start []byte) bool { return accessLogStart.Match(start) }

// logFormat is literal[0] variable[0] literal[1] ... variable[n-1] literal[n].
type logFormat struct{ literals, variables []string }

// parseLogFormat takes the format alone, or the whole directive from nginx.conf.
func parseLogFormat(text string) (*logFormat, error) {
	text = strings.TrimSpace(text)
	if text == "" || text == "combined" {
		text = combinedFormat
	}
	if directive := logDirective.FindStringSubmatch(text); directive != nil {
		text = ""
		for _, piece := range quotedPiece.FindAllStringSubmatch(directive[1], -1) {
			text += piece[1] + piece[2]
		}
	}
	text = confEscapes.Replace(text)
	f := &logFormat{literals: logVariable.Split(text, -1)}
	for _, match := range logVariable.FindAllStringSubmatch(text, -1) {
		f.variables = append(f.variables, match[1]+match[2])
	}
	// $uri$is_args$args is one value, which goes by its first name.
	for i := len(f.variables) - 1; i > 0; i-- {
		if f.literals[i] == "" {
			f.variables = slices.Delete(f.variables, i, i+1)
			f.literals = slices.Delete(f.literals, i, i+1)
		}
	}
	if len(f.variables) == 0 {
		return nil, errors.New("Options.LogFormat has no $variable: copy log_format from nginx.conf, in single quotes so that the shell keeps each $")
	}
	return f, nil
}

func openAccessLog(text *window, directive string) (*Source, error) {
	f, err := parseLogFormat(directive)
	if err != nil {
		return nil, err
	}
	text.strayBytes = true
	var record Record
	return &Source{Format: "nginx access log", Next: func() (*Record, error) {
		entry, line, err := text.nextLine()
		if err != nil {
			return nil, err
		}
		record.reset(line)
		if err := f.read(&record, string(entry)); err != nil {
			return nil, badRow(line, err)
		}
		return &record, nil
	}}, nil
}

func (f *logFormat) read(record *Record, entry string) error {
	rest, ok := strings.CutPrefix(entry, f.literals[0])
	var target, query string
	for i, name := range f.variables {
		end := valueEnd(name, rest, f.literals[i+1])
		if !ok || end < 0 {
			return fmt.Errorf("the line does not fit the log format at $%s: give the server's own with Options.LogFormat", name)
		}
		value := unescapeLog(rest[:end])
		rest = rest[end+len(f.literals[i+1]):]
		switch name {
		case "request": // GET /path?query HTTP/1.1
			_, target, _ = strings.Cut(value, " ")
			target, _, _ = strings.Cut(target, " ")
		case "request_uri", "uri", "document_uri":
			if target == "" || strings.Contains(value, "?") && !strings.Contains(target, "?") {
				target = value
			}
		case "args", "query_string":
			query = value
		case "request_id": // nginx's own, not that of an answer from lbs
			name = "nginx_request_id"
		}
		if value != "" { // so that a cookie that is not set gives way to a parameter that is
			record.add(name, Value{Text: value})
		}
	}
	if !slices.Contains(record.Names, "remote_user") {
		record.add("remote_user", Value{Text: "-"}) // a visitor who is not known is no fault in a log
	}
	if strings.TrimSpace(rest) != "" {
		return fmt.Errorf("the line has %.40q after the end of the log format: give the server's own with Options.LogFormat", rest)
	}
	path, ownQuery, _ := strings.Cut(target, "?")
	addTarget(record, path, cmp.Or(ownQuery, query))
	return nil
}

// valueEnd finds the literal that follows a value, or returns -1.
func valueEnd(name, rest, literal string) int {
	if literal == "" {
		return len(rest)
	}
	from := 0
	if name == "time_local" && len(rest) > len("16/Apr/2014:05:55:00 ") {
		from = len("16/Apr/2014:05:55:00 ") // has a space and colons of its own
	}
	for {
		at := strings.Index(rest[from:], literal)
		if at < 0 {
			return -1
		}
		at += from
		escaped := literal[0] == '"' && (at-len(strings.TrimRight(rest[:at], `\`)))%2 == 1
		listGoesOn := literal[0] == ' ' && strings.HasSuffix(rest[:at], ",") && // 10.0.0.1, 10.0.0.2
			(strings.HasPrefix(name, "upstream_") || strings.HasSuffix(name, "forwarded_for"))
		if !escaped && !listGoesOn {
			return at
		}
		from = at + 1
	}
}

// addTarget adds the path of a request, and each query parameter under nginx's name for it.
func addTarget(record *Record, path, query string) {
	record.add("path", Value{Text: unescapeURL(path, url.PathUnescape)})
	for parameter := range strings.SplitSeq(query, "&") {
		if name, value, ok := strings.Cut(parameter, "="); ok && len(record.Names) < 256 {
			record.add("arg_"+name, Value{Text: unescapeURL(value, url.QueryUnescape)})
		}
	}
}

// unescapeURL leaves text as it is unless it stands for UTF-8.
func unescapeURL(text string, unescape func(string) (string, error)) string {
	if plain, err := unescape(text); err == nil && utf8.ValidString(plain) {
		return plain
	}
	return text
}

// unescapeLog undoes \xE4 and the escapes of escape=json. A hyphen is nginx's empty value.
func unescapeLog(value string) string {
	if value == "-" {
		return ""
	}
	if strings.Contains(value, `\`) {
		if plain, err := strconv.Unquote(`"` + value + `"`); err == nil && utf8.ValidString(plain) {
			return plain
		}
	}
	return value
}

package present

import (
	"io"
	"regexp"
	"strings"
)

var (
	// option is how a library's message names one: Options.DateOrder, ImportOptions.Force, Config.Keys.
	option    = regexp.MustCompile(`\b(?:\w*Options|Config)\.[A-Z]\w*`)
	wordStart = regexp.MustCompile(`([a-z0-9])([A-Z])`)
)

// renamed has the options whose flags are not simply their names.
var renamed = map[string]string{
	"Config.Brokers":              "--kafka",
	"Config.CORSOrigins":          "--cors-origin",
	"Config.SASL":                 "--kafka-sasl",
	"Config.SASLPassword":         "--kafka-password",
	"Config.SASLUser":             "--kafka-user",
	"ImportOptions.SkipConflicts": "--skip-bad",
	"Options.URL":                 "--sql",
	"TokenOptions.Audience":       "--token-audience",
}

// Flags rewrites a library's message for someone at the command line: each
// option that it names becomes the flag that sets it.
func Flags(message string) string {
	return option.ReplaceAllStringFunc(message, func(named string) string {
		if flag, ok := renamed[named]; ok {
			return flag
		}
		_, field, _ := strings.Cut(named, ".")
		return "--" + strings.ToLower(wordStart.ReplaceAllString(field, "$1-$2"))
	})
}

// WithFlags returns a writer that passes each message through Flags.
func WithFlags(w io.Writer) io.Writer { return Rewriter{w, Flags} }

// Rewriter passes each message through a function on its way to a writer.
type Rewriter struct {
	To      io.Writer
	Rewrite func(message string) string
}

func (r Rewriter) Write(message []byte) (int, error) {
	_, err := io.WriteString(r.To, r.Rewrite(string(message)))
	return len(message), err
}

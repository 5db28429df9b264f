// Package logs sets up what lbs writes to standard error, and keeps passwords out of it.
package logs

import (
	"fmt"
	"log/slog"
	"os"
	"regexp"

	"lbs/cmd/lbs/internal/present"
)

// Flags say what to log, and how.
type Flags struct {
	LogLevel slog.Level `default:"info" placeholder:"LEVEL" help:"Least level to log: debug, info, warn or error."`
	LogJSON  bool       `name:"log-json" help:"Log a JSON object on each line."`
}

// Logger writes to standard error.
func (f *Flags) Logger() *slog.Logger {
	out := present.WithFlags(os.Stderr)
	if f.LogJSON {
		return slog.New(slog.NewJSONHandler(out, &slog.HandlerOptions{Level: f.LogLevel, ReplaceAttr: asText}))
	}
	return slog.New(slog.NewTextHandler(out, &slog.HandlerOptions{Level: f.LogLevel}))
}

// asText logs such things as an address as they are typed, not as their fields.
func asText(_ []string, a slog.Attr) slog.Attr {
	if text, has := a.Value.Any().(fmt.Stringer); has && a.Value.Kind() == slog.KindAny {
		return slog.String(a.Key, text.String())
	}
	return a
}

// ShowTimes says where a refresh's time went. A table would break a log of JSON lines.
func (f *Flags) ShowTimes(stages *present.Stages) error {
	if f.LogJSON {
		stages.LogTimes()
		return nil
	}
	return stages.WriteTimes(os.Stderr)
}

// urlPassword takes all up to the last @, since a password may hold one unescaped.
var urlPassword = regexp.MustCompile(`(://[^:/\s]*:)\S*(@)|(?i)([?&;](?:password|pwd)=)[^&;\s]*`)

// Conceal hides the password of a database's URL that was given in the
// wrong place, and that an error therefore repeats.
func Conceal(text string) string { return urlPassword.ReplaceAllString(text, "${1}${3}xxxxx$2") }

package logs

import (
	"io"
	"regexp"
)

// urlPassword takes all up to the last @, since a password may hold one unescaped.
var urlPassword = regexp.MustCompile(`(://[^:/\s]*:)\S*(@)|(?i)([?&;](?:password|pwd)=)[^&;\s]*`)

// Concealing hides the password of a database's URL that was given in the
// wrong place, and that an error therefore repeats.
type Concealing struct{ io.Writer }

func (c Concealing) Write(text []byte) (int, error) {
	_, err := io.WriteString(c.Writer, Conceal(string(text)))
	return len(text), err
}

// Conceal hides the passwords of the URLs in a text.
func Conceal(text string) string { return urlPassword.ReplaceAllString(text, "${1}${3}xxxxx$2") }

package querycmd

import (
	"os"
	"strings"
)

// textOrFile is a flag's own text, or that of the file that a value such as @district.geojson names.
type textOrFile string

// UnmarshalText reads the flag. A polyline can start with @ too, but has no dot or slash.
func (t *textOrFile) UnmarshalText(text []byte) (err error) {
	name, isFile := strings.CutPrefix(string(text), "@")
	if isFile && strings.ContainsAny(name, "./") {
		text, err = os.ReadFile(name)
	}
	*t = textOrFile(text)
	return err
}

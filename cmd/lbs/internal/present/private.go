package present

import (
	"log/slog"
	"os"
)

// KeepPrivate is for output that tells of people. If the shell has sent it to a
// file, only that file's owner may then read it.
func KeepPrivate(output *os.File) {
	const othersBits = 0o077
	info, err := output.Stat()
	if err != nil || !info.Mode().IsRegular() || info.Mode()&othersBits == 0 {
		return
	}
	if err := output.Chmod(info.Mode() &^ othersBits); err != nil {
		slog.Warn("cannot keep other users from reading the output", "error", err)
	}
}

package units

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func FuzzUnits(f *testing.F) {
	for _, text := range []string{"2km", "500", "512MiB", "1.5 GB", "90d", "36h"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var metres, sameMetres Metres
		if metres.UnmarshalText([]byte(text)) == nil && (sameMetres.UnmarshalText(fmt.Append(nil, float64(metres), "m")) != nil || sameMetres != metres) {
			t.Errorf("it is %v m, which reads back as %v", metres, sameMetres)
		}
		negative := strings.HasPrefix(strings.TrimSpace(text), "-")
		var size Bytes
		if size.UnmarshalText([]byte(text)) == nil && size < 0 && !negative {
			t.Errorf("the size overflows to %d", size)
		}
		var duration Duration
		err := duration.UnmarshalText([]byte(text))
		want, plainErr := time.ParseDuration(text)
		if plainErr == nil && (err != nil || time.Duration(duration) != want) || duration < 0 && !negative {
			t.Errorf("the duration is %v (%v)", time.Duration(duration), err)
		}
	})
}

package servecmd

import (
	"errors"
	"time"

	"lbs/api"
	"lbs/cmd/lbs/internal/units"
)

// limitFlags bound what one caller can take from the others.
type limitFlags struct {
	UserRate         float64       `group:"Limits" default:"50" help:"Calls a second for each subject of a user token."`
	MaxInFlight      int           `group:"Limits" default:"1024" help:"Calls in progress for each role, beyond which they are refused."`
	MaxStreams       int           `group:"Limits" default:"10000" help:"Open Track streams for each role."`
	KeyShare         float64       `group:"Limits" default:"0.5" help:"The share of those that one key may take, where its role has several."`
	CallerTimeout    time.Duration `group:"Limits" default:"30s" help:"How long a caller may take to send a request, and to read an answer."`
	SearchCores      int           `group:"Limits" placeholder:"N" help:"Long searches at once, and short ones of an app key; half as many for a key while others call. Every core by default."`
	MaxHeldBytes     units.Bytes   `group:"Limits" default:"64MiB" help:"Memory for an app key's requests and unread answers."`
	RequestBytesRate units.Bytes   `group:"Limits" default:"32MiB" help:"Bytes a second of an app key's requests over 8 KiB."`
	EventRate        float64       `group:"Limits" default:"5000" help:"Events a second for an app key. One user gets a tenth."`
	EventBytesRate   units.Bytes   `group:"Limits" default:"1MiB" help:"Their bytes a second. One user gets a tenth."`
}

func (f *limitFlags) limit(config *api.Config) error {
	switch {
	case f.MaxInFlight < 1 || f.MaxStreams < 1 || !(f.UserRate > 0):
		return errors.New("--max-in-flight, --max-streams and --user-rate must be above 0")
	case !(f.KeyShare > 0 && f.KeyShare <= 1):
		return errors.New("--key-share must be above 0, and at most 1")
	case f.CallerTimeout <= 0 || f.SearchCores < 0 || f.MaxHeldBytes < 1:
		return errors.New("--caller-timeout, --search-cores and --max-held-bytes must be above 0")
	case f.RequestBytesRate < 1 || !(f.EventRate > 0) || f.EventBytesRate < 1:
		return errors.New("--request-bytes-rate, --event-rate and --event-bytes-rate must be above 0")
	}
	config.MaxInFlight = f.MaxInFlight
	config.MaxStreams = f.MaxStreams
	config.Limits = api.Limits{
		KeyShare: f.KeyShare, CallerTimeout: f.CallerTimeout, SearchCores: f.SearchCores, HeldBytes: int64(f.MaxHeldBytes),
		RequestBytesRate: float64(f.RequestBytesRate), EventRate: f.EventRate, EventBytesRate: float64(f.EventBytesRate),
	}
	return nil
}

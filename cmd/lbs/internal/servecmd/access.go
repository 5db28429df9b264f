package servecmd

import (
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"lbs/api"
	"lbs/api/access"
	"lbs/cmd/lbs/internal/units"
)

// Key is lbs key.
type Key struct {
	Role access.Role `arg:"" help:"app, writer, backend or admin."`
}

// Run runs the command.
func (c *Key) Run() error {
	_, err := fmt.Println(c.Role, access.NewKey(c.Role).Secret)
	return err
}

// accessFlags say who may call a server, and how much.
type accessFlags struct {
	limitFlags
	Keys           string        `group:"Access" placeholder:"FILE" help:"Lines of ROLE SECRET [RATE], as lbs key prints them. Required beyond loopback."`
	TokenSecret    string        `group:"Access" placeholder:"SECRET" help:"Trust user tokens signed with this (HS256)."`
	TokenPublicKey string        `group:"Access" placeholder:"FILE" help:"Trust user tokens signed by this PEM key or certificate (RS256, ES256, EdDSA)."`
	TokenJWKS      string        `group:"Access" name:"token-jwks" placeholder:"URL" help:"Trust user tokens signed by the keys that this URL lists."`
	TokenIssuer    string        `group:"Access" placeholder:"ISS" help:"The issuer that user tokens must name."`
	TokenAudience  string        `group:"Access" placeholder:"AUD" help:"This service's name in the aud of user tokens. --token-jwks needs it; without it, a token must have no aud."`
	TokenLeeway    time.Duration `group:"Access" default:"1m" help:"How far ahead a user token's nbf may be."`
	TLSCert        string        `group:"Access" placeholder:"FILE" help:"Serve both ports over TLS with this PEM certificate chain."`
	TLSKey         string        `group:"Access" placeholder:"FILE" help:"Its private key."`
	CORSOrigin     []string      `group:"Access" name:"cors-origin" placeholder:"URL" help:"Let web pages on this origin call the HTTP port. Repeat it for several."`
	Pprof          bool          `group:"Access" help:"Serve profiles at /debug/pprof/, to admin keys."`

	certificate atomic.Pointer[tls.Certificate]
}

func (f *accessFlags) config() (config api.Config, err error) {
	config = api.Config{CORSOrigins: f.CORSOrigin, Pprof: f.Pprof}
	if err := f.limit(&config); err != nil {
		return config, err
	}
	if config.Keys, err = readKeys(f.Keys); err != nil {
		return config, fmt.Errorf("--keys %s: %w", f.Keys, err)
	}
	if config.Tokens, err = f.tokens(); err != nil {
		return config, fmt.Errorf("--token-secret, --token-public-key or --token-jwks: %w", err)
	}
	if f.TLSCert != "" || f.TLSKey != "" {
		if err := f.loadCertificate(); err != nil {
			return config, fmt.Errorf("TLS needs both --tls-cert and --tls-key: %w", err)
		}
		config.TLS = &tls.Config{GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return f.certificate.Load(), nil }}
	}
	return config, nil
}

func (f *accessFlags) loadCertificate() error {
	certificate, err := tls.LoadX509KeyPair(f.TLSCert, f.TLSKey)
	if err == nil {
		f.certificate.Store(&certificate)
	}
	return err
}

func readKeys(path string) ([]access.Key, error) {
	if path == "" {
		return nil, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	keys, err := access.ReadKeys(file)
	return keys, errors.Join(err, file.Close())
}

func (f *accessFlags) tokens() (_ *access.Tokens, err error) {
	if f.TokenSecret+f.TokenPublicKey+f.TokenJWKS == "" {
		return nil, nil
	}
	options := access.TokenOptions{
		Secret: f.TokenSecret, JWKS: f.TokenJWKS, Issuer: f.TokenIssuer, Audience: f.TokenAudience, Rate: f.UserRate,
		Leeway: max(f.TokenLeeway, time.Nanosecond), // Zero would mean the default.
	}
	if f.TokenPublicKey != "" {
		if options.PublicKey, err = os.ReadFile(f.TokenPublicKey); err != nil {
			return nil, err
		}
	}
	return access.NewTokens(options)
}

// reloadables returns the files that may change while a server runs.
func (f *accessFlags) reloadables(server *api.Server, tokens *access.Tokens) []*reloadable {
	setKeys := func() error {
		keys, err := readKeys(f.Keys)
		if err != nil {
			return err
		}
		return server.SetKeys(keys)
	}
	setPublicKey := func() error {
		pem, err := os.ReadFile(f.TokenPublicKey)
		if err != nil {
			return err
		}
		return tokens.SetPublicKey(pem)
	}
	all := []*reloadable{
		{flag: "--keys", paths: []string{f.Keys}, apply: setKeys},
		{flag: "--token-public-key", paths: []string{f.TokenPublicKey}, apply: setPublicKey},
		{flag: "--tls-cert", paths: []string{f.TLSCert, f.TLSKey}, apply: f.loadCertificate},
	}
	return slices.DeleteFunc(all, func(r *reloadable) bool {
		// A pipe, as from --keys <(...), can be read only once.
		info, err := os.Stat(r.paths[0])
		return err != nil || !info.Mode().IsRegular()
	})
}

// permittedAddress resolves a flag's address, and checks it before anything is bound.
func permittedAddress(config *api.Config, flag, value string) (*net.TCPAddr, error) {
	address, err := net.ResolveTCPAddr("tcp", value)
	if err == nil {
		err = config.CheckAddress(address)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", flag, err)
	}
	if config.TLS == nil && !address.IP.IsLoopback() {
		slog.Warn("keys will cross the network in the clear, unless a proxy adds TLS; see --tls-cert", "address", address)
	}
	return address, nil
}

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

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
	if config.Keys, err = f.keys(); err != nil {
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

func (f *accessFlags) keys() ([]access.Key, error) {
	if f.Keys == "" {
		return nil, nil
	}
	file, err := os.Open(f.Keys)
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
		keys, err := f.keys()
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

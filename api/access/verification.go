package access

import (
	"bytes"
	"context"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"time"

	"github.com/MicahParks/keyfunc/v3"
	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/time/rate"
)

const (
	minTokenSecretBytes = 32

	// jwksRefresh is how soon a key that was withdrawn is noticed.
	jwksRefresh = 5 * time.Minute
	// jwksRetry is the least time between fetches for unknown key ids, which any caller can make up.
	jwksRetry    = 5 * time.Second
	jwksPatience = 3 * time.Second
	maxJWKSBytes = 1 << 20
)

// The algorithms are tied to the kind of key, so that a token cannot pass a public key off as a secret.
var (
	secretMethods = []string{"HS256", "HS384", "HS512"}
	publicMethods = []string{"RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"}
)

// verification returns how to find a token's key, and the algorithms to allow. It fetches until ctx ends.
func verification(ctx context.Context, options TokenOptions) (jwt.Keyfunc, []string, error) {
	hasSecret, hasKey, hasJWKS := options.Secret != "", options.PublicKey != nil, options.JWKS != ""
	switch {
	case hasSecret && hasKey || hasJWKS && (hasSecret || hasKey):
		return nil, nil, errors.New("give only one of a secret, a public key and a JWKS URL")
	case hasJWKS && options.Audience == "":
		return nil, nil, errors.New("a key set also signs the tokens of other apps, so give this service's audience as TokenOptions.Audience")
	case hasJWKS:
		find, err := fetchedKeys(ctx, options.JWKS)
		return find, publicMethods, err
	case hasKey:
		find, err := publicKeys(options.PublicKey)
		return find, publicMethods, err
	case len(options.Secret) < minTokenSecretBytes:
		return nil, nil, fmt.Errorf("the secret is shorter than %d bytes", minTokenSecretBytes)
	}
	secret := []byte(options.Secret)
	return func(*jwt.Token) (any, error) { return secret, nil }, secretMethods, nil
}

var errNoPublicKey = errors.New("the public key is not an RSA, ECDSA or Ed25519 key in PEM, starting with -----BEGIN PUBLIC KEY----- or -----BEGIN CERTIFICATE-----")

// publicKeys trusts each public key of a PEM file, and its first certificate:
// those after it are its authorities, which sign no tokens.
func publicKeys(text []byte) (jwt.Keyfunc, error) {
	var trusted jwt.VerificationKeySet
	certified := false
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		if block.Type == "CERTIFICATE" && certified {
			continue
		}
		certified = certified || block.Type == "CERTIFICATE"
		switch key := publicKeyOf(block).(type) {
		case *rsa.PublicKey, *ecdsa.PublicKey, ed25519.PublicKey:
			trusted.Keys = append(trusted.Keys, key)
		}
	}
	if len(trusted.Keys) == 0 {
		return nil, errNoPublicKey
	}
	return func(*jwt.Token) (any, error) { return trusted, nil }, nil
}

// publicKeyOf returns nil for a block that holds none.
func publicKeyOf(block *pem.Block) any {
	if certificate, err := x509.ParseCertificate(block.Bytes); err == nil {
		return certificate.PublicKey
	}
	if key, err := x509.ParsePKCS1PublicKey(block.Bytes); err == nil {
		return key
	}
	key, _ := x509.ParsePKIXPublicKey(block.Bytes)
	return key
}

// fetchedKeys does not fail while the sign-in service is away, since anonymous calls do not need it.
func fetchedKeys(ctx context.Context, location string) (jwt.Keyfunc, error) {
	parsed, err := url.Parse(location)
	if err != nil || parsed.Host == "" || parsed.Scheme != "https" && parsed.Scheme != "http" {
		return nil, errors.New("the JWKS URL must start with https:// or http://")
	}
	keys, err := keyfunc.NewDefaultOverrideCtx(ctx, []string{location}, keyfunc.Override{
		Client:      &http.Client{Transport: onlyKeySets{}},
		HTTPTimeout: jwksPatience, RateLimitWaitMax: jwksPatience,
		RefreshInterval: jwksRefresh, RefreshUnknownKID: rate.NewLimiter(rate.Every(jwksRetry), 1),
		RefreshErrorHandlerFunc: func(string) func(context.Context, error) {
			return func(_ context.Context, err error) {
				slog.Error("cannot fetch the keys of user tokens; those fetched before stay in use", "url", parsed.Redacted(), "error", err)
			}
		},
	})
	if err != nil {
		return nil, err
	}
	return func(token *jwt.Token) (any, error) {
		key, err := keys.Keyfunc(token)
		if err != nil {
			return nil, errors.New("its kid is not among the sign-in service's keys")
		}
		return key, nil
	}, nil
}

// onlyKeySets fails a fetch whose reply is no key set, which the library would take for an empty one.
type onlyKeySets struct{}

func (onlyKeySets) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil || response.StatusCode != http.StatusOK {
		return response, err
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxJWKSBytes))
	if err := errors.Join(err, response.Body.Close()); err != nil {
		return nil, err
	}
	var set struct{ Keys []json.RawMessage }
	if json.Unmarshal(body, &set) != nil || set.Keys == nil {
		return nil, errors.New(`the reply is not a key set, which is JSON with a list of "keys"`)
	}
	// An empty list is how a service withdraws every key, so it is obeyed.
	if len(set.Keys) == 0 {
		slog.Error("the key set is empty, so every user token is refused", "url", request.URL.Redacted())
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, nil
}

package access

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"math/big"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// signer is a sign-in service's key, with its id.
type signer struct {
	id  string
	key ed25519.PrivateKey
}

func newSigner(id string) signer {
	return signer{id, ed25519.NewKeyFromSeed([]byte(strings.Repeat(id, 32)))}
}

func (s signer) sign(from, until time.Duration) string {
	now := time.Now()
	return s.signClaims(jwt.MapClaims{"sub": "alice", "aud": "lbs", "nbf": now.Add(from).Unix(), "exp": now.Add(until).Unix()})
}

func (s signer) signClaims(claims jwt.MapClaims) string {
	token := jwt.NewWithClaims(jwt.SigningMethodEdDSA, claims)
	token.Header["kid"] = s.id
	return must(token.SignedString(s.key))
}

func (s signer) keySet() string {
	public := base64.RawURLEncoding.EncodeToString(s.key.Public().(ed25519.PublicKey))
	return fmt.Sprintf(`{"keys": [{"kty": "OKP", "crv": "Ed25519", "kid": %q, "x": %q}]}`, s.id, public)
}

func (s signer) certificate() []byte {
	template := &x509.Certificate{SerialNumber: big.NewInt(1)}
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: must(x509.CreateCertificate(rand.Reader, template, template, s.key.Public(), s.key))})
}

func expectTrust(t *testing.T, what string, tokens *Tokens, token string, at time.Time, want bool) {
	t.Helper()
	if _, err := tokens.Verify(token, at); (err == nil) != want {
		t.Errorf("%s: %v", what, err)
	}
}

func TestCertificateIsAKeyAndCanBeReplaced(t *testing.T) {
	old, next := newSigner("a"), newSigner("b")
	oldToken, nextToken := old.sign(0, time.Hour), next.sign(0, time.Hour)
	tokens := must(NewTokens(TokenOptions{Audience: "lbs", PublicKey: append(old.certificate(), next.certificate()...)}))
	expectTrust(t, "the certificate", tokens, oldToken, time.Now(), true)
	expectTrust(t, "the rest of its chain", tokens, nextToken, time.Now(), false)
	if tokens.SetPublicKey([]byte("half a file")) == nil {
		t.Error("took a file with no key")
	}
	expectTrust(t, "after a bad file", tokens, oldToken, time.Now(), true)
	if err := tokens.SetPublicKey(next.certificate()); err != nil {
		t.Fatal(err)
	}
	expectTrust(t, "the old key", tokens, oldToken, time.Now(), false)
	expectTrust(t, "the new key", tokens, nextToken, time.Now(), true)
}

func TestLeewayIsForEarlyTokensOnly(t *testing.T) {
	s := newSigner("a")
	tokens := must(NewTokens(TokenOptions{Audience: "lbs", PublicKey: s.certificate()}))
	expectTrust(t, "2 s early", tokens, s.sign(2*time.Second, time.Hour), time.Now(), true)
	expectTrust(t, "10 min early", tokens, s.sign(10*time.Minute, time.Hour), time.Now(), false)
	if _, err := tokens.Verify(s.sign(-time.Hour, -2*time.Second), time.Now()); !errors.Is(err, ErrTokenExpired) {
		t.Errorf("2 s late: %v", err)
	}
}

func TestJWKSRotates(t *testing.T) {
	old, next := newSigner("a"), newSigner("b")
	var (
		current atomic.Pointer[signer]
		fetches atomic.Int32
	)
	current.Store(&old)
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fetches.Add(1)
		fmt.Fprint(w, current.Load().keySet())
	}))
	defer service.Close()
	tokens := must(NewTokens(TokenOptions{Audience: "lbs", JWKS: service.URL}))
	defer tokens.Close()
	oldToken := old.sign(0, time.Hour)
	expectTrust(t, "the first key", tokens, oldToken, time.Now(), true)

	current.Store(&next)
	expectTrust(t, "a new key", tokens, next.sign(0, time.Hour), time.Now(), true)
	expectTrust(t, "a withdrawn key", tokens, oldToken, time.Now().Add(2*rememberedFor), false)
	for _, id := range strings.Split("cdefghij", "") {
		expectTrust(t, "a made-up key", tokens, newSigner(id).sign(0, time.Hour), time.Now(), false)
	}
	if n := fetches.Load(); n > 4 {
		t.Errorf("made-up key ids led to %d fetches", n)
	}
	service.Close()
	expectTrust(t, "while the service is away", tokens, next.sign(0, 2*time.Hour), time.Now(), true)
}

func TestATokenForAnotherAppIsRefused(t *testing.T) {
	s := newSigner("a")
	named := must(NewTokens(TokenOptions{Audience: "lbs", PublicKey: s.certificate()}))
	unnamed := must(NewTokens(TokenOptions{PublicKey: s.certificate()}))
	for _, c := range []struct {
		aud            any
		named, unnamed bool
	}{
		{nil, false, true}, {"lbs", true, false}, {[]string{"mail", "lbs"}, true, false},
		{"mail", false, false}, {"", false, false}, {[]string{}, false, false},
	} {
		claims := jwt.MapClaims{"sub": "alice", "exp": time.Now().Add(time.Hour).Unix()}
		if c.aud != nil {
			claims["aud"] = c.aud
		}
		expectTrust(t, fmt.Sprintf("aud %#v, as lbs", c.aud), named, s.signClaims(claims), time.Now(), c.named)
		expectTrust(t, fmt.Sprintf("aud %#v, with no audience", c.aud), unnamed, s.signClaims(claims), time.Now(), c.unnamed)
	}

	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, s.keySet()) }))
	defer service.Close()
	if _, err := NewTokens(TokenOptions{JWKS: service.URL}); err == nil || !strings.Contains(err.Error(), "audience") {
		t.Errorf("a key set with no audience: %v", err)
	}
}

func TestOnlyAKeySetReplacesTheKeySet(t *testing.T) {
	s := newSigner("a")
	for reply, kept := range map[string]bool{`{}`: true, `null`: true, `{"error": "try later"}`: true, `{"keys": null}`: true, `{"keys": []}`: false} {
		var fetches atomic.Int32
		service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			if fetches.Add(1) == 1 {
				fmt.Fprint(w, s.keySet())
			} else {
				fmt.Fprint(w, reply)
			}
		}))
		t.Cleanup(service.Close)
		tokens := must(NewTokens(TokenOptions{Audience: "lbs", JWKS: service.URL}))
		t.Cleanup(tokens.Close)
		expectTrust(t, "an unknown key", tokens, newSigner("b").sign(0, time.Hour), time.Now(), false)
		if fetches.Load() != 2 {
			t.Fatalf("an unknown key led to %d fetches in all", fetches.Load())
		}
		expectTrust(t, "after "+reply, tokens, s.sign(0, time.Hour), time.Now(), kept)
	}
}

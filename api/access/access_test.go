package access

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

const secret = "0123456789abcdef"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestReadKeys(t *testing.T) {
	keys, err := ReadKeys(strings.NewReader("\ufeff# Keys\r\nApp\t" + secret + " 2.5 # the iOS app\r\n\r\n admin " + secret + "#2"))
	if want := []Key{{App, secret, 2.5}, {Admin, secret + "#2", 0}}; err != nil || !slices.Equal(keys, want) {
		t.Errorf("%v, %v", keys, err)
	}
	for text, cause := range map[string]string{
		"# nothing":                           "no keys",
		secret + " admin":                     "line 1: the role",
		"anyone " + secret:                    "the role",
		"\nadmin short":                       "line 2: the secret is shorter",
		`admin "` + secret + `"`:              "quotes",
		"app " + secret + " NaN":              "the rate",
		"app " + secret + " 0":                "the rate",
		"app " + secret + "\nadmin " + secret: "that of line 1",
	} {
		if _, err := ReadKeys(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), secret) {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func FuzzReadKeys(f *testing.F) {
	f.Add("app " + secret + " 10 # x\n")
	f.Fuzz(func(t *testing.T, text string) {
		keys, _ := ReadKeys(strings.NewReader(text))
		for _, key := range keys {
			again, err := ReadKeys(strings.NewReader(key.Role.String() + " " + key.Secret))
			if err != nil || again[0].Role != key.Role || again[0].Secret != key.Secret {
				t.Errorf("%v: %v", key, err)
			}
		}
	})
}

func TestTokensOfAPublicKey(t *testing.T) {
	for method, private := range map[jwt.SigningMethod]crypto.Signer{
		jwt.SigningMethodRS256: must(rsa.GenerateKey(rand.Reader, 2048)),
		jwt.SigningMethodES256: must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)),
		jwt.SigningMethodEdDSA: ed25519.NewKeyFromSeed([]byte(secret + secret)),
	} {
		public := pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: must(x509.MarshalPKIXPublicKey(private.Public()))})
		tokens := must(NewTokens(TokenOptions{PublicKey: public, Issuer: "login", Audience: "lbs"}))
		claims := func(name string, value any) jwt.MapClaims {
			all := jwt.MapClaims{"sub": "alice", "iss": "login", "aud": "lbs", "exp": time.Now().Add(time.Hour).Unix(), name: value}
			if value == nil {
				delete(all, name)
			}
			return all
		}
		sign := func(name string, value any) string {
			return must(jwt.NewWithClaims(method, claims(name, value)).SignedString(private))
		}
		if user, err := tokens.Verify(sign("", nil), time.Now()); err != nil || user.ID != "alice" {
			t.Errorf("%s: %v, %v", method.Alg(), user, err)
		}
		for name, token := range map[string]string{
			"no expiry": sign("exp", nil), "no subject": sign("sub", nil), "a padded subject": sign("sub", " bob"),
			"another issuer": sign("iss", "x"), "another audience": sign("aud", "x"), "not yet valid": sign("nbf", time.Now().Add(time.Hour).Unix()),
			"the public key as a secret": must(jwt.NewWithClaims(jwt.SigningMethodHS256, claims("", nil)).SignedString(public)),
		} {
			if _, err := tokens.Verify(token, time.Now()); err == nil {
				t.Errorf("%s: trusted a token with %s", method.Alg(), name)
			}
		}
	}
}
